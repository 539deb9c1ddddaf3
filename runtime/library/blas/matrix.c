#include "runtime/library/blas/matrix.h"

#include "runtime/library/core/axes.h"
#include <math.h>

static weft_input number(int64_t value) { return weft_scalar_int(value); }
static bool is_upper(const weft_matrix *matrix) { return matrix->form & WEFT_BLAS_UPPER; }

static bool measure_band(weft_matrix *band) {
    int64_t width = weft_extent(band->data, -1);
    band->rows = weft_extent(band->data, -2);
    if (band->structure != WEFT_STRUCTURE_GENERAL) {
        band->columns = band->rows;
        band->below = is_upper(band) || width == 0 ? 0 : width - 1;
    }
    if (band->columns < 0)
        weft_fail(WEFT_ERROR_ARGUMENT, "the number of columns, %" PRId64 ", is negative", band->columns);
    else if (band->below < 0 || band->below >= width)
        weft_fail(WEFT_ERROR_SHAPE, "a band of shape %s cannot hold the main diagonal and %" PRId64 " below it",
                  weft_dims_text(weft_shape(band->data)).text, band->below);
    else
        return weft_check_shape(WEFT_DIMS(band->columns, width));
    return false;
}

bool weft_measure(weft_matrix *matrix) {
    if (matrix->packing == WEFT_PACKING_BANDED)
        return measure_band(matrix);
    int64_t last = weft_extent(matrix->data, -1);
    bool packed = matrix->packing == WEFT_PACKING_PACKED;
    int64_t n = matrix->rows = matrix->columns = packed ? (int64_t)sqrt(2 * (double)last) : last;
    bool fits = packed ? n * (n + 1) / 2 == last : weft_extent(matrix->data, -2) == n;
    if (!fits)
        weft_fail(WEFT_ERROR_SHAPE, "the shape %s is not that of a %s", weft_dims_text(weft_shape(matrix->data)).text,
                  packed ? "packed triangle" : "square matrix");
    return fits;
}

/* array[..., last[0], last[1]], for `count` coordinates that broadcast to `rank` axes. */
static weft_array *pick_last(weft_input array, const weft_input *last, int count, int rank) {
    if (!array)
        return NULL;
    weft_input coordinates[WEFT_MAX_RANK];
    weft_dims batch = {weft_rank(array) - count, weft_shape(array).values};
    for (int axis = 0; axis < batch.count + count; axis++)
        coordinates[axis] = axis >= batch.count
                                ? last[axis - batch.count]
                                : weft_append_axes(weft_coordinate(weft_device_of(array), batch, axis), rank);
    return weft_gather(array, coordinates);
}

weft_array *weft_take_last(weft_input x, weft_input positions) {
    return positions ? pick_last(x, &positions, 1, weft_rank(positions)) : NULL;
}

static weft_input count_from(const weft_matrix *matrix, int64_t first, int64_t count) {
    return weft_add(weft_iota(weft_device_of(matrix->data), count), number(first));
}

/* 0 + 1 + ... + n */
static weft_input triangle_number(weft_input n) {
    return weft_bitwise_right_shift(weft_mul(n, weft_add(n, number(1))), number(1));
}

static void square_places(const weft_matrix *matrix, weft_input *row, weft_input *column) {
    *column = weft_iota(weft_device_of(matrix->data), matrix->rows);
    *row = weft_as_column(*column);
}

void weft_stored_places(const weft_matrix *matrix, weft_input *row, weft_input *column) {
    if (matrix->packing == WEFT_PACKING_SQUARE) {
        square_places(matrix, row, column);
        return;
    }
    /* An upper triangle is a lower one read from its end. */
    int64_t size = weft_extent(matrix->data, -1);
    weft_dtype dtype = size < 1 << 29 ? WEFT_I32 : WEFT_I64; /* the narrower type has twice the lanes */
    weft_input place = weft_astype(weft_iota(weft_device_of(matrix->data), size), dtype),
               last = number(matrix->rows - 1);
    if (is_upper(matrix))
        place = weft_sub(number(size - 1), place);
    /* Row i holds the places whose root lies between i and i + 1; rounding may add or drop one more. */
    weft_input root = weft_sqrt(weft_astype(weft_add(place, place), WEFT_F32));
    weft_input i = weft_astype(weft_add(root, weft_scalar_real(-0.5)), dtype);
    i = weft_sub(i, weft_greater(triangle_number(i), place));
    i = weft_add(i, weft_less(weft_add(triangle_number(i), i), place));
    weft_input j = weft_sub(place, triangle_number(i));
    *row = weft_astype(is_upper(matrix) ? weft_sub(last, i) : i, WEFT_I64);
    *column = weft_astype(is_upper(matrix) ? weft_sub(last, j) : j, WEFT_I64);
}

