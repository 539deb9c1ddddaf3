/* Text that is printed into memory. open_memstream would drop what it finds no room for, and tell nobody. */
#ifndef WEFT_PLATFORM_STREAM_H
#define WEFT_PLATFORM_STREAM_H

#include <stdio.h>

typedef struct weft_stream {
    FILE *out;
    char *text;
    size_t length, room;
} weft_stream;

/* NULL if memory is short. `stream` must stay where it is until it is closed. */
FILE *weft_stream_open(weft_stream *stream);

/* All that was printed, for the caller to free; NULL if memory ran out at any time, or the stream never opened. */
char *weft_stream_close(weft_stream *stream);

#endif
