/* The choice between a vendor's product and a fused program. */
#include "runtime/library/blas/product.h"
#include "runtime/library/core/axes.h"

bool weft_product_shape(const weft_array *a, const weft_array *b, weft_stack_shape *shape) {
    weft_dims left = weft_shape(a), right = weft_shape(b);
    weft_dims leading[] = {{left.count - 2, left.values}, {right.count - 2, right.values}};
    if (weft_broadcast_shapes(leading, 2, &shape->rank, shape->extents) != WEFT_OK) {
        weft_fail(WEFT_ERROR_SHAPE, "the stacks of matrices %s and %s do not broadcast", weft_dims_text(left).text,
                  weft_dims_text(right).text);
        return false;
    }
    shape->extents[shape->rank++] = left.values[left.count - 2];
    shape->extents[shape->rank++] = right.values[right.count - 1];
    if (!weft_check_shape(weft_stack_dims(shape)))
        return false;
    shape->count = weft_span(weft_stack_dims(shape), 0, shape->rank - 2);
    return true;
}

weft_array *weft_flat_stack(const weft_array *array, const weft_stack_shape *shape) {
    if (!array)
        return NULL;
    weft_stack_shape wide = *shape;
    int64_t rows = wide.extents[wide.rank - 2] = weft_extent(array, -2);
    int64_t columns = wide.extents[wide.rank - 1] = weft_extent(array, -1);
    if (wide.rank > 2)
        array = weft_broadcast_to(array, weft_stack_dims(&wide));
    return weft_reshape(array, WEFT_DIMS(wide.count, rows, columns));
}

static bool vendor_can_read(const weft_layout *stack) {
    int64_t rows = stack->extents[1], columns = stack->extents[2];
    bool by_rows = (columns == 1 || stack->strides[2] == 1) && (rows == 1 || stack->strides[1] >= columns);
    bool by_columns = (rows == 1 || stack->strides[1] == 1) && (columns == 1 || stack->strides[2] >= rows);
    return (by_rows || by_columns) && stack->strides[0] >= 0;
}

weft_array *weft_vendor_stack(const weft_array *array, const weft_stack_shape *shape) {
    weft_layout layout;
    weft_array *stack = weft_flat_stack(array, shape);
    if (weft_stored_layout(stack, &layout) != WEFT_OK)
        return NULL;
    return vendor_can_read(&layout) ? stack : weft_flat_stack(weft_contiguous(array), shape);
}

weft_array *weft_sum_products(const weft_array *a, const weft_array *b, int axis) {
    if (!a || !b)
        return NULL;
    weft_dtype dtype = weft_working_dtype(weft_dtype_of(a));
    weft_array *terms = weft_mul(weft_astype(a, dtype), weft_astype(b, dtype));
    if (!terms || !weft_check_axis(axis, weft_rank(terms), &axis))
        return NULL;
    if (dtype == WEFT_BOOL)
        return weft_any(terms, WEFT_DIMS(axis), false);
    /* Integers wrap and real terms already have their working type, so neither needs a wider sum. */
    if (!weft_is_complex(dtype) && weft_extent(terms, axis) > 0)
        return weft_fold_axes(terms, WEFT_FOLD_SUM, UINT32_C(1) << axis, false);
    return weft_astype(weft_sum(terms, WEFT_DIMS(axis), false), dtype);
}

/* A stack of matrices as a view with one more axis, of extent 1, and the axis to sum over last. The rows of the first
 * factor become (m, 1, k), and the columns of the second (1, n, k). */
static weft_array *as_terms(const weft_array *factor, bool is_second) {
    weft_layout view;
    weft_layout_whole(&view, weft_shape(factor));
    int64_t *extents = view.extents + view.rank - 2, *strides = view.strides + view.rank - 2;
    int along = !is_second;
    extents[2] = extents[along];
    strides[2] = strides[along];
    extents[along] = 1;
    strides[along] = 0;
    view.rank++;
    return weft_window(factor, &view);
}

