/* The state of a running program: its choices, its listing, and the arrays that it owns and checks. */
#include "tests/programs/program.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* SplitMix64. */
uint64_t scramble(uint64_t x) {
    x = (x + 1) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

int64_t draw(program *p, int64_t count) {
    uint64_t position = p->source.position++;
    return (int64_t)((position < p->source.count ? p->source.bytes[position] : scramble(position)) % (uint64_t)count);
}

bool one_in(program *p, int64_t count) { return draw(p, count) == count - 1; }

variable *draw_variable(program *p) { return &p->variables[draw(p, p->variable_count)]; }

/* Each line is flushed, so that the listing survives a crash. */
void list(program *p, const char *format, ...) {
    if (p->round > 0 || p->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs(p->in_loop ? "    " : "", p->listing);
    vfprintf(p->listing, format, arguments);
    va_end(arguments);
    fputc('\n', p->listing);
    fflush(p->listing);
}

static void report(program *p, const char *reason) {
    if (!p->failed)
        fprintf(p->listing, "FAILED%s: %s\n", p->in_loop ? text(" at t = %d", (int)p->round) : "", reason);
    p->failed = true;
}

void expect_ok(program *p, weft_status status) {
    if (status != WEFT_OK)
        report(p, weft_last_error());
}

/* The sign of a zero is not compared, since that of a sum or a maximum may depend on the order. */
void check_memory(program *p, const void *memory, tensor wanted, const char *name) {
    int64_t wrong = 0, first = 0;
    for (int64_t i = shape_size(wanted.shape); i-- > 0;)
        if (packed_element(memory, wanted.dtype, i) != wanted.data[i]) {
            wrong++;
            first = i;
        }
    if (wrong)
        report(p, text("%s of shape %s has %d wrong elements; number %d is %.17g, not %.17g", name,
                       shape_text(wanted.shape), (int)wrong, (int)first, packed_element(memory, wanted.dtype, first),
                       wanted.data[first]));
}

void check(program *p, value x) {
    size_t bytes = (size_t)shape_size(x.tensor.shape) * weft_dtype_size(x.tensor.dtype);
    void *memory = scratch(1, bytes);
    list(p, "check(%s)", x.text);
    expect_ok(p, weft_to_host(x.array, memory, bytes));
    check_memory(p, memory, x.tensor, x.text);
}

bool writes_through(const variable *v) { return v->lent && !v->lent_copy; }

void check_variable(program *p, variable *v) {
    value x = v->value;
    if (!x.tensor.data)
        return;
    if (writes_through(v)) {
        expect_ok(p, weft_sync(weft_current_device()));
        check_memory(p, v->lent, x.tensor, text("the memory lent for %s", v->name));
    }
    if (v->pin) {
        weft_loan loan = {
            .size = sizeof loan, .handle = v->native.handle, .offset = v->native.offset, .strides = v->strides};
        x.array = weft_borrow(&loan, x.tensor.dtype, DIMS_OF(x.tensor.shape));
    }
    check(p, x);
}

void variable_set(variable *v, value x) {
    size_t bytes = (size_t)shape_size(x.tensor.shape) * sizeof(double);
    x.tensor.data = memcpy(malloc(bytes), x.tensor.data, bytes);
    variable_clear(v);
    v->value = (value){weft_keep(x.array), x.tensor, v->name, x.bound};
}

void variable_clear(variable *v) {
    weft_release(v->value.array);
    weft_pin_release(v->pin);
    free(v->value.tensor.data);
    v->value = (value){0};
    v->pin = NULL;
}
