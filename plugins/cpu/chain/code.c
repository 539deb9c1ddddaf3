/* The x86-64 encodings. rdi holds the bytes, rsi the streams, rcx the offset and rax the address in hand. No page is
 * ever writable and executable at once. */
#include "plugins/cpu/chain/code.h"

#include <string.h>
#include <sys/mman.h>

enum { LINE = 64, MOST_STEP_BYTES = 48, FRAME_BYTES = 128, MEMORY = -1 };

typedef struct assembler {
    uint8_t *next;
    bool wide, doubles;
} assembler;

#define PUT(out, ...) put(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put(assembler *out, const void *bytes, size_t count) {
    memcpy(out->next, bytes, count);
    out->next += count;
}

static void put_number(assembler *out, int32_t number) { put(out, &number, sizeof number); }

/* The inverse of bit `from` of a register's number, at bit `to`. */
static int inverted(int number, int from, int to) { return (~number >> from & 1) << to; }

/* With AVX-512 each step runs twice: on vector n and one line, then on vector n + 16 and the next. */
static void put_vector(assembler *out, uint8_t opcode, int reg, int first, int second) {
    for (int half = 0; half <= out->wide; half++) {
        int rm = second == MEMORY ? 0 : second + half * CPU_VECTORS, unused = first == MEMORY;
        int source = unused ? 0 : first + half * CPU_VECTORS, target = reg + half * CPU_VECTORS;
        int high = inverted(target, 3, 7) | inverted(rm, 4, 6) | inverted(rm, 3, 5) | 1;
        int form = (~source & 15) << 3 | 4 | out->doubles;
        if (out->wide)
            PUT(out, 0x62, high | inverted(target, 4, 4), form | out->doubles << 7, 0x40 | inverted(source, 4, 3));
        else
            PUT(out, 0xc4, high, form);
        if (second == MEMORY)
            PUT(out, opcode, 0x40 | (target & 7) << 3, half); /* EVEX counts this displacement in vectors */
        else
            PUT(out, opcode, 0xc0 | (target & 7) << 3 | (rm & 7));
    }
}

static void put_address(assembler *out, int stream, bool uniform) {
    int32_t data = stream * (int32_t)sizeof(cpu_stream);
    PUT(out, 0x48, 0x8b, 0x86); /* mov rax, [rsi + ...] */
    put_number(out, uniform ? data : data + (int32_t)offsetof(cpu_stream, mask));
    if (!uniform) {
        PUT(out, 0x48, 0x21, 0xc8, 0x48, 0x03, 0x86); /* and rax, rcx; add rax, [rsi + ...] */
        put_number(out, data);
    }
}

static void put_step(assembler *out, cpu_step step, bool streaming, int pass) {
    static const uint8_t opcodes[] = {
        [CPU_READ] = 0x10, [CPU_READ_UNIFORM] = 0x10, [CPU_WRITE] = 0x11, [CPU_WRITE_RESULT] = 0x11,
        [CPU_ADD] = 0x58,  [CPU_SUB] = 0x5c,          [CPU_MUL] = 0x59,   [CPU_DIV] = 0x5e,
        [CPU_AND] = 0x54,  [CPU_XOR] = 0x57,          [CPU_SQRT] = 0x51};
    enum { MOVE_PAST_CACHE = 0x2b };
    if (step.kind >= CPU_ADD) {
        put_vector(out, opcodes[step.kind], step.to, step.kind == CPU_SQRT ? MEMORY : step.a, step.b);
        return;
    }
    put_address(out, pass * CPU_STREAMS + step.a, step.kind == CPU_READ_UNIFORM);
    put_vector(out, streaming && step.kind == CPU_WRITE_RESULT ? MOVE_PAST_CACHE : opcodes[step.kind], step.to, MEMORY,
               MEMORY);
}

static cpu_pass_code *put_function(assembler *out, const cpu_step *steps, int count, bool streaming, int passes) {
    out->next += -(uintptr_t)out->next % LINE;
    cpu_pass_code *function;
    memcpy(&function, &out->next, sizeof function);
    PUT(out, 0xf3, 0x0f, 0x1e, 0xfa, 0x31, 0xc9); /* endbr64; xor ecx, ecx */
    const uint8_t *top = out->next;
    for (int i = 0; i < passes * count; i++)
        put_step(out, steps[i % count], streaming, i / count);
    PUT(out, 0x48, 0x81, 0xc1); /* add rcx, ... */
    put_number(out, out->wide ? 2 * LINE : LINE / 2);
    PUT(out, 0x48, 0x39, 0xf9, 0x0f, 0x82); /* cmp rcx, rdi; jb ... */
    put_number(out, (int32_t)(top - out->next - (ptrdiff_t)sizeof(int32_t)));
    PUT(out, 0xc5, 0xf8, 0x77, 0xc3); /* vzeroupper; ret */
    return function;
}

bool cpu_code_make(cpu_code *code, const cpu_step *steps, int count, int vector_bytes, bool doubles, bool jams) {
    code->bytes = (jams ? 2 + CPU_JAM : 2) * ((size_t)count * MOST_STEP_BYTES + FRAME_BYTES);
    code->pages = mmap(NULL, code->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code->pages == MAP_FAILED)
        return false;
    assembler out = {code->pages, vector_bytes == LINE, doubles};
    code->plain = put_function(&out, steps, count, false, 1);
    code->streaming = put_function(&out, steps, count, true, 1);
    code->jammed = jams ? put_function(&out, steps, count, false, CPU_JAM) : NULL;
    if (mprotect(code->pages, code->bytes, PROT_READ | PROT_EXEC) == 0)
        return true;
    cpu_code_free(code);
    return false;
}

void cpu_code_free(cpu_code *code) { munmap(code->pages, code->bytes); }
