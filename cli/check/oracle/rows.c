#include "cli/check/oracle/rows.h"

#include <math.h>
#include <stdlib.h>

static bool needs_order(fold kind) { return kind >= FOLD_MIN && kind <= FOLD_ARGMAX; }

bool fold_takes(fold kind, weft_dtype dtype) { return !is_complex(dtype) || !(needs_order(kind) || kind >= FOLD_VAR); }
bool fold_takes_empty(fold kind) { return !needs_order(kind); }

static weft_dtype result_type(fold kind, weft_dtype dtype, weft_dtype default_real) {
    switch (kind) {
    case FOLD_SUM:
    case FOLD_PROD:
        if (is_floating(dtype))
            return dtype;
        return weft_dtype_kind(dtype) == WEFT_KIND_UNSIGNED ? WEFT_U64 : WEFT_I64;
    case FOLD_MIN:
    case FOLD_MAX: return dtype;
    case FOLD_ANY:
    case FOLD_ALL: return WEFT_BOOL;
    case FOLD_ARGMIN:
    case FOLD_ARGMAX:
    case FOLD_COUNT_NONZERO: return WEFT_I64;
    default: return is_floating(dtype) ? dtype : default_real;
    }
}

/* All that a fold needs to know about the elements so far. */
typedef struct tally {
    fold kind;
    weft_dtype result;
    int64_t count, nonzero, position;
    number value;          /* the sum, product or extreme */
    long double magnitude; /* the sum of the finite parts' magnitudes */
    bool rounds;           /* whether some element is not a whole number, or for a product not a power of two */
} tally;

static tally tally_begin(fold kind, weft_dtype source, weft_dtype result) {
    long double identity = kind == FOLD_MIN ? highest_of(source) : kind == FOLD_MAX ? lowest_of(source) : 0;
    return (tally){.kind = kind, .result = result, .value = number_of(kind == FOLD_PROD ? 1 : identity)};
}

static void tally_extreme(tally *so_far, number x, int64_t position) {
    bool smallest = so_far->kind == FOLD_MIN || so_far->kind == FOLD_ARGMIN;
    bool better = isnan(x.re) || (smallest ? x.re < so_far->value.re : x.re > so_far->value.re);
    if (so_far->count == 0 || (better && !isnan(so_far->value.re))) {
        so_far->value = x;
        so_far->position = position;
    }
}

static void tally_add(tally *so_far, number x, int64_t position) {
    number v = so_far->value;
    int exponent;
    if (needs_order(so_far->kind)) {
        tally_extreme(so_far, x, position);
    } else if (so_far->kind <= FOLD_PROD && !is_floating(so_far->result)) {
        uint64_t p = integer_bits(v.re), q = integer_bits(x.re);
        so_far->value.re = integer_wrap(so_far->result, so_far->kind == FOLD_SUM ? p + q : p * q);
    } else if (so_far->kind == FOLD_PROD) {
        so_far->value = is_complex(so_far->result) ? number_times(v, x) : number_of(v.re * x.re);
        so_far->rounds |= x.re * x.im != 0 || fabsl(frexpl(x.re + x.im, &exponent)) > 0.5L;
    } else if (is_floating(so_far->result)) {
        so_far->value = (number){v.re + x.re, v.im + x.im};
        so_far->magnitude += finite_magnitude(x.re) + finite_magnitude(x.im);
        so_far->rounds = so_far->rounds || x.re != rintl(x.re) || x.im != rintl(x.im);
    }
    so_far->count++;
    so_far->nonzero += !number_is_zero(x);
}

static long double accumulator_epsilon(weft_dtype dtype) {
    return format_of(dtype)->dtype == WEFT_F64 ? DBL_EPSILON : FLT_EPSILON;
}

/* For f32, a sum may be off by 1e-6 of the sum of magnitudes. */
static const long double sum_epsilons = 1e-6L / FLT_EPSILON;

/* The tolerance of a product, or of a sum that may be off by `epsilons` times the sum of its terms' magnitudes. */
static long double tally_tolerance(const tally *all, long double epsilons) {
    if (!is_floating(all->result) || needs_order(all->kind))
        return 0;
    long double epsilon = accumulator_epsilon(all->result);
    if (all->kind == FOLD_PROD)
        return all->rounds ? 2 * (long double)all->count * epsilon * hypotl(all->value.re, all->value.im) : 0;
    return all->rounds || all->magnitude * epsilon > 1 ? epsilons * epsilon * all->magnitude : 0;
}

static void record(estimate *result, int64_t index, number value, long double tolerance) {
    weft_dtype dtype = result->value.dtype;
    result->value.at[index] = number_convert(value, dtype, dtype);
    /* The exact value and the device's are each rounded once more. */
    if (tolerance > 0 && isfinite(tolerance))
        result->tolerance[index] =
            tolerance + real_spacing(dtype, hypotl(finite_magnitude(value.re), finite_magnitude(value.im)));
}

static void record_spread(estimate *result, int64_t index, const tally *all, const number *row, int64_t length) {
    long double count = (long double)all->count, mean = all->value.re / count, squares = 0;
    for (int64_t i = 0; i < length; i++)
        squares += isnan(row[i].re) ? 0 : (row[i].re - mean) * (row[i].re - mean);
    long double variance = count > 1 && isfinite(mean) ? squares / (count - 1) : NAN;
    /* Besides its own rounding error, a variance is off by the square of the error in the mean. */
    long double loss = 2 * sum_epsilons * accumulator_epsilon(all->result), drift = loss * all->magnitude / count;
    long double tolerance = loss * variance + drift * drift;
    if (all->kind == FOLD_VAR)
        record(result, index, number_of(variance), tolerance);
    else
        record(result, index, number_of(sqrtl(variance)), loss * sqrtl(variance) + drift);
}

