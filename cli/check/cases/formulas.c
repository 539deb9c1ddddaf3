#include "cli/check/cases/formulas.h"

checked_array *formula_field(trial *run, const check_case *test, uint64_t seed, int64_t margin) {
    shape of = test->shape;
    for (int axis = 0; axis < of.rank; axis++)
        of.extents[axis] += margin;
    return operand_new(run, (recipe){test->dtype, SAMPLES_PLAIN, seed, 0}, of, FORM_STORED);
}

void formula_smooth(checked_array *field) {
    const shape *of = &field->want.shape;
    range interior[SHAPE_MAX_RANK];
    for (int axis = 0; axis < of->rank; axis++)
        interior[axis] = (range){1, of->extents[axis] - 2, 1};
    const checked_array *sum = NULL;
    for (int side = 0; side < 2 * of->rank; side++) {
        interior[side / 2].start = side % 2 ? 2 : 0;
        const checked_array *neighbours = checked_slice(field, interior);
        sum = sum ? plus(sum, neighbours) : neighbours;
        interior[side / 2].start = 1;
    }
    checked_assign(field, interior, sum);
}

void formula_add(suite *list, const char *family, const formula *kind, form first) {
    check_case test = {.family = family,
                       .operation = kind->operation,
                       .dtype = kind->dtype,
                       .shape = kind->shape,
                       .build = kind->build,
                       .forms = {first},
                       .axis = kind->axis,
                       .guard = kind->guard};
    suite_add(list, test, "axis%d-%s", kind->axis, form_name(first));
}
