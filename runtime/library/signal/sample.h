/* Reading an array between its elements. The rules are those of core/operands.h. */
#ifndef WEFT_LIBRARY_SIGNAL_SAMPLE_H
#define WEFT_LIBRARY_SIGNAL_SAMPLE_H

#include "runtime/library/signal/windows.h"

enum { WEFT_MAX_SAMPLED_AXES = 4 };

typedef struct weft_sampling {
    weft_interpolation order;
    weft_border border;
    double fill;
} weft_sampling;

bool weft_check_sampling(weft_sampling how);

/* The type of what is sampled from `array`. */
weft_dtype weft_sampled_dtype(const weft_array *array, weft_sampling how);

/* weft_map_coordinates on the `count` axes from `first` on, for f32 or f64 coordinates. A 16-bit float stays in f32. */
weft_array *weft_sample(const weft_array *array, int first, int count, const weft_array *const *coordinates,
                        weft_sampling how);

#endif