/* A square with the stored triangle in its place, and anything in the other. */
static weft_input square_of(const weft_matrix *matrix, weft_input row, weft_input column) {
    if (matrix->packing == WEFT_PACKING_SQUARE)
        return matrix->data;
    weft_input start = triangle_number(row);
    if (is_upper(matrix))
        start = weft_sub(weft_mul(row, number(matrix->rows)), start);
    return weft_take_last(matrix->data, weft_add(start, column));
}

static weft_input in_triangle(const weft_matrix *matrix, weft_input row, weft_input column, bool strictly) {
    weft_input low = is_upper(matrix) ? row : column, high = is_upper(matrix) ? column : row;
    return (strictly ? weft_less : weft_less_equal)(low, high);
}

/* `entries`, with what the matrix has on its diagonal where `row` equals `column`. */
static weft_input with_diagonal(const weft_matrix *matrix, weft_input entries, weft_input row, weft_input column) {
    if (matrix->form & WEFT_BLAS_UNIT)
        return weft_where(weft_equal(row, column), number(1), entries);
    if (matrix->structure != WEFT_STRUCTURE_HERMITIAN || !weft_is_complex(weft_dtype_of(entries)))
        return entries;
    return weft_make_complex(weft_real(entries), weft_where(weft_equal(row, column), number(0), weft_imag(entries)));
}

weft_input weft_dense(const weft_matrix *matrix) {
    weft_input row, column;
    square_places(matrix, &row, &column);
    weft_input square = square_of(matrix, row, column);
    weft_input other = matrix->structure == WEFT_STRUCTURE_TRIANGULAR
                           ? number(0)
                           : weft_conj_if(matrix->structure == WEFT_STRUCTURE_HERMITIAN, weft_matrix_transpose(square));
    square = weft_where(in_triangle(matrix, row, column, false), square, other);
    return weft_as_used(matrix, with_diagonal(matrix, square, row, column));
}

weft_array *weft_matrix_solve(const weft_matrix *matrix, weft_input b) {
    weft_input row, column;
    square_places(matrix, &row, &column);
    weft_input a = weft_as_used(matrix, square_of(matrix, row, column));
    bool upper = weft_acts_as_upper(matrix->form), unit = matrix->form & WEFT_BLAS_UNIT, is_sound;
    weft_array *x = weft_solve_triangle(a, b, upper, unit);
    if (weft_read_all_finite(x, &is_sound) != WEFT_OK)
        return NULL;
    return is_sound ? x : weft_substitute(a, b, upper, unit, matrix->rows);
}

weft_array *weft_with_triangle(const weft_matrix *matrix, weft_input values) {
    weft_input row, column;
    weft_stored_places(matrix, &row, &column);
    values = with_diagonal(matrix, values, row, column);
    return matrix->packing == WEFT_PACKING_PACKED
               ? weft_copy(values)
               : weft_where(in_triangle(matrix, row, column, false), values, matrix->data);
}

static weft_input is_within(weft_input positions, int64_t extent) {
    return weft_logical_and(weft_greater_equal(positions, number(0)), weft_less(positions, number(extent)));
}

weft_input weft_band_block(const weft_matrix *band, int64_t row, int64_t rows, int64_t column, int64_t columns) {
    bool flipped = band->form & WEFT_BLAS_TRANSPOSE;
    weft_input i = weft_as_column(count_from(band, flipped ? column : row, flipped ? columns : rows));
    weft_input j = count_from(band, (flipped ? row : column) + band->below, flipped ? rows : columns);
    weft_input slot = weft_sub(j, i), inside = is_within(slot, weft_extent(band->data, -1));
    weft_input entries = pick_last(band->data, (weft_input[]){i, weft_where(inside, slot, number(0))}, 2, 2);
    return weft_as_used(band, weft_where(inside, entries, number(0)));
}

