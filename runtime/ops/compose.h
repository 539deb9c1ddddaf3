/* Small steps that composed operations share. Like the public calls, they make handles in the current scope and turn a
 * NULL operand into NULL. Their arrays are never weak scalars, and their axes are checked, unless they say otherwise.
 */
#ifndef WEFT_OPS_COMPOSE_H
#define WEFT_OPS_COMPOSE_H

#include "runtime/graph/primitives.h"
#include "runtime/ops/operation.h"
#include <inttypes.h>

static inline weft_dims weft_layout_shape(const weft_layout *layout) {
    return (weft_dims){layout->rank, layout->extents};
}

/* Takes `axis` out of `layout` and returns its stride. */
int64_t weft_layout_remove_axis(weft_layout *layout, int axis);

static inline bool weft_is_all_axes(weft_dims axes) { return axes.count == WEFT_ALL_AXES.count; }

/* Broadcasts the shape in `rank` and `extents`, which has room for WEFT_MAX_RANK, against `other`. */
bool weft_widen_shape(int *rank, int64_t *extents, weft_dims other);

/* Whether `array`, which may be NULL or weak, has at least two axes. */
bool weft_check_matrices(const weft_array *array);

/* Whether an array can have `rank` axes. */
bool weft_check_rank(int64_t rank);

/* Whether `list` points somewhere, or `count` is 0. `what` names it in the message. */
bool weft_check_pointer(const void *list, size_t count, const char *what);

/* Whether `arrays` is a list with no NULL in it. Writes the first device among them, or else the current one. */
bool weft_check_arrays(const weft_array *const *arrays, size_t count, weft_device **device);

/* Whether `dims` holds one value, or `count` of them. weft_entry reads either kind. */
bool weft_check_one_or_each(weft_dims dims, int count, const char *what);
static inline int64_t weft_entry(weft_dims dims, int i) { return dims.values[dims.count == 1 ? 0 : i]; }

/* Whether `choice` is from 0 to `last`. `what`, such as "a border", names the enumeration in the message. */
bool weft_check_choice(int choice, int last, const char *what);

/* Whether `array`, which may be NULL, is not complex. */
bool weft_check_ordered(const weft_array *array);

/* Whether `array`, which may be NULL, has exactly `rank` axes. `what` names it in the message. */
bool weft_check_rank_is(const weft_array *array, int rank, const char *what);

/* weft_end_many for an operation that may have failed before it wrote `results`. */
weft_status weft_end_list(weft_operation operation, bool succeeded, weft_array **results, size_t count);

/* weft_end_many for results that each have a parameter of their own. */
weft_status weft_end_each(weft_operation operation, weft_array **results, weft_array **const *outputs, size_t count);

/* The type to create on `device`, which may be NULL after a failure: `dtype`, or for WEFT_AUTO the default of `kind`.
 * WEFT_AUTO on failure. */
weft_dtype weft_creation_dtype(const weft_device *device, weft_dtype dtype, weft_kind kind);

/* Whether two integers fit `dtype`. */
bool weft_check_fit(weft_device *device, int64_t first, int64_t last, weft_dtype dtype);

static inline weft_kind weft_kind_of(const weft_array *array) { return weft_dtype_kind(weft_dtype_of(array)); }
static inline bool weft_is_integer_kind(weft_kind kind) {
    return kind == WEFT_KIND_SIGNED || kind == WEFT_KIND_UNSIGNED;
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

/* Any `array`, made ready for work along an unchecked `axis`, which is counted from the front on return. WEFT_FLAT
 * gives the flattened array and axis 0. */
const weft_array *weft_operand_along(const weft_array *array, int *axis);

weft_array *weft_flatten(const weft_array *array);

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

/* The mask of axes 0 to count - 1. */
static inline uint32_t weft_first_axes(int count) { return (uint32_t)((UINT64_C(1) << count) - 1); }

/* weft_fold_axes for any type that has the fold, without keeping axes. */
weft_array *weft_fold_parts(const weft_array *array, weft_fold fold, uint32_t mask);

/* The `count` slices along `axis` that begin at `start`. */
weft_array *weft_narrow(const weft_array *array, int axis, int64_t start, int64_t count);

/* `array` with `count` further axes of extent 1 at its end. */
weft_array *weft_append_axes(const weft_array *array, int count);

/* The product of the extents from axis `first` up to axis `end`, of a checked shape. */
int64_t weft_span(weft_dims shape, int first, int end);

bool weft_is_empty_shape(weft_dims shape);
bool weft_same_shape(weft_dims a, weft_dims b);

/* How many of start, start + step, ... come before `stop`. `step` is not 0. */
uint64_t weft_range_count(int64_t start, int64_t stop, int64_t step);

/* The i64 coordinate on `axis` of each element of `shape`, not yet broadcast along the other axes. */
weft_array *weft_coordinate(weft_device *device, weft_dims shape, int axis);

/* The quotient and remainder of i64 `positions`, which lie in [0, limit), by a positive `divisor`. */
weft_array *weft_position_quotient(const weft_array *positions, uint64_t limit, int64_t divisor);
weft_array *weft_position_remainder(const weft_array *positions, uint64_t limit, int64_t divisor);

/* weft_take_along_axis for i64 `positions` that are in range and broadcast against the other axes. */
weft_array *weft_gather_along(const weft_array *array, const weft_array *positions, int axis);

/* The row-major i64 positions of the elements that are not zero. Waits. */
weft_array *weft_flat_nonzero(const weft_array *array);

/* Sorts `array` along `axis`. Writes the elements, and unless `order` is NULL the positions that they had. */
weft_status weft_sort_with_order(const weft_array *array, int axis, bool descending, weft_array **sorted,
                                 weft_array **order);

#endif
