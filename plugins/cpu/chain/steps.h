/* The intermediate form of a chain: a list of steps in SSA form, each of which names its arguments by their index.
 * All lanes have one size, 4 or 8 bytes. A 16-bit float is held as the f32 that it equals. A truth value is a lane of
 * all ones or all zeros. */
#ifndef WEFT_CPU_CHAIN_STEPS_H
#define WEFT_CPU_CHAIN_STEPS_H

#include "plugins/cpu/chain/target.h"

enum { CPU_VECTORS = 16, CPU_MOST_STEPS = 640, CPU_MOST_SPILLS = 48 };

typedef enum cpu_step_kind {
    /* Sources produce no instruction of their own. They are loaded where another step uses them. */
    CPU_CONSTANT,     /* `detail` is eight bytes of it */
    CPU_READ,         /* stream number `detail` */
    CPU_READ_UNIFORM, /* likewise, for one that is always uniform */
    CPU_LAST_SOURCE = CPU_READ_UNIFORM,

    CPU_READ_BYTES,   /* one for each lane, widened */
    CPU_READ_WORDS,   /* likewise, two bytes for each lane */
    CPU_READ_F16,     /* likewise, and converted */
    CPU_WRITE_BYTES,  /* the lowest byte of each lane of a, which is 0 or 1 as its highest bit is */
    CPU_WRITE_WORDS,  /* each lane of a, which is a signed number of 16 bits. No later step may read a */
    CPU_WRITE_F16,    /* a, converted */
    CPU_WRITE,        /* a, to stream number `detail` */
    CPU_WRITE_RESULT, /* likewise; in streaming code it bypasses the cache, and must be aligned to a line */

    CPU_TO_F16, /* the results are packed into half a vector, which only the following kind may read */
    CPU_FROM_F16,
    CPU_MOVE,
    CPU_SQRT,
    CPU_ROUND,       /* as the cpu_rounding `detail` says */
    CPU_TO_REAL,     /* from a 32-bit integer */
    CPU_SHIFT_LEFT,  /* of a 32-bit integer, by `detail` */
    CPU_SHIFT_RIGHT, /* likewise, keeping its sign */

    CPU_ADD,
    CPU_SUB,
    CPU_MUL,
    CPU_DIV,
    CPU_LOWER,  /* a < b ? a : b */
    CPU_HIGHER, /* a > b ? a : b */
    CPU_AND,
    CPU_OR,
    CPU_XOR,
    CPU_INTEGER_ADD,
    CPU_INTEGER_SUB,
    CPU_INTEGER_MUL, /* of 32 bits */
    CPU_INTEGER_EQUAL,
    CPU_INTEGER_GREATER,
    CPU_COMPARE, /* as the cpu_relation `detail` says */

    CPU_SELECT,      /* a ? b : c */
    CPU_FMA,         /* a * b + c. As an instruction: to * first + last */
    CPU_FMA_SWAPPED, /* only as an instruction: to * last + first */
    CPU_FMA_ONTO,    /* only as an instruction: first * last + to */
    CPU_STEP_KINDS
} cpu_step_kind;

/* For a step on a stream whose elements are smaller than a lane: their bytes. Otherwise 0. */
static inline int cpu_narrow_bytes(cpu_step_kind kind) {
    return kind == CPU_READ_BYTES || kind == CPU_WRITE_BYTES ? 1
           : kind >= CPU_READ_WORDS && kind <= CPU_WRITE_F16 ? 2
                                                             : 0;
}

static inline bool cpu_reads_lanes(cpu_step_kind kind) {
    return kind == CPU_READ || (kind >= CPU_READ_BYTES && kind <= CPU_READ_F16);
}

static inline bool cpu_writes_lanes(cpu_step_kind kind) { return kind >= CPU_WRITE_BYTES && kind <= CPU_WRITE_RESULT; }

_Static_assert(CPU_STEP_KINDS <= 64, "a target has a bit for each");

typedef enum cpu_rounding { CPU_TO_NEAREST, CPU_DOWN, CPU_UP, CPU_TO_ZERO } cpu_rounding;

/* With a NaN, only CPU_NOT_EQUAL holds. */
typedef enum cpu_relation {
    CPU_EQUAL,
    CPU_NOT_EQUAL,
    CPU_LESS,
    CPU_LESS_EQUAL,
    CPU_GREATER,
    CPU_GREATER_EQUAL
} cpu_relation;

enum { CPU_NONE = -1 };

typedef struct cpu_step {
    uint8_t kind;
    int16_t args[3]; /* a, b and c, or CPU_NONE */
    uint64_t detail;
} cpu_step;

/* A machine instruction: a step with its vector registers assigned. Its last operand may instead be a source in
 * memory. */
typedef struct cpu_instruction {
    uint8_t kind, detail;
    int8_t to, first, last, mask; /* vectors, or CPU_NONE. A write takes its value from `to` */
    int16_t source;               /* the step that stands for `last`, or CPU_NONE */
} cpu_instruction;

typedef struct cpu_steps {
    const cpu_target *target;
    bool doubles;
    bool paired; /* each instruction runs on two vectors, so it has half of the registers */
    int count, instruction_count, spill_count;
    int hoisted_count, used_vectors;
    cpu_instruction hoisted[CPU_VECTORS]; /* run once, before the loop */
    int8_t spill_slots[CPU_MOST_STEPS];   /* where on the stack the value of a step is saved, or CPU_NONE */
    cpu_step steps[CPU_MOST_STEPS];
    cpu_step program_order[CPU_MOST_STEPS]; /* the steps before they were reordered */
    cpu_instruction instructions[4 * CPU_MOST_STEPS];
} cpu_steps;

/* Allocates registers and lists the instructions. Returns how many steps were done before the registers ran out. The
 * instructions are valid only if that is all of them. */
int cpu_assign_vectors(cpu_steps *list);

/* order.c. Saves the steps in `program_order`, and puts them in an order that hides their latency. Only a program with
 * one store may overwrite an input, so reads and writes need no order but that of their values. */
void cpu_reorder_steps(cpu_steps *list);

/* For CPU_PAIRED_IF_FASTER, after cpu_assign_vectors has succeeded. Each instruction of a long chain waits for the one
 * before, and the processor does not look far enough ahead to overlap it with the next lanes. So if few values need
 * spilling, this makes the list `paired`, and reorders it. A short chain gains too, since the two vectors share the
 * instructions that find each stream; but not as row code, which keeps its streams in registers and must suit short
 * rows. */
void cpu_pair_vectors(cpu_steps *list, bool for_rows);

/* Last of all: keeps constants and scalars in the registers that the instructions leave free, and sets `used_vectors`.
 */
void cpu_hoist_invariants(cpu_steps *list);

#endif
