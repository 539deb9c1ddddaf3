/* The x86-64 encodings of a chain's instructions. */
#include "plugins/cpu/chain/x86/encoding.h"

/* BY_TYPE is 0 for lanes of 4 bytes and 1 for those of 8. */
enum { NO_PREFIX, PREFIX_66, PREFIX_F3, PREFIX_F2, BY_TYPE };
typedef struct opcode {
    uint8_t map, prefix, w, byte;
    bool has_detail;
} opcode;

/* clang-format off */
#define REAL(byte) {1, BY_TYPE, BY_TYPE, byte, false}
static const opcode opcodes[CPU_STEP_KINDS] = {
    [CPU_MOVE] = REAL(0x10), [CPU_WRITE] = REAL(0x11), [CPU_WRITE_RESULT] = REAL(0x2b), [CPU_SQRT] = REAL(0x51),
    [CPU_ADD] = REAL(0x58), [CPU_SUB] = REAL(0x5c), [CPU_MUL] = REAL(0x59), [CPU_DIV] = REAL(0x5e),
    [CPU_LOWER] = REAL(0x5d), [CPU_HIGHER] = REAL(0x5f),
    [CPU_AND] = REAL(0x54), [CPU_OR] = REAL(0x56), [CPU_XOR] = REAL(0x57),
    [CPU_COMPARE] = {1, BY_TYPE, BY_TYPE, 0xc2, true},
    [CPU_TO_REAL] = {1, NO_PREFIX, 0, 0x5b},
    [CPU_INTEGER_ADD] = {1, PREFIX_66, 0, 0xfe},
    [CPU_INTEGER_SUB] = {1, PREFIX_66, 0, 0xfa},
    [CPU_INTEGER_MUL] = {2, PREFIX_66, 0, 0x40},
    [CPU_INTEGER_EQUAL] = {1, PREFIX_66, 0, 0x76},
    [CPU_INTEGER_GREATER] = {1, PREFIX_66, 0, 0x66},
    [CPU_SHIFT_LEFT] = {1, PREFIX_66, 0, 0x72, true},
    [CPU_SHIFT_RIGHT] = {1, PREFIX_66, 0, 0x72, true},
    [CPU_READ_BYTES] = {2, PREFIX_66, 0, 0x31},
    [CPU_WRITE_BYTES] = {2, PREFIX_F3, 0, 0x31},
    [CPU_READ_WORDS] = {2, PREFIX_66, 0, 0x33},
    [CPU_WRITE_WORDS] = {2, PREFIX_F3, 0, 0x33},
    [CPU_READ_F16] = {2, PREFIX_66, 0, 0x13},
    [CPU_FROM_F16] = {2, PREFIX_66, 0, 0x13},
    [CPU_WRITE_F16] = {3, PREFIX_66, 0, 0x1d, true},
    [CPU_TO_F16] = {3, PREFIX_66, 0, 0x1d, true},
    [CPU_FMA] = {2, PREFIX_66, BY_TYPE, 0xa8},
    [CPU_FMA_SWAPPED] = {2, PREFIX_66, BY_TYPE, 0x98},
    [CPU_FMA_ONTO] = {2, PREFIX_66, BY_TYPE, 0xb8},
    [CPU_SELECT] = {2, PREFIX_66, BY_TYPE, 0x65},
    [CPU_ROUND] = {3, PREFIX_66, BY_TYPE, 0x08, true}};
/* Those that have another opcode for lanes of 8 bytes. */
static const opcode long_opcodes[CPU_STEP_KINDS] = {
    [CPU_INTEGER_ADD] = {1, PREFIX_66, 1, 0xd4},
    [CPU_INTEGER_SUB] = {1, PREFIX_66, 1, 0xfb},
    [CPU_INTEGER_EQUAL] = {2, PREFIX_66, 1, 0x29},
    [CPU_INTEGER_GREATER] = {2, PREFIX_66, 1, 0x37}};
