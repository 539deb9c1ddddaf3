/* Launches that run straight on the arrays, a row at a time: copies, fills, and programs that are one chain. They need
 * no schedule and no frame, so they suit short rows and small launches. */
#ifndef WEFT_CPU_DIRECT_H
#define WEFT_CPU_DIRECT_H

#include "plugins/cpu/chain/chain.h"

cpu_direct_kind cpu_direct_kind_of(const weft_executable *kernel);

typedef struct cpu_direct {
    const cpu_row_variant *code;      /* NULL for a copy or a fill */
    const cpu_row_variant *streaming; /* if not NULL, it does the aligned part of long rows */
    bool is_contiguous;               /* along the rows, each operand is contiguous or is a load of one element */
    bool has_seams;
} cpu_direct;

/* The form of code for rows of `width`. */
static inline cpu_row_form cpu_row_form_for(const cpu_direct *direct, const weft_executable *kernel, int64_t width) {
    enum { ROUNDS_WORTH_ALIGNING = 8 };
    const cpu_chain *chain = kernel->only_chain;
    int64_t bytes = direct->is_contiguous ? width * kernel->operations[chain->outputs[0].value].bytes : 0;
    if (bytes < 32)
        return bytes < 16 ? CPU_ONE_LANE : CPU_16_BYTES;
    if (width < chain->lanes)
        return CPU_32_BYTES;
    return width < (int64_t)ROUNDS_WORTH_ALIGNING * chain->lanes ? CPU_WHOLE_ROUNDS : CPU_ALIGNED_ROUNDS;
}

/* Whether the launch does well to run directly. If it `streams`, its stores should bypass the cache. It may make code,
 * so only the queue's own thread may call it. */
bool cpu_plan_direct(cpu_direct *direct, const cpu_simd *simd, const weft_executable *kernel, const weft_launch *launch,
                     bool streams);

/* direct_run.c. Runs the part of a launch from `first` to `end` along its first axis. */
void cpu_run_direct(const cpu_direct *direct, const weft_executable *kernel, const weft_launch *launch, int64_t first,
                    int64_t end);

#endif