static weft_array *compose(const weft_array *a, const weft_array *b, const weft_stack_shape *shape) {
    /* A single row broadcasts against the columns as it is. */
    if (shape->rank == 2 && shape->extents[0] == 1)
        return weft_sum_products(a, as_terms(b, true), -1);
    if (shape->rank < WEFT_MAX_RANK)
        return weft_sum_products(as_terms(a, false), as_terms(b, true), -1);
    a = weft_flat_stack(a, shape);
    b = weft_flat_stack(b, shape);
    return a && b ? weft_reshape(weft_sum_products(as_terms(a, false), as_terms(b, true), -1), weft_stack_dims(shape))
                  : NULL;
}

static bool offer_stacks(unsigned flags, uint32_t op, const weft_array *const *stacks, int count, weft_dims params,
                         const weft_array *start, weft_dtype dtype, const weft_stack_shape *shape,
                         weft_array **result) {
    const int64_t *matrix = shape->extents + shape->rank - 2;
    weft_array *output =
        start ? weft_flat_stack(start, shape)
              : weft_uninitialized(weft_device_of(stacks[0]), dtype, WEFT_DIMS(shape->count, matrix[0], matrix[1]));
    weft_status status = weft_offer_call(WEFT_CALL_STRIDED | flags, op, stacks, count, &output, 1, params);
    *result = status == WEFT_OK ? weft_reshape(output, weft_stack_dims(shape)) : NULL;
    weft_release(output);
    return status != WEFT_ERROR_UNSUPPORTED;
}

bool weft_offer_stacks(uint32_t op, const weft_array *const *stacks, int count, weft_dims params,
                       const weft_array *start, weft_dtype dtype, const weft_stack_shape *shape, weft_array **result) {
    return offer_stacks(WEFT_CALL_OPTIONAL, op, stacks, count, params, start, dtype, shape, result);
}

static bool offer(unsigned flags, const weft_array *a, const weft_array *b, const weft_stack_shape *shape,
                  weft_dtype dtype, weft_array **product) {
    const weft_array *stacks[] = {weft_vendor_stack(a, shape), weft_vendor_stack(b, shape)};
    return offer_stacks(flags, WEFT_CALL_GEMM, stacks, 2, WEFT_NO_DIMS, NULL, dtype, shape, product);
}

enum { PIECE = 1024 };

/* For one product, whose sums are cut into whole pieces and a rest. */
static bool offer_in_pieces(const weft_array *a, const weft_array *b, const weft_stack_shape *shape,
                            weft_array **product) {
    weft_dtype dtype = weft_dtype_of(a);
    int64_t m = weft_extent(a, -2), n = weft_extent(b, -1), k = weft_extent(a, -1), whole = k - k % PIECE;
    a = weft_vendor_stack(a, shape);
    b = weft_vendor_stack(b, shape);
    weft_stack_shape pieces = {3, {k / PIECE, m, n}, k / PIECE};
    weft_array *left = weft_reshape(weft_narrow(a, 2, 0, whole), WEFT_DIMS(m, pieces.count, PIECE));
    weft_array *right = weft_reshape(weft_narrow(b, 1, 0, whole), WEFT_DIMS(pieces.count, PIECE, n));
    if (!offer(WEFT_CALL_OPTIONAL, weft_permute_dims(left, WEFT_DIMS(1, 0, 2)), right, &pieces, dtype, product))
        return false;
    *product = weft_sum(*product, WEFT_DIMS(0), true);
    if (*product && whole < k)
        *product = weft_add(*product, weft_multiply_matrices(weft_narrow(a, 2, whole, k - whole),
                                                             weft_narrow(b, 1, whole, k - whole), dtype));
    *product = weft_reshape(*product, weft_stack_dims(shape));
    return true;
}

/* The floating type in which a vendor can form sums of `length` products of `dtype`, or WEFT_AUTO. */
static weft_dtype stand_in(const weft_device *device, weft_dtype dtype, int64_t length) {
    if (weft_is_half(dtype) || dtype == WEFT_BOOL)
        return WEFT_F32;
    bool exact = weft_is_integer(dtype) && weft_dtype_size(dtype) <= 2 && length <= 1 << 21;
    return exact && weft_default_dtype(device, WEFT_KIND_REAL) == WEFT_F64 ? WEFT_F64 : WEFT_AUTO;
}

