/* Discrete Fourier transforms of any length.
 *
 * f32, c64 and the 16-bit floats are computed in single precision, f64 and c128 in
 * double, bool and integers in the device's default. Each axis is first cut or padded with zeros to its `length`. */
#ifndef WEFT_FFT_H
#define WEFT_FFT_H

#include <weft/array.h>

/* Which direction is divided by the number of points. */
typedef enum weft_fft_norm {
    WEFT_FFT_BACKWARD = 0, /* the inverse */
    WEFT_FFT_ORTHO = 1,    /* both, by its square root */
    WEFT_FFT_FORWARD = 2   /* the forward transform */
} weft_fft_norm;

/* In place of a length: the one that the array's extent implies. Any other length below 1 is an error. */
#define WEFT_FFT_WHOLE (-1)

/* The transform along `axis`, and its inverse. The result is complex. */
WEFT_API weft_array *weft_fft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm);
WEFT_API weft_array *weft_ifft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm);

/* The first length / 2 + 1 terms of the transform of an array that is not complex. */
WEFT_API weft_array *weft_rfft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm);

/* The `length` real values that have these first terms. WEFT_FFT_WHOLE is 2 * (extent - 1), so an odd length must be
 * given. Imaginary parts that no real signal could have, in the first term and the middle one, are ignored. */
WEFT_API weft_array *weft_irfft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm);

/* The real transform of a Hermitian signal, given by its first half, and the inverse. Lengths are as for weft_irfft and
 * weft_rfft, in that order. */
WEFT_API weft_array *weft_hfft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm);
WEFT_API weft_array *weft_ihfft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm);

/* The same along several distinct `axes`, or WEFT_ALL_AXES. `lengths` has one entry for each, or is WEFT_NO_DIMS for
 * WEFT_FFT_WHOLE on all. The real transforms halve the last of `axes`, and need at least one. */
WEFT_API weft_array *weft_fftn(const weft_array *array, weft_dims lengths, weft_dims axes, weft_fft_norm norm);
WEFT_API weft_array *weft_ifftn(const weft_array *array, weft_dims lengths, weft_dims axes, weft_fft_norm norm);
WEFT_API weft_array *weft_rfftn(const weft_array *array, weft_dims lengths, weft_dims axes, weft_fft_norm norm);
WEFT_API weft_array *weft_irfftn(const weft_array *array, weft_dims lengths, weft_dims axes, weft_fft_norm norm);

/* The frequency of each term of weft_fft or weft_rfft, for `length` samples that lie `spacing` apart, which may not be
 * 0. `dtype` is a real type, or WEFT_AUTO for the default. */
WEFT_API weft_array *weft_fftfreq(int64_t length, double spacing, weft_dtype dtype);
WEFT_API weft_array *weft_rfftfreq(int64_t length, double spacing, weft_dtype dtype);

/* Rolls frequency 0 to the middle of each of `axes`, or WEFT_ALL_AXES, and back. */
WEFT_API weft_array *weft_fftshift(const weft_array *array, weft_dims axes);
WEFT_API weft_array *weft_ifftshift(const weft_array *array, weft_dims axes);

#endif
