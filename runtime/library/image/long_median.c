/* The median filter for large windows, in time that grows with the logarithm of a window's length.
 *
 * Windows slide along their longest axis. The elements under a block of successive windows are listed slice by slice,
 * so that each window is a range of that list. Each block is sorted once, which gives every element a rank. A wavelet
 * matrix then finds the middle rank of all ranges at once, one bit at a time. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/sort.h"
#include "runtime/library/image/image.h"

/* Ranges of a list, each of which seeks the element that has `place` smaller ones in the range. All are i32, and those
 * of the ranges have one shape. */
typedef struct selection {
    weft_array *ranks; /* the list */
    weft_array *first, *end, *place;
    weft_array *found; /* the high bits of the rank that is sought */
} selection;

static weft_array *element_at(const weft_array *vector, const weft_array *positions) {
    return weft_gather_vector(vector, weft_cast(positions, WEFT_I64));
}

static weft_array *count_up(weft_device *device, int64_t count) {
    return weft_cast(weft_iota(device, count), WEFT_I32);
}

/* The running totals of a vector of flags, with a 0 in front. They stay in i32, which the public scan would widen. */
static const weft_array *totals_before(const weft_array *flags) {
    if (!flags)
        return NULL;
    const weft_array *parts[] = {weft_filled(weft_device_of(flags), 0, WEFT_I32, WEFT_DIMS(1)), flags};
    const weft_array *terms = weft_reshape(weft_concat(parts, 2, 0), WEFT_DIMS(1, -1, 1));
    weft_array *totals = weft_uninitialized(weft_device_of(flags), WEFT_I32, WEFT_DIMS(1, weft_size(flags) + 1, 1));
    if (weft_run_call(WEFT_CALL_SCAN, &terms, 1, &totals, 1, WEFT_DIMS(WEFT_FOLD_SUM)) != WEFT_OK)
        return NULL;
    return weft_flatten(totals);
}

/* Where a position of the list goes when the elements whose bit is 0 move to the front, and both kinds keep their
 * order.
 */
static weft_array *moved(const weft_array *position, const weft_array *is_one, const weft_array *zeros_before,
                         const weft_array *all_zeros) {
    return weft_where(is_one, weft_add(weft_sub(position, zeros_before), all_zeros), zeros_before);
}

/* A range's elements with a 0 at this bit, and those with a 1, are each a range again once the list is partitioned by
 * the bit. The search goes on in the one that holds the element that it seeks. */
static weft_status decide_bit(selection *state, int bit) {
    int64_t length = weft_size(state->ranks);
    const weft_array *is_one =
        weft_not_equal(weft_bitwise_and(state->ranks, weft_scalar_int(INT64_C(1) << bit)), weft_scalar(0));
    const weft_array *zeros = totals_before(weft_logical_not(is_one)), *all_zeros = weft_narrow(zeros, 0, length, 1);
    const weft_array *at_first = element_at(zeros, state->first), *at_end = element_at(zeros, state->end);
    const weft_array *within = weft_sub(at_end, at_first), *seeks_one = weft_greater_equal(state->place, within);
    const weft_array *targets =
        moved(count_up(weft_device_of(state->ranks), length), is_one, weft_narrow(zeros, 0, 0, length), all_zeros);
    const weft_array *next[] = {
        bit ? weft_scatter(weft_uninitialized(weft_device_of(state->ranks), WEFT_I32, WEFT_DIMS(length)), targets,
                           state->ranks, 0)
            : state->ranks,
        moved(state->first, seeks_one, at_first, all_zeros), moved(state->end, seeks_one, at_end, all_zeros),
        weft_where(seeks_one, weft_sub(state->place, within), state->place),
        weft_add(weft_add(state->found, state->found), seeks_one)};
    weft_array *handles[] = {state->ranks, state->first, state->end, state->place, state->found};
    weft_status status = WEFT_OK;
    for (int i = 0; status == WEFT_OK && i < 5; i++)
        status = weft_set(handles[i], next[i]);
    return status;
}

/* For each row of the matrix `blocks`, the medians of its `windows` ranges of `count` elements, which start `step`
 * apart. */
static const weft_array *medians_of_blocks(const weft_array *blocks, int64_t windows, int64_t step, int64_t count) {
    weft_array *sorted, *order;
    if (weft_sort_with_order(weft_stored(blocks), 1, false, &sorted, &order) != WEFT_OK)
        return NULL;
    weft_device *device = weft_device_of(blocks);
    int64_t length = weft_extent(blocks, 1);
    const weft_array *row_starts =
        weft_append_axes(weft_mul(count_up(device, weft_extent(blocks, 0)), weft_scalar_int(length)), 1);
    const weft_array *first = weft_add(row_starts, weft_mul(count_up(device, windows), weft_scalar_int(step)));
    const weft_array *end = weft_add(first, weft_scalar_int(count));
    weft_dims shape = WEFT_DIMS(weft_extent(blocks, 0), windows);
    selection state = {weft_scatter(weft_uninitialized(device, WEFT_I32, WEFT_DIMS(weft_size(blocks))),
                                    weft_add(order, row_starts), count_up(device, length), 0),
                       weft_copy(first), weft_copy(end), weft_filled(device, count / 2, WEFT_I32, shape),
                       weft_filled(device, 0, WEFT_I32, shape)};
    const weft_array *all[] = {state.ranks, state.first, state.end, state.place, state.found};
    weft_status status = weft_eval_many(all, 5);
    for (int bit = 63 - __builtin_clzll((uint64_t)length - 1); status == WEFT_OK && bit >= 0; bit--) {
        weft_scope scope = weft_scope_begin();
        status = decide_bit(&state, bit);
        weft_scope_end(scope);
        if (status == WEFT_OK)
            status = weft_eval_many(all, 5);
    }
    if (status != WEFT_OK)
        return NULL;
    const weft_array *medians = weft_gather_along(sorted, weft_cast(state.found, WEFT_I64), 1);
    if (weft_kind_of(blocks) != WEFT_KIND_REAL)
        return medians;
    /* A window with a NaN gives NaN. Those sort last, so the end of its sorted block supplies one. */
    const weft_array *nans = totals_before(weft_isnan(weft_flatten(blocks)));
    return weft_where(weft_equal(element_at(nans, first), element_at(nans, end)), medians,
                      weft_narrow(sorted, 1, length - 1, 1));
}

