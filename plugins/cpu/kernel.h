/* A prepared program: each instruction with its inner loop and its registers. A register holds one block of lanes. */
#ifndef WEFT_CPU_KERNEL_H
#define WEFT_CPU_KERNEL_H

#include "kernels/outline.h"
#include "plugins/cpu/cpu.h"
#include "plugins/cpu/simd/simd.h"

typedef struct cpu_operation {
    cpu_loop *loop; /* for what only computes; for a REDUCE, the operation that it repeats in each lane */
    const cpu_sized_loops *moves;
    uint16_t bytes;          /* of one element of the value; for a REDUCE, of what it combines */
    uint16_t store;          /* a STORE of this value in its own loop, whose memory it can be computed in; or 0 */
    uint16_t total;          /* for a REDUCE, its number among those */
    uint32_t home;           /* its register, as bytes for each lane from the start of them all */
    uint32_t auxiliary;      /* for a REDUCE, another of 8 bytes for each lane: positions, or f64 sums */
    struct cpu_chain *chain; /* of which it is a member, or NULL */
    bool is_internal;        /* to that, and so without a register */
    bool may_be_strided;     /* a LOAD that only chains read, which can take each chunk from another place */
    bool is_recomputed, is_recomputation; /* a costly value that a later stage may compute again; and that later one */
} cpu_operation;

/* A value of loop 0 that other loops read. Where their tiles hold several rows, it is spread along each. */
typedef struct cpu_import {
    uint16_t value, loops; /* a bit for each of those */
    uint32_t place;        /* as bytes for each lane from the start of them all */
} cpu_import;

enum { CPU_MOST_IMPORTS = 24 };

struct weft_executable {
    weft_outline *outline;
    int lane_bytes; /* of all registers together */
    int busy_bytes; /* of those that hold computed values; a load seldom needs its own */
    int total_count;
    bool is_one_chain;              /* does all that it computes */
    int import_count, import_bytes; /* the count is -1 if loops nest, or imports are too many */
    cpu_import imports[CPU_MOST_IMPORTS];
    int costs[WEFT_OUTLINE_LOOPS];  /* of one iteration of each loop's own instructions, in additions */
    int counts[WEFT_OUTLINE_LOOPS]; /* those instructions */
    cpu_operation operations[];
};

#endif
