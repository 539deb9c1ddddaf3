/* A prepared program: each instruction with its inner loop and its registers. The interpreter runs an instruction on
 * a block of elements at once, and calls each of them a lane. A register is memory for one such block. */
#ifndef WEFT_CPU_KERNEL_H
#define WEFT_CPU_KERNEL_H

#include "kernels/outline.h"
#include "plugins/cpu/cpu.h"
#include "plugins/cpu/simd/simd.h"

typedef struct cpu_operation {
    cpu_loop *loop; /* computes the value; for a REDUCE, combines two values in each lane */
    const cpu_sized_loops *moves;
    uint16_t bytes; /* of one element of the value; for a REDUCE, of what it combines */
    /* A STORE of this value in the same loop, so that it can be computed straight into the output; or 0. */
    uint16_t store;
    uint16_t total; /* for a REDUCE, its index in the frame's `totals` */
    /* Where its register is: the bytes for each lane of all registers before it. A SCALAR has only a chunk, and counts
     * the scalars before it likewise. */
    uint32_t home;
    uint32_t auxiliary;      /* for a REDUCE, a second register of 8 bytes a lane, for positions or f64 sums */
    struct cpu_chain *chain; /* the chain that computes it, or NULL */
    bool is_internal;        /* only its own chain reads it, so it needs no register */
    bool may_be_strided;     /* a LOAD that only chains read, so its chunks need not be next to each other */
    /* The earlier and the later copy of a costly value that two stages may have in common. */
    bool is_recomputed, is_recomputation;
} cpu_operation;

/* A value of loop 0 that an inner loop reads, such as a row's maximum. If that loop's tiles hold several rows, the
 * value of each row is broadcast along it into scratch memory. */
typedef struct cpu_import {
    uint16_t value, loops; /* `loops` has a bit for each loop that reads the value */
    uint32_t place;        /* in scratch memory: the bytes for each lane of all imports before it */
} cpu_import;

enum { CPU_MOST_IMPORTS = 24 };

/* How a program without inner loops can run straight on the arrays, with no blocks in between. */
typedef enum cpu_direct_kind { CPU_INDIRECT, CPU_DIRECT_COPY, CPU_DIRECT_FILL, CPU_DIRECT_CHAIN } cpu_direct_kind;

struct weft_executable {
    weft_outline *outline;
    int lane_bytes;   /* of all registers together */
    int busy_bytes;   /* of those that hold computed values; a load seldom needs its own */
    int scalar_bytes; /* for each lane of a chunk, of all scalars together */
    int total_count;
    struct cpu_chain *only_chain; /* if a single chain does all the program's computing; else NULL */
    cpu_direct_kind direct;
    size_t most_frame_bytes; /* that a thread needs for a launch or a part of one; valid only without inner loops */
    int import_count, import_bytes; /* the count is -1 if loops nest, or imports are too many */
    cpu_import imports[CPU_MOST_IMPORTS];
    int costs[WEFT_OUTLINE_LOOPS];  /* of one iteration of each loop's own instructions, in additions */
    int counts[WEFT_OUTLINE_LOOPS]; /* the number of those instructions */
    cpu_operation operations[];
};

#endif
