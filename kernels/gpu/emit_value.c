/* The text of single instructions and of their addresses. */
#include "kernels/gpu/emitter.h"

#include <string.h>

int weft_emit_word(weft_emitter *emitter, weft_gpu_word word) {
    weft_gpu_signature *signature = emitter->signature;
    for (int i = 0; i < signature->word_count; i++)
        if (memcmp(&signature->words[i], &word, sizeof word) == 0)
            return i;
    emitter->overflowed |= signature->word_count == WEFT_GPU_MAX_WORDS;
    if (emitter->overflowed)
        return 0;
    signature->words[signature->word_count] = word;
    return signature->word_count++;
}

void weft_emit_buffer(weft_emitter *emitter, int buffer) {
    weft_gpu_signature *signature = emitter->signature;
    if (!memchr(signature->buffers, buffer, (size_t)signature->buffer_count))
        signature->buffers[signature->buffer_count++] = (uint8_t)buffer;
}

/* Adds the buffer of an instruction's operand to the signature, and returns its number. */
static int operand_buffer(weft_emitter *emitter, const weft_instruction *instruction) {
    int number = emitter->buffer_numbers[instruction->slot];
    weft_emit_buffer(emitter, number);
    emitter->buffer_dtypes[number] = instruction->dtype;
    emitter->is_stored[number] |= instruction->code == WEFT_CODE_STORE;
    return number;
}

/* The axis that has the lanes inside `loop`, or -1. */
static int lane_axis(const weft_emitter *emitter, int loop) {
    int owner = emitter->variant->along ? weft_outer_loop(emitter->outline, loop) : 0;
    return weft_gpu_has_lanes(emitter->variant, emitter->outline, owner) ? emitter->variant->first_axis[owner + 1] - 1
                                                                         : -1;
}

void weft_emit_find_varying(weft_emitter *emitter) {
    const weft_outline *outline = emitter->outline;
    for (int i = 0; i < outline->instruction_count; i++) {
        const weft_instruction *instruction = &outline->instructions[i];
        int axis = lane_axis(emitter, instruction->loop);
        bool varying = instruction->code == WEFT_CODE_STORE;
        for (int arg = 0; arg < instruction->arg_count; arg++)
            varying |= emitter->varying[instruction->args[arg]];
        if (axis >= 0 && (instruction->code == WEFT_CODE_LOAD || instruction->code == WEFT_CODE_COORDINATE)) {
            const weft_gpu_access *access = weft_gpu_access_of(emitter->variant, instruction->slot);
            varying = access->axes[axis].stride != WEFT_GPU_BROADCAST || access->axes[axis].seams;
        }
        if (instruction->code == WEFT_CODE_REDUCE)
            axis = lane_axis(emitter, outline->loops[instruction->loop].parent);
        emitter->varying[i] = varying && axis >= 0;
    }
}

weft_gpu_name weft_emit_name(const weft_emitter *emitter, int index) {
    weft_gpu_name name;
    snprintf(name.text, sizeof name.text, "v%d%s", (uint16_t)index, emitter->varying[index] ? "[l]" : "");
    return name;
}

static const char *type_of(const weft_emitter *emitter, int index) {
    return weft_scalar_type_name(emitter->outline->instructions[index].dtype);
}

void weft_emit_definition(weft_emitter *emitter, int index) {
    if (emitter->varying[index])
        fprintf(emitter->out, "%s v%d[LANES]; EACH(LANES) v%d[l] = ", type_of(emitter, index), index, index);
    else
        fprintf(emitter->out, "%s v%d = ", type_of(emitter, index), index);
}

/* If only live lanes load, their addresses differ by constants, which saves a stencil a third of its instructions. In a
 * program with loops that would cost more, since a compiler does not move a load with a condition out of a loop. */
static bool skips_idle_lanes(const weft_emitter *emitter) {
    return emitter->variant->span > 1 && emitter->outline->loop_count == 1;
}

