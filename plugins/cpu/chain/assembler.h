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
    bool wide; /* AVX-512. Each instruction then runs twice: on vector n and one line, and on vector n + 16 and the next
                */
    bool streams; /* results bypass the cache */
    const uint8_t *constants[CPU_MOST_STEPS];
    int compared; /* the vector that the mask registers repeat, or CPU_NONE */

    /* Writes the instructions that find the stream of a step, and tells where it then is. */
    cpu_address (*locate)(struct cpu_assembler *out, const cpu_step *step);
    cpu_address address; /* the latest of those */
} cpu_assembler;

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

/* The list's instructions, for one vector of lanes. */
void cpu_put_body(cpu_assembler *out);

/* Moves vector 0 from or to memory, or fills it with one lane from there. */
typedef enum cpu_transfer { CPU_LOAD_VECTOR, CPU_STORE_VECTOR, CPU_BROADCAST } cpu_transfer;
void cpu_put_transfer(cpu_assembler *out, cpu_transfer kind, cpu_address address);

#endif
