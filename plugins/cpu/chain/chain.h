/* A chain is a sequence of a program's instructions, its members, compiled to one loop of machine code. Intermediate
 * values stay in vector registers, and the results are bit for bit the interpreter's. The interpreter runs the chain
 * when it reaches the last member, and skips the others. */
#ifndef WEFT_CPU_CHAIN_CHAIN_H
#define WEFT_CPU_CHAIN_CHAIN_H

#include "plugins/cpu/chain/code.h"
#include "plugins/cpu/kernel.h"

_Static_assert(CPU_CHAIN_INPUTS <= 64, "each input has a bit");

typedef struct cpu_chain_output {
    uint16_t value;
    bool is_result; /* only its STORE reads it, and it is not a bool */
    uint64_t needs; /* a bit for each input that it depends on */
} cpu_chain_output;

typedef struct cpu_chain {
    int last, input_count, output_count;
    /* The values that it reads; a REDUCE that is a member stands for its own accumulator. */
    uint16_t inputs[CPU_CHAIN_INPUTS];
    cpu_chain_output outputs[CPU_CHAIN_OUTPUTS];
    cpu_code code;
    int first; /* its first member */
    /* The rest is only for a program's only chain, and describes its row code. */
    int lanes;                     /* that it takes at once */
    int instruction_count;         /* in one round, on one vector */
    cpu_row_variant *row_variants; /* made on first use */
} cpu_chain;

/* Sets `only_chain`, and `chain`, `is_internal` and `may_be_strided` in the operations, where code can be made. */
void cpu_form_chains(weft_executable *kernel, const cpu_target *target);
void cpu_free_chains(weft_executable *kernel);

/* The row code of a kernel's only chain, for the inputs that are `uniform`; NULL if it cannot be made. */
const cpu_row_variant *cpu_chain_row_code(const weft_executable *kernel, uint64_t uniform, bool bypasses_cache,
                                          const cpu_target *target);

#endif