static const opcode narrow_select = {3, PREFIX_66, 0, 0x4a, true},
                    mask_to_vector = {2, PREFIX_F3, BY_TYPE, 0x38, false},
                    vector_to_mask = {2, PREFIX_F3, BY_TYPE, 0x39, false},
                    pack_words = {1, PREFIX_66, 0, 0x6b, false},
                    permute_quarters = {3, PREFIX_66, 1, 0x00, true},
                    write_half_vector = {3, PREFIX_66, 0, 0x39, true},
                    signs_to_integer = REAL(0x50);
/* clang-format on */

/* What may stand in an instruction in place of a vector. A literal is a part of the opcode, or an integer register. */
enum { MASK_REGISTER = CPU_VECTORS, LITERAL };

/* The inverse of bit `from` of a register's number, at bit `to`. */
static int inverted(int number, int from, int to) { return (~number >> from & 1) << to; }

static int register_number(const cpu_assembler *out, int vector, int half) {
    return vector == CPU_NONE        ? 0
           : vector == MASK_REGISTER ? 1 + half
           : vector >= LITERAL       ? vector - LITERAL
                                     : vector + half * (x86_is_wide(out) ? CPU_VECTORS : CPU_VECTORS / 2);
}

/* In place of a step, for an instruction on memory that is no stream's. */
enum { PLAIN_MEMORY = -2 };

static void put_memory(cpu_assembler *out, int field, const cpu_step *step, int half) {
    const cpu_address *at = &out->address;
    if (at->index != CPU_NONE) { /* EVEX counts this displacement in whole operands */
        int shift = cpu_element_shift(out, step);
        PUT(out, 0x44 | field, x86_indexing(shift, at->base, at->index),
            x86_is_wide(out) ? half : half * CPU_LINE / 2 / cpu_lane_bytes(out->list) << shift);
        return;
    }
    ptrdiff_t displacement =
        at->displacement + (at->is_uniform ? 0 : half * (x86_is_wide(out) ? CPU_LINE : CPU_LINE / 2));
    PUT(out, (displacement ? 0x80 : 0) | field | at->base);
    if (at->base == X86_RSP)
        PUT(out, 0x24);
    if (displacement)
        x86_put_number(out, displacement);
}

static void put_vector(cpu_assembler *out, opcode op, cpu_instruction instruction) {
    int prefix = op.prefix == BY_TYPE ? out->list->doubles : op.prefix, w = op.w == BY_TYPE ? out->list->doubles : op.w;
    /* With VEX only a fused multiplication and the permutation read W, and Valgrind refuses it elsewhere. */
    w &= x86_is_wide(out) || (op.w == 1 && op.map == 3) ||
         (instruction.kind >= CPU_FMA && instruction.kind <= CPU_FMA_ONTO);
    const cpu_step *source = instruction.source >= 0 ? &out->list->steps[instruction.source] : NULL;
    bool is_constant = source && source->kind == CPU_CONSTANT,
         in_memory = instruction.source != CPU_NONE && !is_constant;
    for (int half = 0; half <= (out->round_bytes >= CPU_LINE); half++) {
        int to = register_number(out, instruction.to, half), first = register_number(out, instruction.first, half);
        int last = in_memory ? out->address.base : register_number(out, instruction.last, half), field = (to & 7) << 3;
        int high = inverted(to, 3, 7) | inverted(last, 4, 6) | inverted(last, 3, 5) | op.map;
        int form = w << 7 | (~first & 15) << 3 | (out->round_bytes >= 32) << 2 | prefix;
        if (x86_is_wide(out))
            PUT(out, 0x62, high | inverted(to, 4, 4), form,
                0x40 | inverted(first, 4, 3) | register_number(out, instruction.mask, half), op.byte);
        else
            PUT(out, 0xc4, high, form, op.byte);
        if (instruction.source == CPU_NONE) {
            PUT(out, 0xc0 | field | (last & 7));
        } else if (is_constant) {
            PUT(out, field | 5);
            x86_put_number(out, out->constants[instruction.source] - (out->next + sizeof(int32_t) + op.has_detail));
        } else {
            put_memory(out, field, source, half);
        }
        if (op.has_detail) /* Without mask registers, a selection names its mask there. */
            PUT(out, instruction.kind == CPU_SELECT ? register_number(out, instruction.mask, half) << 4
                                                    : instruction.detail);
    }
}

