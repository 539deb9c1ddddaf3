/* Launches that run straight on the arrays, a row at a time: copies, fills, and programs that are one chain over
 * contiguous rows. They need no schedule and no frame, so they suit short rows and small launches. */
#ifndef WEFT_CPU_DIRECT_H
#define WEFT_CPU_DIRECT_H

#include "plugins/cpu/chain/code.h"
#include "plugins/cpu/kernel.h"

cpu_direct_kind cpu_direct_kind_of(const weft_executable *kernel);

typedef struct cpu_direct {
    cpu_row_code *code; /* of a chain */
    int64_t least_width;
} cpu_direct;

/* Whether the launch can run directly. It may make code, so only the queue's own thread may call it. The result also
 * holds for any part of the launch that is no narrower than `least_width`. */
bool cpu_plan_direct(cpu_direct *direct, const cpu_simd *simd, const weft_executable *kernel,
                     const weft_launch *launch);

/* Runs the part of a launch from `first` to `end` along its first axis. */
void cpu_run_direct(const cpu_direct *direct, const weft_executable *kernel, const weft_launch *launch, int64_t first,
                    int64_t end);

#endif
