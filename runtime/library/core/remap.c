/* Operations that read each element at a position computed from its own, so that they fuse with their consumers. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/runs.h"

/* `value` modulo the positive `period`, from 0 up. */
static int64_t wrapped(int64_t value, int64_t period) {
    int64_t rest = value % period;
    return rest < 0 ? rest + period : rest;
}

static const weft_array *roll(const weft_array *array, weft_dims shifts, weft_dims axes) {
    if (!array || !weft_check_list(axes, "the axes") ||
        !weft_check_one_or_each(shifts, axes.count == 1 ? shifts.count : axes.count, "the shifts"))
        return NULL;
    weft_dims shape = weft_shape(array);
    int64_t totals[WEFT_MAX_RANK] = {0};
    for (int i = 0; i < (axes.count == 1 ? shifts.count : axes.count); i++) {
        int axis;
        if (!weft_check_axis(weft_one_or_each(axes, i), shape.count, &axis))
            return NULL;
        int64_t extent = shape.values[axis];
        if (extent > 0)
            totals[axis] = wrapped(totals[axis] - extent + wrapped(weft_one_or_each(shifts, i), extent), extent);
    }
    return weft_size(array) > 0 ? weft_rotate(array, totals) : array;
}

weft_array *weft_roll(const weft_array *array, weft_dims shifts, weft_dims axes) {
    weft_operation operation = weft_begin("roll");
    array = weft_strong(array, NULL);
    if (weft_is_all_axes(axes))
        return weft_end(operation, weft_reshape(roll(weft_flatten(array), shifts, WEFT_DIMS(0)), weft_shape(array)));
    return weft_end(operation, roll(array, shifts, axes));
}

static weft_array *too_long(int axis) {
    return weft_fail_null(WEFT_ERROR_LIMIT, "axis %d of the result would have more than 2^63 elements", axis);
}

static weft_array *tile(const weft_array *array, weft_dims repetitions) {
    if (!array || !weft_check_list(repetitions, "the repetitions"))
        return NULL;
    weft_dims own = weft_shape(array);
    int64_t extents[WEFT_MAX_RANK];
    weft_dims shape = {own.count > repetitions.count ? own.count : repetitions.count, extents};
    int new_axes = shape.count - own.count, unrepeated_axes = shape.count - repetitions.count;
    bool is_view = true;
    for (int axis = 0; axis < shape.count; axis++) {
        int64_t extent = axis < new_axes ? 1 : own.values[axis - new_axes];
        int64_t times = axis < unrepeated_axes ? 1 : repetitions.values[axis - unrepeated_axes];
        if (times < 0)
            return weft_fail_null(WEFT_ERROR_ARGUMENT, "the repetitions %s include a negative one",
                                  weft_dims_text(repetitions).text);
        if (__builtin_mul_overflow(extent, times, &extents[axis]))
            return too_long(axis);
        is_view = is_view && (extent == 1 || times == 1);
    }
    if (!weft_check_shape(shape))
        return NULL;
    weft_device *device = weft_device_of(array);
    if (weft_is_empty_shape(shape))
        return weft_uninitialized(device, weft_dtype_of(array), shape);
    if (is_view)
        return weft_broadcast_to(array, shape);
    const weft_array *coordinates[WEFT_MAX_RANK];
    for (int axis = 0; axis < own.count; axis++) {
        int64_t extent = extents[new_axes + axis];
        coordinates[axis] = weft_coordinate(device, shape, new_axes + axis);
        if (extent != own.values[axis])
            coordinates[axis] = weft_position_remainder(coordinates[axis], (uint64_t)extent, own.values[axis]);
    }
    return weft_broadcast_to(weft_gather(array, coordinates), shape);
}

weft_array *weft_tile(const weft_array *array, weft_dims repetitions) {
    weft_operation operation = weft_begin("tile");
    return weft_end(operation, tile(weft_strong(array, NULL), repetitions));
}

/* For each position of the result along an axis of `extent`, the one that it repeats. */
static weft_array *repeat_evenly(weft_device *device, int64_t extent, int64_t times, int axis) {
    int64_t total;
    if (times < 0)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the count %" PRId64 " is negative", times);
    if (__builtin_mul_overflow(extent, times, &total))
        return too_long(axis);
    if (!weft_check_shape(WEFT_DIMS(total)))
        return NULL;
    return weft_position_quotient(weft_iota(device, total), (uint64_t)total, times ? times : 1);
}

