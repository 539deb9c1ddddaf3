/* Launches that run straight on the arrays, a row at a time: copies, fills, and programs that are one chain. They need
 * no schedule and no frame, so they suit short rows and small launches. */
#ifndef WEFT_CPU_DIRECT_H
#define WEFT_CPU_DIRECT_H

#include "plugins/cpu/chain/code.h"
#include "plugins/cpu/kernel.h"

cpu_direct_kind cpu_direct_kind_of(const weft_executable *kernel);

/* The code of a chain: for its rows where they lie, unless they are strided; and for lanes that are gathered first. */
typedef struct cpu_direct {
    cpu_row_code *in_place, *gathered;
    cpu_row_code *streaming; /* if not NULL, it does the aligned part of long rows */
} cpu_direct;

/* Whether the launch does well to run directly. If it `streams`, its stores should bypass the cache. It may make code,
 * so only the queue's own thread may call it. */
bool cpu_plan_direct(cpu_direct *direct, const cpu_simd *simd, const weft_executable *kernel, const weft_launch *launch,
                     bool streams);

/* Runs the part of a launch from `first` to `end` along its first axis. */
void cpu_run_direct(const cpu_direct *direct, const weft_executable *kernel, const weft_launch *launch, int64_t first,
                    int64_t end);

#endif
