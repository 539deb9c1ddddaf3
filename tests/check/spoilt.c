/* A backend that passes everything to the CPU plugin, but for the one fault that its `fault` setting plants. No fault
 * reaches outside a buffer. */
#include "tests/check/wrapping.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OPERANDS = 256, MOST_AXES = 64 };

static const weft_plugin *cpu;
static const char *fault;

static bool planted(const char *name) { return fault && strcmp(fault, name) == 0; }

typedef struct spoilt_kernel {
    weft_executable *inner;
    weft_program program;
    weft_instruction instructions[];
} spoilt_kernel;

/* An `op` of 0 stands for any. */
static bool has(const weft_program *program, weft_code code, int op) {
    for (uint32_t i = 0; i < program->instruction_count; i++)
        if (program->instructions[i].code == code && (op == 0 || program->instructions[i].op == op))
            return true;
    return false;
}

static weft_status describe(const weft_host *host, int index, weft_device_info *info) {
    fault = host->setting(host, "fault");
    weft_status status = cpu->describe(host, index, info);
    if (planted("lacks_f64"))
        info->features &= ~(uint32_t)(WEFT_FEATURE_F64 | WEFT_FEATURE_EXACT);
    return status;
}

static void close_queue(weft_queue *queue) {
    if (planted("crash_at_close"))
        raise(SIGKILL);
    cpu->close(queue);
}

static void spoil_instruction(const weft_program *program, weft_instruction *instruction) {
    if (instruction->code != WEFT_CODE_APPLY)
        return;
    if (planted("cosh_is_exp") && instruction->op == WEFT_OP_COSH)
        instruction->op = WEFT_OP_EXP;
    if (planted("only_when_fused") && instruction->op == WEFT_OP_FLOOR && has(program, WEFT_CODE_APPLY, WEFT_OP_CEIL))
        instruction->op = WEFT_OP_TRUNC;
}

static weft_status prepare(weft_queue *queue, const weft_program *program, weft_executable **kernel) {
    if ((planted("declines_stages") && program->loop_count > 2) ||
        (planted("declines_sin") && has(program, WEFT_CODE_APPLY, WEFT_OP_SIN)))
        return WEFT_ERROR_UNSUPPORTED;
    size_t bytes = program->instruction_count * sizeof(weft_instruction);
    spoilt_kernel *own = malloc(sizeof *own + bytes);
    if (!own)
        return WEFT_ERROR_MEMORY;
    memcpy(own->instructions, program->instructions, bytes);
    own->program = *program;
    own->program.instructions = own->instructions;
    for (uint32_t i = 0; i < program->instruction_count; i++)
        spoil_instruction(program, &own->instructions[i]);
    weft_status status = cpu->prepare(queue, &own->program, &own->inner);
    if (status == WEFT_OK)
        *kernel = (weft_executable *)own;
    else
        free(own);
    return status;
}

static void discard(weft_queue *queue, weft_executable *kernel) {
    cpu->discard(queue, ((spoilt_kernel *)kernel)->inner);
    free(kernel);
}

/* A launch that can be edited. */
typedef struct draft {
    weft_launch launch;
    int64_t extents[MOST_AXES];
    weft_operand operands[MOST_OPERANDS];
    int64_t strides[MOST_OPERANDS][MOST_AXES];
} draft;

static void copy_launch(draft *copy, const weft_launch *launch, uint32_t operand_count) {
    size_t axis_bytes = launch->axis_count * sizeof(int64_t);
    if (launch->axis_count > MOST_AXES || operand_count > MOST_OPERANDS)
        abort();
    copy->launch = *launch;
    copy->launch.extents = memcpy(copy->extents, launch->extents, axis_bytes);
    copy->launch.operands = copy->operands;
    for (uint32_t i = 0; i < operand_count; i++) {
        copy->operands[i] = launch->operands[i];
        copy->operands[i].strides = memcpy(copy->strides[i], launch->operands[i].strides, axis_bytes);
    }
}

static void spoil_load(draft *copy, const weft_program *program, int slot) {
    uint32_t axes = copy->launch.axis_count;
    bool forward = copy->operands[slot].seam_count == 0;
    for (uint32_t axis = 0; axis < axes; axis++)
        forward &= copy->strides[slot][axis] >= 0;
    if (forward && planted("fourth_axis") && axes >= 4 && has(program, WEFT_CODE_SELECT, 0))
        copy->strides[slot][axes - 4] = 0;
    if (forward && planted("view_offset"))
        copy->operands[slot].offset = 0;
}

/* Takes any load from the buffer that is being written for one of the very element that is stored. */
static void confuse_elements(draft *copy, const weft_program *program) {
    const weft_operand *store = &copy->operands[program->instructions[program->instruction_count - 1].slot];
    for (uint32_t i = 0; i < program->operand_count; i++)
        if (copy->operands[i].buffer == store->buffer)
            copy->operands[i] = *store;
}

/* Makes the stores inside a reduction's loop stay where they began, as if each thread had the first part. */
static void hold_inner_stores(draft *copy, const weft_program *program) {
    for (uint32_t i = 0; i + 1 < program->instruction_count; i++)
        for (uint32_t next = i + 1;
             program->instructions[i].code == WEFT_CODE_STORE && next < program->instruction_count; next++)
            if (program->instructions[next].code == WEFT_CODE_END)
                copy->strides[program->instructions[i].slot][copy->launch.axis_count - 1] = 0;
}