/* The same for a vector of counts that is not empty. */
static weft_array *repeat_unevenly(const weft_array *repeats, int axis) {
    const weft_array *counts = weft_astype(repeats, WEFT_I64);
    const weft_array *ends = weft_cumulative_sum(counts, 0, WEFT_SCAN_INCLUSIVE);
    /* Counts that are not negative can only overflow by way of a negative sum. */
    const weft_array *facts[] = {weft_min(counts, WEFT_ALL_AXES, true), weft_min(ends, WEFT_ALL_AXES, true),
                                 weft_narrow(ends, 0, weft_size(repeats) - 1, 1)};
    enum { LEAST_COUNT, LEAST_END, TOTAL, FACT_COUNT };
    int64_t found[FACT_COUNT];
    if (weft_to_host(weft_concat(facts, FACT_COUNT, 0), found, sizeof found) != WEFT_OK)
        return NULL;
    if (found[LEAST_COUNT] < 0 && weft_kind_of(repeats) == WEFT_KIND_SIGNED)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the count %" PRId64 " is negative", found[LEAST_COUNT]);
    if (found[LEAST_COUNT] < 0 || found[LEAST_END] < 0)
        return too_long(axis);
    if (!weft_check_shape(WEFT_DIMS(found[TOTAL])))
        return NULL;
    const weft_array *successors = weft_add(weft_iota(weft_device_of(repeats), weft_size(repeats)), weft_scalar(1));
    return weft_expand_runs(ends, successors, weft_size(repeats), found[TOTAL]);
}

static weft_array *repeat_positions(weft_device *device, int64_t extent, const weft_array *repeats, int axis) {
    int64_t times;
    if (weft_weak_integer(repeats, &times))
        return repeat_evenly(device, extent, times, axis);
    if (weft_kind_of(repeats) >= WEFT_KIND_REAL)
        return weft_fail_null(WEFT_ERROR_TYPE, "the counts must be integers, not %s",
                              weft_dtype_name(weft_dtype_of(repeats)));
    if (weft_rank(repeats) > 1 || (weft_size(repeats) != 1 && weft_size(repeats) != extent))
        return weft_fail_null(WEFT_ERROR_SHAPE, "counts of shape %s do not match an axis of extent %" PRId64,
                              weft_dims_text(weft_shape(repeats)).text, extent);
    repeats = weft_placed(repeats, device);
    if (!repeats)
        return NULL;
    if (weft_size(repeats) != 1)
        return extent ? repeat_unevenly(repeats, axis) : weft_iota(device, 0);
    if (weft_item_int(repeats, &times) != WEFT_OK)
        return NULL;
    return times < 0 && weft_kind_of(repeats) == WEFT_KIND_UNSIGNED ? too_long(axis)
                                                                    : repeat_evenly(device, extent, times, axis);
}

static weft_array *repeat(const weft_array *array, const weft_array *repeats, int axis) {
    array = repeats ? weft_operand_along(weft_strong(array, weft_device_of(repeats)), &axis) : NULL;
    if (!array)
        return NULL;
    const weft_array *positions = repeat_positions(weft_device_of(array), weft_extent(array, axis), repeats, axis);
    return weft_gather_along(array, weft_append_axes(positions, weft_rank(array) - 1 - axis), axis);
}

weft_array *weft_repeat(const weft_array *array, const weft_array *repeats, int axis) {
    weft_operation operation = weft_begin("repeat");
    return weft_end(operation, repeat(array, repeats, axis));
}

/* Where the `padded` coordinates, which lie in [0, limit), read an axis of `extent` that has `before` in front. */
static const weft_array *pad_source(const weft_array *padded, int64_t limit, int64_t before, int64_t extent,
                                    weft_pad_mode mode) {
    if (mode == WEFT_PAD_CONSTANT || mode == WEFT_PAD_EDGE)
        return weft_minimum(weft_maximum(weft_sub(padded, weft_scalar_int(before)), weft_scalar(0)),
                            weft_scalar_int(extent - 1));
    int64_t period = mode == WEFT_PAD_WRAP ? extent : mode == WEFT_PAD_REFLECT ? 2 * (extent - 1) : 2 * extent;
    if (period == 0) /* one element reflects into itself */
        period = 1;
    const weft_array *phase = weft_add(padded, weft_scalar_int(wrapped(-before, period)));
    phase = weft_position_remainder(phase, (uint64_t)limit + (uint64_t)period, period);
    if (mode == WEFT_PAD_WRAP)
        return phase;
    return weft_minimum(phase, weft_sub(weft_scalar_int(mode == WEFT_PAD_REFLECT ? period : period - 1), phase));
}

