/* The structs of DLPack 1.x and of its unversioned forerunner, laid out as the specification gives them. The Python
 * module includes this too, so it uses only the public API. */
#ifndef WEFT_INTEROP_DLPACK_LAYOUT_H
#define WEFT_INTEROP_DLPACK_LAYOUT_H

#include <weft/array.h>

enum { DLPACK_MAJOR = 1, DLPACK_MINOR = 3 };

/* The device types whose memory the host can address. */
enum { DLPACK_CPU = 1, DLPACK_CUDA_HOST = 3, DLPACK_ROCM_HOST = 11 };

enum { DLPACK_CUDA = 2, DLPACK_OPENCL = 4, DLPACK_OTHER = 12 };

enum { DLPACK_INT = 0, DLPACK_UINT = 1, DLPACK_FLOAT = 2, DLPACK_BFLOAT = 4, DLPACK_COMPLEX = 5, DLPACK_BOOL = 6 };

enum { DLPACK_READ_ONLY = 1, DLPACK_IS_COPIED = 2 };

typedef struct dlpack_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; older producers give NULL for row-major */
    uint64_t byte_offset;
} dlpack_tensor;

/* In a capsule named "dltensor". The consumer renames the capsule, and calls `deleter`, if any, when it is done. */
typedef struct dlpack_legacy {
    dlpack_tensor tensor;
    void *context;
    void (*deleter)(struct dlpack_legacy *self);
} dlpack_legacy;

/* In a capsule named "dltensor_versioned". Every major version keeps the fields down to `deleter`. */
typedef struct dlpack_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dlpack_versioned *self);
    uint64_t flags;
    dlpack_tensor tensor;
} dlpack_versioned;

static inline bool dlpack_is_on_host(const dlpack_tensor *tensor) {
    int32_t type = tensor->device_type;
    return type == DLPACK_CPU || type == DLPACK_CUDA_HOST || type == DLPACK_ROCM_HOST;
}

static inline uint8_t dlpack_code_of(weft_dtype dtype) {
    static const uint8_t codes[] = {[WEFT_KIND_BOOL] = DLPACK_BOOL,
                                    [WEFT_KIND_UNSIGNED] = DLPACK_UINT,
                                    [WEFT_KIND_SIGNED] = DLPACK_INT,
                                    [WEFT_KIND_REAL] = DLPACK_FLOAT,
                                    [WEFT_KIND_COMPLEX] = DLPACK_COMPLEX};
    return dtype == WEFT_BF16 ? DLPACK_BFLOAT : codes[weft_dtype_kind(dtype)];
}

/* WEFT_AUTO if Weft has no such type. */
static inline weft_dtype dlpack_dtype_of(const dlpack_tensor *tensor) {
    for (weft_dtype dtype = WEFT_BOOL; dtype < WEFT_DTYPE_END; dtype++)
        if (tensor->code == dlpack_code_of(dtype) && tensor->bits == 8 * weft_dtype_size(dtype) && tensor->lanes == 1)
            return dtype;
    return WEFT_AUTO;
}

/* The type and row-major layout of `array`, with no data or device yet. */
static inline void dlpack_describe(const weft_array *array, int64_t *extents, int64_t *strides, dlpack_tensor *tensor) {
    weft_dtype dtype = weft_dtype_of(array);
    weft_dims shape = weft_shape(array);
    int64_t stride = 1;
    for (int axis = shape.count - 1; axis >= 0; axis--) {
        extents[axis] = shape.values[axis];
        strides[axis] = stride;
        stride *= shape.values[axis] ? shape.values[axis] : 1;
    }
    *tensor = (dlpack_tensor){.rank = shape.count,
                              .code = dlpack_code_of(dtype),
                              .bits = (uint8_t)(8 * weft_dtype_size(dtype)),
                              .lanes = 1,
                              .shape = extents,
                              .strides = strides};
}

#endif
