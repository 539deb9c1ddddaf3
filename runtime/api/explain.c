/* A plan in words. */
#include "platform/stream.h"
#include "runtime/api/checks.h"
#include "runtime/api/operation.h"
#include "runtime/api/promote.h"
#include "runtime/device/describe.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/handle.h"
#include <inttypes.h>
#include <stdlib.h>

static const char *const reasons[] = {
    [WEFT_STORED_ON_REQUEST] = "it was asked for",
    [WEFT_STORED_FOR_REUSE] = "the program still holds it, and needs it for the second time",
    [WEFT_STORED_FOR_SEVERAL_KERNELS] = "it is costly, and several kernels need it",
    [WEFT_STORED_FOR_BROADCAST] = "it is broadcast, so each of its elements would be computed many times",
    [WEFT_STORED_FOR_OFFSETS] = "it is read at several offsets, so each of its elements would be computed again",
    [WEFT_STORED_FOR_PARALLELISM] = "its reduction would have too few threads inside the kernel that needs it",
    [WEFT_STORED_FOR_LOOPS] = "its reduction does not fit among the loops of the kernel that needs it",
    [WEFT_STORED_FOR_STRIDES] = "strides cannot express how it is read",
    [WEFT_STORED_FOR_ADDRESSING] = "a gather or a roll reads it, and those read only memory",
    [WEFT_STORED_FOR_CHECKS] = "all of its indices must be checked, though only a part of it is read",
    [WEFT_STORED_FOR_SIZE] = "the kernel that needs it would be too large",
    [WEFT_STORED_FOR_PLUGIN] = "the backend declined the fused program",
    [WEFT_STORED_FOR_INTERRUPTS] = "it takes long, and a kernel that assigns cannot be interrupted"};

/* Arrays are named by their term's number, and described where a step reads or stores them. */
static void print_array(FILE *out, const weft_snapshot *snapshot, int term) {
    const weft_node *node = snapshot->nodes[term];
    fprintf(out, "%%%d %s%s", term, weft_dtype_name(node->dtype), weft_dims_text(weft_node_shape(node)).text);
}

static void print_inputs(FILE *out, const weft_snapshot *snapshot, const weft_step *step) {
    bool listed[WEFT_MAX_TERMS] = {false}, any = false;
    for (uint32_t i = 0; i < step->program.instruction_count; i++) {
        const weft_instruction *access = &step->program.instructions[i];
        if (access->code != WEFT_CODE_LOAD && access->code != WEFT_CODE_GATHER)
            continue;
        int term = step->operand_terms[access->slot];
        if (listed[term])
            continue;
        fputs(any ? ", " : "  reads ", out);
        print_array(out, snapshot, term);
        listed[term] = any = true;
    }
    fputs(any ? "\n" : "", out);
}

static void print_step(FILE *out, const weft_snapshot *snapshot, weft_step *step, int number) {
    /* Nothing has a buffer yet, and the count of bytes only needs to tell them apart. */
    for (uint32_t i = 0; i < step->program.operand_count; i++)
        if (step->operand_terms[i] != WEFT_NO_TERM)
            step->operands[i].buffer = (weft_buffer *)snapshot->nodes[step->operand_terms[i]];
    weft_traffic traffic = weft_launch_traffic(&step->program, &step->launch);
    fprintf(out, "kernel %d%s: %s\n", number, step->prepared->declined ? ", on the host" : "",
            weft_describe_program(&step->program).text);
    print_inputs(out, snapshot, step);
    for (int i = 0; i < step->result_count; i++) {
        fputs("  stores ", out);
        print_array(out, snapshot, step->results[i]);
        if (step->reused_input != WEFT_NO_TERM)
            fprintf(out, " in place of %%%d", step->reused_input);
        fprintf(out, ": %s\n", reasons[step->reasons[i]]);
    }
    fprintf(out, "  moves %" PRIu64 " bytes in and %" PRIu64 " out\n", traffic.read, traffic.written);
}

/* More roots than one snapshot holds are planned in turn, as they are evaluated. Needs the lock. */
static weft_status print_plans(FILE *out, weft_device *device, weft_node *const *roots, size_t count) {
    int kernels = 0;
    for (size_t next = 0; next < count;) {
        weft_snapshot *snapshot = weft_snapshot_of(device, roots, count, &next);
        if (!snapshot)
            return weft_failed();
        if (snapshot->formula.term_count == 0)
            continue;
        weft_step *step = weft_plan_snapshot(device, snapshot);
        if (!step)
            return weft_failed();
        for (; step; step = step->next)
            print_step(out, snapshot, step, ++kernels);
    }
    fputs(kernels ? "" : "nothing is left to compute\n", out);
    return WEFT_OK;
}

static weft_status print_explanation(FILE *out, const weft_array *const *arrays, size_t count) {
    weft_device *device = weft_check_pointer(arrays, count, "the arrays") ? weft_common_device(arrays, count) : NULL;
    weft_node **roots = device ? weft_allocate((count + 1) * sizeof *roots) : NULL;
    weft_status status = roots ? weft_device_enter(device) : weft_failed();
    if (roots && status == WEFT_OK) {
        size_t root_count = 0;
        for (size_t i = 0; i < count; i++)
            if (arrays[i]->node->device)
                roots[root_count++] = weft_node_to_store(arrays[i]->node);
        status = print_plans(out, device, roots, root_count);
        weft_device_leave(device);
    }
    free(roots);
    return status;
}

char *weft_explain(const weft_array *const *arrays, size_t count) {
    weft_operation operation = weft_begin("explain");
    weft_stream stream;
    FILE *out = weft_stream_open(&stream);
    weft_status status = out ? print_explanation(out, arrays, count) : WEFT_OK;
    char *text = weft_stream_close(&stream);
    if (status == WEFT_OK && !text)
        weft_fail(WEFT_ERROR_MEMORY, "out of host memory for the text");
    weft_end_status(operation, WEFT_OK);
    if (status == WEFT_OK)
        return text;
    free(text);
    return NULL;
}
