/* A stack of matrices on its way to a factorization and back. The rules of core/operands.h hold here. */
#ifndef WEFT_LIBRARY_LINALG_MATRICES_H
#define WEFT_LIBRARY_LINALG_MATRICES_H

#include "runtime/api/primitives.h"
#include <weft/call_linalg.h>

typedef struct weft_matrices {
    const weft_array *array; /* in the type that is computed in */
    weft_device *device;
    weft_dtype dtype;  /* of `array` */
    weft_dtype result; /* what results are rounded to */
    weft_dims stack;   /* the axes before the last two */
    int64_t count, rows, columns, least;
} weft_matrices;

/* Any `array` in a floating type: its own, or for bool and integers the default real one. */
const weft_array *weft_as_mean_dtype(const weft_array *array);

/* Checks and describes any `array`. The second refuses matrices that are not square. */
bool weft_matrices_of(const weft_array *array, weft_matrices *of);
bool weft_squares_of(const weft_array *array, weft_matrices *of);
bool weft_check_square(const weft_array *array);

/* The two sides of a x = b, in one type. */
typedef struct weft_system {
    weft_matrices a, b;
    bool is_vector; /* b has rank 1, and is held as one column */
    int rank;       /* of the two stacks broadcast together */
    int64_t extents[WEFT_MAX_RANK];
} weft_system;
bool weft_system_of(const weft_array *a, const weft_array *b, weft_system *system);

/* `array`, whose last axis has an entry for each column of b, without that axis if b is a vector. */
weft_array *weft_system_result(const weft_system *system, const weft_array *array);

/* The shape of `stack` followed by `each`, written to `extents`. Together they must be within WEFT_MAX_RANK. */
weft_dims weft_stacked_shape(weft_dims stack, weft_dims each, int64_t *extents);

/* The matrices as a call's input 0. */
weft_array *weft_call_input(const weft_matrices *of);

/* Room for a call's output with a vector, or a column-major matrix, for each of the stack. Where there will be no call
 * because the input is empty, a matrix is the identity. */
weft_array *weft_call_vectors(const weft_matrices *of, weft_dtype dtype, int64_t length);
weft_array *weft_call_matrices(const weft_matrices *of, int64_t rows, int64_t columns);
weft_array *weft_call_failures(const weft_matrices *of);

/* Runs a call of <weft/call_linalg.h>, or composes it if the plugin declines and the device is not the host. */
bool weft_run_linalg_call(uint32_t op, const weft_array *const *inputs, int input_count, weft_array *const *outputs,
                          int output_count);

/* The same for a call whose one input is the matrices, unless they are empty. */
bool weft_factor(const weft_matrices *of, uint32_t op, weft_array *const *outputs, int count);

/* An output of either kind with the stack's axes, and matrices the right way round. */
weft_array *weft_from_call(const weft_matrices *of, const weft_array *output);

/* A real or complex `array` at the precision of the results. */
weft_array *weft_rounded(const weft_matrices *of, const weft_array *array);

/* Waits for `failures`, which has a bool or an i32 for each matrix. If one is not zero, fails with `status` and says
 * of that matrix that it `is_what`. */
bool weft_check_failures(const weft_matrices *of, const weft_array *failures, weft_status status, const char *is_what);

/* The identity in the shape, type and place of the square `array`. */
weft_array *weft_identity_like(const weft_array *array);

/* Ones where row equals column, as one matrix. */
weft_array *weft_unit_matrix(weft_device *device, weft_dtype dtype, int64_t rows, int64_t columns);

weft_array *weft_adjoint(const weft_array *array);

/* weft_svd in the computed type. `u` and `vh` are both NULL if only the values are wanted. */
bool weft_decompose(const weft_matrices *of, bool full, weft_array **u, weft_array **s, weft_array **vh);

#endif