/* The position of an operand, computed in `type`: that of lane l, or of all lanes if they are packed. */
static void write_position(weft_emitter *emitter, int index, const char *type) {
    const weft_instruction *instruction = &emitter->outline->instructions[index];
    uint16_t slot = instruction->slot;
    const weft_gpu_access *access = weft_gpu_access_of(emitter->variant, slot);
    int lanes = access->packed ? -1 : lane_axis(emitter, instruction->loop);
    fprintf(emitter->out, "(%s)WORD(%d)", type, WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_OFFSET, .owner = slot));
    for (uint16_t axis = 0; axis < emitter->variant->axis_count; axis++) {
        char coordinate[24] = "lane[l]";
        if (axis != lanes || skips_idle_lanes(emitter))
            snprintf(coordinate, sizeof coordinate, axis == lanes ? "(c%d + l * SPAN)" : "c%d", axis);
        if (access->axes[axis].stride != WEFT_GPU_BROADCAST)
            fprintf(emitter->out, " + %s", coordinate);
        if (access->axes[axis].stride == WEFT_GPU_STRIDED)
            fprintf(emitter->out, " * (%s)WORD(%d)", type, WEFT_EMIT_WORD(emitter, WEFT_GPU_STRIDE, slot, axis, 0));
        for (uint16_t nth = 0; nth < access->axes[axis].seams; nth++) {
            int from = WEFT_EMIT_WORD(emitter, WEFT_GPU_SEAM_FROM, slot, axis, nth);
            fprintf(emitter->out, " + (%s >= AT(%d) ? AT(%d) : 0)", coordinate, from,
                    WEFT_EMIT_WORD(emitter, WEFT_GPU_SEAM_JUMP, slot, axis, nth));
        }
    }
}

static int packed_bytes(const weft_emitter *emitter, const weft_instruction *instruction) {
    return emitter->variant->lanes * weft_dtypes[instruction->dtype].bytes;
}

static void write_load(weft_emitter *emitter, int index) {
    const weft_instruction *instruction = &emitter->outline->instructions[index];
    const weft_gpu_access *access = weft_gpu_access_of(emitter->variant, instruction->slot);
    const char *type = type_of(emitter, index), *lane = emitter->varying[index] ? "l" : "0";
    if (access->common_load && access->common_load - 1 != instruction->slot) {
        weft_emit_definition(emitter, index);
        fprintf(emitter->out, "kept%d[trip][%s];", access->common_load - 1, lane);
        return;
    }
    if (access->packed) {
        fprintf(emitter->out, "%s v%d[LANES]; LOAD_PACKED(%s, %d, v%d, ", type, index, type,
                packed_bytes(emitter, instruction), index);
    } else if (emitter->varying[index] && skips_idle_lanes(emitter)) {
        fprintf(emitter->out, "%s v%d[LANES] = {0}; EACH(LANES) if (live[l]) v%d[l] = *(", type, index, index);
    } else {
        weft_emit_definition(emitter, index);
        fputs("*(", emitter->out);
    }
    fprintf(emitter->out, "p%d + (", operand_buffer(emitter, instruction));
    write_position(emitter, index, "ix");
    fputs("));", emitter->out);
    if (access->common_load)
        fprintf(emitter->out, " EACH(LANES) kept%d[trip][l] = %s;", instruction->slot,
                weft_emit_name(emitter, index).text);
}

static void write_store(weft_emitter *emitter, int index) {
    const weft_instruction *instruction = &emitter->outline->instructions[index];
    weft_gpu_name value = weft_emit_name(emitter, instruction->args[0]);
    const char *writer = instruction->loop == 0 ? " && turn == 0" : "";
    bool packed = weft_gpu_access_of(emitter->variant, instruction->slot)->packed;
    if (packed)
        fprintf(emitter->out, "if (live[0]%s) STORE_PACKED(%s, %d, ", writer, type_of(emitter, index),
                packed_bytes(emitter, instruction));
    else
        fprintf(emitter->out, "EACH(%s) if (live[l]%s) *(", emitter->varying[index] ? "LANES" : "1", writer);
    fprintf(emitter->out, "p%d + (", operand_buffer(emitter, instruction));
    write_position(emitter, index, "ix");
    fprintf(emitter->out, packed ? "), %s)" : ")) = %s;", value.text);
}

static void write_scalar(weft_emitter *emitter, const weft_instruction *instruction) {
    int low = WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_SCALAR, .owner = instruction->slot);
    switch (instruction->dtype) {
    case WEFT_F32: fprintf(emitter->out, "f32_of_bits((u32)WORD(%d))", low); break;
    case WEFT_F64: fprintf(emitter->out, "f64_of_bits(WORD(%d))", low); break;
    case WEFT_C64:
        fprintf(emitter->out, "make_complex_f32(f32_of_bits((u32)WORD(%d)), f32_of_bits((u32)(WORD(%d) >> 32)))", low,
                low);
        break;
    case WEFT_C128:
        fprintf(emitter->out, "make_complex_f64(f64_of_bits(WORD(%d)), f64_of_bits(WORD(%d)))", low,
                WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_SCALAR, .owner = instruction->slot, .nth = 1));
        break;
    default: fprintf(emitter->out, "(%s)WORD(%d)", weft_scalar_type_name(instruction->dtype), low);
    }
}

