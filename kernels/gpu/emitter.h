/* The state of writing one kernel. emit_kernel.c writes its head and the choice between its pieces, emit.c the loops of
 * a piece, and emit_value.c the instructions.
 *
 * Names in the text: vN is the value of instruction N, pN the buffer with number N, and cN the coordinate on axis N.
 * A value that differs between lanes is an array, indexed by l. */
#ifndef WEFT_KERNELS_GPU_EMITTER_H
#define WEFT_KERNELS_GPU_EMITTER_H

#include "kernels/gpu/arguments.h"
#include "kernels/gpu/nans.h"
#include <stdio.h>

typedef struct weft_emitter {
    FILE *out;
    weft_gpu_signature *signature;
    bool overflowed;
    /* For each buffer of an operand, by its number. */
    uint8_t buffer_dtypes[WEFT_OUTLINE_OPERANDS];
    bool is_stored[WEFT_OUTLINE_OPERANDS];

    /* The piece that is being written. */
    int piece;
    const weft_outline *outline;
    const weft_gpu_variant *variant;
    const uint8_t *buffer_numbers;           /* of its operands */
    bool varying[WEFT_OUTLINE_INSTRUCTIONS]; /* differs between lanes */
    uint8_t nan_rules[WEFT_OUTLINE_INSTRUCTIONS];
} weft_emitter;

typedef struct weft_gpu_name {
    char text[16];
} weft_gpu_name;

/* Writes the kernel for some work, to follow the scalar functions, and lists its arguments. `*text` is from malloc.
 * Fails, with no message, for want of memory, or as unsupported if it needs too many words. */
weft_status weft_gpu_emit(const weft_gpu *gpu, const weft_gpu_work *work, weft_gpu_signature *signature, char **text);

/* These two add an argument to the signature, unless it is there already. The first returns the word's index. */
int weft_emit_word(weft_emitter *emitter, weft_gpu_word word);
void weft_emit_buffer(weft_emitter *emitter, int buffer);

/* The statements of the current piece. They find their group's number within the piece in `group`. */
void weft_emit_piece(weft_emitter *emitter);

/* Fills in `varying`. */
void weft_emit_find_varying(weft_emitter *emitter);

/* How to refer to the value of an instruction, and how to start the statement that defines it. */
weft_gpu_name weft_emit_name(const weft_emitter *emitter, int index);
void weft_emit_definition(weft_emitter *emitter, int index);

/* These two enclose the expression that defines a value, and apply its rule for NaN. */
void weft_emit_nan_opening(weft_emitter *emitter, int index);
void weft_emit_nan_closing(weft_emitter *emitter, int index);

/* The statement of any instruction but LOOP, END and REDUCE. */
void weft_emit_value(weft_emitter *emitter, int index);

#define WEFT_EMIT_WORD(emitter, ...) weft_emit_word(emitter, (weft_gpu_word){__VA_ARGS__, .piece = (emitter)->piece})

#endif
