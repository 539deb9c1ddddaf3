/* Einstein summation, as views, fused sums and stacks of matrix products. */
#include "runtime/library/blas/product.h"
#include "runtime/library/core/axes.h"
#include "runtime/library/einsum/equation.h"

/* An operand or a partial product. No label repeats, and no axis has extent 1. The array is NULL after a failure. */
typedef struct factor {
    const weft_array *array;
    weft_labels labels;
} factor;

/* Appends those of `from` that are in `set`, in their order. */
static void append_labels(weft_labels *to, const weft_labels *from, weft_label_set set) {
    for (int axis = 0; axis < from->count; axis++)
        if (set & weft_label_bit(from->of_axis[axis]))
            to->of_axis[to->count++] = from->of_axis[axis];
}

/* The view of `layout`, whose axes have the labels `own`, that has an axis for each of `wanted`. It runs along the
 * diagonal of the axes with that label, and has extent 1 if there is none. Other axes must have extent 1. */
static weft_layout arranged_layout(const weft_layout *layout, const weft_labels *own, const weft_labels *wanted) {
    weft_layout view = {.rank = wanted->count, .offset = layout->offset};
    for (int i = 0; i < wanted->count; i++) {
        view.extents[i] = 1;
        for (int axis = 0; axis < own->count; axis++)
            if (own->of_axis[axis] == wanted->of_axis[i] && layout->extents[axis] != 1) {
                view.extents[i] = layout->extents[axis];
                view.strides[i] += layout->strides[axis];
            }
    }
    return view;
}

static const weft_array *arranged(const weft_array *array, const weft_labels *own, const weft_labels *wanted) {
    if (!array || !weft_check_rank(wanted->count))
        return NULL;
    weft_layout whole;
    weft_layout_whole(&whole, weft_shape(array));
    weft_layout view = arranged_layout(&whole, own, wanted);
    return weft_window(array, &view);
}

/* An axis of extent 1 broadcasts, so the operand does not depend on its label. */
static factor factor_of(const weft_array *operand, const weft_labels *labels) {
    factor made = {0};
    for (int axis = 0; axis < labels->count; axis++)
        if (weft_extent(operand, axis) != 1 &&
            !(weft_set_of_labels(&made.labels) & weft_label_bit(labels->of_axis[axis])))
            made.labels.of_axis[made.labels.count++] = labels->of_axis[axis];
    made.array = arranged(operand, labels, &made.labels);
    return made;
}

static const weft_array *widened(const weft_array *array) {
    return weft_cast(array, weft_working_dtype(weft_dtype_of(array)));
}

/* Sums over all the labels that are not `kept`. Integers wrap, and a sum of bool is true if any term is. */
static factor summed(const factor *terms, weft_label_set kept) {
    factor sum = {.array = terms->array};
    append_labels(&sum.labels, &terms->labels, kept);
    if (!sum.array || sum.labels.count == terms->labels.count)
        return sum;
    uint32_t mask = 0;
    for (int axis = 0; axis < terms->labels.count; axis++)
        mask |= kept & weft_label_bit(terms->labels.of_axis[axis]) ? 0 : UINT32_C(1) << axis;
    weft_fold fold = weft_dtype_of(sum.array) == WEFT_BOOL ? WEFT_FOLD_MAX : WEFT_FOLD_SUM;
    sum.array = weft_fold_parts(widened(sum.array), fold, mask);
    return sum;
}

static const factor *larger_of(const factor *a, const factor *b) {
    return weft_size(b->array) > weft_size(a->array) ? b : a;
}

/* The product as a formula, which fuses. Its axes follow the larger factor's, so that this one is read in order. */
static factor multiply_elements(const factor *a, const factor *b, weft_label_set kept) {
    const factor *larger = larger_of(a, b);
    factor terms = {.labels = larger->labels};
    append_labels(&terms.labels, larger == a ? &b->labels : &a->labels, ~weft_set_of_labels(&larger->labels));
    terms.array = weft_mul(widened(arranged(a->array, &a->labels, &terms.labels)),
                           widened(arranged(b->array, &b->labels, &terms.labels)));
    return summed(&terms, kept);
}

