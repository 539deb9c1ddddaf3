/* The Cholesky and QR factorizations. */
#include "runtime/library/core/axes.h"
#include "runtime/library/linalg/matrices.h"

static weft_array *lower_factor(const weft_array *array) {
    weft_matrices of;
    if (!weft_matrices_of(array, &of))
        return NULL;
    weft_array *outputs[] = {weft_call_failures(&of), weft_call_matrices(&of, of.rows, of.rows)};
    if (!weft_factor(&of, WEFT_CALL_CHOLESKY, outputs, 2))
        return NULL;
    const weft_array *failures = outputs[0];
    if (weft_size(failures) > 0) {
        /* Libraries differ on whether a NaN stops them. If it does not, it reaches the last element. */
        const weft_array *last = weft_slice(outputs[1], WEFT_INDEX(WEFT_ALL, WEFT_AT(-1), WEFT_AT(-1)));
        failures = weft_logical_or(failures, weft_isnan(last));
    }
    if (!weft_check_failures(&of, failures, WEFT_ERROR_INDEFINITE, "is not positive definite"))
        return NULL;
    return weft_rounded(&of, weft_tril(weft_from_call(&of, outputs[1]), 0));
}

weft_array *weft_cholesky(const weft_array *array, bool upper) {
    weft_operation operation = weft_begin("cholesky");
    if (!weft_check_square(array))
        return weft_end(operation, NULL);
    return weft_end(operation,
                    upper ? weft_matrix_transpose(lower_factor(weft_matrix_transpose(array))) : lower_factor(array));
}

weft_status weft_qr(const weft_array *array, bool complete, weft_array **q, weft_array **r) {
    weft_operation operation = weft_begin("qr");
    weft_matrices of;
    weft_array *results[2] = {NULL};
    if (weft_matrices_of(array, &of)) {
        int64_t inner = complete ? of.rows : of.least;
        weft_array *outputs[] = {weft_call_matrices(&of, of.rows, of.columns), weft_call_matrices(&of, of.rows, inner)};
        if (weft_factor(&of, WEFT_CALL_QR, outputs, 2)) {
            const weft_array *top = weft_narrow(weft_from_call(&of, outputs[0]), of.stack.count, 0, inner);
            results[0] = weft_rounded(&of, weft_from_call(&of, outputs[1]));
            results[1] = weft_rounded(&of, weft_triu(top, 0));
        }
    }
    return weft_end_each(operation, results, (weft_array * *const[]){q, r}, 2);
}
