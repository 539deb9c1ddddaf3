/* The interpreter kernel, which stands in for a program's own kernel while that compiles. It gives the same bits, and
 * takes several times as long. */
#ifndef WEFT_KERNELS_GPU_INTERPRETER_H
#define WEFT_KERNELS_GPU_INTERPRETER_H

#include "kernels/gpu/compiled.h"

/* The kernel's whole text, from malloc; NULL if memory is short. It depends on the prelude, `group_size` and
 * `parameter_bytes`. */
char *weft_gpu_interpreter_text(const weft_gpu *gpu);

/* Whether the interpreter should take this launch of a kernel that is not loaded. If so, the kernel is being compiled,
 * and `bound` is ready to launch. */
bool weft_gpu_stands_in(weft_gpu *gpu, weft_gpu_compiled *kernel, const weft_gpu_work *work, weft_gpu_bound *bound);

/* Binds the interpreter, which must be loaded. False if the work does not fit it. */
bool weft_gpu_bind_interpreter(const weft_gpu *gpu, const weft_gpu_work *work, weft_gpu_bound *bound);

#endif
