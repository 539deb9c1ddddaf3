/* Reading and assigning parts of an array.
 *
 * An out-of-range value in an index array is found on the device. It touches no memory; reading the result, or anything
 * computed from it, then fails with WEFT_ERROR_INDEX. An assignment does not leave that for later: it waits for
 * the checks of its indices and of those behind its value, and if one fails it writes nothing.
 */
#ifndef WEFT_INDEX_H
#define WEFT_INDEX_H

#include <weft/array.h>

/* What an item of a subscript selects. */
typedef enum weft_index_kind {
    WEFT_INDEX_RANGE = 0,    /* start:stop:step, clamped to the axis as in Python */
    WEFT_INDEX_AT = 1,       /* the position `start`; the axis goes away */
    WEFT_INDEX_NEW_AXIS = 2, /* a new axis of extent 1 */
    WEFT_INDEX_ELLIPSIS = 3, /* as many whole axes as are left over */
    WEFT_INDEX_ARRAY = 4     /* integer positions, or a bool mask over as many axes as it has, as in NumPy */
} weft_index_kind;

/* One item of a subscript. */
typedef struct weft_index {
    weft_index_kind kind;
    int64_t start, stop, step;
    const weft_array *array;
} weft_index;

/* A whole subscript; axes that it does not reach are kept whole. It borrows `items`. */
typedef struct weft_subscript {
    int count;
    const weft_index *items;
} weft_subscript;

/* As a start or stop: that end of the axis. */
#define WEFT_OPEN INT64_MIN

/* x[1, 2:5, ::-1, None] is weft_slice(x, WEFT_INDEX(WEFT_AT(1), WEFT_RANGE(2, 5), WEFT_STEP(WEFT_OPEN, WEFT_OPEN, -1),
 * WEFT_NEW_AXIS)). It lasts as long as a WEFT_DIMS does. WEFT_WHOLE is the empty subscript. */
#define WEFT_STEP(start, stop, step) WEFT_LITERAL(weft_index, WEFT_INDEX_RANGE, (start), (stop), (step), NULL)
#define WEFT_RANGE(start, stop) WEFT_STEP(start, stop, 1)
#define WEFT_ALL WEFT_RANGE(WEFT_OPEN, WEFT_OPEN)
#define WEFT_AT(position) WEFT_LITERAL(weft_index, WEFT_INDEX_AT, (position), 0, 0, NULL)
#define WEFT_NEW_AXIS WEFT_LITERAL(weft_index, WEFT_INDEX_NEW_AXIS, 0, 0, 0, NULL)
#define WEFT_ELLIPSIS WEFT_LITERAL(weft_index, WEFT_INDEX_ELLIPSIS, 0, 0, 0, NULL)
#define WEFT_BY(array) WEFT_LITERAL(weft_index, WEFT_INDEX_ARRAY, 0, 0, 0, (array))
#define WEFT_WHOLE WEFT_LITERAL(weft_subscript, 0, NULL)
#define WEFT_INDEX(...) WEFT_LIST(weft_subscript, weft_index, __VA_ARGS__)

/* array[subscript]. Without index arrays it is a view. With a mask the call waits, to learn the result's shape. */
WEFT_API weft_array *weft_slice(const weft_array *array, weft_subscript subscript);

/* array[subscript] = value, converted to the array's type and broadcast. Only this handle changes: copies and slices
 * taken earlier keep their values. Where positions repeat, the last one wins. */
WEFT_API weft_status weft_assign(weft_array *array, weft_subscript subscript, const weft_array *value);

/* Waits for the checks of the index arrays that `array` depends on, and fails if reading it would. It computes no more
 * than those checks need, and returns at once if there are none. */
WEFT_API weft_status weft_verify_indices(const weft_array *array);

/* The elements at the integer `indices`, of any rank, along `axis` or WEFT_FLAT. */
WEFT_API weft_array *weft_take(const weft_array *array, const weft_array *indices, int axis);

/* For each place in `indices`, which has the array's rank, the element at that position along `axis`. */
WEFT_API weft_array *weft_take_along_axis(const weft_array *array, const weft_array *indices, int axis);

/* The inverses of weft_take: a copy of `array` with `values` put at, or added to, `indices` along `axis` or WEFT_FLAT.
 * `values` broadcasts to the shape that weft_take would give. Where indices repeat, the last value wins, or all are
 * added, with the same bits on every run. */
WEFT_API weft_array *weft_scatter(const weft_array *array, const weft_array *indices, const weft_array *values,
                                  int axis);
WEFT_API weft_array *weft_scatter_add(const weft_array *array, const weft_array *indices, const weft_array *values,
                                      int axis);

/* Writes one i64 vector for each axis to `coordinates`: the places of the elements that are not zero, in row-major
 * order. `count` must be the array's rank, and at least 1. Waits. */
WEFT_API weft_status weft_nonzero(const weft_array *array, weft_array **coordinates, size_t count);

#endif
