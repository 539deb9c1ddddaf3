/* Eigenvalues and singular values: the factorizations that iterate. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/scaling.h"
#include "runtime/library/linalg/matrices.h"

/* The largest real or imaginary part in each of a call's matrices; NaN if there is one. */
static weft_array *largest_parts(const weft_array *input) {
    const weft_array *parts = weft_abs(weft_real(input));
    if (weft_is_complex(weft_dtype_of(input)))
        parts = weft_maximum(parts, weft_abs(weft_imag(input)));
    return weft_max(parts, WEFT_DIMS(1, 2), false);
}

/* Runs a call whose first outputs are `failures` and values that scale with the matrix. On a NaN or an infinity LAPACK
 * may print or never return, and not every library guards its squares against overflow, so none is given either. */
static bool iterate(const weft_matrices *of, uint32_t op, weft_array **outputs, int count) {
    if (weft_size(of->array) == 0)
        return true;
    const weft_array *input = weft_contiguous(weft_call_input(of));
    if (weft_eval(input) != WEFT_OK)
        return false;
    double limit = weft_needs_f64(of->dtype) ? 0x1p200 : 0x1p20;
    const weft_array *largest = largest_parts(input), *sizes = weft_where(largest, largest, weft_scalar(1));
    const weft_array *scales = NULL;
    const weft_array *moderate = weft_equal(sizes, weft_clip(sizes, weft_scalar(1 / limit), weft_scalar(limit)));
    bool all_moderate;
    if (weft_item_bool(weft_all(moderate, WEFT_ALL_AXES, false), &all_moderate) != WEFT_OK)
        return false;
    if (!all_moderate) {
        if (!weft_check_failures(of, weft_logical_not(weft_isfinite(sizes)), WEFT_ERROR_CONVERGENCE,
                                 "holds a NaN or an infinity"))
            return false;
        scales = weft_append_axes(weft_where(moderate, weft_scalar(1), sizes), 1);
        input = weft_over(input, weft_append_axes(scales, 1));
    }
    if (!weft_run_linalg_call(op, &input, 1, outputs, count))
        return false;
    outputs[1] = all_moderate ? outputs[1] : weft_mul(outputs[1], scales);
    return weft_check_failures(of, outputs[0], WEFT_ERROR_CONVERGENCE, "defeats the iteration, which did not converge");
}

/* Writes the values and, if `count` is 2, the vectors. On failure it leaves `results` alone. */
typedef void eigen_solver(const weft_array *array, weft_array **results, int count);

static void hermitian(const weft_array *array, weft_array **results, int count) {
    weft_matrices of;
    if (!weft_check_square(array) || !weft_matrices_of(weft_tril(array, 0), &of))
        return;
    weft_array *outputs[] = {weft_call_failures(&of), weft_call_vectors(&of, weft_part_dtype(of.dtype), of.rows),
                             count == 2 ? weft_call_matrices(&of, of.rows, of.rows) : NULL};
    if (iterate(&of, WEFT_CALL_EIGH, outputs, 1 + count))
        for (int i = 0; i < count; i++)
            results[i] = weft_rounded(&of, weft_from_call(&of, outputs[1 + i]));
}

/* The complex eigenvectors of real matrices, from the outputs of WEFT_CALL_EIG. */
static weft_array *unpack_pairs(const weft_array *values, const weft_array *packed) {
    const weft_array *side = weft_append_axes(weft_imag(values), 1), *zero = weft_scalar(0);
    const weft_array *is_first = weft_greater(side, zero), *is_second = weft_less(side, zero);
    const weft_array *next = weft_roll(packed, WEFT_DIMS(-1), WEFT_DIMS(1));
    const weft_array *previous = weft_roll(packed, WEFT_DIMS(1), WEFT_DIMS(1));
    return weft_make_complex(weft_where(is_second, previous, packed),
                             weft_where(is_first, next, weft_where(is_second, weft_negative(packed), zero)));
}

