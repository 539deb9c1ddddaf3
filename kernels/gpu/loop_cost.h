/* What the steps of a loop cost on a GPU, in nanoseconds. The rates are those of one compute unit of an H100, and other
 * devices are taken to have the same balance. */
#ifndef WEFT_KERNELS_GPU_LOOP_COST_H
#define WEFT_KERNELS_GPU_LOOP_COST_H

#include "kernels/gpu/gpu.h"
#include "kernels/rounds.h"

enum { WEFT_GPU_LAUNCH_TIME = 4000, WEFT_GPU_BYTES_A_NANOSECOND = 21, WEFT_GPU_OPERATIONS_A_NANOSECOND = 170 };

/* The arithmetic of a program on one element, in additions of f32. */
int weft_gpu_arithmetic(const weft_outline *outline);

/* The bytes of each role that the pieces from `first` up to `end` move, if they read each element once. */
double weft_gpu_role_traffic(const weft_rounds *rounds, int role, int first, int end);

/* One round with a launch for each step. */
double weft_gpu_round_time(const weft_gpu *gpu, const weft_rounds *rounds);

#endif
