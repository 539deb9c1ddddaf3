/* The x86-64 encodings. rdi holds the lane, rsi the end and rdx the streams; r8 is the chunk. An element of a stream is
 * at rcx + rax * its size. The constants come before the code. */
#include "plugins/cpu/chain/code.h"

#include "platform/executable.h"
#include <string.h>

enum { LINE = 64, MOST_INSTRUCTION_BYTES = 112, FRAME_BYTES = 128 };

typedef struct assembler {
    const cpu_steps *list;
    uint8_t *next;
    bool wide; /* AVX-512. Each instruction then runs twice: on vector n and one line, and on vector n + 16 and the next
                */
    const uint8_t *constants[CPU_MOST_STEPS];

    int variant, first_stream;
    int compared; /* the vector that the mask registers repeat, or CPU_NONE */
    bool fetched[CPU_STREAMS];
} assembler;

/* BY_TYPE is 0 for lanes of 4 bytes and 1 for those of 8. */
enum { NO_PREFIX, PREFIX_66, PREFIX_F3, BY_TYPE };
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
    [CPU_INTEGER_SUB] = {1, PREFIX_66, 0, 0xfa},
    [CPU_INTEGER_GREATER] = {1, PREFIX_66, 0, 0x66},
    [CPU_SHIFT_LEFT] = {1, PREFIX_66, 0, 0x72, true},
    [CPU_SHIFT_RIGHT] = {1, PREFIX_66, 0, 0x72, true},
    [CPU_READ_BYTES] = {2, PREFIX_66, 0, 0x31},
    [CPU_WRITE_BYTES] = {2, PREFIX_F3, 0, 0x31},
    [CPU_FMA] = {2, PREFIX_66, BY_TYPE, 0xa8},
    [CPU_FMA_SWAPPED] = {2, PREFIX_66, BY_TYPE, 0x98},
    [CPU_FMA_ONTO] = {2, PREFIX_66, BY_TYPE, 0xb8},
    [CPU_SELECT] = {2, PREFIX_66, BY_TYPE, 0x65},
    [CPU_ROUND] = {3, PREFIX_66, BY_TYPE, 0x08, true}};
static const opcode long_greater = {2, PREFIX_66, 1, 0x37, false}, narrow_select = {3, PREFIX_66, 0, 0x4a, true},
                    mask_to_vector = {2, PREFIX_F3, BY_TYPE, 0x38, false},
                    vector_to_mask = {2, PREFIX_F3, BY_TYPE, 0x39, false},
                    signs_to_integer = REAL(0x50);
/* clang-format on */

/* What may stand in an instruction in place of a vector. A literal is a part of the opcode, or an integer register. */
enum { MASK_REGISTER = CPU_VECTORS, LITERAL };

#define PUT(out, ...) put(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put(assembler *out, const void *bytes, size_t count) {
    memcpy(out->next, bytes, count);
    out->next += count;
}

static void put_number(assembler *out, ptrdiff_t number) { put(out, &(int32_t){(int32_t)number}, sizeof(int32_t)); }

/* The inverse of bit `from` of a register's number, at bit `to`. */
static int inverted(int number, int from, int to) { return (~number >> from & 1) << to; }

static int register_number(int vector, int half) {
    return vector == CPU_NONE        ? 0
           : vector == MASK_REGISTER ? 1 + half
           : vector >= LITERAL       ? vector - LITERAL
                                     : vector + half * CPU_VECTORS;
}

/* The byte that says rcx + rax * size, for the stream of a step. */
static uint8_t indexing(const assembler *out, int source) {
    int kind = out->list->steps[source].kind;
    return kind == CPU_READ_BYTES || kind == CPU_WRITE_BYTES ? 0x01 : out->list->doubles ? 0xc1 : 0x81;
}

