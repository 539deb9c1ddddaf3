/* The x86-64 targets, and the encodings of what surrounds a chain's instructions: integers, jumps and calls. */
#include "plugins/cpu/chain/x86/encoding.h"

/* In the order of assembler.h. Those after the first UNSAVED must be saved for the caller. */
static const uint8_t registers[] = {X86_RDI, X86_RSI, X86_RDX, X86_RAX, X86_RCX, 8,  9, 10,
                                    11,      X86_RBX, X86_RBP, 12,      13,      14, 15};
enum { UNSAVED = 9 };

cpu_address x86_address(cpu_address address) {
    address.base = registers[address.base];
    address.index = address.index == CPU_NONE ? CPU_NONE : registers[address.index];
    return address;
}

/* The prefix of an instruction on 64 bits. */
static uint8_t prefix(int field, int index, int base) {
    return 0x48 | (field & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3;
}

static const uint8_t opcodes[] = {[CPU_SET] = 0x8b, [CPU_PLUS] = 0x03, [CPU_MINUS] = 0x2b, [CPU_MASK] = 0x23};

static void put_with_register(cpu_assembler *out, cpu_integer_operation operation, int to, int from) {
    PUT(out, prefix(registers[to], 0, registers[from]), opcodes[operation],
        0xc0 | (registers[to] & 7) << 3 | (registers[from] & 7));
}

static void put_with_number(cpu_assembler *out, cpu_integer_operation operation, int to, int number) {
    static const uint8_t forms[][2] = {[CPU_SET] = {0xc7, 0},
                                       [CPU_PLUS] = {0x83, 0},
                                       [CPU_MINUS] = {0x83, 5},
                                       [CPU_MASK] = {0x83, 4},
                                       [CPU_SHIFT_DOWN] = {0xc1, 5}};
    PUT(out, prefix(0, 0, registers[to]), forms[operation][0], 0xc0 | forms[operation][1] << 3 | (registers[to] & 7));
    cpu_put(out, &(int32_t){number}, operation == CPU_SET ? sizeof(int32_t) : 1);
}

static void put_on_memory(cpu_assembler *out, uint8_t opcode, int integer_register, cpu_address address) {
    cpu_address at = x86_address(address);
    int field = registers[integer_register], index = at.index == CPU_NONE ? X86_RSP /* which means none */ : at.index;
    bool is_plain = at.index == CPU_NONE && (at.base & 7) != X86_RSP;
    PUT(out, prefix(field, index, at.base), opcode, 0x80 | (field & 7) << 3 | (is_plain ? at.base & 7 : X86_RSP));
    if (!is_plain)
        PUT(out, x86_indexing(3, at.base, index));
    x86_put_number(out, at.displacement);
}

static void put_with_memory(cpu_assembler *out, cpu_integer_operation operation, int to, cpu_address from) {
    put_on_memory(out, opcodes[operation], to, from);
}

static void put_store(cpu_assembler *out, cpu_address to, int from) { put_on_memory(out, 0x89, from, to); }

static void put_prefetch(cpu_assembler *out, const cpu_step *step, cpu_address address) {
    cpu_address at = x86_address(address);
    for (int half = 0; half <= (x86_is_wide(out) && step->kind == CPU_READ); half++)
        PUT(out, prefix(0, at.index, at.base) & ~8, 0x0f, 0x18, 0x4c, /* prefetcht0 */
            x86_indexing(cpu_element_shift(out, step), at.base, at.index), half * CPU_LINE);
}

static void put_jump(cpu_assembler *out, cpu_condition condition, const uint8_t *to) {
    static const uint8_t jumps[] = {[CPU_BEFORE_END] = 0x82, [CPU_AT_END] = 0x83, [CPU_SOME_LEFT] = 0x85};
    if (condition != CPU_SOME_LEFT)
        PUT(out, 0x48, 0x39, 0xf7); /* cmp rdi, rsi */
    PUT(out, 0x0f, jumps[condition]);
    x86_put_number(out, to - (out->next + sizeof(int32_t)));
}

/* The old stack pointer is kept above the slots of the spilled values. They fit in a page, so the frame cannot step
 * over a guard page. */
_Static_assert((CPU_MOST_SPILLS + 2) * CPU_LINE < 4096, "the frame needs no probe");

static void begin_function(cpu_assembler *out) {
    PUT(out, 0xf3, 0x0f, 0x1e, 0xfa); /* endbr64 */
    for (int i = UNSAVED; i < out->integer_registers; i++)
        PUT(out, 0x40 | registers[i] >> 3, 0x50 | (registers[i] & 7)); /* push */
    if (out->list->spill_count == 0)
        return;
    PUT(out, 0x48, 0x89, 0xe0, 0x48, 0x83, 0xe4, 0xc0, 0x48, 0x81, 0xec); /* mov rax, rsp; and rsp, -64; sub rsp, ... */
    x86_put_number(out, (ptrdiff_t)(out->list->spill_count + 1) * CPU_LINE);
    PUT(out, 0x48, 0x89, 0x84, 0x24); /* mov [rsp + ...], rax */
    x86_put_number(out, (ptrdiff_t)out->list->spill_count * CPU_LINE);
}

static void end_function(cpu_assembler *out) {
    if (out->list->spill_count > 0) {
        PUT(out, 0x48, 0x8b, 0xa4, 0x24); /* mov rsp, [rsp + ...] */
        x86_put_number(out, (ptrdiff_t)out->list->spill_count * CPU_LINE);
    }
    for (int i = out->integer_registers - 1; i >= UNSAVED; i--)
        PUT(out, 0x40 | registers[i] >> 3, 0x58 | (registers[i] & 7)); /* pop */
    PUT(out, 0xc5, 0xf8, 0x77, 0xc3);                                  /* vzeroupper; ret */
}

static const cpu_encoder encoder = {.begin_function = begin_function,
                                    .end_function = end_function,
                                    .put_instruction = x86_put_instruction,
                                    .put_copy = x86_put_copy,
                                    .put_broadcast = x86_put_broadcast,
                                    .put_prefetch = put_prefetch,
                                    .put_with_register = put_with_register,
                                    .put_with_number = put_with_number,
                                    .put_with_memory = put_with_memory,
                                    .put_store = put_store,
                                    .put_jump = put_jump};

/* Only these have a form for one lane in memory. Other steps get a stream through a register, so that one list of
 * instructions serves for single lanes too. */
#define KIND(name) (UINT64_C(1) << CPU_##name)
#define SCALAR_KINDS \
    (KIND(ADD) | KIND(SUB) | KIND(MUL) | KIND(DIV) | KIND(LOWER) | KIND(HIGHER) | KIND(COMPARE) | KIND(FMA))

const cpu_target cpu_target_avx2 = {32,   CPU_VECTORS,  sizeof registers, CPU_PAIRED_IF_FASTER,
                                    true, SCALAR_KINDS, &encoder};
const cpu_target cpu_target_avx512 = {64, CPU_VECTORS, sizeof registers, CPU_PAIRED, true, SCALAR_KINDS, &encoder};
