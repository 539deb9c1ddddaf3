/* CBLAS's enumerations, and its way of reporting errors. */
#include "bindings/cblas/routine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROW_MAJOR = 101, COLUMN_MAJOR, AS_IS = 111, TRANSPOSE, CONJUGATE_TRANSPOSE };
enum { UPPER = 121, LOWER, NOT_UNIT = 131, UNIT, LEFT = 141, RIGHT };

/* A handler written for the reference CBLAS renumbers some positions while this is set. Ours need no renumbering. */
WEFT_API int RowMajorStrg;

/* A program may define its own. */
void cblas_xerbla(int position, const char *name, const char *format, ...) {
    if (position)
        fprintf(stderr, "%s: argument %d is invalid\n", name, position);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

bool accepted(const routine *call) {
    if (call->refused) {
        RowMajorStrg = 0;
        cblas_xerbla(call->refused, call->name, "%s", "");
    }
    return !call->refused;
}

void require(routine *call, int position, bool valid) {
    if (!valid && (!call->refused || position < call->refused))
        call->refused = position;
}

void require_leading(routine *call, int position, block stored) {
    require(call, position, stored.line_step >= stored.length && stored.line_step >= 1);
}

void read_layout(routine *call, int layout) {
    require(call, 1, layout == ROW_MAJOR || layout == COLUMN_MAJOR);
    call->by_columns = layout == COLUMN_MAJOR;
}

unsigned read_triangle(routine *call, int position, int triangle) {
    require(call, position, triangle == UPPER || triangle == LOWER);
    return (triangle == UPPER) != call->by_columns ? WEFT_BLAS_UPPER : 0;
}

unsigned read_side(routine *call, int position, int side) {
    require(call, position, side == LEFT || side == RIGHT);
    return (side == RIGHT) != call->by_columns ? WEFT_BLAS_RIGHT : 0;
}

unsigned read_diagonal(routine *call, int position, int diagonal) {
    require(call, position, diagonal == NOT_UNIT || diagonal == UNIT);
    return diagonal == UNIT ? WEFT_BLAS_UNIT : 0;
}

unsigned read_operation(routine *call, int position, int operation) {
    require(call, position, operation >= AS_IS && operation <= CONJUGATE_TRANSPOSE);
    bool conjugate = operation == CONJUGATE_TRANSPOSE && weft_dtype_kind(call->dtype) == WEFT_KIND_COMPLEX;
    return (operation == AS_IS ? 0 : WEFT_BLAS_TRANSPOSE) | (conjugate ? WEFT_BLAS_CONJUGATE : 0);
}

const weft_array *apply_form(unsigned form, const weft_array *array) {
    if (form & WEFT_BLAS_CONJUGATE)
        array = weft_conj(array);
    return form & WEFT_BLAS_TRANSPOSE ? weft_matrix_transpose(array) : array;
}
