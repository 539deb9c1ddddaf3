/* Operations on checked arrays that only move elements. */
#include "cli/check/trial.h"

void ranges_whole(range *ranges, const shape *of) {
    for (int axis = 0; axis < of->rank; axis++)
        ranges[axis] = (range){0, of->extents[axis], 1};
}

weft_subscript subscript_of(const range *ranges, int rank) {
    weft_index *items = scratch(rank, sizeof *items);
    for (int axis = 0; axis < rank; axis++) {
        range along = ranges[axis];
        int64_t stop = along.start + along.count * along.step;
        items[axis] = along.count ? WEFT_STEP(along.start, stop < 0 ? WEFT_OPEN : stop, along.step) : WEFT_RANGE(0, 0);
    }
    return (weft_subscript){rank, items};
}

checked_array *checked_copy(const checked_array *source) {
    return checked_new(source->trial, weft_copy(source->array), source->want);
}

checked_array *checked_slice(const checked_array *source, const range *ranges) {
    return checked_new(source->trial, weft_slice(source->array, subscript_of(ranges, source->want.shape.rank)),
                       tensor_slice(&source->want, ranges));
}

void checked_assign(checked_array *target, const range *ranges, const checked_array *value) {
    tensor all = tensor_positions(target->want.shape), places = tensor_slice(&all, ranges);
    tensor values = tensor_broadcast(&value->want, places.shape), want = tensor_copy(&target->want);
    for (int64_t i = 0; i < places.size; i++)
        want.at[(int64_t)places.at[i].re] = values.at[i];
    weft_status status = weft_assign(target->array, subscript_of(ranges, want.shape.rank), value->array);
    *target = *checked_new(target->trial, status == WEFT_OK ? target->array : NULL, want);
}

static tensor reshaped(tensor source, shape to) {
    source.shape = to;
    return source;
}

checked_array *checked_reshape(const checked_array *source, shape to) {
    return checked_new(source->trial, weft_reshape(source->array, shape_dims(&to)), reshaped(source->want, to));
}

checked_array *checked_expand(const checked_array *source, int axis) {
    return checked_new(source->trial, weft_expand_dims(source->array, WEFT_DIMS(axis)),
                       reshaped(source->want, shape_insert(source->want.shape, axis, 1)));
}

checked_array *checked_permute(const checked_array *source, const int64_t *axes) {
    return checked_new(source->trial, weft_permute_dims(source->array, (weft_dims){source->want.shape.rank, axes}),
                       tensor_permute(&source->want, axes));
}

checked_array *checked_broadcast(const checked_array *source, shape to) {
    return checked_new(source->trial, weft_broadcast_to(source->array, shape_dims(&to)),
                       tensor_broadcast(&source->want, to));
}

checked_array *checked_flip(const checked_array *source, int axis) {
    range ranges[SHAPE_MAX_RANK];
    int64_t extent = source->want.shape.extents[axis];
    ranges_whole(ranges, &source->want.shape);
    ranges[axis] = (range){extent - 1, extent, -1};
    return checked_new(source->trial, weft_flip(source->array, WEFT_DIMS(axis)), tensor_slice(&source->want, ranges));
}

static int64_t wrapped(int64_t position, int64_t extent) { return (position % extent + extent) % extent; }

/* `count` slices from position `first` on, which past either end wrap around or repeat the edge. */
static tensor extend(const tensor *source, int axis, int64_t first, int64_t count, bool wrap) {
    int64_t *positions = scratch(count, sizeof *positions), extent = source->shape.extents[axis];
    for (int64_t i = 0, at = first; i < count; i++, at++)
        positions[i] = wrap ? wrapped(at, extent) : at < 0 ? 0 : at < extent ? at : extent - 1;
    return tensor_pick(source, axis, positions, count);
}

checked_array *checked_roll(const checked_array *source, int axis, int64_t shift) {
    return checked_new(source->trial, weft_roll(source->array, WEFT_DIMS(shift), WEFT_DIMS(axis)),
                       extend(&source->want, axis, -shift, source->want.shape.extents[axis], true));
}

