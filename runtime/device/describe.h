/* Work in words and in bytes, for messages, the log, profiles and weft_explain. */
#ifndef WEFT_DEVICE_DESCRIBE_H
#define WEFT_DEVICE_DESCRIBE_H

#include "runtime/base/error.h"
#include "runtime/plan/plan.h"
#include <weft/plugin.h>

/* "2 mul f32, sum f32": what a program computes, in order of first use. One that only moves elements is "a copy". */
weft_text weft_describe_program(const weft_program *program);

const char *weft_describe_call(const weft_call *call);

/* The least that a launch moves to and from memory. A buffer that it reads at several offsets counts once. */
typedef struct weft_traffic {
    uint64_t read, written;
} weft_traffic;
weft_traffic weft_launch_traffic(const weft_program *program, const weft_launch *launch);
weft_traffic weft_pieces_traffic(const weft_piece *pieces);

static inline bool weft_call_is_scatter(uint32_t op) {
    return op == WEFT_CALL_SCATTER || op == WEFT_CALL_SCATTER_UNSORTED;
}

/* The least that a call moves to and from memory. */
uint64_t weft_call_bytes(const weft_call *call);

#endif