/* Turns the launch into one that stores a single element after the last, if the buffer goes on. */
static bool aim_past_the_end(draft *copy, const weft_program *program) {
    const weft_instruction *last = &program->instructions[program->instruction_count - 1];
    if (copy->launch.axis_count != 1 || last->code != WEFT_CODE_STORE)
        return false;
    weft_operand *store = &copy->operands[last->slot];
    store->offset += copy->extents[0] * store->strides[0];
    copy->extents[0] = 1;
    return store->offset >= 0 && store->offset < store->length;
}

static weft_status run(weft_queue *queue, weft_executable *kernel, const weft_launch *launch) {
    static draft copy;
    const spoilt_kernel *own = (spoilt_kernel *)kernel;
    const weft_program *program = &own->program;
    bool large_cbrt = has(program, WEFT_CODE_APPLY, WEFT_OP_CBRT) && launch->extents[0] >= 100;
    /* Unlike a real fault, this signal leaves no core file and passes a sanitizer by. */
    if (planted("crash") && large_cbrt)
        raise(SIGKILL);
    while (planted("hang") && large_cbrt)
        pause();
    copy_launch(&copy, launch, program->operand_count);
    for (uint32_t i = 0; i < program->instruction_count; i++)
        if (program->instructions[i].code == WEFT_CODE_LOAD)
            spoil_load(&copy, program, program->instructions[i].slot);
    if (planted("same_buffer_same_element"))
        confuse_elements(&copy, program);
    if (planted("stores_in_reductions"))
        hold_inner_stores(&copy, program);
    if (planted("short_reduction") && program->loop_count == 2 && copy.extents[launch->axis_count - 1] > 4096)
        copy.extents[launch->axis_count - 1]--;
    if (planted("only_when_large") && launch->axis_count > 0 && copy.extents[0] > 1 << 16)
        copy.extents[0]--;
    static const weft_fault none = {0};
    weft_status status = cpu->run(queue, own->inner, &copy.launch);
    if (status == WEFT_OK && planted("past_the_end") && aim_past_the_end(&copy, program))
        status = cpu->run(queue, own->inner, &copy.launch);
    if (status == WEFT_OK && planted("silent_index") && launch->faults)
        status = cpu->upload(queue, launch->faults, (size_t)launch->fault_slot * sizeof none, &none, sizeof none);
    return status;
}

/* Each program of a batch gets the faults that it would get alone. */
static weft_status run_batch(weft_queue *queue, uint32_t count, weft_executable *const *kernels,
                             const weft_launch *const *launches) {
    if (planted("declines_batches"))
        return WEFT_ERROR_UNSUPPORTED;
    weft_status status = WEFT_OK;
    for (uint32_t i = planted("short_batch"); status == WEFT_OK && i < count; i++)
        status = run(queue, kernels[i], launches[i]);
    return status;
}

/* Sequences are taken only to be run wrongly, with the first two steps the wrong way round. */
static weft_status run_sequence(weft_queue *queue, const weft_sequence *sequence) {
    weft_status status = planted("steps_out_of_order") ? WEFT_OK : WEFT_ERROR_UNSUPPORTED;
    for (uint32_t i = 0; status == WEFT_OK && i < sequence->step_count; i++) {
        const weft_sequence_step *step = &sequence->steps[i < 2 ? 1 - i : i];
        status = run_batch(queue, step->count, step->executables, step->launches);
    }
    return status;
}

static weft_status start_sequence(weft_queue *queue, const weft_sequence *sequence) {
    return planted("never_finishes") ? WEFT_OK : run_sequence(queue, sequence);
}

static weft_status call(weft_queue *queue, const weft_call *work) {
    return planted("declines_calls") || planted("breaks_promises") ? WEFT_ERROR_UNSUPPORTED : cpu->call(queue, work);
}

static bool supports(weft_queue *queue, const weft_call *work) {
    const weft_table_header *inner = cpu->extension(WEFT_EXTENSION_CALL_SUPPORT);
    return !planted("declines_calls") && ((const weft_call_support_extension *)inner)->supports(queue, work);
}

static const weft_table_header *extension(const char *name) {
    static const weft_batch_extension batch = {WEFT_TABLE_HEADER(weft_batch_extension), run_batch};
    static const weft_call_support_extension support = {WEFT_TABLE_HEADER(weft_call_support_extension), supports};
    static const weft_sequence_extension sequence = {WEFT_TABLE_HEADER(weft_sequence_extension), run_sequence};
    static const weft_background_extension background = {WEFT_TABLE_HEADER(weft_background_extension), start_sequence};
    /* A wrapper from before these extensions passes them on. They would mistake its kernels for the CPU plugin's. */
    if (planted("knows_no_extensions"))
        return cpu->extension(name);
    if (strcmp(name, WEFT_EXTENSION_SEQUENCE) == 0)
        return &sequence.header;
    if (strcmp(name, WEFT_EXTENSION_BACKGROUND) == 0)
        return &background.header;
    if (strcmp(name, WEFT_EXTENSION_BATCH) == 0)
        return &batch.header;
    return strcmp(name, WEFT_EXTENSION_CALL_SUPPORT) == 0 ? &support.header : cpu->extension(name);
}

const weft_plugin *weft_plugin_entry(void) {
    static const char *const settings[] = {"fault", NULL};
    static weft_plugin table;
    if (!(cpu = load_inner(CPU_PLUGIN)))
        return NULL;
    table = *cpu;
    table.settings = settings;
    table.describe = describe;
    table.close = close_queue;
    table.prepare = prepare;
    table.discard = discard;
    table.run = run;
    table.call = call;
    table.extension = extension;
    return &table;
}
