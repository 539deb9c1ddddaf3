/* What the BLAS routines share: their argument checks, and scaling. They follow the rules of
 * runtime/library/core/operands.h. */
#ifndef WEFT_LIBRARY_BLAS_ROUTINE_H
#define WEFT_LIBRARY_BLAS_ROUTINE_H

#include "runtime/library/blas/product.h"
#include "runtime/library/core/axes.h"
#include "runtime/library/core/scaling.h"

/* Defines the public function `name` as an operation that gives `result`. */
#define WEFT_ROUTINE(name, parameters, result) \
    weft_array *weft_##name parameters { \
        weft_operation operation = weft_begin(#name); \
        return weft_end(operation, result); \
    }

typedef const weft_array *weft_input;

/* Checks operands, one for each letter of `roles`, and returns the floating type that they promote to, or WEFT_AUTO.
 *
 *   s   a factor; a weak scalar stays one     r   a factor that is not complex
 *   a   any array     v   vectors     m   matrices     M   matrices that a vendor will multiply
 *
 * Each is replaced by its value in the weft_working_dtype, or its real type; M in the type itself. */
weft_dtype weft_blas_operands(const char *roles, weft_input *const *operands);
#define WEFT_BLAS_OPERANDS(roles, ...) weft_blas_operands(roles, (weft_input *const[]){__VA_ARGS__})

/* Whether `form` has only `allowed` bits. */
bool weft_check_form(unsigned form, unsigned allowed);

/* Whether `fits` is true; if not, the error names both shapes. */
bool weft_check_fitting(bool fits, weft_input a, weft_input b);

/* Whether `factor` is a weak scalar of that value. */
bool weft_factor_is(weft_input factor, double value);

/* weft_conj_if for a factor, which stays weak. */
weft_input weft_conj_factor(bool wanted, weft_input factor);

/* weft_times, but zero wherever the factor is. */
weft_input weft_scaled(weft_input factor, weft_input values);

/* alpha x + beta y, by that rule. */
weft_array *weft_combine(weft_input alpha, weft_input x, weft_input beta, weft_input y);

static inline weft_input weft_conj_if(bool wanted, weft_input array) {
    return wanted && weft_is_complex(weft_dtype_of(array)) ? weft_conj(array) : array;
}

static inline weft_input weft_transpose_if(bool wanted, weft_input array) {
    return wanted ? weft_matrix_transpose(array) : array;
}

/* Vectors as matrices of one row or one column. */
static inline weft_array *weft_as_row(weft_input x) { return weft_expand_dims(x, WEFT_DIMS(-2)); }
static inline weft_array *weft_as_column(weft_input x) { return weft_append_axes(x, 1); }

#endif
