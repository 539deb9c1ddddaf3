/* Runs the programs of <weft/program.h> one element at a time. A real backend would generate code in `prepare`. */
#include "example.h"

#include <stdlib.h>

/* An instruction with its latest value. Calls on a queue never overlap, so the kernel can hold the working state. */
typedef struct step {
    weft_instruction instruction;
    weft_value value;
    weft_accumulator accumulator; /* for REDUCE */
} step;

struct weft_executable {
    uint32_t count;
    step steps[];
};

typedef struct machine {
    step *steps;
    uint32_t count;
    const weft_launch *launch;
    int64_t *coordinates; /* one for each axis of the launch */
} machine;

/* A later runtime may have codes, operations and types that this plugin was built without. */
static bool is_known(const weft_instruction *in) {
    switch (in->code) {
    case WEFT_CODE_LOOP:
    case WEFT_CODE_END: return true;
    case WEFT_CODE_APPLY: return weft_is_dtype(in->dtype) && weft_is_op(in->op);
    case WEFT_CODE_REDUCE: return weft_is_dtype(in->dtype) && in->op <= WEFT_FOLD_ARGMAX;
    default: return weft_is_dtype(in->dtype) && in->code <= WEFT_CODE_STORE;
    }
}

weft_status example_prepare(weft_queue *queue, const weft_program *program, weft_executable **kernel) {
    for (uint32_t i = 0; i < program->instruction_count; i++)
        if (!is_known(&program->instructions[i]))
            return WEFT_ERROR_UNSUPPORTED;
    *kernel = calloc(1, sizeof **kernel + program->instruction_count * sizeof(step));
    if (!*kernel)
        return example_no_memory(queue->host);
    (*kernel)->count = program->instruction_count;
    for (uint32_t i = 0; i < program->instruction_count; i++)
        (*kernel)->steps[i].instruction = program->instructions[i];
    return WEFT_OK;
}

void example_discard(weft_queue *queue, weft_executable *kernel) {
    (void)queue;
    free(kernel);
}

static int64_t position(const machine *m, const weft_operand *operand) {
    int64_t at = operand->offset;
    for (uint32_t axis = 0; axis < m->launch->axis_count; axis++)
        at += m->coordinates[axis] * operand->strides[axis];
    for (int64_t i = 0; i < operand->seam_count; i++)
        if (m->coordinates[operand->seams[i].axis] >= operand->seams[i].from)
            at += operand->seams[i].jump;
    return at;
}

static int64_t checked_index(const weft_launch *launch, int64_t index, int64_t extent) {
    if (index >= -extent && index < extent)
        return index < 0 ? index + extent : index;
    weft_fault fault = {1, index, extent};
    memcpy(launch->faults->memory + launch->fault_slot * sizeof fault, &fault, sizeof fault);
    return 0;
}

static void execute(const machine *m, step *s) {
    const weft_instruction *in = &s->instruction;
    const weft_operand *operands = m->launch->operands;
    weft_value args[3] = {0};
    for (int i = 0; i < in->arg_count; i++)
        args[i] = m->steps[in->args[i]].value;
    weft_dtype from = in->arg_count ? m->steps[in->args[0]].instruction.dtype : WEFT_AUTO;
    int64_t a = weft_value_int(args[0]);

    switch (in->code) {
    case WEFT_CODE_LOAD:
        s->value = example_load(operands[in->slot].buffer, position(m, &operands[in->slot]), in->dtype);
        break;
    case WEFT_CODE_SCALAR: s->value = m->launch->scalars[in->slot]; break;
    case WEFT_CODE_COORDINATE: s->value = weft_value_of_int(position(m, &operands[in->slot])); break;
    case WEFT_CODE_GATHER:
        s->value = example_load(operands[in->slot].buffer, a >= 0 && a < operands[in->slot].length ? a : 0, in->dtype);
        break;
    case WEFT_CODE_INDEX: s->value = weft_value_of_int(checked_index(m->launch, a, weft_value_int(args[1]))); break;
    case WEFT_CODE_APPLY: s->value = weft_value_apply(in->op, from, args); break;
    case WEFT_CODE_CAST: s->value = weft_value_cast(args[0], from, in->dtype); break;
    case WEFT_CODE_SELECT: s->value = *(const unsigned char *)&args[0] ? args[1] : args[2]; break;
    case WEFT_CODE_RANDOM: s->value = weft_value_random(args[0], args[1]); break;
    case WEFT_CODE_REDUCE: weft_accumulate(&s->accumulator, in->op, from, args[0]); break;
    case WEFT_CODE_STORE:
        example_store(operands[in->slot].buffer, position(m, &operands[in->slot]), in->dtype, args[0]);
        break;
    }
}

/* Steps a loop's coordinates in row-major order. After its last iteration they are zero again. */
static bool advance(const machine *m, uint32_t loop) {
    for (uint32_t axis = m->launch->first_axis[loop + 1]; axis-- > m->launch->first_axis[loop];) {
        if (++m->coordinates[axis] < m->launch->extents[axis])
            return true;
        m->coordinates[axis] = 0;
    }
    return false;
}

/* Runs every iteration of `loop`, whose body starts at `first`, and returns the place of its END. */
static uint32_t run_loop(const machine *m, uint32_t loop, uint32_t first) {
    uint32_t end;
    do {
        for (end = first; end < m->count && m->steps[end].instruction.code != WEFT_CODE_END; end++) {
            if (m->steps[end].instruction.code == WEFT_CODE_LOOP)
                end = run_loop(m, m->steps[end].instruction.slot, end + 1);
            else
                execute(m, &m->steps[end]);
        }
    } while (advance(m, loop));

    for (step *s = &m->steps[first]; s < &m->steps[end]; s++) {
        const weft_instruction *in = &s->instruction;
        if (in->code == WEFT_CODE_REDUCE && in->loop == loop) {
            s->value = weft_accumulated(&s->accumulator, in->op, m->steps[in->args[0]].instruction.dtype);
            s->accumulator = (weft_accumulator){0};
        }
    }
    return end;
}

weft_status example_run(weft_queue *queue, weft_executable *kernel, const weft_launch *launch) {
    machine m = {kernel->steps, kernel->count, launch, calloc(launch->axis_count, sizeof(int64_t))};
    if (!m.coordinates)
        return example_no_memory(queue->host);
    run_loop(&m, 0, 0);
    free(m.coordinates);
    return WEFT_OK;
}
