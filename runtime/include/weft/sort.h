/* Sorting, searching and sets. Sorts are stable in both directions, NaN is the largest value, and -0 equals +0.
 * Complex values order by real part, then imaginary part. Positions are i64. Searches compare integers exactly, with
 * values of any type; a weak integer need not fit the other operand's type. */
#ifndef WEFT_SORT_H
#define WEFT_SORT_H

#include <weft/array.h>

/* The elements in order along `axis`, and the positions that put them so. */
WEFT_API weft_array *weft_sort(const weft_array *array, int axis, bool descending);
WEFT_API weft_array *weft_argsort(const weft_array *array, int axis, bool descending);

/* Sorts `keys` along `axis` and moves `values`, of the same shape, with them. Writes two handles. */
WEFT_API weft_status weft_sort_by_key(const weft_array *keys, const weft_array *values, int axis, bool descending,
                                      weft_array **sorted_keys, weft_array **sorted_values);

/* The `k` largest or smallest elements along `axis`, best first, and their positions. Writes two handles. */
WEFT_API weft_status weft_top_k(const weft_array *array, int64_t k, int axis, bool largest, weft_array **values,
                                weft_array **indices);

/* For each of `values`, where it would go in the ascending vector `sorted`: before its equals, or with `right` after.
 */
WEFT_API weft_array *weft_searchsorted(const weft_array *sorted, const weft_array *values, bool right);

/* The distinct values of the flattened array, ascending; each NaN is distinct. These wait, to learn how many there are.
 * `indices` are first occurrences, `inverse` has the array's shape and indexes `values`, `counts` are multiplicities.
 */
WEFT_API weft_array *weft_unique_values(const weft_array *array);
WEFT_API weft_status weft_unique_counts(const weft_array *array, weft_array **values, weft_array **counts);
WEFT_API weft_status weft_unique_inverse(const weft_array *array, weft_array **values, weft_array **inverse);
WEFT_API weft_status weft_unique_all(const weft_array *array, weft_array **values, weft_array **indices,
                                     weft_array **inverse, weft_array **counts);

/* Whether each of `elements` equals some element of `set`; with `invert`, whether it equals none. For many
 * integers it may wait, to learn the range of the set. */
WEFT_API weft_array *weft_isin(const weft_array *elements, const weft_array *set, bool invert);

#endif
