/* Random whole programs, which run on Weft and on the oracle side by side.
 *
 * There is no syntax tree. Each statement is drawn, listed and run at once, and a loop repeats its body by drawing the
 * same choices again. So only offsets and numbers may depend on the round, and never the course of the draws. */
#ifndef WEFT_TESTS_PROGRAM_H
#define WEFT_TESTS_PROGRAM_H

#include "tests/programs/value.h"

#include <stdio.h>

/* Arrays of up to a thousand elements, of more than 16,384, and of more than a million. */
typedef enum size_class { SIZE_TINY, SIZE_MEDIUM, SIZE_LARGE, SIZE_COUNT } size_class;

/* Where choices come from: `bytes`, if there are any, and otherwise a generator whose state is `position`. */
typedef struct choices {
    uint64_t position;
    const uint8_t *bytes;
    size_t count;
} choices;

/* Runs one program on the current device, and writes it to `listing` in NumPy's notation, with `t` for a loop's round.
 * Returns false if a call fails or a value is wrong; the listing then ends with the reason. */
bool program_run(choices source, size_class size, FILE *listing);

/* The rest is shared by the parts of the generator. */

enum { MAX_VARIABLES = 5, HELD_COUNT = 24 };

/* A named array, or an old value that is held for a later check. It owns its handle and its oracle's elements. */
typedef struct variable {
    value value;
    char name[8];
    void *lent;         /* the host memory that Weft has borrowed for it, or NULL */
    void *lent_copy;    /* what a constant loan must still hold at the end; NULL if assignments write through */
    weft_pin *pin;      /* if set, the value has no handle and is found at `native` */
    weft_native native; /* with `strides` */
    int64_t strides[MAX_AXES];
} variable;

/* Part of a named array. Its axis i runs along the array's axes[i], or is a new axis where that is -1. */
typedef struct window {
    variable *of;
    shape shape;
    int axes[MAX_AXES];
    int64_t steps[MAX_AXES];
    int64_t starts[MAX_AXES];      /* for each axis of the array, the lowest position that is selected */
    const char *motions[MAX_AXES]; /* for each start that depends on the round, its formula */
} window;

typedef struct program {
    choices source;
    FILE *listing;
    size_class size;
    numbers numbers;
    weft_dtype dtype;
    variable variables[MAX_VARIABLES], held[HELD_COUNT];
    int variable_count;
    bool quiet;           /* nothing is read or evaluated before the end */
    bool in_loop, failed; /* `round` is 0 outside a loop */
    int64_t round;
} program;

/* program.c: choices, the listing, and checks. */
int64_t draw(program *p, int64_t count); /* from 0 to count - 1 */
bool one_in(program *p, int64_t count);
uint64_t scramble(uint64_t x);
variable *draw_variable(program *p);
__attribute__((format(printf, 2, 3))) void list(program *p, const char *format, ...);
void expect_ok(program *p, weft_status status);
void check_memory(program *p, const void *memory, tensor wanted, const char *name);
void check(program *p, value x);
void check_variable(program *p, variable *v);
bool writes_through(const variable *v);
void variable_set(variable *v, value x);
void variable_clear(variable *v);

/* windows.c */
window whole_window(variable *of);
window draw_window(program *p, variable *of);
window draw_window_of_shape(program *p, variable *of, shape wanted); /* its extent is 1 where `wanted` does not fit */
window shifted_window(window w, int axis, int64_t by);               /* as far as it stays within the array */
value window_read(program *p, window w);
void window_assign(program *p, window w, value x);

/* formulas.c. A formula has the wanted rank, and broadcasts to the wanted shape. It often reads at or near `target`. */
value draw_scalar(program *p);
value draw_formula(program *p, const window *target, shape wanted, int depth);
value draw_positions(program *p, const window *target, int64_t count, int64_t extent);
value draw_reduction(program *p, value x, int axis); /* along one axis, or all of them if it is -1 */
value settled(program *p, value x);                  /* within the bound that every named array keeps */

/* statements.c */
void run_statement(program *p);

#endif