static void general(const weft_array *array, weft_array **results, int count) {
    weft_matrices of;
    if (!weft_squares_of(array, &of))
        return;
    weft_array *outputs[] = {weft_call_failures(&of),
                             weft_call_vectors(&of, weft_promote_types(of.dtype, WEFT_C64), of.rows),
                             count == 2 ? weft_call_matrices(&of, of.rows, of.rows) : NULL};
    const weft_array *unscaled = outputs[1]; /* in which no imaginary part has underflowed */
    if (!iterate(&of, WEFT_CALL_EIG, outputs, 1 + count))
        return;
    results[0] = weft_from_call(&of, outputs[1]);
    if (count == 2)
        results[1] = weft_from_call(&of, weft_is_complex(of.dtype) ? outputs[2] : unpack_pairs(unscaled, outputs[2]));
}

static weft_array *eigenvalues(const char *name, eigen_solver *solve, const weft_array *array) {
    weft_operation operation = weft_begin(name);
    weft_array *values = NULL;
    solve(array, &values, 1);
    return weft_end(operation, values);
}

static weft_status eigenpairs(const char *name, eigen_solver *solve, const weft_array *array, weft_array **values,
                              weft_array **vectors) {
    weft_operation operation = weft_begin(name);
    weft_array *results[2] = {NULL};
    solve(array, results, 2);
    return weft_end_each(operation, results, (weft_array * *const[]){values, vectors}, 2);
}

weft_array *weft_eigvalsh(const weft_array *array) { return eigenvalues("eigvalsh", hermitian, array); }
weft_array *weft_eigvals(const weft_array *array) { return eigenvalues("eigvals", general, array); }

weft_status weft_eigh(const weft_array *array, weft_array **values, weft_array **vectors) {
    return eigenpairs("eigh", hermitian, array, values, vectors);
}

weft_status weft_eig(const weft_array *array, weft_array **values, weft_array **vectors) {
    return eigenpairs("eig", general, array, values, vectors);
}

/* A wide matrix is decomposed as its transpose, which exchanges the two sets of vectors. */
bool weft_decompose(const weft_matrices *of, bool full, weft_array **u, weft_array **s, weft_array **vh) {
    weft_matrices tall = *of;
    bool is_wide = of->rows < of->columns;
    if (is_wide && !weft_matrices_of(weft_matrix_transpose(of->array), &tall))
        return false;
    weft_array *outputs[] = {weft_call_failures(of), weft_call_vectors(of, weft_part_dtype(of->dtype), of->least),
                             u ? weft_call_matrices(of, tall.rows, full ? tall.rows : of->least) : NULL,
                             u ? weft_call_matrices(of, of->least, of->least) : NULL};
    if (!iterate(&tall, WEFT_CALL_SVD, outputs, u ? 4 : 2))
        return false;
    *s = weft_from_call(of, outputs[1]);
    if (u) {
        weft_array *left = weft_from_call(of, outputs[2]), *right = weft_adjoint(weft_from_call(of, outputs[3]));
        *u = is_wide ? weft_matrix_transpose(right) : left;
        *vh = is_wide ? weft_matrix_transpose(left) : right;
    }
    return *s != NULL;
}

weft_status weft_svd(const weft_array *array, bool full, weft_array **u, weft_array **s, weft_array **vh) {
    weft_operation operation = weft_begin("svd");
    weft_matrices of;
    weft_array *results[3] = {NULL};
    if (weft_matrices_of(array, &of) && weft_decompose(&of, full, &results[0], &results[1], &results[2]))
        for (int i = 0; i < 3; i++)
            results[i] = weft_rounded(&of, results[i]);
    return weft_end_each(operation, results, (weft_array * *const[]){u, s, vh}, 3);
}

weft_array *weft_svdvals(const weft_array *array) {
    weft_operation operation = weft_begin("svdvals");
    weft_matrices of;
    weft_array *s;
    bool found = weft_matrices_of(array, &of) && weft_decompose(&of, false, NULL, &s, NULL);
    return weft_end(operation, found ? weft_rounded(&of, s) : NULL);
}
