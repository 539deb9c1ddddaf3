/* A chain is a run of instructions that one piece of machine code does in one pass, with what lies between them kept in
 * vector registers. It gives the interpreter's bits. It runs in place of its last member; the others are skipped. */
#ifndef WEFT_CPU_CHAIN_CHAIN_H
#define WEFT_CPU_CHAIN_CHAIN_H

#include "plugins/cpu/chain/code.h"
#include "plugins/cpu/kernel.h"

/* The streams of its code are the inputs, and from CPU_CHAIN_INPUTS on the outputs. */
enum { CPU_CHAIN_OUTPUTS = 16, CPU_CHAIN_INPUTS = CPU_STREAMS - CPU_CHAIN_OUTPUTS };

_Static_assert(CPU_CHAIN_INPUTS <= 64, "each input has a bit");

typedef struct cpu_chain_output {
    uint16_t value;
    bool is_result; /* nothing but its STORE reads it, and it is no truth value */
    uint64_t needs; /* a bit for each input that it depends on */
} cpu_chain_output;

typedef struct cpu_chain {
    int last, input_count, output_count;
    uint16_t inputs[CPU_CHAIN_INPUTS]; /* values; a REDUCE among its members stands for its own accumulator */
    cpu_chain_output outputs[CPU_CHAIN_OUTPUTS];
    cpu_code code;
} cpu_chain;

/* Sets `is_one_chain`, and `chain`, `is_internal` and `may_be_strided` in the operations, where code can be made. */
void cpu_form_chains(weft_executable *kernel, int vector_bytes);
void cpu_free_chains(weft_executable *kernel);

#endif
