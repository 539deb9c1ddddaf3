/* Attention in plain array code. Its weights are a softmax along the rows of its scores, and those are a matrix product
 * followed by element-wise steps, such as a scale and a mask. While all that is still lazy, the scores need never be
 * stored whole. These follow the rules of primitives.h. */
#ifndef WEFT_GRAPH_SCORES_H
#define WEFT_GRAPH_SCORES_H

#include <weft/array.h>
#include <weft/op_table.h>

/* An operation of the table. If `op` is 0, it is a cast with one operand, and weft_where with three. */
typedef struct weft_score_step {
    weft_op op;
    weft_dtype dtype; /* of its result */
    int count, place; /* of the operands, and of the scores among them */
    const weft_array *operands[3];
} weft_score_step;

enum { WEFT_MAX_SCORE_STEPS = 24 };

typedef struct weft_scores {
    const weft_array *queries, *keys; /* the factors, (..., m, d) and (..., d, n), with the scores' leading axes */
    weft_dtype dtype;                 /* of their product */
    int step_count;
    weft_score_step steps[WEFT_MAX_SCORE_STEPS]; /* in order; their other operands broadcast to the scores' shape */
} weft_scores;

/* If `weights` are such a softmax, with the largest score of each row subtracted first, describes the scores and gives
 * their pending product. Otherwise NULL, with no error unless memory ran out. */
const weft_array *weft_find_scores(const weft_array *weights, weft_scores *scores);

/* Leaves that product, and all that has been made from it, lazy until something reads them. */
void weft_set_aside(const weft_array *product);

#endif
