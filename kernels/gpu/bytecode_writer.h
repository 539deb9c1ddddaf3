/* Turns work into the arguments of the interpreter kernel, as device/bytecode.h describes them. */
#ifndef WEFT_KERNELS_GPU_BYTECODE_WRITER_H
#define WEFT_KERNELS_GPU_BYTECODE_WRITER_H

#include "kernels/gpu/compiled.h"

/* The words that the interpreter takes on this device. */
int weft_gpu_bytecode_words(const weft_gpu *gpu);

/* Fills in all of `bound` but its function. False if the work has nested loops or does not fit. */
bool weft_gpu_write_bytecode(const weft_gpu *gpu, const weft_gpu_work *work, weft_gpu_bound *bound);

#endif
