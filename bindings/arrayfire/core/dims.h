/* ArrayFire's four column-major dimensions. Its (d0, d1, d2, d3) is Weft's shape (d3, d2, d1, d0) over the same bytes,
 * so an image of (rows, columns, channels) is (1, channels, columns, rows) to Weft. */
#ifndef WEFT_ARRAYFIRE_DIMS_H
#define WEFT_ARRAYFIRE_DIMS_H

#include "bindings/arrayfire/core/call.h"

typedef struct dim4 {
    int64_t d[4];
} dim4;

#define DIM4(d0, d1, d2, d3) ((dim4){{(d0), (d1), (d2), (d3)}})

/* Weft's axis for a dimension, counted from the end, and Weft's shape for some dimensions. */
#define AXIS(dim) (-1 - (int)(dim))
#define SHAPE(dims) WEFT_DIMS((dims).d[3], (dims).d[2], (dims).d[1], (dims).d[0])

/* Weft's axes for the rows and columns of an image. */
#define PLANE WEFT_DIMS(AXIS(1), AXIS(0))

static inline int64_t elements(dim4 dims) { return dims.d[0] * dims.d[1] * dims.d[2] * dims.d[3]; }

static inline dim4 with_extent(dim4 dims, int dim, int64_t extent) {
    dims.d[dim] = extent;
    return dims;
}

/* 0 for an empty array. Otherwise the dimensions up to the last that is not 1, and at least one. */
int count_dims(dim4 dims);

bool same_dims(dim4 a, dim4 b);

/* Whether exactly one extent is above 1 and the others are 1. */
bool is_vector(dim4 dims);

/* The dimensions of an array of rank 4 or less. Those of NULL are all 0. */
dim4 dims_of(const weft_array *array);

/* Reads a program's list. Missing extents are 1, and a list of none gives an empty array. With `must_fill`, an extent
 * of 0 is an error. */
bool read_dims(unsigned count, const dim_t *extents, bool must_fill, dim4 *dims);

/* Whether `dim` is from 0 to 3; AF_ERR_ARG if not. */
bool check_dim(int64_t dim);

/* Whether the first two extents are equal; AF_ERR_SIZE if not. */
bool check_square(dim4 dims);

/* The dimensions that `a` and `b` broadcast to. Unless `batch` is set they must be equal. AF_ERR_SIZE if they differ.
 */
bool combine_dims(dim4 a, dim4 b, bool batch, dim4 *dims);

weft_array *reshaped(const weft_array *array, dim4 dims);
weft_array *flattened(const weft_array *array);

/* All the elements with rank 1, where `flattened` gives rank 4. */
static inline weft_array *as_vector(const weft_array *array) {
    return weft_reshape(array, WEFT_DIMS(weft_size(array)));
}

/* An array of rank 4 that holds one matrix, with rank 2. */
static inline weft_array *as_matrix(const weft_array *array) { return weft_squeeze(array, WEFT_DIMS(0, 1)); }

/* Dimension i of the result is dimension order.d[i] of `array`, which has rank 4. */
weft_array *reordered(const weft_array *array, dim4 order);

/* The `count` elements from `start` on along one dimension of an array of rank 4. */
weft_array *part_of(const weft_array *array, int dim, int64_t start, int64_t count);

/* The numbers from 0 to count - 1 along one dimension, with extent 1 along the others. */
weft_array *positions_along(int dim, int64_t count, weft_dtype dtype);

#endif