static cpu_instruction between(int to, int last) {
    return (cpu_instruction){
        .to = (int8_t)to, .first = CPU_NONE, .last = (int8_t)last, .mask = CPU_NONE, .source = CPU_NONE};
}

/* AVX2 cannot narrow lanes, so their highest bits are spread over bytes. Only the code of a pass writes bytes, and that
 * leaves r10 and r11 free. */
static void put_signs_as_bytes(cpu_assembler *out, int vector) {
    put_vector(out, signs_to_integer, between(LITERAL + 10, vector));                 /* to r10 */
    PUT(out, 0x49, 0xbb, 1, 1, 1, 1, 1, 1, 1, 1);                                     /* mov r11, ... */
    PUT(out, 0xc4, 0x42, 0xab, 0xf5, 0xd3);                                           /* pdep r10, r10, r11 */
    PUT(out, (out->list->doubles ? 0x44 : 0x4c) | out->address.base >> 3, 0x89, 0x54, /* mov [...], r10d or r10 */
        x86_indexing(0, out->address.base, out->address.index), 0);
}

/* AVX2 packs each half of a vector apart, so the two packed quarters are moved together before they are stored. */
static void put_packed_words(cpu_assembler *out, cpu_instruction write) {
    cpu_instruction pack = between(write.to, write.to), permute = pack;
    pack.first = write.to;
    permute.detail = 2 << 2;
    put_vector(out, pack_words, pack);
    put_vector(out, permute_quarters, permute);
    put_vector(out, write_half_vector, write);
}

/* Comparisons and selections pass through the mask registers of AVX-512. */
static void put_wide(cpu_assembler *out, opcode op, cpu_instruction instruction) {
    int to = (uint8_t)instruction.to;
    if (instruction.kind == CPU_COMPARE || instruction.kind == CPU_INTEGER_EQUAL ||
        instruction.kind == CPU_INTEGER_GREATER) {
        instruction.to = MASK_REGISTER;
        put_vector(out, op, instruction);
        put_vector(out, mask_to_vector, between(to, MASK_REGISTER));
        out->compared = to;
        return;
    }
    if (instruction.kind == CPU_SELECT) {
        if (out->compared != instruction.mask)
            put_vector(out, vector_to_mask, between(MASK_REGISTER, instruction.mask));
        out->compared = (uint8_t)instruction.mask;
        instruction.mask = MASK_REGISTER;
    }
    put_vector(out, op, instruction);
    out->compared = out->compared == to ? CPU_NONE : out->compared;
}

/* The form of an instruction that reads or writes a single lane in memory. */
static opcode scalar_form(opcode op, bool doubles) {
    if (op.map == 1)
        op.prefix = doubles ? PREFIX_F2 : PREFIX_F3;
    else
        op.byte++;
    return op;
}

