/* Drops the copies of a sequence that change nothing. A stencil with fixed edges writes to two buffers in turn, and
 * each step copies the edges from the one to the other. From the second step on, they are there already. */
#include "plugins/cpu/sequence/sequence.h"

#include <stdlib.h>
#include <string.h>

static bool have_same_positions(const weft_operand *a, const weft_operand *b, uint32_t axis_count) {
    return a->offset == b->offset && a->seam_count == 0 && b->seam_count == 0 &&
           memcmp(a->strides, b->strides, axis_count * sizeof *a->strides) == 0;
}

typedef struct copy {
    const weft_launch *launch;
    const weft_operand *from, *to;
} copy;

/* False if program `i` of the step is no copy. */
static bool find_copy(const weft_sequence_step *step, uint32_t i, copy *found) {
    const weft_instruction *instructions = step->executables[i]->outline->instructions;
    const weft_launch *launch = step->launches[i];
    if (step->executables[i]->direct != CPU_DIRECT_COPY)
        return false;
    *found = (copy){launch, &launch->operands[instructions[0].slot], &launch->operands[instructions[1].slot]};
    return true;
}

static bool is_reverse(const copy *a, const copy *b) {
    uint32_t axis_count = a->launch->axis_count;
    return a->from->buffer == b->to->buffer && a->to->buffer == b->from->buffer &&
           axis_count == b->launch->axis_count && have_same_positions(a->from, b->to, axis_count) &&
           have_same_positions(a->to, b->from, axis_count) &&
           memcmp(a->launch->extents, b->launch->extents, axis_count * sizeof(int64_t)) == 0;
}

/* A copy is redundant if the last step to write its source made the reverse copy, and no later step has written its
 * target. The other programs of those two steps store to none of the elements, since a batch never does. */
static bool is_redundant(const weft_sequence *sequence, const int *last_writers, const copy *own) {
    int source = cpu_written_buffer(sequence, own->from->buffer), earlier = source < 0 ? -1 : last_writers[source];
    if (earlier < 0 || last_writers[cpu_written_buffer(sequence, own->to->buffer)] > earlier)
        return false;
    copy other;
    for (uint32_t i = 0; i < sequence->steps[earlier].count; i++)
        if (find_copy(&sequence->steps[earlier], i, &other) && is_reverse(own, &other))
            return true;
    return false;
}

static void note_writes(const weft_sequence *sequence, int step, int *last_writers) {
    const weft_sequence_step *own = &sequence->steps[step];
    for (uint32_t i = 0; i < own->count; i++) {
        const weft_outline *outline = own->executables[i]->outline;
        for (int k = outline->instruction_count - 1; outline->instructions[k].code == WEFT_CODE_STORE; k--)
            last_writers[cpu_written_buffer(sequence,
                                            own->launches[i]->operands[outline->instructions[k].slot].buffer)] = step;
    }
}

weft_sequence *cpu_drop_redundant_copies(const weft_sequence *sequence) {
    size_t pieces = 0;
    for (uint32_t step = 0; step < sequence->step_count; step++)
        pieces += sequence->steps[step].count;
    weft_sequence *shorter =
        malloc(sizeof *shorter + sequence->step_count * sizeof(weft_sequence_step) + 2 * pieces * sizeof(void *));
    if (!shorter)
        return NULL;
    weft_sequence_step *steps = (weft_sequence_step *)(shorter + 1);
    weft_executable **executables = (weft_executable **)(steps + sequence->step_count);
    const weft_launch **launches = (const weft_launch **)(executables + pieces);
    *shorter = *sequence;
    shorter->steps = steps;
    shorter->step_count = 0;
    int last_writers[WEFT_MAX_SEQUENCE_BUFFERS];
    memset(last_writers, -1, sizeof last_writers);
    for (int step = 0; step < (int)sequence->step_count; step++) {
        const weft_sequence_step *own = &sequence->steps[step];
        uint32_t count = 0;
        for (uint32_t i = 0; i < own->count; i++) {
            copy found;
            if (find_copy(own, i, &found) && is_redundant(sequence, last_writers, &found))
                continue;
            executables[count] = own->executables[i];
            launches[count++] = own->launches[i];
        }
        if (count > 0)
            steps[shorter->step_count++] = (weft_sequence_step){count, executables, launches};
        executables += count;
        launches += count;
        note_writes(sequence, step, last_writers);
    }
    return shorter;
}
