/* Writing x86-64 instructions, for the two kinds of function that a chain becomes: code.c's and row_code.c's. */
#ifndef WEFT_CPU_CHAIN_ASSEMBLER_H
#define WEFT_CPU_CHAIN_ASSEMBLER_H

#include "plugins/cpu/chain/code.h"
#include <string.h>

enum { CPU_LINE = 64, CPU_MOST_INSTRUCTION_BYTES = 112 };

enum { CPU_RAX, CPU_RCX, CPU_RDX, CPU_RBX, CPU_RSP, CPU_RBP, CPU_RSI, CPU_RDI };

/* An operand in memory. With an `index`, that counts lanes, and there is no displacement. */
typedef struct cpu_address {
    int base, index; /* integer registers; `index` is below 8, or CPU_NONE */
    ptrdiff_t displacement;
    bool is_uniform; /* both halves of a wide or paired instruction take the same vector */
} cpu_address;

typedef struct cpu_assembler {
    const cpu_steps *list;
    uint8_t *next;
    /* Of each stream, that the body takes: one lane, 16, 32, 64 or 128. For the last two, each instruction runs twice.
     * With AVX2 that is on vectors n and n + 8, and with AVX-512 on vectors n and n + 16. */
    int round_bytes;
    bool streams; /* results bypass the cache */
    const uint8_t *constants[CPU_MOST_STEPS];
    int compared; /* the vector that the mask registers repeat, or CPU_NONE */

    /* Writes the instructions that find the stream of a step, and tells where it then is. */
    cpu_address (*locate)(struct cpu_assembler *out, const cpu_step *step);
    cpu_address address; /* the latest of those */
} cpu_assembler;

/* Whether the instructions are those of AVX-512. */
static inline bool cpu_is_wide(const cpu_assembler *out) { return out->round_bytes == 2 * CPU_LINE; }

static inline void cpu_put(cpu_assembler *out, const void *bytes, size_t count) {
    memcpy(out->next, bytes, count);
    out->next += count;
}

#define PUT(out, ...) cpu_put(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline void cpu_put_number(cpu_assembler *out, ptrdiff_t number) {
    cpu_put(out, &(int32_t){(int32_t)number}, sizeof(int32_t));
}

/* The byte that says base + index * size, for the lanes of a step. */
uint8_t cpu_indexing(const cpu_assembler *out, const cpu_step *step, int base, int index);

/* The constants, which must come before any function. */
void cpu_put_constants(cpu_assembler *out);

/* Aligns the code and begins a function there. */
void *cpu_put_entry(cpu_assembler *out);

/* Makes room for the values that the list spills, using rax; and gives it up. */
void cpu_put_stack_frame(cpu_assembler *out);
void cpu_end_stack_frame(cpu_assembler *out);

/* The list's hoisted instructions. */
void cpu_put_hoisted(cpu_assembler *out);

/* The list's instructions, for one vector of lanes. */
void cpu_put_body(cpu_assembler *out);

/* Copies one round's lanes through vector 0. */
void cpu_put_copy(cpu_assembler *out, cpu_address to, cpu_address from);

/* Fills a vector in memory with one lane, likewise. */
void cpu_put_broadcast(cpu_assembler *out, cpu_address to, cpu_address from);

#endif
