/* Loops that reach a plugin as a sequence. Most have arrays that are too large for a core's own cache, since a plugin
 * has little reason to take a short sequence otherwise. */
#include "cli/check/cases/extensions.h"

typedef void loop_step(checked_array *const *fields, int64_t step);

/* Each step has a scope of its own, so that only the last state is held. */
static void repeat(loop_step *advance, int steps, checked_array *const *fields, int count) {
    for (int step = 0; step < steps; step++) {
        weft_scope scope = weft_scope_begin();
        advance(fields, step);
        weft_scope_end(scope);
    }
    for (int i = 0; i < count; i++)
        expect(fields[i]);
}

static void smooth(checked_array *const *fields, int64_t step) {
    (void)step;
    formula_smooth(fields[0]);
}

void stencil_loop(trial *run, const check_case *test) {
    repeat(smooth, 4, (checked_array *[]){formula_field(run, test, 0, 2)}, 1);
}

/* Each field changes in place by the other one, a slab ahead or behind. */
static void leapfrog(checked_array *const *fields, int64_t step) {
    checked_array *changed = fields[step % 2];
    range sides[2][SHAPE_MAX_RANK];
    for (int side = 0; side < 2; side++) {
        ranges_whole(sides[side], &changed->want.shape);
        sides[side][0] = (range){side, changed->want.shape.extents[0] - 1, 1};
    }
    const checked_array *other = fields[1 - step % 2];
    const checked_array *slope = minus(checked_slice(other, sides[1]), checked_slice(other, sides[0]));
    checked_assign(changed, sides[step % 2], plus(checked_slice(changed, sides[step % 2]), slope));
}

static void coupled_loop(trial *run, const check_case *test) {
    repeat(leapfrog, 4, (checked_array *[]){formula_field(run, test, 0, 1), formula_field(run, test, 1, 1)}, 2);
}

/* The first row is left out, which makes each step an update and so a launch of its own. */
static void advect(checked_array *const *fields, int64_t step) {
    checked_array *field = fields[0];
    range ranges[SHAPE_MAX_RANK];
    ranges_whole(ranges, &field->want.shape);
    ranges[0] = (range){1, ranges[0].count - 1, 1};
    const checked_array *moved = minus(checked_roll(field, 0, step % 2 ? -1 : 2), checked_roll(field, 1, 1));
    checked_assign(field, ranges, checked_slice(moved, ranges));
}

static void periodic_loop(trial *run, const check_case *test) {
    repeat(advect, 4, (checked_array *[]){formula_field(run, test, 0, 1)}, 1);
}

static void add_row_before(checked_array *const *fields, int64_t step) {
    range rows[2][SHAPE_MAX_RANK];
    for (int i = 0; i < 2; i++) {
        ranges_whole(rows[i], &fields[0]->want.shape);
        rows[i][0] = (range){step + i, 1, 1};
    }
    checked_assign(fields[0], rows[1], plus(checked_slice(fields[0], rows[0]), checked_slice(fields[0], rows[1])));
}

/* Its steps are small, and so many that the runtime starts the first of them before the loop has ended. */
void long_sweep(trial *run, const check_case *test) {
    repeat(add_row_before, (int)test->shape.extents[0] - 1, (checked_array *[]){formula_field(run, test, 0, 2)}, 1);
}

static const formula quick[] = {
    FORMULA(stencil_loop, F32, 0, NONE, 70001),       FORMULA(stencil_loop, F32, 0, NONE, 515, 129),
    FORMULA(stencil_loop, F32, 0, NONE, 161, 17, 23), FORMULA(coupled_loop, F32, 0, NONE, 515, 129),
    FORMULA(periodic_loop, F32, 0, NONE, 515, 129),
};

static const formula further[] = {
    FORMULA(stencil_loop, F64, 0, NONE, 300007),      FORMULA(stencil_loop, F64, 0, NONE, 1031, 130),
    FORMULA(stencil_loop, I32, 0, NONE, 130, 33, 31), FORMULA(coupled_loop, F64, 0, NONE, 300007),
    FORMULA(coupled_loop, F32, 0, NONE, 257, 17, 33), FORMULA(periodic_loop, F64, 0, NONE, 257, 17, 33),
};

void add_loop_cases(suite *list) {
    for (int i = 0; i < COUNT_OF(quick); i++)
        formula_add(list, "loops", &quick[i], FORM_STORED);
    for (int i = 0; list->options.full && i < COUNT_OF(further); i++)
        formula_add(list, "loops", &further[i], FORM_STORED);
}