static void put_vector(assembler *out, opcode op, cpu_instruction instruction) {
    int prefix = op.prefix == BY_TYPE ? out->list->doubles : op.prefix, w = op.w == BY_TYPE ? out->list->doubles : op.w;
    for (int half = 0; half <= out->wide; half++) {
        int to = register_number(instruction.to, half), first = register_number(instruction.first, half);
        int last = register_number(instruction.last, half), field = (to & 7) << 3;
        int high = inverted(to, 3, 7) | inverted(last, 4, 6) | inverted(last, 3, 5) | op.map;
        int form = w << 7 | (~first & 15) << 3 | 4 | prefix;
        if (out->wide)
            PUT(out, 0x62, high | inverted(to, 4, 4), form,
                0x40 | inverted(first, 4, 3) | register_number(instruction.mask, half), op.byte);
        else
            PUT(out, 0xc4, high, form, op.byte);
        if (instruction.source == CPU_NONE) {
            PUT(out, 0xc0 | field | (last & 7));
        } else if (out->list->steps[instruction.source].kind == CPU_CONSTANT) {
            PUT(out, field | 5);
            put_number(out, out->constants[instruction.source] - (out->next + sizeof(int32_t) + op.has_detail));
        } else if (out->list->steps[instruction.source].kind == CPU_READ_UNIFORM) {
            PUT(out, field | 1);
        } else { /* EVEX counts this displacement in whole operands */
            PUT(out, 0x44 | field, indexing(out, instruction.source), half);
        }
        if (op.has_detail)
            PUT(out, instruction.detail);
    }
}

static void put_address(assembler *out, int source) {
    const cpu_step *step = &out->list->steps[source];
    ptrdiff_t stream = (out->first_stream + (ptrdiff_t)step->detail) * (ptrdiff_t)sizeof(cpu_stream);
    PUT(out, 0x48, 0x8b, 0x8a); /* mov rcx, [rdx + ...] */
    put_number(out, stream + (ptrdiff_t)offsetof(cpu_stream, data));
    if (step->kind == CPU_READ_UNIFORM)
        return;
    PUT(out, 0x48, 0x8b, 0x82); /* mov rax, [rdx + ...]; and rax, rdi */
    put_number(out, stream + (ptrdiff_t)offsetof(cpu_stream, mask));
    PUT(out, 0x48, 0x21, 0xf8);
    if (step->kind != CPU_READ && step->kind != CPU_READ_BYTES)
        return;
    if (out->variant & CPU_STRIDED_LOADS) {
        PUT(out, 0x4c, 0x8b, 0x8a); /* mov r9, [rdx + ...]; add rcx, [r9 + r8 * 8] */
        put_number(out, stream + (ptrdiff_t)offsetof(cpu_stream, chunk_offsets));
        PUT(out, 0x4b, 0x03, 0x0c, 0xc1);
    }
    if (out->variant & CPU_PREFETCHING && !out->fetched[step->detail]) {
        PUT(out, 0x4c, 0x8b, 0x8a); /* mov r9, [rdx + ...]; add r9, rcx; prefetcht0 [r9 + rax * size + ...] */
        put_number(out, stream + (ptrdiff_t)offsetof(cpu_stream, prefetch_distance));
        PUT(out, 0x49, 0x01, 0xc9);
        for (int half = 0; half <= (out->wide && step->kind == CPU_READ); half++)
            PUT(out, 0x41, 0x0f, 0x18, 0x4c, indexing(out, source), half * LINE);
        out->fetched[step->detail] = true;
    }
}

static cpu_instruction between(int to, int last) {
    return (cpu_instruction){
        .to = (int8_t)to, .first = CPU_NONE, .last = (int8_t)last, .mask = CPU_NONE, .source = CPU_NONE};
}

/* AVX2 cannot narrow lanes, so their highest bits are spread over bytes. */
static void put_signs_as_bytes(assembler *out, int vector) {
    put_vector(out, signs_to_integer, between(LITERAL + 10, vector)); /* to r10 */
    PUT(out, 0x49, 0xbb, 1, 1, 1, 1, 1, 1, 1, 1);                     /* mov r11, ... */
    PUT(out, 0xc4, 0x42, 0xab, 0xf5, 0xd3);                           /* pdep r10, r10, r11 */
    PUT(out, out->list->doubles ? 0x44 : 0x4c, 0x89, 0x14, 0x01);     /* mov [rcx + rax], r10d or r10 */
}

