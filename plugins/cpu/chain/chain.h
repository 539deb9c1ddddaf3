/* A chain is a run of real arithmetic that one piece of machine code does in one pass, with what lies between its
 * instructions kept in vector registers. It has only operations that IEEE 754 defines, so it gives the interpreter's
 * bits. It runs in place of its last member; the others are skipped. */
#ifndef WEFT_CPU_CHAIN_CHAIN_H
#define WEFT_CPU_CHAIN_CHAIN_H

#include "plugins/cpu/chain/code.h"
#include "plugins/cpu/kernel.h"

enum { CPU_CHAIN_INPUTS = 60, CPU_CHAIN_OUTPUTS = 16 };

/* The streams of its code are these, then the inputs, then the outputs. */
enum { CPU_SIGN_BIT, CPU_ALL_BUT_SIGN, CPU_ONE, CPU_CONSTANTS };

_Static_assert(CPU_CONSTANTS + CPU_CHAIN_INPUTS + CPU_CHAIN_OUTPUTS <= CPU_STREAMS, "a chain's streams must fit");

typedef struct cpu_chain {
    int last, input_count, output_count;
    uint16_t inputs[CPU_CHAIN_INPUTS]; /* values; a REDUCE among its members stands for its own accumulator */
    struct {
        uint16_t value;
        bool is_result; /* nothing but its STORE reads it */
        uint64_t needs; /* a bit for each input that it depends on */
    } outputs[CPU_CHAIN_OUTPUTS];
    cpu_code code;
    _Alignas(64) char constants[CPU_CONSTANTS][128];
} cpu_chain;

/* Sets `chain` and `is_internal` in a kernel's operations. Where no code can be made they stay as they are. */
void cpu_form_chains(weft_executable *kernel, int vector_bytes);
void cpu_free_chains(weft_executable *kernel);

#endif