static void write_expression(weft_emitter *emitter, int index) {
    const weft_instruction *instruction = &emitter->outline->instructions[index];
    FILE *out = emitter->out;
    weft_gpu_name args[3] = {{""}, {""}, {""}};
    for (int i = 0; i < instruction->arg_count; i++)
        args[i] = weft_emit_name(emitter, instruction->args[i]);
    const char *a = args[0].text, *b = args[1].text, *c = args[2].text;
    switch (instruction->code) {
    case WEFT_CODE_SCALAR: write_scalar(emitter, instruction); break;
    case WEFT_CODE_COORDINATE: write_position(emitter, index, "i64"); break;
    case WEFT_CODE_GATHER:
        fprintf(out, "p%d[gather_position(%s, (i64)WORD(%d))]", operand_buffer(emitter, instruction), a,
                WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_LENGTH, .owner = instruction->slot));
        break;
    case WEFT_CODE_INDEX:
        weft_emit_buffer(emitter, WEFT_GPU_FAULTS);
        fprintf(out, "checked_index(%s, %s, live[%s], faults + 3 * WORD(%d))", a, b,
                emitter->varying[index] ? "l" : "0", WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_FAULT_SLOT));
        break;
    case WEFT_CODE_APPLY:
        fprintf(out, "%s_%s(%s%s%s%s%s)", weft_ops[instruction->op].name, type_of(emitter, instruction->args[0]), a,
                *b ? ", " : "", b, *c ? ", " : "", c);
        break;
    case WEFT_CODE_CAST:
        fprintf(out, emitter->nan_rules[index] == WEFT_GPU_NAN_PLAIN_CAST ? "plain_%s_of_%s(%s)" : "CAST(%s, %s, %s)",
                type_of(emitter, index), type_of(emitter, instruction->args[0]), a);
        break;
    case WEFT_CODE_SELECT: fprintf(out, "%s ? %s : %s", a, b, c); break;
    default: fprintf(out, "philox(%s, %s)", a, b);
    }
}

/* For Hopper and later, NVIDIA's assembler (seen in CUDA 13.0) joins two integer minima or maxima into one instruction
 * and drops the negation of an operand. So whatever could become a negation is hidden behind an exclusive or. */
static bool may_negate(const weft_instruction *instruction) {
    static const bool negates[WEFT_OP_END] = {
        [WEFT_OP_NEGATIVE] = 1, [WEFT_OP_SUB] = 1,          [WEFT_OP_ABS] = 1,       [WEFT_OP_SIGN] = 1,
        [WEFT_OP_POW] = 1,      [WEFT_OP_FLOOR_DIVIDE] = 1, [WEFT_OP_REMAINDER] = 1, [WEFT_OP_BITWISE_INVERT] = 1};
    return instruction->code == WEFT_CODE_APPLY && weft_is_integer(instruction->dtype) && negates[instruction->op];
}

void weft_emit_nan_opening(weft_emitter *emitter, int index) {
    int rule = emitter->nan_rules[index];
    if (rule >= WEFT_GPU_NAN_POSITIVE)
        fprintf(emitter->out, "canonical_%s%s(", rule == WEFT_GPU_NAN_OF_ARITHMETIC ? "arithmetic_" : "",
                type_of(emitter, index));
}

void weft_emit_nan_closing(weft_emitter *emitter, int index) {
    const weft_instruction *instruction = &emitter->outline->instructions[index];
    int rule = emitter->nan_rules[index];
    if (rule >= WEFT_GPU_NAN_SAME_SIGN) {
        int last = instruction->args[instruction->arg_count - 1];
        fprintf(emitter->out, ", %ssignbit_%s(%s))", rule == WEFT_GPU_NAN_OPPOSITE_SIGN ? "!" : "",
                type_of(emitter, last), weft_emit_name(emitter, last).text);
    } else if (rule >= WEFT_GPU_NAN_POSITIVE) {
        fputs(", 0)", emitter->out);
    }
}

void weft_emit_value(weft_emitter *emitter, int index) {
    int code = emitter->outline->instructions[index].code;
    if (code == WEFT_CODE_LOAD) {
        write_load(emitter, index);
    } else if (code == WEFT_CODE_STORE) {
        write_store(emitter, index);
    } else {
        weft_emit_definition(emitter, index);
        weft_emit_nan_opening(emitter, index);
        write_expression(emitter, index);
        weft_emit_nan_closing(emitter, index);
        if (may_negate(&emitter->outline->instructions[index]))
            fprintf(emitter->out, " ^ (%s)WORD(%d)", type_of(emitter, index),
                    WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_ZERO));
        fputc(';', emitter->out);
    }
    fputc('\n', emitter->out);
}