/* The products that make up the stored part, or its transpose, times x; and which of them count. */
typedef struct terms {
    weft_input entries, factors, counted;
    weft_input row, column; /* equal on the diagonal */
    int axis;
} terms;

static terms square_terms(const weft_matrix *matrix, weft_input x, bool transposed, bool strictly) {
    terms part = {.factors = transposed ? weft_as_column(x) : weft_as_row(x), .axis = transposed ? -2 : -1};
    square_places(matrix, &part.row, &part.column);
    part.entries = square_of(matrix, part.row, part.column);
    part.counted = in_triangle(matrix, part.row, part.column, strictly);
    return part;
}

/* One term for each diagonal, so the work is that of the band. */
static terms band_terms(const weft_matrix *band, weft_input x, bool transposed, bool strictly) {
    int64_t width = weft_extent(band->data, -1), before = transposed ? width - 1 - band->below : band->below;
    int64_t length = weft_extent(x, -1);
    terms part = {.row = count_from(band, -before, width), .column = number(0), .axis = -1};
    weft_input source =
        weft_add(weft_as_column(count_from(band, 0, transposed ? band->columns : band->rows)), part.row);
    part.counted = is_within(source, length);
    source = weft_where(part.counted, source, number(0));
    if (strictly)
        part.counted = weft_logical_and(part.counted, part.row);
    /* With nothing to pick from, no term counts, and empty sums serve to give the shape. */
    part.factors = length ? weft_take_last(x, source) : weft_as_row(weft_sum(x, WEFT_DIMS(-1), true));
    weft_input slot = weft_sub(number(band->below), part.row);
    part.entries = !transposed ? band->data
                   : length    ? pick_last(band->data, (weft_input[]){source, slot}, 2, 2)
                               : weft_sum(band->data, WEFT_DIMS(-2), true);
    return part;
}

static weft_array *part_times(const weft_matrix *matrix, weft_input x, bool transposed, bool conjugate, bool strictly) {
    terms part = (matrix->packing == WEFT_PACKING_BANDED ? band_terms : square_terms)(matrix, x, transposed, strictly);
    if (!strictly)
        part.entries = with_diagonal(matrix, part.entries, part.row, part.column);
    weft_input products = weft_mul(weft_conj_if(conjugate, part.entries), part.factors);
    /* A complex 1 would make NaN of an infinity. */
    if (matrix->form & WEFT_BLAS_UNIT && weft_is_complex(weft_dtype_of(x)))
        products = weft_where(weft_equal(part.row, part.column), part.factors, products);
    return weft_sum(weft_where(part.counted, products, number(0)), WEFT_DIMS(part.axis), false);
}

weft_array *weft_triangle_times(const weft_matrix *matrix, weft_input b) {
    weft_dtype dtype = weft_working_dtype(weft_dtype_of(b));
    weft_matrix stack = *matrix;
    if (!b || !(stack.data = weft_expand_dims(weft_cast(matrix->data, dtype), WEFT_DIMS(-3))))
        return NULL;
    return weft_matrix_transpose(part_times(&stack, weft_matrix_transpose(weft_cast(b, dtype)),
                                            matrix->form & WEFT_BLAS_TRANSPOSE, matrix->form & WEFT_BLAS_CONJUGATE,
                                            false));
}

weft_array *weft_matrix_times(const weft_matrix *matrix, weft_input x) {
    bool conjugate = matrix->form & WEFT_BLAS_CONJUGATE;
    weft_array *product;
    if (weft_offer_matvec(matrix, x, false, &product))
        return product;
    product = part_times(matrix, x, matrix->form & WEFT_BLAS_TRANSPOSE, conjugate, false);
    if (matrix->structure == WEFT_STRUCTURE_GENERAL || matrix->structure == WEFT_STRUCTURE_TRIANGULAR)
        return product;
    return weft_add(product,
                    part_times(matrix, x, true, conjugate != (matrix->structure == WEFT_STRUCTURE_HERMITIAN), true));
}