/* Offers the product in its own type, and then in one that can stand in for that. */
static bool offer_in_any_type(unsigned flags, const weft_array *a, const weft_array *b, const weft_stack_shape *shape,
                              weft_dtype dtype, weft_array **product) {
    if (weft_kind_of(a) >= WEFT_KIND_REAL && offer(flags, a, b, shape, dtype, product))
        return true;
    weft_dtype wider = stand_in(weft_device_of(a), weft_dtype_of(a), weft_extent(a, -1));
    if (!wider || !offer(flags, weft_astype(a, wider), weft_astype(b, wider), shape, wider, product))
        return false;
    *product = weft_astype(weft_is_integer(dtype) ? weft_astype(*product, WEFT_I64) : *product, dtype);
    return true;
}

/* Offers a processor the product of factors of which some are 16-bit floats, or were before they were promoted. */
static bool offer_mixed(const weft_array *a, const weft_array *b, const weft_stack_shape *shape, weft_dtype dtype,
                        weft_array **product) {
    if (weft_working_dtype(dtype) != WEFT_F32 || !weft_is_on_host(a))
        return false;
    a = weft_before_widening(a);
    b = weft_before_widening(b);
    if (a && b && !weft_is_half(weft_dtype_of(a)) && !weft_is_half(weft_dtype_of(b)))
        return false;
    const weft_array *stacks[] = {weft_vendor_stack(a, shape), weft_vendor_stack(b, shape)};
    if (!offer_stacks(WEFT_CALL_IF_SUPPORTED, WEFT_CALL_MIXED_GEMM, stacks, 2, WEFT_NO_DIMS, NULL, WEFT_F32, shape,
                      product))
        return false;
    *product = weft_astype(*product, dtype);
    return true;
}

weft_array *weft_multiply_matrices(const weft_array *a, const weft_array *b, weft_dtype dtype) {
    weft_stack_shape shape;
    if (!a || !b || !weft_product_shape(a, b, &shape))
        return NULL;
    weft_device *device = weft_device_of(a);
    if (weft_size(a) == 0 || weft_size(b) == 0)
        return weft_broadcast_to(weft_convert(weft_scalar_bool(false), device, dtype), weft_stack_dims(&shape));
    double m = (double)weft_extent(a, -2), n = (double)weft_extent(b, -1), k = (double)weft_extent(a, -1);
    weft_array *product;
    if (shape.count == 1 && weft_kind_of(a) >= WEFT_KIND_REAL && !weft_is_half(weft_dtype_of(a)) &&
        weft_product_is_faster_in_pieces(weft_is_on_host(a), m, n, k) && offer_in_pieces(a, b, &shape, &product))
        return product;
    if (weft_product_is_faster_fused(weft_is_on_host(a), (double)shape.count, m, n, k) ||
        (weft_product_repays_fusing_its_matrix(m, n, k) && !weft_is_complex(dtype) &&
         weft_is_pending_formula(n == 1 ? a : b)))
        return weft_astype(compose(a, b, &shape), dtype);
    if (offer_mixed(a, b, &shape, dtype, &product))
        return product;
    /* A call that the plugin may decline runs at once, so a 16-bit product first looks for one that it is sure of. */
    if ((weft_is_half(weft_dtype_of(a)) && offer_in_any_type(WEFT_CALL_IF_SUPPORTED, a, b, &shape, dtype, &product)) ||
        offer_in_any_type(WEFT_CALL_OPTIONAL, a, b, &shape, dtype, &product))
        return product;
    /* Everything here is used many times over, so nothing is left to be computed again. */
    if (weft_eval_many((const weft_array *[]){a, b}, 2) != WEFT_OK)
        return NULL;
    product = weft_astype(compose(a, b, &shape), dtype);
    return weft_eval(product) == WEFT_OK ? product : NULL;
}
