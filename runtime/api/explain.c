/* A plan in words. */
#include "platform/stream.h"
#include "runtime/api/checks.h"
#include "runtime/api/operation.h"
#include "runtime/api/promote.h"
#include "runtime/device/describe.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/execute.h"
#include "runtime/graph/handle.h"
#include <inttypes.h>
#include <stdlib.h>

static const char *const reasons[] = {
    [WEFT_STORED_ON_REQUEST] = "it was asked for",
    [WEFT_STORED_FOR_REUSE] = "the program still holds it, and has needed or changed it before",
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
    [WEFT_STORED_FOR_INTERRUPTS] = "it takes long, and a kernel that assigns cannot be interrupted",
    [WEFT_STORED_FOR_CALL] = "a call reads it, and calls read only memory",
    [WEFT_STORED_FOR_UPDATE] = "a part of it is assigned to",
    [WEFT_STORED_FOR_SLICING] = "a loop reads both the whole of it and a small part",
    [WEFT_STORED_FOR_MEMORY] = "the steps that it adds up would otherwise all stay in memory",
    [WEFT_STORED_FOR_OVERLAP] = "it is assigned to elements that it reads at other offsets",
    [WEFT_STORED_BEFORE_UPDATE] =
        "it reads an array that is about to be overwritten, and is smaller than a copy of that",
    [WEFT_STORED_AS_UPDATE] = "it is an array after an assignment",
    [WEFT_STORED_AS_RESULT] = "it is the result of a call"};

static const char *const copy_reasons[] = {[WEFT_COPIED_FOR_HOLDER] = "the program still holds the old values",
                                           [WEFT_COPIED_FOR_READERS] = "other work still needs the old values",
                                           [WEFT_COPIED_FOR_OVERLAP] =
                                               "the new values read the old ones at other offsets",
                                           [WEFT_COPIED_FOR_OWNER] = "the old values came from outside Weft"};

/* Arrays are named by their term's number, and described where a step reads or stores them. */
static void print_array(FILE *out, const weft_snapshot *snapshot, int term) {
    const weft_node *node = snapshot->nodes[term];
    fprintf(out, "%%%d %s%s", term, weft_dtype_name(node->dtype), weft_dims_text(weft_node_shape(node)).text);
}

static void print_input(FILE *out, const weft_snapshot *snapshot, int term, bool *listed, bool *any) {
    if (listed[term])
        return;
    fputs(*any ? ", " : "  reads ", out);
    print_array(out, snapshot, term);
    listed[term] = *any = true;
}

static void print_inputs(FILE *out, const weft_snapshot *snapshot, const weft_piece *pieces, int call) {
    const weft_formula *formula = &snapshot->formula;
    bool listed[WEFT_MAX_TERMS] = {false}, any = false;
    for (const weft_piece *piece = pieces; piece; piece = piece->next)
        for (const weft_binding *binding = piece->bindings; binding < piece->bindings + piece->program.operand_count;
             binding++)
            if (binding->code == WEFT_CODE_LOAD || binding->code == WEFT_CODE_GATHER)
                print_input(out, snapshot, binding->term, listed, &any);
    for (int i = 0; call != WEFT_NO_TERM && i < weft_term_signature(formula, call)->input_count; i++) {
        int input = formula->terms[call].operands[i];
        print_input(out, snapshot,
                    formula->terms[input].kind == WEFT_TERM_VIEW ? formula->terms[input].operands[0] : input, listed,
                    &any);
    }
    fputs(any ? "\n" : "", out);
}

static void print_results(FILE *out, const weft_snapshot *snapshot, const weft_step *step) {
    for (const weft_result *result = step->results; result < step->results + step->result_count; result++) {
        fputs("  stores ", out);
        print_array(out, snapshot, result->term);
        if (result->donor != WEFT_NO_TERM)
            fprintf(out, " in place of %%%d", result->donor);
        fprintf(out, ": %s\n", reasons[result->reason]);
        if (result->copied)
            fprintf(out, "    in a new buffer: %s\n", copy_reasons[result->copied]);
    }
}

static void print_programs(FILE *out, const weft_piece *pieces, int number) {
    fprintf(out, "kernel %d%s:", number, pieces->prepared->declined ? ", on the host" : "");
    for (const weft_piece *piece = pieces; piece; piece = piece->next)
        if (pieces->next)
            fprintf(out, "\n  over %s: %s",
                    weft_dims_text((weft_dims){(int)piece->launch.axis_count, piece->launch.extents}).text,
                    weft_describe_program(&piece->program).text);
        else
            fprintf(out, " %s", weft_describe_program(&piece->program).text);
    fputc('\n', out);
}

