/* Arrays on the host, and operations on them as plain loops. Elements are held as doubles, and each result is rounded
 * or wrapped to its type: bool, i32, f32 or f64. Only Weft's names for types, operations and layouts are used. */
#ifndef WEFT_TESTS_ORACLE_H
#define WEFT_TESTS_ORACLE_H

#include "cli/check/oracle/scratch.h"
#include <weft/weft.h>

enum { MAX_AXES = 3 };

typedef struct shape {
    int rank;
    int64_t extents[MAX_AXES];
} shape;

typedef struct tensor {
    weft_dtype dtype;
    shape shape;
    double *data;
} tensor;

int64_t shape_size(shape of);
bool shape_equal(shape a, shape b);
shape shape_with(shape of, int axis, int64_t extent);
shape shape_without(shape of, int axis);

/* Every tensor that is returned below lies in scratch memory. */
tensor tensor_new(weft_dtype dtype, shape of);
tensor tensor_cast(tensor x, weft_dtype dtype);
tensor tensor_broadcast(tensor x, shape to);
tensor tensor_read(tensor x, const weft_layout *layout);
void tensor_write(tensor x, const weft_layout *layout, tensor values);

tensor tensor_apply(weft_op op, tensor a, tensor b);
tensor tensor_where(tensor condition, tensor a, tensor b);

/* These combine elements by WEFT_OP_ADD or WEFT_OP_MAXIMUM. A reduced axis stays, at extent 1. */
tensor tensor_scan(weft_op op, tensor x, int axis);
tensor tensor_reduce(weft_op op, tensor x, int axis);

tensor tensor_sort(tensor x, int axis);
tensor tensor_matmul(tensor a, tensor b);
tensor tensor_concat(tensor a, tensor b, int axis);
tensor tensor_roll(tensor x, int64_t shift, int axis);

/* `positions` is a vector. A scatter changes `x` itself. */
tensor tensor_take(tensor x, tensor positions, int axis);
void tensor_scatter(tensor x, tensor positions, tensor values, int axis, bool add);

/* The elements in their own type, in memory that the caller frees; and one element of such memory. */
void *tensor_pack(tensor x);
double packed_element(const void *memory, weft_dtype dtype, int64_t position);

#endif
