/* The oracle's arrays: dense, row-major, on the host, and never changed once they are filled. */
#ifndef WEFT_CHECK_ORACLE_TENSOR_H
#define WEFT_CHECK_ORACLE_TENSOR_H

#include "cli/check/oracle/number.h"
#include "cli/check/oracle/scratch.h"

enum { SHAPE_MAX_RANK = 12 };

typedef struct shape {
    int rank;
    int64_t extents[SHAPE_MAX_RANK];
} shape;

#define SHAPE_OF(...) \
    { \
        (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), { __VA_ARGS__ } \
    }
#define SHAPE(...) ((shape)SHAPE_OF(__VA_ARGS__))

int64_t shape_size(const shape *of);
bool shape_equal(const shape *a, const shape *b);
weft_dims shape_dims(const shape *of);

/* `of` with one extent changed, with one more axis, and with the axes in the bit mask `axes` reduced. */
shape shape_with(shape of, int axis, int64_t extent);
shape shape_insert(shape of, int axis, int64_t extent);
shape shape_reduce(const shape *of, uint32_t axes, bool keepdims);

/* False if the two do not broadcast. */
bool shape_broadcast(const shape *a, const shape *b, shape *result);

/* The number of elements that one step along `axis` passes. */
int64_t shape_stride(const shape *of, int axis);

typedef struct shape_text {
    char text[SHAPE_MAX_RANK * 21];
} shape_text;

/* "2x3x5", or "scalar" for rank 0. */
shape_text shape_format(const shape *of);

typedef struct tensor {
    weft_dtype dtype;
    shape shape;
    int64_t size;
    number *at;
} tensor;

/* These allocate with scratch. */
tensor tensor_zeros(weft_dtype dtype, shape of);
tensor tensor_copy(const tensor *source);
tensor tensor_convert(const tensor *source, weft_dtype dtype);
tensor tensor_broadcast(const tensor *source, shape to);
tensor tensor_permute(const tensor *source, const int64_t *axes);

/* 0, 1, 2 ... in row-major order. Rearranging it tells where each element of the result comes from. */
tensor tensor_positions(shape of);

/* The slices at `count` positions along `axis`. */
tensor tensor_pick(const tensor *source, int axis, const int64_t *positions, int64_t count);

/* `count` positions along one axis. */
typedef struct range {
    int64_t start, count, step;
} range;

/* `ranges` has one entry for each axis. */
tensor tensor_slice(const tensor *source, const range *ranges);

#endif