static int64_t span_of(const weft_labels *labels, const int64_t *extents) {
    int64_t span = 1;
    for (int axis = 0; axis < labels->count; axis++)
        span *= extents[labels->of_axis[axis]];
    return span;
}

/* The factor as (stack, rows, columns), where each of the three axes merges the labels of one group. */
static const weft_array *as_matrices(const factor *operand, const weft_labels *const groups[3],
                                     const int64_t *extents) {
    weft_labels order = {0};
    int64_t shape[3];
    for (int i = 0; i < 3; i++) {
        append_labels(&order, groups[i], UINT64_MAX);
        shape[i] = span_of(groups[i], extents);
    }
    return weft_reshape(arranged(operand->array, &operand->labels, &order), (weft_dims){3, shape});
}

/* The product as a stack of matrix products. Each group of labels keeps the order that it has in a factor, so that
 * merging it is a view where it can be. The last product may round to the result's `dtype` at once. */
static factor multiply_stacks(const factor *a, const factor *b, weft_label_set kept, const int64_t *extents,
                              weft_dtype dtype) {
    weft_label_set shared = weft_set_of_labels(&a->labels) & weft_set_of_labels(&b->labels);
    weft_labels stack = {0}, inner = {0}, rows = {0}, columns = {0};
    append_labels(&stack, &larger_of(a, b)->labels, shared & kept);
    append_labels(&inner, &larger_of(a, b)->labels, shared & ~kept);
    append_labels(&rows, &a->labels, ~shared);
    append_labels(&columns, &b->labels, ~shared);
    const weft_array *left = as_matrices(a, (const weft_labels *[]){&stack, &rows, &inner}, extents);
    const weft_array *right = as_matrices(b, (const weft_labels *[]){&stack, &inner, &columns}, extents);
    if (weft_dtype_of(left) != dtype || weft_dtype_of(right) != dtype)
        dtype = weft_working_dtype(dtype);
    if (weft_dtype_of(left) != weft_dtype_of(right)) {
        left = widened(left);
        right = widened(right);
    }
    factor product = {.labels = stack};
    append_labels(&product.labels, &rows, kept);
    append_labels(&product.labels, &columns, kept);
    int64_t shape[WEFT_EINSUM_MAX_LABELS];
    for (int axis = 0; axis < product.labels.count; axis++)
        shape[axis] = extents[product.labels.of_axis[axis]];
    if (weft_check_rank(product.labels.count))
        product.array =
            weft_reshape(weft_multiply_matrices(left, right, dtype), (weft_dims){product.labels.count, shape});
    return product;
}

/* A matrix product needs a label to sum over, and one that only one factor has. */
static factor multiply(const factor *a, const factor *b, weft_label_set kept, const int64_t *extents,
                       weft_dtype dtype) {
    if (!a->array || !b->array)
        return (factor){0};
    weft_label_set in_a = weft_set_of_labels(&a->labels), in_b = weft_set_of_labels(&b->labels);
    return (in_a & in_b & ~kept) && in_a != in_b ? multiply_stacks(a, b, kept, extents, dtype)
                                                 : multiply_elements(a, b, kept);
}

