#include "cli/check/operands.h"

const char *form_name(form kind) {
    static const char *const names[FORM_END] = {"stored",   "lazy",      "offset",   "window", "strided", "reversed",
                                                "permuted", "broadcast", "repeated", "rolled", "scalar"};
    return names[kind];
}

static checked_array *stored(trial *run, recipe values, shape of) {
    return checked_upload(run, samples_make(values, of, run->features & WEFT_FEATURE_EXACT));
}

/* A selection is the one operation that leaves the values of any type as they are. */
static checked_array *lazy(trial *run, recipe values, shape of) {
    tensor yes = tensor_zeros(WEFT_BOOL, (shape){0});
    yes.at[0].re = 1;
    return checked_where(checked_upload(run, yes), stored(run, values, of),
                         checked_scalar(run, values.dtype, number_of(0)));
}

static checked_array *offset(trial *run, recipe values, shape of) {
    int64_t size = shape_size(&of);
    return checked_reshape(checked_slice(stored(run, values, SHAPE(size + 5)), &(range){3, size, 1}), of);
}

static checked_array *sliced(trial *run, recipe values, shape of, form kind) {
    range ranges[SHAPE_MAX_RANK];
    ranges_whole(ranges, &of);
    for (int axis = 0; axis < of.rank; axis++) {
        range *along = &ranges[axis];
        int from_last = of.rank - 1 - axis;
        if (kind == FORM_WINDOW && from_last < 4) {
            along->start = 1;
            of.extents[axis] += 1 + axis % 2;
        } else if (kind == FORM_STRIDED && (axis == 0 || from_last == 0)) {
            along->step = from_last == 0 ? 3 : 2;
            of.extents[axis] *= along->step;
        } else if (kind == FORM_REVERSED && from_last % 2 == 0) {
            *along = (range){along->count - 1, along->count, -1};
        }
    }
    return checked_slice(stored(run, values, of), ranges);
}

static checked_array *permuted(trial *run, recipe values, shape of) {
    shape source = of;
    int64_t axes[SHAPE_MAX_RANK];
    for (int axis = 0; axis < of.rank; axis++) {
        axes[axis] = (axis + 1) % of.rank;
        source.extents[axes[axis]] = of.extents[axis];
    }
    return checked_permute(stored(run, values, source), axes);
}

static checked_array *broadcast(trial *run, recipe values, shape of, uint32_t axes) {
    return checked_broadcast(stored(run, values, shape_reduce(&of, axes, true)), of);
}

checked_array *operand_new(trial *run, recipe values, shape of, form kind) {
    int last = of.rank - 1;
    if (kind == FORM_ROLLED && last < 0)
        kind = FORM_STORED;
    switch (kind) {
    case FORM_LAZY: return lazy(run, values, of);
    case FORM_OFFSET: return offset(run, values, of);
    case FORM_WINDOW:
    case FORM_STRIDED:
    case FORM_REVERSED: return sliced(run, values, of, kind);
    case FORM_PERMUTED: return permuted(run, values, of);
    case FORM_BROADCAST: return broadcast(run, values, of, last % 2 ? 0xaaaaaaaa : 0x55555555);
    case FORM_REPEATED: return broadcast(run, values, of, 1);
    case FORM_ROLLED: return checked_roll(checked_roll(stored(run, values, of), 0, 1), last, of.extents[last] / 3 + 1);
    case FORM_SCALAR: return checked_scalar(run, values.dtype, samples_make(values, (shape){0}, false).at[0]);
    default: return stored(run, values, of);
    }
}

typedef struct shared_operand {
    struct shared_operand *next;
    recipe values;
    shape shape;
    form form;
    const checked_array *checked_array;
} shared_operand;

const checked_array *operand_shared(trial *run, recipe values, shape of, form kind) {
    for (const shared_operand *each = run->operands; each; each = each->next)
        if (each->values.dtype == values.dtype && each->values.samples == values.samples &&
            each->values.seed == values.seed && each->values.period == values.period && each->form == kind &&
            shape_equal(&each->shape, &of))
            return each->checked_array;
    shared_operand *fresh = scratch(1, sizeof *fresh);
    *fresh = (shared_operand){run->operands, values, of, kind, operand_new(run, values, of, kind)};
    run->operands = fresh;
    return fresh->checked_array;
}
