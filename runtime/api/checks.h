/* The checks of arguments that operations share. One that fails sets the error. */
#ifndef WEFT_API_CHECKS_H
#define WEFT_API_CHECKS_H

#include <weft/array.h>

/* Writes `axis` counted from the front. */
bool weft_check_axis(int64_t axis, int rank, int *normal);

/* Writes one bit for each of `axes`, which may be WEFT_ALL_AXES and may not repeat. */
bool weft_check_axes(weft_dims axes, int rank, uint32_t *mask);

/* Whether `dims` is a real list of at most WEFT_MAX_RANK values. `what` names it in the message. */
bool weft_check_list(weft_dims dims, const char *what);

/* Whether `shape` is such a list with no negative extent and a size that can be addressed. */
bool weft_check_shape(weft_dims shape);

/* Whether `dtype` is a type, and one that `device` computes in. */
bool weft_check_dtype(const weft_device *device, weft_dtype dtype);

static inline bool weft_is_all_axes(weft_dims axes) { return axes.count == WEFT_ALL_AXES.count; }

/* Whether `array`, which may be NULL or weak, has at least two axes. */
bool weft_check_matrices(const weft_array *array);

/* Whether an array can have `rank` axes. */
bool weft_check_rank(int64_t rank);

/* Whether `list` points somewhere, or `count` is 0. `what` names it in the message. */
bool weft_check_pointer(const void *list, size_t count, const char *what);

/* Whether `arrays` is a list with no NULL in it. Writes the first device among them, or else the current one. */
bool weft_check_arrays(const weft_array *const *arrays, size_t count, weft_device **device);

/* Whether `dims` holds one value, or `count` of them. weft_one_or_each reads either kind. */
bool weft_check_one_or_each(weft_dims dims, int count, const char *what);
static inline int64_t weft_one_or_each(weft_dims dims, int i) { return dims.values[dims.count == 1 ? 0 : i]; }

/* Whether `choice` is from 0 to `last`. `what`, such as "a border", names the enumeration in the message. */
bool weft_check_choice(int choice, int last, const char *what);

/* As weft_fail, for a check that returns false. */
#define weft_refuse(...) (weft_fail(__VA_ARGS__), false)

/* Whether `array`, which may be NULL, is not complex. */
bool weft_check_ordered(const weft_array *array);

/* Whether `array`, which may be NULL, has exactly `rank` axes. `what` names it in the message. */
bool weft_check_rank_is(const weft_array *array, int rank, const char *what);

#endif
