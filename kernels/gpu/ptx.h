/* A repair of PTX, NVIDIA's assembly language, for callers' kernels under CUDA and OpenCL.
 *
 * From sm_90 on, NVIDIA's assembler joins two integer minima or maxima into one instruction, and drops the negation of
 * an operand: min(min(-a, b), c) gives min(a, b, c). Weft's own kernels avoid that in their source (emit_value.c). */
#ifndef WEFT_KERNELS_GPU_PTX_H
#define WEFT_KERNELS_GPU_PTX_H

#include <stdbool.h>

/* Whether `text` is PTX with both a negation and a minimum or maximum of 32-bit integers. */
bool weft_ptx_may_lose_negation(const char *text);

/* A copy of such PTX, from malloc, in which each minimum and maximum passes through an exclusive or with a zero that
 * the assembler cannot see, so that none are joined. NULL if memory is short. */
char *weft_ptx_keep_negations(const char *ptx);

#endif
