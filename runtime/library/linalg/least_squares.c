/* What follows from the singular values that are large enough to count: ranks, pseudo-inverses and least squares. */
#include "runtime/library/linalg/matrices.h"

#include "runtime/library/core/axes.h"
#include <float.h>

typedef struct truncated {
    weft_array *u, *s, *vh;
    const weft_array *counts; /* for each of `s`, whether it is above the tolerance */
} truncated;

static const weft_array *tolerance(const weft_matrices *of, const weft_array *rtol) {
    weft_dtype dtype = weft_part_dtype(of->dtype);
    int64_t extents[WEFT_MAX_RANK];
    int rank = 0;
    if (!rtol || !weft_widen_shape(&rank, extents, of->stack) || !weft_widen_shape(&rank, extents, weft_shape(rtol)))
        return NULL;
    if (weft_kind_of(rtol) == WEFT_KIND_COMPLEX)
        return weft_fail_null(WEFT_ERROR_TYPE, "rtol is real, not %s", weft_dtype_name(weft_dtype_of(rtol)));
    double most = (double)(of->rows + of->columns - of->least);
    rtol = weft_convert(rtol, of->device, dtype);
    return weft_where(weft_less(rtol, weft_scalar(0)),
                      weft_scalar(most * (dtype == WEFT_F32 ? FLT_EPSILON : DBL_EPSILON)), rtol);
}

static bool truncate_at(const weft_matrices *of, const weft_array *rtol, bool with_vectors, truncated *svd) {
    if (!(rtol = tolerance(of, rtol)) ||
        !weft_decompose(of, false, with_vectors ? &svd->u : NULL, &svd->s, with_vectors ? &svd->vh : NULL))
        return false;
    const weft_array *largest = weft_narrow(svd->s, of->stack.count, 0, of->least > 0);
    svd->counts = weft_greater(svd->s, weft_mul(weft_append_axes(rtol, 1), largest));
    return true;
}

static weft_array *rank_of(const truncated *svd) { return weft_count_nonzero(svd->counts, WEFT_DIMS(-1), false); }

/* V S^+ `rows` */
static weft_array *map_back(const truncated *svd, const weft_array *rows) {
    const weft_array *scaled =
        weft_where(weft_append_axes(svd->counts, 1), weft_div(rows, weft_append_axes(svd->s, 1)), weft_scalar(0));
    return weft_matmul(weft_adjoint(svd->vh), scaled);
}

weft_array *weft_matrix_rank(const weft_array *array, const weft_array *rtol) {
    weft_operation operation = weft_begin("matrix_rank");
    weft_matrices of;
    truncated svd;
    return weft_end(operation,
                    weft_matrices_of(array, &of) && truncate_at(&of, rtol, false, &svd) ? rank_of(&svd) : NULL);
}

weft_array *weft_pinv(const weft_array *array, const weft_array *rtol) {
    weft_operation operation = weft_begin("pinv");
    weft_matrices of;
    truncated svd;
    bool found = weft_matrices_of(array, &of) && truncate_at(&of, rtol, true, &svd);
    return weft_end(operation, found ? weft_rounded(&of, map_back(&svd, weft_adjoint(svd.u))) : NULL);
}

weft_status weft_lstsq(const weft_array *a, const weft_array *b, const weft_array *rtol, weft_array **x,
                       weft_array **residuals, weft_array **rank, weft_array **s) {
    weft_operation operation = weft_begin("lstsq");
    weft_system system;
    truncated svd;
    weft_array *results[4] = {NULL};
    if (weft_system_of(a, b, &system) && truncate_at(&system.a, rtol, true, &svd)) {
        const weft_array *solution = map_back(&svd, weft_matmul(weft_adjoint(svd.u), system.b.array));
        const weft_array *misfit = weft_abs(weft_sub(weft_matmul(system.a.array, solution), system.b.array));
        results[0] = weft_system_result(&system, solution);
        results[1] = weft_system_result(&system, weft_sum(weft_square(misfit), WEFT_DIMS(-2), false));
        results[2] = rank_of(&svd);
        results[3] = weft_rounded(&system.a, svd.s);
    }
    return weft_end_each(operation, results, (weft_array * *const[]){x, residuals, rank, s}, 4);
}
