/* A k-d tree that is built and searched one level at a time, so that each step is work on whole arrays.
 *
 * A query first descends to one leaf, whose k-th nearest point gives a radius that holds its neighbours. It then starts
 * again from the root, and follows every node whose box lies within that radius. The points within it are sorted. */
#include "runtime/library/statistics/kd_tree.h"

#include "runtime/library/core/axes.h"
#include "runtime/library/core/runs.h"
#include <math.h>

static weft_array *row_of(const weft_array *array, int row) { return weft_slice(array, WEFT_INDEX(WEFT_AT(row))); }

static weft_array *pick_from_matrix(const weft_array *matrix, const weft_array *rows, const weft_array *columns) {
    return weft_gather(matrix, (const weft_array *[]){rows, columns});
}

/* The nodes of a level, in an array whose last axis has all nodes. */
static weft_subscript nodes_of_level(weft_index items[2], int level) {
    items[0] = WEFT_ELLIPSIS;
    items[1] = WEFT_RANGE(INT64_C(1) << level, INT64_C(2) << level);
    return (weft_subscript){2, items};
}

/* The tree's arrays while they change. */
typedef struct tree_arrays {
    weft_array *points, *numbers, *lows, *highs, *cut_features;
} tree_arrays;

/* Finds the boxes of a level. Unless it is the last, sorts each node's points along its box's longest side. */
static bool build_level(const weft_kd_tree *tree, const tree_arrays *arrays, int level) {
    weft_index items[2];
    int64_t nodes = INT64_C(1) << level;
    const weft_array *points = weft_reshape(arrays->points, WEFT_DIMS(tree->features, nodes, -1));
    const weft_array *box[] = {weft_min(points, WEFT_DIMS(2), false), weft_max(points, WEFT_DIMS(2), false)};
    if (weft_eval_many(box, 2) != WEFT_OK ||
        weft_assign(arrays->lows, nodes_of_level(items, level), box[0]) != WEFT_OK ||
        weft_assign(arrays->highs, nodes_of_level(items, level), box[1]) != WEFT_OK)
        return false;
    if (level == tree->depth)
        return true;
    const weft_array *longest = weft_stored(weft_argmax(weft_sub(box[1], box[0]), WEFT_DIMS(0), false));
    const weft_array *keys = weft_gather_along(points, weft_reshape(longest, WEFT_DIMS(1, nodes, 1)), 0);
    const weft_array *order = weft_argsort(row_of(keys, 0), 1, false);
    const weft_array *numbers = weft_reshape(arrays->numbers, WEFT_DIMS(nodes, -1));
    return weft_assign(arrays->cut_features, nodes_of_level(items, level), longest) == WEFT_OK &&
           weft_set(arrays->points, weft_stored(weft_gather_along(points, order, 2))) == WEFT_OK &&
           weft_set(arrays->numbers, weft_stored(weft_gather_along(numbers, order, 1))) == WEFT_OK;
}

bool weft_kd_build(weft_kd_tree *tree, const weft_array *points, int64_t k, weft_metric metric) {
    enum { LEAST_LEAF = 12 };
    weft_device *device = weft_device_of(points);
    int64_t count = weft_extent(points, 0), least_leaf = 2 * k > LEAST_LEAF ? 2 * k : LEAST_LEAF;
    *tree = (weft_kd_tree){.metric = metric, .features = (int)weft_extent(points, 1), .k = k, .point_count = count};
    while (count >> (tree->depth + 1) >= least_leaf)
        tree->depth++;
    int64_t leaves = INT64_C(1) << tree->depth;
    tree->leaf_size = (count + leaves - 1) / leaves;
    /* Copies of the first points fill the leaves up. They widen no box, and are never results. */
    weft_array *numbers = weft_iota(device, leaves * tree->leaf_size);
    const weft_array *rows = weft_position_remainder(numbers, (uint64_t)(leaves * tree->leaf_size), count);
    weft_dims boxes = WEFT_DIMS(tree->features, 2 * leaves);
    tree_arrays arrays = {weft_gather_along(weft_matrix_transpose(points), rows, 1), numbers,
                          weft_filled(device, 0, weft_dtype_of(points), boxes),
                          weft_filled(device, 0, weft_dtype_of(points), boxes),
                          weft_filled(device, 0, WEFT_I64, WEFT_DIMS(leaves))};
    bool is_built = weft_eval(arrays.points) == WEFT_OK;
    for (int level = 0; is_built && level <= tree->depth; level++) {
        weft_scope scope = weft_scope_begin();
        is_built = build_level(tree, &arrays, level);
        weft_scope_end(scope);
    }
    if (!is_built)
        return false;
    tree->points = weft_reshape(arrays.points, WEFT_DIMS(tree->features, leaves, -1));
    tree->numbers = weft_reshape(arrays.numbers, WEFT_DIMS(leaves, -1));
    tree->lows = arrays.lows;
    tree->highs = arrays.highs;
    tree->cut_features = arrays.cut_features;
    return weft_eval_many(
               (const weft_array *[]){tree->points, tree->numbers, tree->lows, tree->highs, tree->cut_features}, 5) ==
           WEFT_OK;
}

