/* The kernel after a product, where it does no more than a library's product can do as it stores its result: the
 * `x @ w + b` of a linear layer, the `h + x @ w` of a residual connection, or the `w - rate * (x.T @ g)` of a descent.
 */
#ifndef WEFT_GRAPH_EPILOGUE_H
#define WEFT_GRAPH_EPILOGUE_H

#include "runtime/graph/snapshot.h"
#include "runtime/plan/plan.h"

/* alpha * product, plus either beta * addend or a bias. A part that is absent has the factor 0 and no binding. */
typedef struct weft_epilogue {
    double alpha, beta;
    const weft_binding *addend; /* contiguous, with as many elements as the product */
    const weft_binding *bias;   /* contiguous, with an element for each of its columns */
} weft_epilogue;

/* Whether `step` is such a product, and the step after it is such a kernel and the last to need the product. */
bool weft_find_epilogue(const weft_snapshot *snapshot, const weft_step *step, weft_epilogue *epilogue);

#endif