/* Comparisons and selections pass through the mask registers of AVX-512. */
static void put_wide(assembler *out, opcode op, cpu_instruction instruction) {
    int to = (uint8_t)instruction.to;
    if (instruction.kind == CPU_COMPARE || instruction.kind == CPU_INTEGER_GREATER) {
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

static void put_instruction(assembler *out, cpu_instruction instruction) {
    bool doubles = out->list->doubles;
    opcode op =
        opcodes[instruction.kind == CPU_WRITE_RESULT && !(out->variant & CPU_STREAMING) ? CPU_WRITE : instruction.kind];
    if (instruction.source != CPU_NONE && out->list->steps[instruction.source].kind != CPU_CONSTANT)
        put_address(out, instruction.source);
    switch (instruction.kind) {
    case CPU_ROUND:
    case CPU_READ_BYTES:
    case CPU_WRITE_BYTES: op.byte += doubles; break;
    case CPU_INTEGER_GREATER: op = doubles ? long_greater : op; break;
    case CPU_SHIFT_LEFT:
    case CPU_SHIFT_RIGHT:
        out->compared = out->compared == instruction.to ? CPU_NONE : out->compared;
        instruction.first = instruction.to;
        instruction.to = instruction.kind == CPU_SHIFT_LEFT ? LITERAL + 6 : LITERAL + 4;
        break;
    default: break;
    }
    if (out->wide) {
        put_wide(out, op, instruction);
    } else if (instruction.kind == CPU_WRITE_BYTES) {
        put_signs_as_bytes(out, instruction.to);
    } else {
        if (instruction.kind == CPU_SELECT) {
            op = narrow_select;
            op.byte += doubles;
            instruction.detail = (uint8_t)(instruction.mask << 4);
        }
        put_vector(out, op, instruction);
    }
}

static cpu_pass_code *put_function(assembler *out, int variant, int passes) {
    out->next += -(uintptr_t)out->next % LINE;
    out->variant = variant;
    memset(out->fetched, 0, sizeof out->fetched);
    cpu_pass_code *function;
    memcpy(&function, &out->next, sizeof function);
    PUT(out, 0xf3, 0x0f, 0x1e, 0xfa); /* endbr64 */
    const uint8_t *top = out->next;
    if (variant & CPU_STRIDED_LOADS)
        PUT(out, 0x49, 0x89, 0xf8, 0x49, 0xc1, 0xe8, 5); /* mov r8, rdi; shr r8, 5 */
    for (int pass = 0; pass < passes; pass++) {
        out->first_stream = pass * CPU_STREAMS;
        out->compared = CPU_NONE;
        for (int i = 0; i < out->list->instruction_count; i++)
            put_instruction(out, out->list->instructions[i]);
    }
    PUT(out, 0x48, 0x83, 0xc7, (out->wide ? 32 : 8) >> out->list->doubles); /* add rdi, ... */
    PUT(out, 0x48, 0x39, 0xf7, 0x0f, 0x82);                                 /* cmp rdi, rsi; jb ... */
    put_number(out, top - (out->next + sizeof(int32_t)));
    PUT(out, 0xc5, 0xf8, 0x77, 0xc3); /* vzeroupper; ret */
    return function;
}

bool cpu_code_make(cpu_code *code, const cpu_steps *list, int vector_bytes, bool jams) {
    size_t function_bytes = (size_t)list->instruction_count * MOST_INSTRUCTION_BYTES + FRAME_BYTES;
    code->bytes = (size_t)list->count * LINE + (CPU_VARIANTS + (jams ? CPU_JAM : 0)) * function_bytes;
    code->pages = weft_executable_allocate(code->bytes);
    if (!code->pages)
        return false;
    assembler out = {.list = list, .next = code->pages, .wide = vector_bytes == LINE};
    for (int i = 0; i < list->count; i++) {
        out.constants[i] = out.next;
        for (int at = 0; list->steps[i].kind == CPU_CONSTANT && at < vector_bytes; at += sizeof(uint64_t))
            put(&out, &list->steps[i].detail, sizeof(uint64_t));
    }
    for (int variant = 0; variant < CPU_VARIANTS; variant++)
        code->passes[variant] = put_function(&out, variant, 1);
    code->jammed = jams ? put_function(&out, 0, CPU_JAM) : NULL;
    if (weft_executable_seal(code->pages, code->bytes))
        return true;
    cpu_code_free(code);
    return false;
}

void cpu_code_free(cpu_code *code) { weft_executable_free(code->pages, code->bytes); }
