/* Attention, which never stores all of its scores. */
#ifndef WEFT_LIBRARY_BLAS_ATTENTION_H
#define WEFT_LIBRARY_BLAS_ATTENTION_H

#include "runtime/library/core/operands.h"

/* softmax(scores) values, where the values are (..., n, width) and have the scores' leading axes. */
typedef struct weft_attention_job {
    weft_scores scores;
    const weft_array *values;
    bool is_causal;
} weft_attention_job;

/* Offers the plugin the whole job as a WEFT_CALL_ATTENTION, if that can express it with a mask or bias of at most
 * `most_bytes`. Unless it is declined, `*result` becomes the output, or NULL after an error. */
bool weft_offer_attention(const weft_attention_job *job, double most_bytes, weft_array **result);

/* The same for the product of any two arrays, if `weights` are the softmax of pending scores that are better not
 * stored. */
bool weft_offer_as_attention(const weft_array *weights, const weft_array *values, weft_array **result);

#endif
