/* Sorting, searching and sets. */
#include "bindings/arrayfire/math/reduce.h"

static const weft_array *sortable(af_array array, unsigned dim) {
    return check_dim(dim) ? value_among(array, REAL_TYPES) : NULL;
}

AF_API af_err af_sort(af_array *out, af_array in, unsigned dim, bool is_ascending) {
    RETURN_LIKE(out, in, weft_sort(sortable(in, dim), AXIS(dim & 3), !is_ascending));
}

static bool sort_by_key(af_array *keys_out, af_array *values_out, af_array keys, const weft_array *values, bool are_b8,
                        unsigned dim, bool is_ascending) {
    const weft_array *order = sortable(keys, dim);
    weft_array *sorted_keys, *sorted_values;
    return order && ok(weft_sort_by_key(order, values, AXIS(dim), !is_ascending, &sorted_keys, &sorted_values)) &&
           GIVE(like(keys_out, sorted_keys, keys), (result){values_out, sorted_values, are_b8});
}

AF_API af_err af_sort_by_key(af_array *keys_out, af_array *values_out, af_array keys, af_array values, unsigned dim,
                             bool is_ascending) {
    RETURN_STATUS(
        sort_by_key(keys_out, values_out, keys, value_of(values), type_of(values) == AF_B8, dim, is_ascending));
}

static weft_array *own_positions(const weft_array *value, unsigned dim) {
    if (!value)
        return NULL;
    int64_t extent = dims_of(value).d[dim];
    return weft_broadcast_to(as_positions(positions_along((int)dim, extent, WEFT_I64), extent - 1), weft_shape(value));
}

AF_API af_err af_sort_index(af_array *out, af_array *positions, af_array in, unsigned dim, bool is_ascending) {
    RETURN_STATUS(sort_by_key(out, positions, in, own_positions(sortable(in, dim), dim), false, dim, is_ascending));
}

/* A bit of the order. Without it the largest are wanted. Another asks for a stable order, which they always have. */
enum { TOP_K_SMALLEST = 1 };

static bool top_k(af_array *values_out, af_array *positions_out, af_array in, int k, int dim, int order) {
    const weft_array *value = value_among(in, REAL_TYPES);
    dim4 dims = dims_of(value);
    for (int first = 0; dim == -1 && first < 4; first++)
        dim = dims.d[first] > 1 || first == 3 ? first : dim;
    weft_array *values, *positions;
    return value && check_dim(dim) &&
           REQUIRE(k > 0 && k <= dims.d[dim] && elements(dims), AF_ERR_ARG, "it cannot find %d of %lld elements", k,
                   (dim_t)dims.d[dim]) &&
           ok(weft_top_k(value, k, AXIS(dim), !(order & TOP_K_SMALLEST), &values, &positions)) &&
           GIVE(like(values_out, values, in), plain(positions_out, as_positions(positions, dims.d[dim] - 1)));
}

AF_API af_err af_topk(af_array *values, af_array *positions, af_array in, int k, int dim, int order) {
    RETURN_STATUS(top_k(values, positions, in, k, dim, order));
}

static weft_array *nonzero_positions(const weft_array *value) {
    weft_array *positions;
    return ok(weft_nonzero(as_vector(value), &positions, 1)) ? as_positions(positions, weft_size(value) - 1) : NULL;
}

AF_API af_err af_where(af_array *out, af_array in) { RETURN_ARRAY(out, nonzero_positions(value_of(in))); }

static const weft_array *members(af_array set) {
    const weft_array *value = value_among(set, REAL_TYPES);
    return value && REQUIRE(weft_size(value) <= 1 || is_vector(dims_of(value)), AF_ERR_ARG, "a set must be a vector")
               ? value
               : NULL;
}

/* An empty set goes with one of any type. */
static bool combine_sets(af_array *out, af_array first, af_array second, binary_function *combine) {
    const weft_array *a = members(first), *b = members(second);
    if (!a || !b)
        return false;
    af_array typed = weft_size(a) ? first : second;
    return REQUIRE(type_of(first) == type_of(second) || !weft_size(a) || !weft_size(b), AF_ERR_ARG,
                   "the sets are %s and %s", type_name(type_of(first)), type_name(type_of(second))) &&
           GIVE(like(out, combine(operand_as(a, type_of(typed)), operand_as(b, type_of(typed))), typed));
}

/* A set that is sorted already keeps its order, which may be descending. */
static const weft_array *without_repeats(const weft_array *set) {
    const weft_array *vector = as_vector(set);
    if (weft_size(vector) <= 1)
        return vector;
    const weft_array *differs = weft_not_equal(weft_slice(vector, WEFT_INDEX(WEFT_RANGE(1, WEFT_OPEN))),
                                               weft_slice(vector, WEFT_INDEX(WEFT_RANGE(0, -1))));
    return weft_slice(vector, WEFT_INDEX(WEFT_BY(weft_pad(differs, WEFT_DIMS(1), WEFT_DIMS(0), WEFT_PAD_CONSTANT,
                                                          weft_scalar_bool(true)))));
}

AF_API af_err af_set_unique(af_array *out, af_array in, bool is_sorted) {
    RETURN_LIKE(out, in, is_sorted ? without_repeats(members(in)) : weft_unique_values(members(in)));
}

/* The flag of these two only says that a step may be left out. */
AF_API af_err af_set_union(af_array *out, af_array first, af_array second, bool is_unique) {
    (void)is_unique;
    RETURN_STATUS(combine_sets(out, first, second, weft_union1d));
}

AF_API af_err af_set_intersect(af_array *out, af_array first, af_array second, bool is_unique) {
    (void)is_unique;
    RETURN_STATUS(combine_sets(out, first, second, weft_intersect1d));
}
