#include "tests/cpu/library_work.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void require_libraries(void) {
    const char *files[] = {getenv("WEFT_CPU_BLAS"), getenv("WEFT_CPU_LAPACK")};
    for (int i = 0; i < 2; i++)
        if (!files[i] || access(files[i], R_OK) != 0) {
            printf("skipped: %s is not installed\n", files[i] ? files[i] : "a library to test");
            exit(77);
        }
}

/* Small whole numbers that differ from one matrix to the next, and a diagonal that outweighs them. */
static double entry(int matrix, int order, int row, int column) {
    return (row * 7 + column * 13 + row * column + matrix) % 5 - 2 + (row == column ? 3 * order : 0);
}

static weft_array *make_stack(int count, int order, double *values) {
    for (int matrix = 0, at = 0; matrix < count; matrix++)
        for (int row = 0; row < order; row++)
            for (int column = 0; column < order; column++)
                values[at++] = entry(matrix, order, row, column);
    return weft_from_host(values, WEFT_F64, WEFT_DIMS(count, order, order));
}

/* Applies `result`, which is the square or the inverse of a matrix, to a vector. That takes in every element. */
static bool is_right(const double *result, bool inverse, int matrix, int order, double *image) {
    for (int row = 0; row < order; row++) {
        image[row] = 0;
        for (int column = 0; column < order; column++)
            image[row] += entry(matrix, order, row, column) * (column + 1);
    }
    for (int row = 0; row < order; row++) {
        double got = 0, wanted = inverse ? row + 1 : 0;
        for (int column = 0; column < order; column++) {
            got += result[row * order + column] * (inverse ? image[column] : column + 1);
            wanted += inverse ? 0 : entry(matrix, order, row, column) * image[column];
        }
        if (!(fabs(got - wanted) < 1e-8))
            return false;
    }
    return true;
}

static weft_status compute(bool inverse, int count, int order) {
    size_t size = (size_t)order * (size_t)order, total = (size_t)count * size;
    double *values = malloc((total + (size_t)order) * sizeof *values);
    if (!values)
        return weft_set_error(WEFT_ERROR_MEMORY, "the test itself is out of memory");
    weft_scope scope = weft_scope_begin();
    weft_array *stack = make_stack(count, order, values);
    weft_status status =
        weft_to_host(inverse ? weft_inv(stack) : weft_matmul(stack, stack), values, total * sizeof *values);
    for (int matrix = 0; status == WEFT_OK && matrix < count; matrix++)
        if (!is_right(values + (size_t)matrix * size, inverse, matrix, order, values + total))
            status = weft_set_error(WEFT_ERROR_SHAPE, "the result is wrong");
    weft_scope_end(scope);
    free(values);
    return status;
}

weft_status multiplies(int order) { return compute(false, 1, order); }
weft_status inverts(int count, int order) { return compute(true, count, order); }