/* Adds one feature's difference to the distance over the features before it. Boxes and points take the same steps in
 * the same order, and rounding is monotonic, so no point comes out nearer than a box that holds it. */
static const weft_array *with_feature(const weft_kd_tree *tree, int feature, const weft_array *distance,
                                      const weft_array *difference) {
    const weft_array *term = tree->metric <= WEFT_METRIC_SQEUCLIDEAN ? weft_square(difference) : weft_abs(difference);
    if (feature == 0)
        return term;
    return tree->metric == WEFT_METRIC_CHEBYSHEV ? weft_maximum(distance, term) : weft_add(distance, term);
}

/* Pairs of a query's number and a node, as two vectors. The queries' numbers never descend. */
typedef struct pairs {
    weft_array *owners, *nodes;
} pairs;

static weft_array *coordinates_of(const weft_array *queries, const weft_array *owners, int feature) {
    return weft_gather_vector(row_of(weft_matrix_transpose(queries), feature), owners);
}

static const weft_array *distances_to_boxes(const weft_kd_tree *tree, const weft_array *queries,
                                            const weft_array *owners, const weft_array *nodes) {
    const weft_array *distance = NULL;
    for (int feature = 0; feature < tree->features; feature++) {
        const weft_array *own = coordinates_of(queries, owners, feature);
        const weft_array *nearest =
            weft_minimum(weft_maximum(own, weft_gather_vector(row_of(tree->lows, feature), nodes)),
                         weft_gather_vector(row_of(tree->highs, feature), nodes));
        distance = with_feature(tree, feature, distance, weft_sub(own, nearest));
    }
    return distance;
}

/* Writes the distances from each pair's query to the points of its leaf, and the points' numbers: (pairs, leaf_size).
 */
static void measure_leaves(const weft_kd_tree *tree, const weft_array *queries, pairs at, const weft_array **distances,
                           const weft_array **numbers) {
    const weft_array *owners = weft_append_axes(at.owners, 1);
    const weft_array *leaves = weft_append_axes(weft_sub(at.nodes, weft_scalar_int(INT64_C(1) << tree->depth)), 1);
    *distances = NULL;
    for (int feature = 0; feature < tree->features; feature++) {
        const weft_array *others = weft_gather_along(row_of(tree->points, feature), leaves, 0);
        *distances =
            with_feature(tree, feature, *distances, weft_sub(coordinates_of(queries, owners, feature), others));
    }
    *numbers = weft_gather_along(tree->numbers, leaves, 0);
}

static weft_array *is_a_point(const weft_kd_tree *tree, const weft_array *numbers) {
    return weft_less(numbers, weft_scalar_int(tree->point_count));
}

static pairs at_the_root(const weft_array *queries) {
    weft_device *device = weft_device_of(queries);
    int64_t count = weft_extent(queries, 0);
    return (pairs){weft_iota(device, count), weft_filled(device, 1, WEFT_I64, WEFT_DIMS(count))};
}

/* For each query, a distance within which there are at least k points. */
static const weft_array *find_radii(const weft_kd_tree *tree, const weft_array *queries) {
    pairs at = at_the_root(queries);
    weft_status status = WEFT_OK;
    for (int level = 0; status == WEFT_OK && level < tree->depth; level++) {
        weft_scope scope = weft_scope_begin();
        const weft_array *feature = weft_gather_vector(tree->cut_features, at.nodes),
                         *left = weft_add(at.nodes, at.nodes);
        const weft_array *goes_right =
            weft_greater(pick_from_matrix(queries, at.owners, feature), pick_from_matrix(tree->highs, feature, left));
        status = weft_set(at.nodes, weft_stored(weft_add(left, goes_right)));
        weft_scope_end(scope);
    }
    if (status != WEFT_OK)
        return NULL;
    const weft_array *distances, *numbers;
    measure_leaves(tree, queries, at, &distances, &numbers);
    distances = weft_where(is_a_point(tree, numbers), distances, weft_scalar((double)INFINITY));
    return weft_stored(
        weft_contiguous(row_of(weft_matrix_transpose(weft_sort(distances, 1, false)), (int)tree->k - 1)));
}

