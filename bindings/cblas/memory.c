/* The caller's memory as arrays: read in place where the device can, and copied otherwise. */
#include "bindings/cblas/routine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t element_bytes(const routine *call) { return (int64_t)weft_dtype_size(call->dtype); }

block vector(const routine *call, const void *data, int64_t count, int increment) {
    count = count > 0 ? count : 0;
    int64_t skipped = increment < 0 && count > 0 ? (1 - count) * increment : 0;
    return (block){1, skipped ? (const char *)data + skipped * element_bytes(call) : data, 1, count, 0, increment};
}

block packed(const routine *call, const void *data, int64_t order) {
    return vector(call, data, order * (order + 1) / 2, 1);
}

static char *address(const routine *call, block of, int64_t line, int64_t place) {
    return (char *)of.first + (line * of.line_step + place * of.step) * element_bytes(call);
}

static size_t bytes_of(const routine *call, block of) { return (size_t)(of.lines * of.length * element_bytes(call)); }

static bool is_compact(block of) {
    return (of.step == 1 || of.length <= 1) && (of.line_step == of.length || of.lines <= 1);
}

static void move_part(const routine *call, block target, block source, int64_t line, int64_t start, int64_t end,
                      bool exchange) {
    size_t bytes = (size_t)element_bytes(call);
    if (target.step == 1 && source.step == 1 && !exchange && end > start) {
        memmove(address(call, target, line, start), address(call, source, line, start), (size_t)(end - start) * bytes);
        return;
    }
    for (int64_t place = start; place < end; place++) {
        char held[sizeof(number)], *from = address(call, source, line, place), *to = address(call, target, line, place);
        memcpy(held, from, bytes);
        if (exchange)
            memmove(from, to, bytes);
        memcpy(to, held, bytes);
    }
}

void move(const routine *call, block target, block source, bool exchange) {
    for (int64_t line = 0; line < target.lines; line++)
        move_part(call, target, source, line, 0, target.length, exchange);
}

/* CBLAS has no way to return an error. */
static bool succeeded(const routine *call, weft_status status) {
    if (status != WEFT_OK)
        cblas_xerbla(0, call->name, "%s: %s\n", call->name, weft_last_error());
    return status == WEFT_OK;
}

/* A compact block of the same shape, which the caller frees. */
static block compact_like(const routine *call, block model) {
    block copy = {model.rank, malloc(bytes_of(call, model) + 1), model.lines, model.length, model.length, 1};
    if (!copy.first)
        cblas_xerbla(0, call->name, "%s: out of host memory for %zu bytes\n", call->name, bytes_of(call, model));
    return copy;
}

#define SHAPE_OF(of) ((weft_dims){(of).rank, (const int64_t[]){(of).lines, (of).length} + 2 - (of).rank})

static bool shares_memory(void) {
    const weft_device *device = weft_current_device();
    return device && weft_device_describe(device)->features & WEFT_FEATURE_HOST_MEMORY;
}

/* A weak 0 or 1 saves a pass over memory, but makes another program. Where the operands have to be copied anyway, the
 * pass is nothing and the compiling is dear. */
static weft_array *placed(weft_array *weak, weft_dtype dtype) {
    return shares_memory() ? weak : weft_full(weak, dtype, WEFT_NO_DIMS);
}

weft_array *real_factor(const routine *call, double value) {
    return placed(weft_scalar_real(value), call->dtype == WEFT_F32 || call->dtype == WEFT_C64 ? WEFT_F32 : WEFT_F64);
}

weft_array *factor(const routine *call, number value) {
    return placed(cimag(value) == 0 ? weft_scalar_real(creal(value)) : weft_scalar_complex(creal(value), cimag(value)),
                  call->dtype);
}

weft_array *load(const routine *call, block source) {
    if (bytes_of(call, source) == 0)
        return weft_zeros(call->dtype, SHAPE_OF(source));
    if (shares_memory()) {
        char *lowest = address(call, source, 0, source.step < 0 ? source.length - 1 : 0);
        weft_loan loan = {.size = sizeof loan,
                          .handle = lowest,
                          .offset = (size_t)((const char *)source.first - lowest),
                          .strides = (const int64_t[]){source.line_step, source.step} + 2 - source.rank,
                          .constant = true};
        return weft_borrow(&loan, call->dtype, SHAPE_OF(source));
    }
    if (is_compact(source))
        return weft_from_host(source.first, call->dtype, SHAPE_OF(source));
    block copy = compact_like(call, source);
    if (!copy.first)
        return NULL;
    move(call, copy, source, false);
    weft_array *array = weft_from_host(copy.first, call->dtype, SHAPE_OF(source));
    free((void *)copy.first);
    return array;
}

weft_array *load_scaled(const routine *call, number scale, block source) {
    if (scale != 0)
        return load(call, source);
    /* Stored zeros need no program of their own. */
    weft_array *zeros = weft_zeros(call->dtype, SHAPE_OF(source));
    return shares_memory() || weft_eval(zeros) == WEFT_OK ? zeros : NULL;
}

/* The elements of `value` in a block that the caller frees; or none. */
static block fetch(const routine *call, block model, const weft_array *value) {
    block copy = compact_like(call, model);
    if (copy.first && !succeeded(call, weft_to_host(value, (void *)copy.first, bytes_of(call, copy)))) {
        free((void *)copy.first);
        copy.first = NULL;
    }
    return copy;
}

void store(const routine *call, block target, const weft_array *value) {
    if (is_compact(target)) {
        succeeded(call, weft_to_host(value, (void *)target.first, bytes_of(call, target)));
        return;
    }
    block copy = fetch(call, target, value);
    if (copy.first)
        move(call, target, copy, false);
    free((void *)copy.first);
}

void store_triangle(const routine *call, block target, unsigned form, const weft_array *value) {
    block copy = fetch(call, target, value);
    bool upper = form & WEFT_BLAS_UPPER;
    for (int64_t line = 0; copy.first && line < target.lines; line++)
        move_part(call, target, copy, line, upper ? line : 0, upper ? target.length : line + 1, false);
    free((void *)copy.first);
}

void store_both(const routine *call, block first, const weft_array *first_value, block second,
                const weft_array *second_value) {
    /* Each value may read the other's target, so both are finished first. */
    const weft_array *values[] = {first_value, second_value};
    if (succeeded(call, weft_eval_many(values, 2))) {
        store(call, first, values[0]);
        store(call, second, values[1]);
    }
}

double read_real(const routine *call, const weft_array *value) {
    double real;
    return succeeded(call, weft_item_real(value, &real)) ? real : NAN;
}
