/* Puts a draft's values in program order, and its axes in the order and number that memory likes best. */
#include "runtime/base/error.h"
#include "runtime/plan/draft.h"
#include <stdlib.h>
#include <string.h>

typedef struct assembly {
    const weft_draft *draft;
    int instruction_count, loop_count;
    weft_instruction *instructions;
    uint16_t positions[WEFT_MAX_VALUES]; /* of each value in the program */
    int loops[WEFT_MAX_LOOPS];           /* the draft's number of each loop of the program */

    int axis_count;
    uint32_t first_axis[WEFT_MAX_LOOPS + 1];
    int64_t extents[WEFT_MAX_AXES + WEFT_MAX_LOOPS];
    int innermost[WEFT_MAX_AXES + WEFT_MAX_LOOPS]; /* the draft's axis whose strides each has; -1 for none */
    int outermost[WEFT_MAX_AXES];                  /* the launch axis that each of the draft's begins; else -1 */
} assembly;

static bool is_sink(const weft_instruction *instruction) {
    return instruction->code == WEFT_CODE_REDUCE || instruction->code == WEFT_CODE_STORE;
}

static void emit_value(assembly *out, int value, int loop) {
    weft_instruction instruction = out->draft->values[value].instruction;
    instruction.loop = (uint16_t)loop;
    for (int i = 0; i < instruction.arg_count; i++)
        instruction.args[i] = out->positions[instruction.args[i]];
    out->positions[value] = (uint16_t)out->instruction_count;
    out->instructions[out->instruction_count++] = instruction;
}

/* The lowest height above `height` at which the body of `loop` has something to do; or -1. */
static int next_height(const weft_draft *draft, int loop, int height) {
    int next = -1;
    for (int i = 0; i < draft->value_count + draft->loop_count - 1; i++) {
        bool is_value = i < draft->value_count;
        const weft_draft_loop *child = is_value ? NULL : &draft->loops[i - draft->value_count + 1];
        int owner = is_value ? draft->values[i].instruction.loop : child->parent;
        int own = is_value ? draft->values[i].height : child->height;
        if (owner == loop && own > height && (next < 0 || own < next))
            next = own;
    }
    return next;
}

/* Recurses no deeper than WEFT_MAX_LOOPS. */
static void emit_body(assembly *out, int loop) {
    const weft_draft *draft = out->draft;
    int number = out->loop_count++;
    out->loops[number] = loop;
    for (int height = next_height(draft, loop, -1); height >= 0; height = next_height(draft, loop, height)) {
        for (int child = 1; child < draft->loop_count; child++) {
            if (draft->loops[child].parent != loop || draft->loops[child].height != height)
                continue;
            weft_instruction bracket = {.code = WEFT_CODE_LOOP, .slot = out->loop_count, .loop = number};
            out->instructions[out->instruction_count++] = bracket;
            emit_body(out, child);
            bracket.code = WEFT_CODE_END;
            out->instructions[out->instruction_count++] = bracket;
        }
        for (int value = 0; value < draft->value_count; value++) {
            const weft_draft_value *own = &draft->values[value];
            if (own->instruction.loop == loop && own->height == height && !is_sink(&own->instruction))
                emit_value(out, value, number);
        }
    }
    for (int value = 0; value < draft->value_count; value++)
        if (draft->values[value].instruction.loop == loop && is_sink(&draft->values[value].instruction))
            emit_value(out, value, number);
}

static const int64_t *strides_of(const weft_draft *draft, int operand) {
    return draft->places[draft->operands[operand].place].strides;
}

/* The strides of the largest array that moves along all of `axes`, or NULL. */
static const int64_t *leading_strides(const weft_draft *draft, const int *axes, int count) {
    const int64_t *leading = NULL;
    int64_t largest = 0;
    for (int i = 0; i < draft->operand_count; i++) {
        int term = draft->operands[i].term, moving = 0;
        while (moving < count && strides_of(draft, i)[axes[moving]] != 0)
            moving++;
        if (term != WEFT_NO_TERM && moving == count && draft->analysis->traits[term].size > largest) {
            largest = draft->analysis->traits[term].size;
            leading = strides_of(draft, i);
        }
    }
    return leading;
}

static void sort_by_stride(int *axes, int count, const int64_t *strides) {
    for (int i = 1; strides && i < count; i++)
        for (int j = i; j > 0 && llabs(strides[axes[j - 1]]) < llabs(strides[axes[j]]); j--) {
            int outer = axes[j];
            axes[j] = axes[j - 1];
            axes[j - 1] = outer;
        }
}

static bool can_join(const weft_draft *draft, int outer, int inner) {
    for (int i = 0; i < draft->operand_count; i++) {
        if (strides_of(draft, i)[outer] != strides_of(draft, i)[inner] * draft->extents[inner])
            return false;
        for (int seam = 0; seam < draft->operands[i].seam_count; seam++)
            if (draft->operands[i].seams[seam].axis == inner)
                return false;
    }
    return true;
}