checked_array *checked_pad(const checked_array *source, int64_t before, int64_t after, weft_pad_mode mode) {
    tensor want = source->want;
    for (int axis = 0; axis < want.shape.rank; axis++)
        want = extend(&want, axis, -before, before + want.shape.extents[axis] + after, mode == WEFT_PAD_WRAP);
    return checked_new(source->trial,
                       weft_pad(source->array, WEFT_DIMS(before), WEFT_DIMS(after), mode, weft_scalar(0)), want);
}

checked_array *checked_concat(const checked_array *first, const checked_array *second, int axis) {
    const shape *of = &first->want.shape;
    int64_t extent = of->extents[axis] + second->want.shape.extents[axis], inner = shape_stride(of, axis);
    tensor want = tensor_zeros(first->want.dtype, shape_with(*of, axis, extent));
    const number *next[2] = {first->want.at, second->want.at};
    for (int64_t i = 0; i < want.size; i++)
        want.at[i] = *next[i / inner % extent >= of->extents[axis]]++;
    return checked_new(first->trial, weft_concat((const weft_array *[]){first->array, second->array}, 2, axis), want);
}

static tensor take(const tensor *source, const tensor *indices, int axis) {
    int64_t *positions = scratch(indices->size, sizeof *positions);
    for (int64_t i = 0; i < indices->size; i++)
        positions[i] = wrapped((int64_t)indices->at[i].re, source->shape.extents[axis]);
    shape of = shape_reduce(&source->shape, 1U << axis, false);
    for (int i = 0; i < indices->shape.rank; i++)
        of = shape_insert(of, axis + i, indices->shape.extents[i]);
    return reshaped(tensor_pick(source, axis, positions, indices->size), of);
}

checked_array *checked_take(const checked_array *source, const checked_array *indices, int axis) {
    return checked_new(source->trial, weft_take(source->array, indices->array, axis),
                       take(&source->want, &indices->want, axis));
}

static tensor take_along(const tensor *source, const tensor *indices, int axis) {
    tensor result = tensor_zeros(source->dtype, indices->shape);
    int64_t inner = shape_stride(&source->shape, axis), length = source->shape.extents[axis];
    for (int64_t i = 0; i < result.size; i++) {
        int64_t outer = i / inner / indices->shape.extents[axis];
        result.at[i] = source->at[(outer * length + wrapped((int64_t)indices->at[i].re, length)) * inner + i % inner];
    }
    return result;
}

checked_array *checked_take_along(const checked_array *source, const checked_array *indices, int axis) {
    return checked_new(source->trial, weft_take_along_axis(source->array, indices->array, axis),
                       take_along(&source->want, &indices->want, axis));
}

checked_array *checked_sort(const checked_array *source, int axis, bool descending) {
    tensor order = oracle_argsort(&source->want, axis, descending);
    return checked_new(source->trial, weft_sort(source->array, axis, descending),
                       take_along(&source->want, &order, axis));
}

checked_array *checked_argsort(const checked_array *source, int axis, bool descending) {
    return checked_new(source->trial, weft_argsort(source->array, axis, descending),
                       oracle_argsort(&source->want, axis, descending));
}

/* Floating values must add up exactly in f32, so that the order does not matter. */
checked_array *checked_scatter(const checked_array *source, const checked_array *indices, const checked_array *values,
                               int axis, bool add) {
    weft_dtype dtype = source->want.dtype;
    tensor all = tensor_positions(source->want.shape), places = take(&all, &indices->want, axis);
    tensor want = tensor_copy(&source->want);
    for (int64_t i = 0; i < places.size; i++) {
        number *place = &want.at[(int64_t)places.at[i].re], value = values->want.at[i];
        if (!add)
            *place = value;
        else if (is_floating(dtype))
            *place = (number){place->re + value.re, place->im + value.im};
        else
            place->re = integer_wrap(dtype, integer_bits(place->re) + integer_bits(value.re));
    }
    for (int64_t i = 0; i < want.size; i++)
        want.at[i] = number_convert(want.at[i], dtype, dtype);
    return checked_new(source->trial,
                       (add ? weft_scatter_add : weft_scatter)(source->array, indices->array, values->array, axis),
                       want);
}
