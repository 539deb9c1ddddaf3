/* Attention as one call of the plugin. */
#include "runtime/library/blas/attention.h"
#include "runtime/library/blas/product.h"
#include <string.h>

/* The scores as the call has them: scale * product, and then plus `bias` or with `fill` where `mask` is false. */
typedef struct plain_scores {
    double scale, fill;
    const weft_array *bias, *mask;
} plain_scores;

static bool add_factor(plain_scores *plain, double factor) {
    plain->scale *= factor;
    plain->fill *= factor;
    return !plain->bias || (plain->bias = weft_mul(plain->bias, weft_scalar(factor)));
}

/* Two biases cannot be added to each other first: the larger would swamp the smaller before it cancels a score. */
static bool add_bias(plain_scores *plain, const weft_array *bias) {
    return !plain->mask && !plain->bias && (plain->bias = bias);
}

/* The call works in f32, so it drops the roundings to 16 bits. */
static bool add_step(plain_scores *plain, const weft_score_step *step) {
    if (weft_working_dtype(step->dtype) != WEFT_F32)
        return false;
    if (step->count == 1)
        return !step->op;
    double number;
    if (!step->op) {
        const weft_array *condition = step->operands[0];
        return step->place > 0 && !plain->mask && !plain->bias &&
               weft_constant_real(step->operands[3 - step->place], &plain->fill) &&
               (plain->mask = step->place == 1 ? condition : weft_logical_not(condition));
    }
    const weft_array *other = step->operands[step->place == 0];
    switch (step->op) {
    case WEFT_OP_MUL: return weft_constant_real(other, &number) && add_factor(plain, number);
    case WEFT_OP_DIV: return step->place == 0 && weft_constant_real(other, &number) && add_factor(plain, 1 / number);
    case WEFT_OP_ADD: return add_bias(plain, other);
    case WEFT_OP_SUB: return step->place == 0 && (other = weft_negative(other)) && add_bias(plain, other);
    default: return false;
    }
}

/* Broadcasts `array` to the scores' leading axes and these last two, and gives it just two leading axes. */
static const weft_array *with_four_axes(const weft_array *array, weft_dims leading, int64_t rows, int64_t columns) {
    weft_layout wide;
    weft_layout_whole(&wide, leading);
    wide.extents[wide.rank++] = rows;
    wide.extents[wide.rank++] = columns;
    int64_t inner = leading.count > 0 ? leading.values[leading.count - 1] : 1;
    return weft_reshape(weft_broadcast_to(array, weft_layout_shape(&wide)), WEFT_DIMS(-1, inner, rows, columns));
}

static int64_t bits_of(double number) {
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

bool weft_offer_attention(const weft_attention_job *job, double most_bytes, weft_array **result) {
    const weft_scores *scores = &job->scores;
    weft_dtype dtype = weft_dtype_of(job->values);
    plain_scores plain = {.scale = 1};
    bool fits = weft_working_dtype(dtype) == WEFT_F32 && weft_dtype_of(scores->queries) == dtype;
    for (int i = 0; fits && i < scores->step_count; i++)
        fits = add_step(&plain, &scores->steps[i]);
    const weft_array *extra = plain.mask ? plain.mask : plain.bias;
    weft_dims shape = weft_shape(scores->queries), leading = {shape.count - 2, shape.values};
    int64_t m = weft_extent(scores->queries, -2), depth = weft_extent(scores->queries, -1);
    int64_t n = weft_extent(job->values, -2), width = weft_extent(job->values, -1);
    /* With more leading axes than two, strides may not be able to repeat the mask. */
    double elements =
        leading.count > 2 ? (double)weft_span(shape, 0, shape.count - 1) * (double)n : (double)weft_size(extra);
    if (!fits || (extra && elements * (double)weft_dtype_size(weft_dtype_of(extra)) > most_bytes))
        return false;
    const weft_array *inputs[] = {with_four_axes(scores->queries, leading, m, depth),
                                  with_four_axes(weft_matrix_transpose(scores->keys), leading, n, depth),
                                  with_four_axes(job->values, leading, n, width),
                                  extra ? with_four_axes(extra, leading, m, n) : NULL};
    weft_array *output =
        inputs[0] ? weft_uninitialized(weft_device_of(inputs[0]), dtype,
                                       WEFT_DIMS(weft_extent(inputs[0], 0), weft_extent(inputs[0], 1), m, width))
                  : NULL;
    weft_status status =
        weft_offer_call(WEFT_CALL_STRIDED | WEFT_CALL_IF_SUPPORTED, WEFT_CALL_ATTENTION, inputs, extra ? 4 : 3, &output,
                        1, WEFT_DIMS(bits_of(plain.scale), bits_of(plain.fill), job->is_causal));
    weft_layout whole;
    weft_layout_whole(&whole, shape);
    whole.extents[whole.rank - 1] = width;
    *result = status == WEFT_OK ? weft_reshape(output, weft_layout_shape(&whole)) : NULL;
    return status != WEFT_ERROR_UNSUPPORTED;
}
