/* The calls behind weft.linalg. Room for a few results is always there, inside the call's frame. */
#include "entries.h"

#define ARRAY(name, ...) \
    weft_array *py_##name(const py_##name##_arguments *in) { return weft_##name(__VA_ARGS__); }
#define RESULTS(count, name, ...) \
    weft_status py_##name(const py_##name##_arguments *in) { \
        weft_array **out = py_results(in->call, count); \
        return weft_##name(__VA_ARGS__); \
    }

ARRAY(cholesky, in->x, in->upper)
ARRAY(cross, in->x1, in->x2, in->axis)
ARRAY(det, in->x)
ARRAY(diagonal, in->x, in->offset)
ARRAY(eigvals, in->x)
ARRAY(eigvalsh, in->x)
ARRAY(inv, in->x)
ARRAY(lu_solve, in->factors, in->pivots, in->x)
ARRAY(matrix_norm, in->x, in->keepdims, (weft_norm)in->norm)
ARRAY(matrix_power, in->x, in->n)
ARRAY(matrix_rank, in->x, in->rtol)
ARRAY(outer, in->x1, in->x2)
ARRAY(pinv, in->x, in->rtol)
ARRAY(solve, in->x1, in->x2)
ARRAY(svdvals, in->x)
ARRAY(vector_norm, in->x, in->axis, in->keepdims, in->ord)
RESULTS(2, eig, in->x, &out[0], &out[1])
RESULTS(2, eigh, in->x, &out[0], &out[1])
RESULTS(4, lstsq, in->x1, in->x2, in->rtol, &out[0], &out[1], &out[2], &out[3])
RESULTS(3, lu, in->x, &out[0], &out[1], &out[2])
RESULTS(2, lu_factor, in->x, &out[0], &out[1])
RESULTS(2, qr, in->x, in->mode == 1, &out[0], &out[1])
RESULTS(2, slogdet, in->x, &out[0], &out[1])
RESULTS(3, svd, in->x, in->full_matrices, &out[0], &out[1], &out[2])
