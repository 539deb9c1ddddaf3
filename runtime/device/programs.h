/* The programs that a device has prepared, or declined. All of this needs the device's lock. */
#ifndef WEFT_DEVICE_PROGRAMS_H
#define WEFT_DEVICE_PROGRAMS_H

#include <weft/array.h>
#include <weft/plugin.h>

typedef struct weft_prepared {
    struct weft_prepared *next;
    bool declined;
    weft_executable *kernel;
    weft_program program;
    weft_instruction instructions[];
} weft_prepared;

enum { WEFT_PROGRAM_BUCKET_BITS = 10, WEFT_MAX_PROGRAMS = 4096 };

typedef struct weft_programs {
    int count;
    weft_prepared *buckets[1 << WEFT_PROGRAM_BUCKET_BITS];
} weft_programs;

/* The cached entry for `program`, made if there is none. It lasts until weft_programs_clear. */
weft_prepared *weft_prepare(weft_device *device, const weft_program *program);

/* Discards every kernel, and the plans that point to them. */
void weft_programs_clear(weft_device *device);

#endif
