/* What filters share. A filter extends its operand once, views the result as overlapping windows, and folds over them
 * in one fused loop, so nothing of the size of operand times window is stored. The rules are those of core/operands.h.
 */
#ifndef WEFT_LIBRARY_SIGNAL_WINDOWS_H
#define WEFT_LIBRARY_SIGNAL_WINDOWS_H

#include "runtime/api/primitives.h"

/* The most elements in a window that is given by its size alone. */
enum { WEFT_MAX_WINDOW = 1 << 24 };

/* The type of a floating result, as <weft/signal.h> defines it; WEFT_AUTO for NULL. */
weft_dtype weft_floating_dtype(const weft_array *array);

/* `array` in the type that its floating result is computed in. */
weft_array *weft_as_floating(const weft_array *array);

bool weft_check_border(weft_border border);

/* Whether `filter` has any elements. */
bool weft_check_filter(const weft_array *filter);

/* Adds before[axis] and after[axis] elements to each axis, or takes them away if negative, and stores the result. */
const weft_array *weft_extend(const weft_array *array, const int64_t *before, const int64_t *after, weft_border border,
                              double fill);

/* weft_extend by as much as leaves one window of `sizes` for each element. Each starts sizes / 2 before its element, or
 * if `mirrored` ends that far after it. */
const weft_array *weft_extend_around(const weft_array *array, const int64_t *sizes, bool mirrored, weft_border border,
                                     double fill);

/* Every window of sizes[axis] elements, as a view. The axes of `array` count the windows, and each size above 1 adds an
 * axis at the end. Windows lie `steps` apart and their elements `gaps`; NULL is 1 throughout. */
weft_array *weft_windows(const weft_array *array, const int64_t *sizes, const int64_t *steps, const int64_t *gaps);

/* The windows that have the extents of `filter` along the axes in `mask`. */
weft_array *weft_windows_for(const weft_array *array, const weft_array *filter, uint32_t mask);

/* `filter`, stored, with the axes in `mask` moved to where weft_windows has them, so that the two broadcast. */
weft_array *weft_taps(const weft_array *filter, uint32_t mask);

/* Combines over the axes from `first` on, in the array's own type. */
weft_array *weft_fold_from(const weft_array *array, weft_fold fold, int first);

/* The windows of `array` times `filter`, of the same rank and type, summed. Axes outside `mask` broadcast. */
weft_array *weft_slide(const weft_array *array, const weft_array *filter, uint32_t mask);

/* The correlation of a floating array with `count` weights along one axis. */
const weft_array *weft_filter_axis(const weft_array *array, int axis, const double *weights, int64_t count,
                                   weft_border border, double fill);

#endif
