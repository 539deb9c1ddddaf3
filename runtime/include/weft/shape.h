/* Rearranging elements. Down to weft_flip these are views, which copy nothing where strides can express them. */
#ifndef WEFT_SHAPE_H
#define WEFT_SHAPE_H

#include <weft/array.h>

/* The same elements in row-major order under a new shape. One extent may be -1, to be worked out. */
WEFT_API weft_array *weft_reshape(const weft_array *array, weft_dims shape);

/* Axis i of the result is axis axes[i] of `array`. */
WEFT_API weft_array *weft_permute_dims(const weft_array *array, weft_dims axes);

/* Swaps the last two axes. */
WEFT_API weft_array *weft_matrix_transpose(const weft_array *array);

/* Moves the axes `source` to the places `destination`; the others keep their order. */
WEFT_API weft_array *weft_moveaxis(const weft_array *array, weft_dims source, weft_dims destination);

/* Inserts axes of extent 1, at places counted in the result. */
WEFT_API weft_array *weft_expand_dims(const weft_array *array, weft_dims axes);

/* Removes axes of extent 1; WEFT_ALL_AXES removes every such axis. */
WEFT_API weft_array *weft_squeeze(const weft_array *array, weft_dims axes);

/* Repeats `array` along new leading axes and axes of extent 1. */
WEFT_API weft_array *weft_broadcast_to(const weft_array *array, weft_dims shape);

/* Writes the shape that `shapes` broadcast to: its rank, and its extents to room for WEFT_MAX_RANK. */
WEFT_API weft_status weft_broadcast_shapes(const weft_dims *shapes, size_t count, int *rank, int64_t *extents);

/* Writes `count` handles to `results`: each of `arrays` at their common shape. */
WEFT_API weft_status weft_broadcast_arrays(const weft_array *const *arrays, size_t count, weft_array **results);

/* Writes the slices of `array` along `axis` to `results`; `count` must be that axis's extent. */
WEFT_API weft_status weft_unstack(const weft_array *array, int axis, weft_array **results, size_t count);

/* Reverses the order along `axes`. */
WEFT_API weft_array *weft_flip(const weft_array *array, weft_dims axes);

/* The same value, to be stored in row-major order in a buffer of its own when it is evaluated. */
WEFT_API weft_array *weft_contiguous(const weft_array *array);

/* Shifts cyclically along `axes`, by one shift for all or one for each. WEFT_ALL_AXES rolls the flattened array. */
WEFT_API weft_array *weft_roll(const weft_array *array, weft_dims shifts, weft_dims axes);

/* Joins arrays along an existing axis, or WEFT_FLAT. Types promote. */
WEFT_API weft_array *weft_concat(const weft_array *const *arrays, size_t count, int axis);

/* Joins arrays of one shape along a new axis. */
WEFT_API weft_array *weft_stack(const weft_array *const *arrays, size_t count, int axis);

/* Repeats the whole array repetitions[i] times along each axis; the two lists align at their ends. */
WEFT_API weft_array *weft_tile(const weft_array *array, weft_dims repetitions);

/* Repeats each element along `axis`, or WEFT_FLAT. `repeats` is one count or a vector of counts; unless it is a weak
 * scalar, the call waits for it. */
WEFT_API weft_array *weft_repeat(const weft_array *array, const weft_array *repeats, int axis);

/* What lies beyond the ends of a b c, under NumPy's names. */
typedef enum weft_pad_mode {
    WEFT_PAD_CONSTANT = 0,  /* v v | a b c | v v */
    WEFT_PAD_EDGE = 1,      /* a a | a b c | c c */
    WEFT_PAD_REFLECT = 2,   /* c b | a b c | b a */
    WEFT_PAD_SYMMETRIC = 3, /* b a | a b c | c b */
    WEFT_PAD_WRAP = 4       /* b c | a b c | a b */
} weft_pad_mode;

/* Extends each axis. `before` and `after` hold one width for all axes or one for each. Only WEFT_PAD_CONSTANT reads the
 * scalar `value`; for the other modes it may be NULL. It fuses with what reads it, except that on the host a large
 * array with a narrow border is copied, which is faster. */
WEFT_API weft_array *weft_pad(const weft_array *array, weft_dims before, weft_dims after, weft_pad_mode mode,
                              const weft_array *value);

/* Zeroes what lies above (tril) or below (triu) a diagonal of the last two axes. */
WEFT_API weft_array *weft_tril(const weft_array *array, int64_t diagonal);
WEFT_API weft_array *weft_triu(const weft_array *array, int64_t diagonal);

#endif
