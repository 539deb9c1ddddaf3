/* The operands of a call, in the terms of NVIDIA's libraries. */
#ifndef WEFT_CUDA_OPERANDS_H
#define WEFT_CUDA_OPERANDS_H

#include "kernels/tables.h"
#include "plugins/cuda/cuda.h"
#include <library_types.h>

/* Where the view's first element lies. */
static inline CUdeviceptr cuda_view_address(const weft_view *view) {
    return view->buffer->address + (CUdeviceptr)view->offset * weft_dtypes[view->dtype].bytes;
}

static inline void *cuda_view_pointer(const weft_view *view) { return cuda_pointer(cuda_view_address(view)); }

/* For the floating types. */
static inline cudaDataType cuda_data_type(weft_dtype dtype) {
    static const cudaDataType types[WEFT_DTYPE_END] = {
        [WEFT_F16] = CUDA_R_16F, [WEFT_BF16] = CUDA_R_16BF, [WEFT_F32] = CUDA_R_32F,
        [WEFT_F64] = CUDA_R_64F, [WEFT_C64] = CUDA_C_32F,   [WEFT_C128] = CUDA_C_64F};
    return types[dtype];
}

#endif
