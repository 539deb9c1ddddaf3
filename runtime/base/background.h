/* Threads for callers' callbacks. */
#ifndef WEFT_BASE_BACKGROUND_H
#define WEFT_BASE_BACKGROUND_H

#include <weft/types.h>

/* Runs `work` on a new thread that nobody joins. */
weft_status weft_in_background(void *(*work)(void *), void *argument);

#endif
