/* An exact search for nearest neighbours in few dimensions. The rules of core/operands.h hold. */
#ifndef WEFT_LIBRARY_STATISTICS_KD_TREE_H
#define WEFT_LIBRARY_STATISTICS_KD_TREE_H

#include "runtime/api/primitives.h"

enum { WEFT_KD_MOST_FEATURES = 8 };

/* A balanced k-d tree. The root is node 1, the children of node i are 2i and 2i + 1, and all leaves have one size. */
typedef struct weft_kd_tree {
    weft_metric metric; /* not Hamming. Euclidean distances are squared */
    int features, depth;
    int64_t k, point_count, leaf_size;
    const weft_array *points;       /* (features, leaves, leaf_size) */
    const weft_array *numbers;      /* (leaves, leaf_size): the row of each point. Fillers have point_count or more */
    const weft_array *lows, *highs; /* (features, nodes): the box around a node's points */
    const weft_array *cut_features; /* (inner nodes): the feature by which the children are ordered */
} weft_kd_tree;

/* Builds the tree for finding `k` of the rows of `points`, which are finite f32 or f64 and at least `k` in number.
 * False with an error. */
bool weft_kd_build(weft_kd_tree *tree, const weft_array *points, int64_t k, weft_metric metric);

/* Writes the distances and the row numbers for `queries`, which are finite, of the points' type and not empty. Writes
 * to `compared` with how many points it compares them in all. If that would be more than `most`, it stops there and
 * writes no results. Waits. */
weft_status weft_kd_search(const weft_kd_tree *tree, const weft_array *queries, int64_t most, int64_t *compared,
                           weft_array **results);

#endif