void x86_put_instruction(cpu_assembler *out, cpu_instruction instruction) {
    static const uint8_t roundings[] = {[CPU_TO_NEAREST] = 8, [CPU_DOWN] = 9, [CPU_UP] = 10, [CPU_TO_ZERO] = 11},
                         relations[] = {[CPU_EQUAL] = 0,       [CPU_NOT_EQUAL] = 4, [CPU_LESS] = 17,
                                        [CPU_LESS_EQUAL] = 18, [CPU_GREATER] = 30,  [CPU_GREATER_EQUAL] = 29};
    bool doubles = out->list->doubles;
    opcode op = opcodes[instruction.kind == CPU_WRITE_RESULT && !out->streams ? CPU_WRITE : instruction.kind];
    if (doubles && long_opcodes[instruction.kind].map)
        op = long_opcodes[instruction.kind];
    /* A narrow read names itself as its source, and reads its stream even if its value is spilled later. */
    bool may_be_spilled = instruction.source != CPU_NONE && !cpu_narrow_bytes(instruction.kind);
    int slot = may_be_spilled ? out->list->spill_slots[instruction.source] : CPU_NONE;
    if (slot != CPU_NONE)
        out->address = (cpu_address){X86_RSP, CPU_NONE, (ptrdiff_t)slot * CPU_LINE, false};
    else if (instruction.source != CPU_NONE && out->list->steps[instruction.source].kind != CPU_CONSTANT)
        out->address = x86_address(out->locate(out, &out->list->steps[instruction.source]));
    if (out->round_bytes < 16 && instruction.source != CPU_NONE &&
        out->list->steps[instruction.source].kind != CPU_CONSTANT && out->address.index != CPU_NONE)
        op = scalar_form(op, doubles);
    switch (instruction.kind) {
    case CPU_COMPARE: instruction.detail = relations[instruction.detail]; break;
    case CPU_ROUND:
        instruction.detail = roundings[instruction.detail];
        op.byte += doubles;
        break;
    case CPU_READ_BYTES:
    case CPU_WRITE_BYTES: op.byte += doubles; break;
    case CPU_SHIFT_LEFT:
    case CPU_SHIFT_RIGHT:
        out->compared = out->compared == instruction.to ? CPU_NONE : out->compared;
        instruction.first = instruction.to;
        instruction.to = instruction.kind == CPU_SHIFT_LEFT ? LITERAL + 6 : LITERAL + 4;
        break;
    case CPU_TO_F16: /* Its result is the operand that could be memory. */
        out->compared = out->compared == instruction.to ? CPU_NONE : out->compared;
        instruction = between(instruction.last, instruction.to);
        break;
    case CPU_WRITE_WORDS:
    case CPU_WRITE_F16: instruction.detail = 0; break; /* the low half; rounding to the nearest */
    default: break;
    }
    if (x86_is_wide(out)) {
        put_wide(out, op, instruction);
    } else if (instruction.kind == CPU_WRITE_BYTES) {
        put_signs_as_bytes(out, instruction.to);
    } else if (instruction.kind == CPU_WRITE_WORDS) {
        put_packed_words(out, instruction);
    } else {
        if (instruction.kind == CPU_SELECT) {
            op = narrow_select;
            op.byte += doubles;
        }
        put_vector(out, op, instruction);
    }
}

static void put_transfer(cpu_assembler *out, opcode op, cpu_address address) {
    cpu_instruction instruction = between(0, CPU_NONE);
    instruction.source = PLAIN_MEMORY;
    out->address = x86_address(address);
    put_vector(out, op, instruction);
}

void x86_put_copy(cpu_assembler *out, cpu_address to, cpu_address from) {
    put_transfer(out, opcodes[CPU_MOVE], from);
    put_transfer(out, opcodes[CPU_WRITE], to);
}

/* VEX tells the size of a lane by the opcode alone, and EVEX by W too. VEX cannot broadcast a double to 16 bytes. */
void x86_put_broadcast(cpu_assembler *out, cpu_address to, cpu_address from) {
    bool doubles = out->list->doubles;
    int round_bytes = out->round_bytes;
    out->round_bytes = x86_is_wide(out) ? round_bytes : 32;
    put_transfer(out, (opcode){2, PREFIX_66, x86_is_wide(out) && doubles, 0x18 + doubles, false}, from);
    put_transfer(out, opcodes[CPU_WRITE], to);
    out->round_bytes = round_bytes;
}