static bool padded_shape(weft_dims own, weft_dims before, weft_dims after, weft_pad_mode mode, int64_t *extents) {
    if (!weft_check_one_or_each(before, own.count, "the widths") ||
        !weft_check_one_or_each(after, own.count, "the widths"))
        return false;
    for (int axis = 0; axis < own.count; axis++) {
        int64_t front = weft_one_or_each(before, axis), back = weft_one_or_each(after, axis), extent = own.values[axis];
        if (front < 0 || back < 0)
            weft_fail(WEFT_ERROR_ARGUMENT, "the widths %s and %s include a negative one", weft_dims_text(before).text,
                      weft_dims_text(after).text);
        else if (__builtin_add_overflow(front, back, &extents[axis]) ||
                 __builtin_add_overflow(extents[axis], extent, &extents[axis]))
            too_long(axis);
        else if (extent == 0 && extents[axis] > 0 && mode != WEFT_PAD_CONSTANT)
            weft_fail(WEFT_ERROR_SHAPE, "axis %d is empty, so only a constant can extend it", axis);
        else
            continue;
        return false;
    }
    return weft_check_shape((weft_dims){own.count, extents});
}

/* A processor copies rows several times as fast as it gathers them. That repays the further pieces of work unless the
 * array is small or mostly border. */
static bool is_faster_copied(const weft_array *array, const weft_array *padded) {
    enum { LEAST_ELEMENTS = 1 << 16 };
    return weft_is_on_host(array) && weft_size(array) >= LEAST_ELEMENTS && weft_size(padded) / 2 <= weft_size(array);
}

/* The value of the formula `padded`, of which only the borders are computed. The interior is a copy of `array`. */
static weft_array *with_copied_interior(const weft_array *array, const weft_array *padded, weft_dims before) {
    weft_array *result = weft_uninitialized(weft_device_of(array), weft_dtype_of(array), weft_shape(padded));
    weft_layout box;
    weft_layout_whole(&box, weft_shape(padded));
    weft_status status = result ? WEFT_OK : weft_failed();
    for (int axis = 0; axis < box.rank; axis++) {
        int64_t front = weft_one_or_each(before, axis), end = front + weft_extent(array, axis);
        for (int side = 0; side < 2; side++) {
            weft_layout border = box;
            border.offset += side ? end * box.strides[axis] : 0;
            border.extents[axis] = side ? box.extents[axis] - end : front;
            if (status == WEFT_OK && border.extents[axis] > 0)
                status = weft_write_part(result, &border, weft_window(padded, &border));
        }
        box.offset += front * box.strides[axis];
        box.extents[axis] = end - front;
    }
    return status == WEFT_OK && weft_write_part(result, &box, array) == WEFT_OK ? result : NULL;
}

static const weft_array *pad(const weft_array *array, weft_dims before, weft_dims after, weft_pad_mode mode,
                             const weft_array *value) {
    if (!array || (mode == WEFT_PAD_CONSTANT && !value))
        return NULL;
    if ((unsigned)mode > WEFT_PAD_WRAP)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "%d is not a padding mode", (int)mode);
    if (mode == WEFT_PAD_CONSTANT && weft_rank(value) != 0)
        return weft_fail_null(WEFT_ERROR_SHAPE, "the value must be a scalar, not of shape %s",
                              weft_dims_text(weft_shape(value)).text);
    weft_device *device = weft_device_of(array);
    int64_t extents[WEFT_MAX_RANK];
    weft_dims own = weft_shape(array), shape = {own.count, extents};
    value = weft_convert(mode == WEFT_PAD_CONSTANT ? value : weft_scalar_bool(false), device, weft_dtype_of(array));
    if (!value || !padded_shape(own, before, after, mode, extents))
        return NULL;
    if (weft_size(array) == 0)
        return weft_broadcast_to(value, shape);
    if (weft_span(shape, 0, shape.count) == weft_size(array))
        return array;
    const weft_array *coordinates[WEFT_MAX_RANK], *inside = weft_scalar_bool(true);
    for (int axis = 0; axis < own.count; axis++) {
        const weft_array *padded = coordinates[axis] = weft_coordinate(device, shape, axis);
        if (extents[axis] == own.values[axis])
            continue;
        int64_t front = weft_one_or_each(before, axis);
        coordinates[axis] = pad_source(padded, extents[axis], front, own.values[axis], mode);
        if (mode == WEFT_PAD_CONSTANT)
            inside = weft_logical_and(inside, weft_equal(weft_add(coordinates[axis], weft_scalar_int(front)), padded));
    }
    const weft_array *result = weft_gather(array, coordinates);
    result = mode == WEFT_PAD_CONSTANT ? weft_where(inside, result, value) : result;
    return result && is_faster_copied(array, result) ? with_copied_interior(array, result, before) : result;
}

weft_array *weft_pad(const weft_array *array, weft_dims before, weft_dims after, weft_pad_mode mode,
                     const weft_array *value) {
    weft_operation operation = weft_begin("pad");
    return weft_end(operation, pad(weft_strong(array, NULL), before, after, mode, value));
}
