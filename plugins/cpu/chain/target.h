/* What the chain compiler knows of an instruction set. All else about it is in its encoder. */
#ifndef WEFT_CPU_CHAIN_TARGET_H
#define WEFT_CPU_CHAIN_TARGET_H

#include <stdbool.h>
#include <stdint.h>

typedef struct cpu_target {
    int vector_bytes;      /* the encoder may make one vector of several registers */
    int vectors;           /* that register allocation may use: CPU_VECTORS at most */
    int integer_registers; /* likewise; assembler.h numbers them */
    /* Whether each instruction runs on two vectors: never, where half of the vectors suffice and it pays, or always. */
    enum { CPU_UNPAIRED, CPU_PAIRED_IF_FASTER, CPU_PAIRED } pairing;
    bool fma_replaces_factor; /* besides the form that replaces the addend */
    /* A bit for each kind of step that can take its last operand from a stream, even if that is a single lane. */
    uint64_t reading_kinds;
    const struct cpu_encoder *encoder;
} cpu_target;

/* The build has those of its own processor. */
extern const cpu_target cpu_target_avx2, cpu_target_avx512, cpu_target_neon;

#endif
