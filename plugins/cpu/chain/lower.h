/* The steps of each operation that a chain can hold. They give the bits of the interpreter's loops. */
#ifndef WEFT_CPU_CHAIN_LOWER_H
#define WEFT_CPU_CHAIN_LOWER_H

#include "plugins/cpu/chain/steps.h"
#include "plugins/cpu/kernel.h"

/* CPU_STEPS_OF_ONE is the most steps that one instruction lowers to, its reads and its write included. */
enum { CPU_STEPS_OF_ONE = 80, CPU_ANY_SIZE = 1 };

/* The size of the lanes in which an instruction can be lowered; CPU_ANY_SIZE if it has only truth values; else 0. */
int cpu_lane_size(const weft_outline *outline, const weft_instruction *instruction);

/* Whether it does arithmetic on integers, or converts to or from them. */
bool cpu_is_on_integers(const weft_outline *outline, const weft_instruction *instruction);

/* These add steps to a list, and give the number of the one that has the value. */
int cpu_lower_read(cpu_steps *list, int stream, const weft_instruction *value);
int cpu_lower(cpu_steps *list, const weft_outline *outline, const weft_instruction *instruction, const int *args);

void cpu_lower_write(cpu_steps *list, int stream, const weft_instruction *value, int step, bool is_result);

#endif
