/* Working along axes, and with positions on them. The rules of operands.h hold. */
#ifndef WEFT_LIBRARY_CORE_AXES_H
#define WEFT_LIBRARY_CORE_AXES_H

#include "runtime/library/core/operands.h"

/* Any `array`, made ready for work along an unchecked `axis`, which is counted from the front on return. WEFT_FLAT
 * gives the flattened array and axis 0. */
const weft_array *weft_operand_along(const weft_array *array, int *axis);

weft_array *weft_flatten(const weft_array *array);

/* weft_fold_axes for any type that has the fold, without keeping axes. */
weft_array *weft_fold_parts(const weft_array *array, weft_fold fold, uint32_t mask);

/* The `count` slices along `axis` that begin at `start`. */
weft_array *weft_narrow(const weft_array *array, int axis, int64_t start, int64_t count);

/* `array` with `count` further axes of extent 1 at its end. */
weft_array *weft_append_axes(const weft_array *array, int count);

/* The i64 coordinate on `axis` of each element of `shape`, not yet broadcast along the other axes. */
weft_array *weft_coordinate(weft_device *device, weft_dims shape, int axis);

/* The quotient and remainder of i64 `positions`, which lie in [0, limit), by a positive `divisor`. */
weft_array *weft_position_quotient(const weft_array *positions, uint64_t limit, int64_t divisor);
weft_array *weft_position_remainder(const weft_array *positions, uint64_t limit, int64_t divisor);

/* weft_take_along_axis for i64 `positions` that are in range and broadcast against the other axes. */
weft_array *weft_gather_along(const weft_array *array, const weft_array *positions, int axis);

#endif