static void print_traffic(FILE *out, const weft_snapshot *snapshot, weft_piece *pieces) {
    /* Nothing has a buffer yet, and the count of bytes only needs to tell them apart. */
    for (weft_piece *piece = pieces; piece; piece = piece->next)
        for (uint32_t i = 0; i < piece->program.operand_count; i++)
            if (piece->bindings[i].term != WEFT_NO_TERM)
                piece->operands[i].buffer = (weft_buffer *)snapshot->nodes[piece->bindings[i].term];
    weft_traffic traffic = weft_pieces_traffic(pieces);
    fprintf(out, "  moves %" PRIu64 " bytes in and %" PRIu64 " out\n", traffic.read, traffic.written);
}

static void print_call(FILE *out, const weft_snapshot *snapshot, const weft_step *step, int number) {
    weft_bound_call bound;
    weft_bind_call(&bound, snapshot->nodes[step->call]);
    const char *own_name = weft_operation_name;
    weft_operation_name = snapshot->nodes[step->call]->operation;
    fprintf(out, "call %d: %s\n", number, weft_describe_call(&bound.call));
    weft_operation_name = own_name;
    print_inputs(out, snapshot, NULL, step->call);
    print_results(out, snapshot, step);
    fprintf(out, "  moves %" PRIu64 " bytes in and out\n", weft_call_bytes(&bound.call));
}

static void print_step(FILE *out, const weft_snapshot *snapshot, weft_step *step, int *launches) {
    if (step->copy) {
        print_programs(out, step->copy, ++*launches);
        print_inputs(out, snapshot, step->copy, WEFT_NO_TERM);
        fprintf(out, "  fills %%%d, which the next launch changes\n", step->results[0].term);
        print_traffic(out, snapshot, step->copy);
    }
    if (step->call != WEFT_NO_TERM) {
        print_call(out, snapshot, step, ++*launches);
    } else if (step->pieces) {
        print_programs(out, step->pieces, ++*launches);
        print_inputs(out, snapshot, step->pieces, WEFT_NO_TERM);
        print_results(out, snapshot, step);
        print_traffic(out, snapshot, step->pieces);
    } else {
        fputs("no launch:\n", out);
        print_results(out, snapshot, step);
    }
}

/* More roots than one snapshot holds are planned in turn, as they are evaluated. Needs the lock. */
static weft_status print_plans(FILE *out, weft_device *device, weft_node *const *roots, size_t count) {
    int launches = 0;
    bool any = false;
    for (size_t next = 0; next < count;) {
        weft_snapshot *snapshot = weft_snapshot_of(device, roots, count, &next);
        if (snapshot && snapshot->excess) {
            fprintf(out, "array %zu is too long to plan at once, and its first part is this:\n", next++);
            snapshot = weft_snapshot_of(device, (weft_node *[]){snapshot->excess}, 1, &(size_t){0});
        }
        if (!snapshot)
            return weft_failed();
        if (snapshot->formula.term_count == 0)
            continue;
        weft_step *steps = weft_plan_snapshot(device, snapshot);
        for (weft_step *step = steps; step; step = step->next)
            print_step(out, snapshot, step, &launches);
        weft_snapshot_release(snapshot);
        if (!steps)
            return weft_failed();
        any = true;
    }
    fputs(any ? "" : "nothing is left to compute\n", out);
    return WEFT_OK;
}

static weft_status print_explanation(FILE *out, const weft_array *const *arrays, size_t count) {
    weft_device *device = weft_check_pointer(arrays, count, "the arrays") ? weft_common_device(arrays, count) : NULL;
    weft_node **roots = device ? weft_allocate((count + 1) * sizeof *roots) : NULL;
    weft_status status = roots ? weft_device_enter(device) : weft_failed();
    if (roots && status == WEFT_OK) {
        size_t root_count = 0;
        /* Merging equal nodes may free what an array is a view of, so each root is held. */
        for (size_t i = 0; i < count; i++)
            if (arrays[i]->node->device)
                roots[root_count++] = weft_node_retain(weft_node_to_keep(arrays[i]->node));
        status = print_plans(out, device, roots, root_count);
        while (root_count > 0)
            weft_node_release(roots[--root_count]);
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
