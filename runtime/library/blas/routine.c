#include "runtime/library/blas/routine.h"

#include "runtime/library/core/operands.h"
#include <string.h>

enum { MAX_OPERANDS = 5 };

static weft_input prepared(char role, weft_input operand, weft_device *device, weft_dtype dtype) {
    bool is_complex = weft_is_complex(weft_dtype_of(operand));
    weft_dtype working = weft_working_dtype(dtype);
    if (role == 'r' && is_complex)
        return weft_fail_null(WEFT_ERROR_TYPE, "a factor is complex, so the result would not be Hermitian");
    if (role == 's' || role == 'r')
        return !weft_device_of(operand)
                   ? operand
                   : weft_convert(operand, device, is_complex ? working : weft_part_dtype(working));
    if (role == 'v' && weft_rank(operand) == 0)
        return weft_fail_null(WEFT_ERROR_SHAPE, "a vector needs an axis, and its shape is ()");
    if ((role == 'm' || role == 'M') && !weft_check_matrices(operand))
        return NULL;
    return weft_convert(operand, device, role == 'M' ? dtype : working);
}

weft_dtype weft_blas_operands(const char *roles, weft_input *const *operands) {
    weft_input all[MAX_OPERANDS];
    size_t count = strlen(roles);
    for (size_t i = 0; i < count; i++)
        all[i] = *operands[i];
    weft_device *device;
    weft_dtype dtype = weft_check_arrays(all, count, &device) ? weft_result_type(all, count) : WEFT_AUTO;
    if (dtype == WEFT_AUTO)
        return WEFT_AUTO;
    if (weft_dtype_kind(dtype) < WEFT_KIND_REAL) {
        weft_fail(WEFT_ERROR_TYPE, "the operands are %s, and must be real or complex", weft_dtype_name(dtype));
        return WEFT_AUTO;
    }
    for (size_t i = 0; i < count; i++)
        if (!(*operands[i] = prepared(roles[i], all[i], device, dtype)))
            return WEFT_AUTO;
    return dtype;
}

bool weft_check_form(unsigned form, unsigned allowed) {
    if (form & ~allowed)
        weft_fail(WEFT_ERROR_ARGUMENT, "the bits %#x of the form mean nothing to this routine", form & ~allowed);
    return !(form & ~allowed);
}

bool weft_check_fitting(bool fits, weft_input a, weft_input b) {
    if (!fits)
        weft_fail(WEFT_ERROR_SHAPE, "the shapes %s and %s do not fit together", weft_dims_text(weft_shape(a)).text,
                  weft_dims_text(weft_shape(b)).text);
    return fits;
}

bool weft_factor_is(weft_input factor, double value) {
    double parts[2];
    return weft_weak_complex(factor, parts) && parts[0] == value && parts[1] == 0;
}

weft_input weft_conj_factor(bool wanted, weft_input factor) {
    double parts[2];
    if (wanted && weft_weak_complex(factor, parts) && parts[1] != 0)
        return weft_scalar_complex(parts[0], -parts[1]);
    return weft_conj_if(wanted && weft_device_of(factor), factor);
}

weft_input weft_scaled(weft_input factor, weft_input values) {
    if (!factor || !values)
        return NULL;
    if (weft_device_of(factor)) {
        weft_input product = weft_times(factor, values);
        /* A complex 1 would make NaN of an infinity. */
        if (weft_is_complex(weft_dtype_of(factor)))
            product = weft_where(weft_equal(factor, weft_scalar_int(1)), values, product);
        return weft_where(factor, product, weft_scalar_bool(false));
    }
    if (weft_factor_is(factor, 0))
        return weft_zeros_like(values, WEFT_AUTO);
    return weft_factor_is(factor, 1) ? values : weft_times(factor, values);
}

weft_array *weft_combine(weft_input alpha, weft_input x, weft_input beta, weft_input y) {
    weft_array *terms[2];
    if (weft_broadcast_arrays((weft_input[]){weft_scaled(alpha, x), weft_scaled(beta, y)}, 2, terms) != WEFT_OK)
        return NULL;
    return weft_factor_is(beta, 0) ? terms[0] : weft_factor_is(alpha, 0) ? terms[1] : weft_add(terms[0], terms[1]);
}