/* Replaces each pair by those of its node's children that lie within the query's radius. */
static weft_status descend(const weft_kd_tree *tree, const weft_array *queries, const weft_array *radii, pairs at) {
    const weft_array *children = weft_iota(weft_device_of(queries), 2 * weft_size(at.nodes));
    const weft_array *parents = weft_bitwise_right_shift(children, weft_scalar(1));
    const weft_array *owners = weft_gather_vector(at.owners, parents);
    const weft_array *nodes = weft_add(weft_mul(weft_gather_vector(at.nodes, parents), weft_scalar(2)),
                                       weft_bitwise_and(children, weft_scalar(1)));
    if (weft_eval_many((const weft_array *[]){owners, nodes}, 2) != WEFT_OK)
        return weft_failed();
    const weft_array *kept = weft_flat_nonzero(weft_stored(
        weft_less_equal(distances_to_boxes(tree, queries, owners, nodes), weft_gather_vector(radii, owners))));
    if (weft_set(at.owners, weft_gather_vector(owners, kept)) != WEFT_OK ||
        weft_set(at.nodes, weft_gather_vector(nodes, kept)) != WEFT_OK)
        return weft_failed();
    return weft_eval_many((const weft_array *[]){at.owners, at.nodes}, 2);
}

/* Sorts the points within the radii by query, then distance, then number, and takes the first k of each query. */
static weft_status choose_nearest(const weft_kd_tree *tree, const weft_array *queries, const weft_array *radii,
                                  pairs at, weft_array **results) {
    weft_device *device = weft_device_of(queries);
    const weft_array *distances, *numbers;
    measure_leaves(tree, queries, at, &distances, &numbers);
    const weft_array *is_near =
        weft_logical_and(weft_less_equal(distances, weft_append_axes(weft_gather_vector(radii, at.owners), 1)),
                         is_a_point(tree, numbers));
    if (weft_eval_many((const weft_array *[]){distances, numbers, is_near}, 3) != WEFT_OK)
        return weft_failed();
    const weft_array *kept = weft_stored(weft_flat_nonzero(is_near));
    const weft_array *keys[] = {
        weft_gather_vector(weft_flatten(numbers), kept), weft_gather_vector(weft_flatten(distances), kept),
        weft_gather_vector(at.owners, weft_position_quotient(kept, (uint64_t)weft_size(is_near), tree->leaf_size))};
    if (weft_eval_many(keys, 3) != WEFT_OK)
        return weft_failed();
    const weft_array *order = weft_argsort(keys[0], 0, false);
    for (int i = 1; i < 3; i++)
        order = weft_gather_vector(order, weft_argsort(weft_gather_vector(keys[i], order), 0, false));
    const weft_array *starts = weft_searchsorted(keys[2], weft_iota(device, weft_extent(queries, 0)), false);
    const weft_array *best =
        weft_gather_vector(order, weft_add(weft_append_axes(weft_stored(starts), 1), weft_iota(device, tree->k)));
    results[0] = weft_gather_vector(keys[1], best);
    results[1] = weft_gather_vector(keys[0], best);
    return weft_eval_many((const weft_array *const *)results, 2);
}

weft_status weft_kd_search(const weft_kd_tree *tree, const weft_array *queries, int64_t most, int64_t *compared,
                           weft_array **results) {
    const weft_array *radii = weft_stored(queries) ? find_radii(tree, queries) : NULL;
    if (!radii)
        return weft_failed();
    pairs at = at_the_root(queries);
    weft_status status = at.owners && at.nodes ? WEFT_OK : weft_failed();
    *compared = 0;
    for (int level = 0; status == WEFT_OK && level < tree->depth && *compared <= most; level++) {
        weft_scope scope = weft_scope_begin();
        status = descend(tree, queries, radii, at);
        weft_scope_end(scope);
        *compared = weft_size(at.nodes) * tree->leaf_size;
    }
    return status != WEFT_OK || *compared > most ? status : choose_nearest(tree, queries, radii, at, results);
}
