/* What the interpreter kernel runs. The host includes this file too, so it uses only C's own types.
 *
 * The bytecode is the kernel's 64-bit words. Each struct here fills whole words, and a position counts words. It starts
 * with a list of pieces, one for each program of a batch. A piece is a list of passes, which each thread runs in turn:
 * one for each stretch of loop 0, and one for each reduction of a stage. A thread keeps its values in numbered slots,
 * as bits, and the first slots hold its coordinates. */
#ifndef WEFT_KERNELS_GPU_DEVICE_BYTECODE_H
#define WEFT_KERNELS_GPU_DEVICE_BYTECODE_H

/* The slots keep a thread's stack below 1 kB. Past that, CUDA reallocates the stacks of the whole device. */
enum { WEFT_BYTECODE_BUFFERS = 24, WEFT_BYTECODE_SLOTS = 80, WEFT_BYTECODE_AXES = 16, WEFT_BYTECODE_LANES = 8 };

typedef struct weft_bytecode_axis {
    unsigned steps, extent;
} weft_bytecode_axis;

/* The axes of loop 0 follow it. */
typedef struct weft_bytecode_piece {
    unsigned first_group, end_group, rows;
    unsigned short next, first_pass;
    unsigned short fold_threads, along, axis_count;
    unsigned short totals; /* the buffer with the totals of parts */
} weft_bytecode_piece;

enum {
    WEFT_PASS_ROW,     /* runs once in each thread */
    WEFT_PASS_WHOLE,   /* a stage */
    WEFT_PASS_PARTIAL, /* a part of a stage, whose total is stored */
    WEFT_PASS_FINISH   /* merges those totals */
};

typedef struct weft_bytecode_pass {
    unsigned steps, part_steps;
    unsigned first_total;            /* the byte at which its totals start; they hold the rows of each part in turn */
    unsigned short next;             /* 0 after the last pass */
    unsigned short axes, first, end; /* the positions of its axes and its instructions */
    unsigned short plain_steps;      /* between the compensations of a sum, or 0 */
    unsigned char kind, lanes, span; /* see kernels/gpu/variant.h */
    unsigned char first_axis, axis_count;
    unsigned char fold, dtype; /* the weft_fold, or 0, and the type that it takes */
    unsigned char total_bytes, value, result;
} weft_bytecode_pass;

enum {
    WEFT_BYTECODE_APPLY,    /* `detail` is the weft_op, and `dtype` the type of the arguments */
    WEFT_BYTECODE_CAST,     /* `detail` is the type of the argument */
    WEFT_BYTECODE_CONSTANT, /* the next word */
    /* These three are followed by an offset and terms. `detail` is the buffer, and `dtype` the bytes of an element. */
    WEFT_BYTECODE_LOAD,
    WEFT_BYTECODE_STORE,
    WEFT_BYTECODE_COORDINATE,
    WEFT_BYTECODE_GATHER, /* likewise, but followed by the buffer's length */
    WEFT_BYTECODE_INDEX,  /* `detail` is the buffer of faults, and the next word the element of it */
    WEFT_BYTECODE_SELECT,
    WEFT_BYTECODE_RANDOM,
    /* Makes a NaN in the first argument canonical. `detail` is 0 for a positive one. Otherwise the sign is that of the
     * second argument, whose type is the next word, and is flipped if `detail` is 2. */
    WEFT_BYTECODE_CANONICAL
};

typedef struct weft_bytecode_instruction {
    unsigned char code, dtype, detail, result, args[3];
    unsigned char words; /* that follow it */
} weft_bytecode_instruction;

/* A term of a position. `place` is from * WEFT_BYTECODE_AXES + axis. If `from` is 0, the amount is a stride. Otherwise
 * it is the jump of a seam. */
typedef struct weft_bytecode_term {
    int amount;
    unsigned place;
} weft_bytecode_term;

#endif
