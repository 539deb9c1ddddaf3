/* The frame of one CBLAS routine: its checks, and the way between the caller's memory and arrays.
 *
 * Everything is computed by rows. A column-major matrix is its own transpose by rows, so a routine that is given such
 * matrices solves the transposed problem, and nothing is rearranged.
 */
#ifndef WEFT_CBLAS_ROUTINE_H
#define WEFT_CBLAS_ROUTINE_H

#include <complex.h>
#include <weft/weft.h>

typedef struct routine {
    const char *name;
    weft_dtype dtype;
    weft_scope scope;
    bool by_columns;
    int refused; /* the position of the first bad argument, from 1 */
} routine;

typedef double complex number;

/* Lines of elements in the caller's memory. A vector is one line. Steps are in elements. */
typedef struct block {
    int rank;
    const void *first;
    int64_t lines, length, line_step, step;
} block;

block vector(const routine *call, const void *data, int64_t count, int increment);
block packed(const routine *call, const void *data, int64_t order);
static inline block matrix(const void *data, int64_t lines, int64_t length, int leading) {
    return (block){2, data, lines, length, leading, 1};
}

/* These note a bad argument at `position`. Those that read one of CBLAS's enumerations give it as a weft_blas_form, as
 * it applies by rows. */
void require(routine *call, int position, bool valid);
void require_leading(routine *call, int position, block stored);
void read_layout(routine *call, int layout);
unsigned read_triangle(routine *call, int position, int triangle);
unsigned read_side(routine *call, int position, int side);
unsigned read_diagonal(routine *call, int position, int diagonal);

/* This one is the same by rows and by columns. */
unsigned read_operation(routine *call, int position, int operation);

/* Told of the bad argument at `position`, or with position 0 of a failure of the backend. */
WEFT_API void cblas_xerbla(int position, const char *name, const char *format, ...);

/* False, after telling cblas_xerbla, if an argument was bad. */
bool accepted(const routine *call);

weft_array *factor(const routine *call, number value);
weft_array *real_factor(const routine *call, double value);
weft_array *load(const routine *call, block source);

/* The same, unless the array is only to be scaled by zero: the caller's memory is then left unread. */
weft_array *load_scaled(const routine *call, number scale, block source);

/* `array` transposed or conjugated as `form` says. */
const weft_array *apply_form(unsigned form, const weft_array *array);

/* These wait for `value`. If it has failed, they tell cblas_xerbla and write nothing. */
void store(const routine *call, block target, const weft_array *value);
void store_triangle(const routine *call, block target, unsigned form, const weft_array *value);
void store_both(const routine *call, block first, const weft_array *first_value, block second,
                const weft_array *second_value);
double read_real(const routine *call, const weft_array *value);

/* Copies between blocks of one shape, or exchanges them. */
void move(const routine *call, block target, block source, bool exchange);

#define SWAP(a, b) \
    do { \
        __typeof__(a) swapped = (a); \
        (a) = (b); \
        (b) = swapped; \
    } while (0)

/* For each letter of a routine's name: the type, how a scalar of it is passed, and its value. */
#define DTYPE_s WEFT_F32
#define DTYPE_d WEFT_F64
#define DTYPE_c WEFT_C64
#define DTYPE_z WEFT_C128
typedef float scalar_s;
typedef double scalar_d;
typedef const float complex *scalar_c;
typedef const double complex *scalar_z;
#define VALUE_s(scalar) (scalar)
#define VALUE_d(scalar) (scalar)
#define VALUE_c(scalar) (*(scalar))
#define VALUE_z(scalar) (*(scalar))

/* Defines cblas_NAME for the type of letter `t`. `action` and `value` have `call` at hand. */
#define EXPORT(name, t, parameters, action) \
    WEFT_API void cblas_##name parameters; \
    void cblas_##name parameters { \
        routine *call = &(routine){"cblas_" #name, DTYPE_##t, weft_scope_begin(), false, 0}; \
        action; \
        weft_scope_end(call->scope); \
    }
#define EXPORT_GIVING(type, name, t, parameters, value) \
    WEFT_API type cblas_##name parameters; \
    type cblas_##name parameters { \
        routine *call = &(routine){"cblas_" #name, DTYPE_##t, weft_scope_begin(), false, 0}; \
        type result = (type)(value); \
        weft_scope_end(call->scope); \
        return result; \
    }

#endif