static void lay_out_loop(assembly *out, int number) {
    const weft_draft *draft = out->draft;
    const weft_draft_loop *loop = &draft->loops[out->loops[number]];
    int axes[WEFT_MAX_AXES], count = 0;
    for (int axis = loop->first_axis; axis < loop->first_axis + loop->axis_count; axis++)
        if (draft->extents[axis] > 1)
            axes[count++] = axis;
    /* Without other loops the results are as large as anything read, and their own order stands. */
    if (!loop->counts && draft->loop_count > 1)
        sort_by_stride(axes, count, leading_strides(draft, axes, count));
    out->first_axis[number] = (uint32_t)out->axis_count;
    for (int i = 0; i < count; i++) {
        bool joins = i > 0 && can_join(draft, axes[i - 1], axes[i]);
        out->outermost[axes[i]] = joins ? -1 : out->axis_count;
        if (!joins)
            out->extents[out->axis_count++] = 1;
        out->extents[out->axis_count - 1] *= draft->extents[axes[i]];
        out->innermost[out->axis_count - 1] = axes[i];
    }
    if (count == 0) {
        out->extents[out->axis_count] = 1;
        out->innermost[out->axis_count++] = -1;
    }
    out->first_axis[number + 1] = (uint32_t)out->axis_count;
}

/* Hands out the parts of one block. With no block yet, it only adds up their sizes. */
typedef struct carver {
    char *block;
    size_t used;
} carver;

static void *carve(carver *from, size_t count, size_t size, const void *initial) {
    char *part = from->block ? from->block + from->used : NULL;
    from->used += (count * size + 7) / 8 * 8;
    if (part && initial)
        memcpy(part, initial, count * size);
    return part;
}

static void carve_operand(carver *from, const assembly *out, int index, weft_piece *piece) {
    const weft_draft *draft = out->draft;
    const weft_draft_operand *source = &draft->operands[index];
    int64_t *strides = carve(from, (size_t)out->axis_count, sizeof *strides, NULL);
    weft_seam *seams = carve(from, (size_t)source->seam_count, sizeof *seams, source->seams);
    if (!from->block)
        return;
    for (int axis = 0; axis < out->axis_count; axis++)
        strides[axis] = out->innermost[axis] < 0 ? 0 : strides_of(draft, index)[out->innermost[axis]];
    for (weft_seam *seam = seams; seam < seams + source->seam_count; seam++) {
        int axis = out->outermost[seam->axis];
        *seam = (weft_seam){axis, seam->from * (out->extents[axis] / draft->extents[seam->axis]), seam->jump};
    }
    int64_t length = source->term == WEFT_NO_TERM ? 1 : draft->analysis->traits[source->term].size;
    piece->operands[index] =
        (weft_operand){NULL, draft->places[source->place].offset, strides, length, source->seam_count, seams};
    piece->bindings[index] =
        (weft_binding){(uint16_t)source->term, (uint16_t)source->parameter, (uint8_t)source->code,
                       piece->operands[index].offset - weft_term_offset(draft->analysis->formula, source->parameter)};
}

static void carve_piece(carver *from, const assembly *out, weft_piece *piece) {
    const weft_draft *draft = out->draft;
    size_t operands = (size_t)draft->operand_count, scalars = (size_t)draft->scalar_count;
    carve(from, 1, sizeof *piece, NULL);
    piece->program =
        (weft_program){sizeof piece->program,
                       out->instruction_count,
                       operands,
                       scalars,
                       out->loop_count,
                       carve(from, (size_t)out->instruction_count, sizeof(weft_instruction), out->instructions)};
    piece->operands = carve(from, operands, sizeof *piece->operands, NULL);
    piece->scalars = carve(from, scalars, sizeof *piece->scalars, NULL);
    piece->bindings = carve(from, operands, sizeof *piece->bindings, NULL);
    piece->scalar_terms = carve(from, scalars, sizeof(uint16_t), draft->scalar_terms);
    piece->launch = (weft_launch){.size = sizeof piece->launch,
                                  .axis_count = out->axis_count,
                                  .operands = piece->operands,
                                  .scalars = piece->scalars};
    piece->launch.first_axis = carve(from, (size_t)out->loop_count + 1, sizeof(uint32_t), out->first_axis);
    piece->launch.extents = carve(from, (size_t)out->axis_count, sizeof(int64_t), out->extents);
    for (int i = 0; i < draft->operand_count; i++)
        carve_operand(from, out, i, piece);
}

weft_piece *weft_assemble(const weft_draft *draft) {
    weft_instruction instructions[WEFT_MAX_INSTRUCTIONS];
    assembly out = {.draft = draft, .instructions = instructions};
    emit_body(&out, 0);
    for (int number = 0; number < out.loop_count; number++)
        lay_out_loop(&out, number);

    weft_piece sizing;
    carver from = {NULL, 0};
    carve_piece(&from, &out, &sizing);
    weft_piece *piece = weft_allocate(from.used);
    if (!piece)
        return NULL;
    carve_piece(&(carver){(char *)piece, 0}, &out, piece);
    piece->checker = (uint16_t)draft->checker;
    piece->is_compound = draft->request.result_count + draft->request.inner_count > 1 || draft->unrolled ||
                         draft->staged || draft->loop_count > 2;
    return piece;
}