/* For operands of one type, none of which is empty. */
static const weft_array *contract(const weft_equation *equation, const weft_array *const *operands) {
    int count = equation->operand_count;
    weft_dtype dtype = weft_dtype_of(operands[0]);
    factor factors[WEFT_EINSUM_MAX_OPERANDS] = {0};
    weft_label_set sets[WEFT_EINSUM_MAX_OPERANDS] = {0}, result = weft_set_of_labels(&equation->result);
    weft_label_set seen = 0, needed = result;
    for (int i = 0; i < count; i++) {
        factors[i] = factor_of(operands[i], &equation->operands[i]);
        sets[i] = weft_set_of_labels(&factors[i].labels);
        needed |= seen & sets[i];
        seen |= sets[i];
    }
    /* A label that only one operand has is summed over before any product. */
    for (int i = 0; i < count; i++) {
        factors[i] = summed(&factors[i], needed);
        sets[i] &= needed;
    }
    weft_pair steps[WEFT_EINSUM_MAX_OPERANDS];
    weft_order_contraction(sets, count, result, equation->extents, steps);
    factor *product = &factors[0];
    for (int i = 0; i < count - 1; i++) {
        product = &factors[steps[i].first];
        /* Only the product outlives its step, so that no handle keeps an earlier one in memory. */
        const weft_array *used[] = {product->array, factors[steps[i].second].array};
        weft_operation step = weft_begin("einsum");
        *product = multiply(product, &factors[steps[i].second], steps[i].kept, equation->extents,
                            i == count - 2 ? dtype : weft_working_dtype(dtype));
        product->array = weft_end(step, product->array);
        for (int j = 0; j < 2; j++)
            weft_release((weft_array *)used[j]);
    }
    return weft_cast(arranged(product->array, &product->labels, &equation->result), dtype);
}

static const weft_array *einsum(const char *subscripts, const weft_array *const *given, size_t count) {
    if (count == 0)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "there are no operands");
    if (count > WEFT_EINSUM_MAX_OPERANDS)
        return weft_fail_null(WEFT_ERROR_LIMIT, "there are %zu operands, and the most is %d", count,
                              WEFT_EINSUM_MAX_OPERANDS);
    if (!weft_check_pointer(given, count, "the operands"))
        return NULL;
    const weft_array *operands[WEFT_EINSUM_MAX_OPERANDS];
    for (size_t i = 0; i < count; i++)
        operands[i] = given[i];
    if (!weft_promote_operands(operands, count))
        return NULL;
    weft_dims shapes[WEFT_EINSUM_MAX_OPERANDS];
    bool has_terms = true;
    for (size_t i = 0; i < count; i++) {
        shapes[i] = weft_shape(operands[i]);
        has_terms = has_terms && weft_size(operands[i]) > 0;
    }
    weft_equation equation;
    if (!weft_read_equation(subscripts, shapes, (int)count, &equation))
        return NULL;
    int64_t extents[WEFT_MAX_RANK];
    weft_dims shape = {equation.result.count, extents};
    for (int axis = 0; axis < shape.count; axis++)
        extents[axis] = equation.extents[equation.result.of_axis[axis]];
    if (!weft_check_shape(shape))
        return NULL;
    if (has_terms)
        return contract(&equation, operands);
    return weft_broadcast_to(
        weft_convert(weft_scalar_bool(false), weft_device_of(operands[0]), weft_dtype_of(operands[0])), shape);
}

weft_array *weft_einsum(const char *subscripts, const weft_array *const *operands, size_t count) {
    weft_operation operation = weft_begin("einsum");
    return weft_end(operation, einsum(subscripts, operands, count));
}

static bool einsum_layout(weft_layout *layout, const char *subscripts, bool *fits) {
    weft_layout own;
    weft_equation equation;
    if (!weft_check_pointer(fits, 1, "the answer") || !weft_read_layout(layout, INT64_MAX, &own) ||
        !weft_read_equation(subscripts, (weft_dims[]){weft_layout_shape(&own)}, 1, &equation))
        return false;
    *fits = equation.result.count == equation.label_count;
    if (*fits)
        *layout = arranged_layout(&own, &equation.operands[0], &equation.result);
    return true;
}

weft_status weft_layout_einsum(weft_layout *layout, const char *subscripts, bool *fits) {
    weft_operation operation = weft_begin("einsum");
    return weft_end_status(operation, einsum_layout(layout, subscripts, fits) ? WEFT_OK : weft_failed());
}
