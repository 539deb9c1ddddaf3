/* The arguments of a generated kernel. The emitter lists what its text refers to, and each launch fills in that list.
 */
#ifndef WEFT_KERNELS_GPU_ARGUMENTS_H
#define WEFT_KERNELS_GPU_ARGUMENTS_H

#include "kernels/gpu/variant.h"

typedef enum weft_gpu_word_kind {
    WEFT_GPU_EXTENT,     /* of `axis` */
    WEFT_GPU_AXIS_STEPS, /* of `axis`, in the loop `owner` */
    /* The multiplier and shift with which `quotient` in device/program.h divides by those steps. */
    WEFT_GPU_AXIS_INVERSE,
    WEFT_GPU_STEPS, /* of the loop `owner` */
    WEFT_GPU_PART_STEPS,
    WEFT_GPU_PARTS,
    WEFT_GPU_ROWS,
    WEFT_GPU_ROW_GROUPS,
    WEFT_GPU_FIRST_GROUP,
    WEFT_GPU_OFFSET, /* of the operand `owner` */
    WEFT_GPU_LENGTH,
    WEFT_GPU_STRIDE,    /* on `axis` */
    WEFT_GPU_SEAM_FROM, /* of its seam number `nth` on `axis` */
    WEFT_GPU_SEAM_JUMP,
    WEFT_GPU_SCALAR, /* word `nth` of the scalar `owner` */
    WEFT_GPU_FAULT_SLOT,
    WEFT_GPU_ZERO /* a zero that the compiler cannot fold away */
} weft_gpu_word_kind;

typedef struct weft_gpu_word {
    uint16_t kind, owner, axis, nth;
    uint16_t piece; /* whose launch it comes from */
} weft_gpu_word;

/* A kernel's buffers are numbered. Those of operands come first, and then these. */
enum { WEFT_GPU_FAULTS = WEFT_OUTLINE_OPERANDS, WEFT_GPU_TOTALS, WEFT_GPU_SPILLED_WORDS, WEFT_GPU_BUFFER_NUMBERS };

/* What one kernel runs: a program, or the programs of a batch. Each is a piece with a range of the groups. The first
 * piece has the last range, and so on. The pieces agree in `group_size`, `fold_threads`, `along` and `narrow`. */
typedef struct weft_gpu_work {
    int piece_count;
    const weft_gpu_layout *pieces;
    int64_t groups;
    uint8_t buffer_numbers[WEFT_OUTLINE_OPERANDS]; /* for the operands of each piece in turn */
    weft_buffer *buffers[WEFT_GPU_BUFFER_NUMBERS]; /* by number */
} weft_gpu_work;

enum { WEFT_GPU_MAX_WORDS = 4096 };

typedef struct weft_gpu_signature {
    int buffer_count, word_count;
    bool spills;                           /* the words do not fit among the parameters, and come in the last buffer */
    uint8_t buffers[WEFT_GPU_MAX_BUFFERS]; /* their numbers */
    weft_gpu_word words[WEFT_GPU_MAX_WORDS];
} weft_gpu_signature;

uint64_t weft_gpu_word_value(const weft_gpu_layout *layout, weft_gpu_word word);

#endif
