/* What the cases that are written as whole formulas share. */
#ifndef WEFT_CHECK_CASES_FORMULAS_H
#define WEFT_CHECK_CASES_FORMULAS_H

#include "cli/check/suite.h"

static inline checked_array *plus(const checked_array *a, const checked_array *b) {
    return checked_binary(WEFT_OP_ADD, a, b);
}
static inline checked_array *minus(const checked_array *a, const checked_array *b) {
    return checked_binary(WEFT_OP_SUB, a, b);
}
static inline checked_array *times(const checked_array *a, const checked_array *b) {
    return checked_binary(WEFT_OP_MUL, a, b);
}

static inline checked_array *input(trial *run, const check_case *test, samples kind, uint64_t seed, shape of) {
    return operand_new(run, (recipe){test->dtype, kind, seed, 0}, of, seed == 0 ? test->forms[0] : FORM_STORED);
}

/* Operands of the case's own shape, whole or not. */
static inline checked_array *whole(trial *run, const check_case *test, uint64_t seed) {
    return input(run, test, SAMPLES_SMALL, seed, test->shape);
}

static inline checked_array *rounded(trial *run, const check_case *test, uint64_t seed) {
    return input(run, test, SAMPLES_PLAIN, seed, test->shape);
}

/* A stored array to assign to, of the case's shape with `margin` more elements on each axis. */
checked_array *formula_field(trial *run, const check_case *test, uint64_t seed, int64_t margin);

/* Assigns to each interior element the sum of its neighbours. */
void formula_smooth(checked_array *field);

typedef struct formula {
    const char *operation;
    void (*build)(trial *run, const check_case *test);
    weft_dtype dtype;
    shape shape;
    int axis;
    guard guard;
} formula;

#define FORMULA(name, dtype, axis, guard, ...) \
    { #name, name, WEFT_##dtype, SHAPE_OF(__VA_ARGS__), axis, GUARD_##guard }

/* Adds the case, with its first operand in the form `first`. */
void formula_add(suite *list, const char *family, const formula *kind, form first);

#endif