/* The row-major numbers in `padded` of its first `extents` elements along each axis but `skipped`, as a vector. */
static const weft_array *corner_places(const weft_array *padded, const int64_t *extents, int skipped) {
    weft_layout corner;
    weft_layout_whole(&corner, weft_shape(padded));
    for (int axis = 0; axis < corner.rank; axis++)
        corner.extents[axis] = axis == skipped ? 1 : extents[axis];
    const weft_array *places = weft_window(weft_iota(weft_device_of(padded), weft_size(padded)), &corner);
    return weft_flatten(weft_stored(weft_contiguous(places)));
}

/* How many windows of a line share a block. More of them repeat fewer elements, but give the ranks more bits. */
static int64_t windows_a_block(int64_t line, int64_t size, int64_t slice) {
    int64_t elements = 1;
    while (elements < 3 * size * slice)
        elements *= 2;
    int64_t most = elements / slice - size + 1, blocks = (line + most - 1) / most;
    return (line + blocks - 1) / blocks;
}

weft_array *weft_long_median(const weft_array *padded, weft_dims shape, const int64_t *sizes) {
    enum { BATCH_ON_HOST = 1 << 17, BATCH_ELSEWHERE = 1 << 22 };
    weft_device *device = weft_device_of(padded);
    int axis = shape.count - 1;
    for (int i = axis - 1; i >= 0; i--)
        axis = sizes[i] > sizes[axis] ? i : axis;
    const weft_array *lines = corner_places(padded, shape.values, axis), *slice = corner_places(padded, sizes, axis);
    if (!lines || !slice)
        return NULL;
    int64_t line = shape.values[axis], size = sizes[axis],
            stride = weft_span(weft_shape(padded), axis + 1, shape.count);
    int64_t windows = windows_a_block(line, size, weft_size(slice)), blocks_a_line = (line + windows - 1) / windows;
    int64_t slices = windows + size - 1, block_count = weft_size(lines) * blocks_a_line;
    int64_t step = (weft_is_on_host(padded) ? BATCH_ON_HOST : BATCH_ELSEWHERE) / (slices * weft_size(slice)) + 1;
    weft_array *medians = weft_uninitialized(device, weft_dtype_of(padded), WEFT_DIMS(block_count, windows));
    weft_status status = WEFT_OK;
    for (int64_t first = 0; status == WEFT_OK && first < block_count; first += step) {
        weft_scope scope = weft_scope_begin();
        weft_subscript batch = WEFT_INDEX(WEFT_RANGE(first, first + step));
        const weft_array *numbers = weft_append_axes(weft_slice(weft_iota(device, block_count), batch), 1);
        const weft_array *along =
            weft_mul(weft_position_remainder(numbers, (uint64_t)block_count, blocks_a_line), weft_scalar_int(windows));
        /* The last block of a line repeats the last slice for the windows that it has too many. */
        along = weft_minimum(weft_add(along, weft_iota(device, slices)), weft_scalar_int(line + size - 2));
        const weft_array *places =
            weft_add(element_at(lines, weft_position_quotient(numbers, (uint64_t)block_count, blocks_a_line)),
                     weft_mul(along, weft_scalar_int(stride)));
        places = weft_add(weft_append_axes(places, 1), slice);
        const weft_array *blocks =
            weft_reshape(element_at(weft_flatten(padded), places), WEFT_DIMS(-1, slices * weft_size(slice)));
        status =
            weft_assign(medians, batch, medians_of_blocks(blocks, windows, weft_size(slice), size * weft_size(slice)));
        weft_scope_end(scope);
    }
    if (status != WEFT_OK)
        return NULL;
    int64_t by_lines[WEFT_MAX_RANK];
    for (int i = 0; i < shape.count; i++)
        by_lines[i] = i == shape.count - 1 ? line : shape.values[i + (i >= axis)];
    const weft_array *result = weft_narrow(weft_reshape(medians, WEFT_DIMS(weft_size(lines), -1)), 1, 0, line);
    return weft_moveaxis(weft_reshape(result, (weft_dims){shape.count, by_lines}), WEFT_DIMS(-1), WEFT_DIMS(axis));
}
