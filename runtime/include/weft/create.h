/* Making arrays. They belong to weft_current_device(), or to the device of an array that they are made like. */
#ifndef WEFT_CREATE_H
#define WEFT_CREATE_H

#include <weft/array.h>

/* A weak scalar belongs to no device and takes the type of the array that it meets, unless it is of a higher kind. An
 * integer that does not fit that type is an error. By itself it acts as an array of rank 0 and the default type. */
WEFT_API weft_array *weft_scalar_bool(bool value);
WEFT_API weft_array *weft_scalar_int(int64_t value);
WEFT_API weft_array *weft_scalar_uint(uint64_t value);
WEFT_API weft_array *weft_scalar_real(double value);
WEFT_API weft_array *weft_scalar_complex(double real, double imag);

/* weft_scalar(value) picks one of the above by the type of `value`. In C, `true` is the integer 1. */
#ifdef __cplusplus
#include <complex>
#include <type_traits>
extern "C++" template <typename T> inline weft_array *weft_scalar(T value) {
    return std::is_same<T, bool>::value       ? weft_scalar_bool(static_cast<bool>(value))
           : std::is_floating_point<T>::value ? weft_scalar_real(static_cast<double>(value))
           : std::is_unsigned<T>::value       ? weft_scalar_uint(static_cast<uint64_t>(value))
                                              : weft_scalar_int(static_cast<int64_t>(value));
}
extern "C++" template <typename T> inline weft_array *weft_scalar(std::complex<T> value) {
    return weft_scalar_complex(value.real(), value.imag());
}
#else
static inline weft_array *weft_scalar_of_complex(double _Complex value) {
    union {
        double _Complex whole;
        double parts[2];
    } split = {value};
    return weft_scalar_complex(split.parts[0], split.parts[1]);
}
/* clang-format off */
#define weft_scalar(value) _Generic((value), \
    bool: weft_scalar_bool, \
    unsigned long: weft_scalar_uint, unsigned long long: weft_scalar_uint, \
    float: weft_scalar_real, double: weft_scalar_real, long double: weft_scalar_real, \
    float _Complex: weft_scalar_of_complex, double _Complex: weft_scalar_of_complex, \
    long double _Complex: weft_scalar_of_complex, \
    default: weft_scalar_int)(value)
/* clang-format on */
#endif

/* Copies row-major elements from host memory, which the caller may reuse at once. A bool byte that is not 0 is true. */
WEFT_API weft_array *weft_from_host(const void *data, weft_dtype dtype, weft_dims shape);

/* Arrays of one value, which take no memory until they are stored. WEFT_AUTO is the default real type. */
WEFT_API weft_array *weft_zeros(weft_dtype dtype, weft_dims shape);
WEFT_API weft_array *weft_ones(weft_dtype dtype, weft_dims shape);

/* `value`, a weak scalar or an array, converted and broadcast. WEFT_AUTO is the type of `value`. */
WEFT_API weft_array *weft_full(const weft_array *value, weft_dtype dtype, weft_dims shape);

/* The same, with the shape and device of `like`. WEFT_AUTO is the type of `like`. */
WEFT_API weft_array *weft_zeros_like(const weft_array *like, weft_dtype dtype);
WEFT_API weft_array *weft_ones_like(const weft_array *like, weft_dtype dtype);
WEFT_API weft_array *weft_full_like(const weft_array *like, const weft_array *value, weft_dtype dtype);

/* start, start + step, ... up to but without `stop`. A step of 0 is an error. WEFT_AUTO is i64 for weft_arange and the
 * default real type for weft_arange_real. */
WEFT_API weft_array *weft_arange(int64_t start, int64_t stop, int64_t step, weft_dtype dtype);
WEFT_API weft_array *weft_arange_real(double start, double stop, double step, weft_dtype dtype);

/* `count` evenly spaced values from the real or complex scalar `start` to `stop`, which is the last of them if
 * `endpoint` is set. WEFT_AUTO is the default real or complex type. */
WEFT_API weft_array *weft_linspace(const weft_array *start, const weft_array *stop, int64_t count, bool endpoint,
                                   weft_dtype dtype);

/* Ones on a diagonal (0 is the main one, positive ones lie above it) and zeros elsewhere. */
WEFT_API weft_array *weft_eye(int64_t rows, int64_t columns, int64_t diagonal, weft_dtype dtype);

/* Coordinate grids for `count` vectors, written to `grids`. With `cartesian`, the first two axes are swapped ("xy"). */
WEFT_API weft_status weft_meshgrid(const weft_array *const *vectors, size_t count, bool cartesian, weft_array **grids);

#endif