static void reduce_row(estimate *result, int64_t index, const number *row, int64_t length, reduction how) {
    tally all = tally_begin(how.fold, result->value.dtype, result->value.dtype);
    for (int64_t i = 0; i < length; i++)
        if (!(how.skip_nan && number_is_nan(row[i])))
            tally_add(&all, row[i], i);
    long double count = (long double)all.count;
    switch (how.fold) {
    case FOLD_SUM:
    case FOLD_PROD: record(result, index, all.value, tally_tolerance(&all, sum_epsilons)); break;
    case FOLD_MIN:
    case FOLD_MAX: record(result, index, all.count ? all.value : number_of(NAN), 0); break;
    case FOLD_ARGMIN:
    case FOLD_ARGMAX: record(result, index, number_of((long double)all.position), 0); break;
    case FOLD_ANY: record(result, index, number_of(all.nonzero > 0), 0); break;
    case FOLD_ALL: record(result, index, number_of(all.nonzero == all.count), 0); break;
    case FOLD_COUNT_NONZERO: record(result, index, number_of((long double)all.nonzero), 0); break;
    case FOLD_MEAN:
        record(result, index, (number){all.value.re / count, all.value.im / count},
               (tally_tolerance(&all, sum_epsilons) + 4 * accumulator_epsilon(all.result) * all.magnitude) / count);
        break;
    default: record_spread(result, index, &all, row, length);
    }
}

static estimate estimate_of(weft_dtype dtype, shape of) {
    return (estimate){tensor_zeros(dtype, of), scratch(shape_size(&of), sizeof(long double))};
}

estimate oracle_reduce(const tensor *source, reduction how, weft_dtype default_real) {
    int64_t order[SHAPE_MAX_RANK] = {0};
    int count = 0;
    for (uint32_t reduced = 0; reduced <= 1; reduced++)
        for (int axis = 0; axis < source->shape.rank; axis++)
            if ((how.axes >> axis & 1) == reduced)
                order[count++] = axis;
    tensor rows = tensor_permute(source, order);
    estimate result = estimate_of(result_type(how.fold, source->dtype, default_real),
                                  shape_reduce(&source->shape, how.axes, how.keepdims));
    for (int64_t i = 0; i < result.value.size; i++) {
        int64_t length = source->size / result.value.size;
        reduce_row(&result, i, rows.at + i * length, length, how);
    }
    return result;
}

/* The lines along `axis` are numbered in row-major order of the other axes. */
static int64_t line_count(const shape *of, int axis) {
    shape others = shape_with(*of, axis, 1);
    return shape_size(&others);
}

static int64_t line_element(const shape *of, int axis, int64_t line, int64_t position) {
    int64_t inner = shape_stride(of, axis);
    return (line / inner * of->extents[axis] + position) * inner + line % inner;
}

estimate oracle_scan(const tensor *source, fold kind, int axis, weft_scan_form form) {
    shape of = shape_with(source->shape, axis, source->shape.extents[axis] + (form == WEFT_SCAN_WITH_INITIAL));
    estimate result = estimate_of(result_type(kind, source->dtype, WEFT_AUTO), of);
    for (int64_t line = 0; line < line_count(&of, axis); line++) {
        tally so_far = tally_begin(kind, source->dtype, result.value.dtype);
        for (int64_t i = 0; i < of.extents[axis]; i++) {
            int64_t newest = form == WEFT_SCAN_INCLUSIVE ? i : i - 1;
            if (newest >= 0)
                tally_add(&so_far, source->at[line_element(&source->shape, axis, line, newest)], newest);
            /* A scan may add its terms one by one, so its error may grow with their number. */
            record(&result, line_element(&of, axis, line, i), so_far.value,
                   tally_tolerance(&so_far, (long double)i + 1));
        }
    }
    return result;
}

typedef struct sort_entry {
    number key;
    int64_t position;
    int direction;
} sort_entry;

static int compare_parts(long double a, long double b) {
    return isnan(a) || isnan(b) ? (isnan(a) != 0) - (isnan(b) != 0) : (a > b) - (a < b);
}

static int compare_entries(const void *first, const void *second) {
    const sort_entry *a = first, *b = second;
    int order = compare_parts(a->key.re, b->key.re);
    if (order == 0)
        order = compare_parts(a->key.im, b->key.im);
    return order ? order * a->direction : (a->position > b->position) - (a->position < b->position);
}

tensor oracle_argsort(const tensor *source, int axis, bool descending) {
    const shape *of = &source->shape;
    tensor result = tensor_zeros(WEFT_I64, *of);
    int64_t length = of->extents[axis];
    sort_entry *entries = scratch(length, sizeof *entries);
    for (int64_t line = 0; line < line_count(of, axis); line++) {
        for (int64_t i = 0; i < length; i++)
            entries[i] = (sort_entry){source->at[line_element(of, axis, line, i)], i, descending ? -1 : 1};
        qsort(entries, (size_t)length, sizeof *entries, compare_entries);
        for (int64_t i = 0; i < length; i++)
            result.at[line_element(of, axis, line, i)].re = (long double)entries[i].position;
    }
    return result;
}
