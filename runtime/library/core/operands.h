/* Giving operands a type and a device. Like the public calls, these make handles in the current scope and turn a NULL
 * operand into NULL. Their arrays are never weak scalars, and their axes are checked, unless they say otherwise. */
#ifndef WEFT_LIBRARY_CORE_OPERANDS_H
#define WEFT_LIBRARY_CORE_OPERANDS_H

#include "runtime/api/primitives.h"

/* The type to create on `device`, which may be NULL after a failure: `dtype`, or for WEFT_AUTO the default of `kind`.
 * WEFT_AUTO on failure. */
weft_dtype weft_creation_dtype(const weft_device *device, weft_dtype dtype, weft_kind kind);

/* Whether two integers fit `dtype`. */
bool weft_check_fit(weft_device *device, int64_t first, int64_t last, weft_dtype dtype);

static inline weft_kind weft_kind_of(const weft_array *array) { return weft_dtype_kind(weft_dtype_of(array)); }
static inline bool weft_is_integer_kind(weft_kind kind) {
    return kind == WEFT_KIND_SIGNED || kind == WEFT_KIND_UNSIGNED;
}

/* The array's own type if it is real or complex, and otherwise its device's default real type. */
static inline weft_dtype weft_mean_dtype(const weft_array *array) {
    return weft_kind_of(array) >= WEFT_KIND_REAL ? weft_dtype_of(array)
                                                 : weft_default_dtype(weft_device_of(array), WEFT_KIND_REAL);
}

static inline bool weft_is_on_host(const weft_array *array) {
    return weft_device_describe(weft_device_of(array))->features & WEFT_FEATURE_HOST_MEMORY;
}

static inline weft_array *weft_uninitialized_like(const weft_array *array) {
    return array ? weft_uninitialized(weft_device_of(array), weft_dtype_of(array), weft_shape(array)) : NULL;
}

/* The elements of `vector` at the i64 `positions`, which are in range. */
static inline weft_array *weft_gather_vector(const weft_array *vector, const weft_array *positions) {
    return weft_gather(vector, &positions);
}

/* f32 for the 16-bit floats; any other type itself. */
static inline weft_dtype weft_working_dtype(weft_dtype dtype) {
    return dtype == WEFT_F16 || dtype == WEFT_BF16 ? WEFT_F32 : dtype;
}

/* The largest or smallest value of a type that is not complex, as a weak scalar. */
weft_array *weft_extreme_value(weft_dtype dtype, bool largest);

/* Any `array` on `device`, in its own type; a weak scalar gets the default type. */
const weft_array *weft_placed(const weft_array *array, weft_device *device);

/* Replaces any `arrays` by their values in the type that they promote to, on one device. */
bool weft_promote_operands(const weft_array **arrays, size_t count);

/* weft_astype, for a type that may be WEFT_AUTO after a failure. */
static inline weft_array *weft_cast(const weft_array *array, weft_dtype dtype) {
    return array && dtype != WEFT_AUTO ? weft_astype(array, dtype) : NULL;
}

/* `array` once it is evaluated. */
static inline const weft_array *weft_stored(const weft_array *array) {
    return weft_eval(array) == WEFT_OK ? array : NULL;
}

/* weft_full of a whole number, on `device`. */
static inline weft_array *weft_filled(weft_device *device, int64_t value, weft_dtype dtype, weft_dims shape) {
    return weft_full(weft_convert(weft_scalar_int(value), device, dtype), dtype, shape);
}

/* Row-major host values on `device`, as f32 or f64. */
weft_array *weft_upload_reals(weft_device *device, const double *values, weft_dtype dtype, weft_dims shape);

/* weft_from_host onto `device`. */
weft_array *weft_upload(weft_device *device, const void *data, weft_dtype dtype, weft_dims shape);

#endif
