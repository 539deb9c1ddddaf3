#include "tests/fuzz/contract.h"

#include "kernels/tables.h"
#include "runtime/device/device.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static weft_plugin inner;
static const weft_batch_extension *inner_batch;

typedef struct checked {
    weft_executable *kernel;
    uint32_t count, loop_count;
    weft_instruction instructions[];
} checked;

/* Whether the body of `outer` holds that of `loop`, or is it. */
static bool encloses(const weft_instruction *list, int outer, int loop) {
    for (const weft_instruction *at = list; loop != outer && loop != 0; at++)
        if (at->code == WEFT_CODE_LOOP && at->slot == loop)
            return encloses(list, outer, at->loop);
    return loop == outer;
}

static void check_argument(const weft_instruction *list, const weft_instruction *user, const weft_instruction *value) {
    REQUIRE(value < user && value->code != WEFT_CODE_STORE && weft_is_dtype(value->dtype));
    const weft_instruction *source = value;
    while (value->code == WEFT_CODE_REDUCE && source->code != WEFT_CODE_END)
        source++;
    REQUIRE(source < user && encloses(list, source->loop, user->loop));
    if (user->code == WEFT_CODE_APPLY)
        REQUIRE(value->dtype == list[user->args[0]].dtype && !weft_is_half(value->dtype));
    if (user->code == WEFT_CODE_CAST)
        REQUIRE(!weft_is_complex(value->dtype) && !weft_is_complex(user->dtype));
    if (user->code == WEFT_CODE_REDUCE)
        REQUIRE(!weft_is_half(value->dtype) && !(user->op == WEFT_FOLD_SUM && weft_is_complex(value->dtype)));
    if (user->code == WEFT_CODE_GATHER || user->code == WEFT_CODE_INDEX)
        REQUIRE(value->dtype == WEFT_I64);
    if (user->code == WEFT_CODE_STORE)
        REQUIRE(value->dtype == user->dtype);
}

static weft_status prepare(weft_queue *queue, const weft_program *program, weft_executable **kernel) {
    const weft_instruction *list = program->instructions;
    uint32_t operands = 0, loops = 1, loop = 0;
    for (const weft_instruction *at = list; at < list + program->instruction_count; at++) {
        REQUIRE(at->code == WEFT_CODE_END ? at->slot == loop : at->loop == loop);
        REQUIRE(at->code != WEFT_CODE_LOOP || at->slot == loops++);
        REQUIRE(at->code != WEFT_CODE_SCALAR || at->slot < program->scalar_count);
        loop = at->code == WEFT_CODE_LOOP ? at->slot : at->loop;
        operands += weft_code_has_operand(at->code);
        for (int i = 0; i < at->arg_count; i++)
            check_argument(list, at, &list[at->args[i]]);
    }
    REQUIRE(loop == 0 && loops == program->loop_count && operands == program->operand_count);

    checked *made = malloc(sizeof *made + program->instruction_count * sizeof *list);
    *made = (checked){NULL, program->instruction_count, program->loop_count};
    memcpy(made->instructions, list, made->count * sizeof *list);
    weft_status status = inner.prepare(queue, program, &made->kernel);
    if (status == WEFT_OK)
        *kernel = (weft_executable *)made;
    else
        free(made);
    return status;
}

/* Widens the range by how far `axis` moves the position, which is furthest at an end or beside a seam. */
static void add_reach(const weft_operand *operand, int64_t axis, int64_t extent, int64_t *low, int64_t *high) {
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (int64_t i = -2; i < 2 * operand->seam_count; i++) {
        int64_t at = i < 0 ? (i + 2) * (extent - 1) : operand->seams[i / 2].from - i % 2;
        if (at < 0 || at >= extent)
            continue;
        int64_t step = at * operand->strides[axis];
        for (int64_t seam = 0; seam < operand->seam_count; seam++)
            step +=
                operand->seams[seam].axis == axis && at >= operand->seams[seam].from ? operand->seams[seam].jump : 0;
        least = step < least ? step : least;
        most = step > most ? step : most;
    }
    *low += least;
    *high += most;
}

/* Returns the plugin's own executable. */
static weft_executable *check_launch(weft_executable *kernel, const weft_launch *launch) {
    const checked *made = (const checked *)kernel;
    REQUIRE(launch->first_axis[made->loop_count] == launch->axis_count);
    for (uint32_t axis = 0; axis < launch->axis_count; axis++)
        REQUIRE(launch->extents[axis] >= 1);
    for (const weft_instruction *at = made->instructions; at < made->instructions + made->count; at++) {
        REQUIRE(at->code != WEFT_CODE_INDEX || launch->faults);
        if (at->code != WEFT_CODE_LOAD && at->code != WEFT_CODE_STORE)
            continue;
        const weft_operand *operand = &launch->operands[at->slot];
        int64_t low = operand->offset, high = operand->offset;
        for (uint32_t axis = 0; axis < launch->axis_count; axis++)
            add_reach(operand, axis, launch->extents[axis], &low, &high);
        REQUIRE(operand->buffer && low >= 0 && high < operand->length);
    }
    return made->kernel;
}

static weft_status run(weft_queue *queue, weft_executable *kernel, const weft_launch *launch) {
    return inner.run(queue, check_launch(kernel, launch), launch);
}

static weft_status run_batch(weft_queue *queue, uint32_t count, weft_executable *const *kernels,
                             const weft_launch *const *launches) {
    REQUIRE(count >= 2 && count <= WEFT_MAX_BATCH);
    weft_executable *own[WEFT_MAX_BATCH];
    for (uint32_t i = 0; i < count; i++)
        own[i] = check_launch(kernels[i], launches[i]);
    return inner_batch->run(queue, count, own, launches);
}

static void discard(weft_queue *queue, weft_executable *kernel) {
    inner.discard(queue, ((checked *)kernel)->kernel);
    free(kernel);
}

void enforce_contract(weft_device *device) {
    inner = device->plugin;
    device->plugin.prepare = prepare;
    device->plugin.run = run;
    device->plugin.discard = discard;
    static const weft_batch_extension batch = {.run = run_batch};
    inner_batch = device->batch;
    device->batch = &batch;
    /* The fuzzer's arrays are too small for the CPU to take a sequence. */
    device->sequence = NULL;
}
