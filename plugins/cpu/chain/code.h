/* Machine code for one pass over blocks of reals, made from a list of steps on vector registers. */
#ifndef WEFT_CPU_CHAIN_CODE_H
#define WEFT_CPU_CHAIN_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CPU_VECTORS = 16, CPU_STREAMS = 80, CPU_JAM = 4 };

typedef enum cpu_step_kind {
    CPU_READ,         /* to = stream a */
    CPU_READ_UNIFORM, /* likewise, for one that is always uniform */
    CPU_WRITE,        /* stream a = to */
    CPU_WRITE_RESULT, /* likewise; in streaming code it bypasses the cache, and must be aligned to a line */
    CPU_ADD,          /* to = a + b */
    CPU_SUB,
    CPU_MUL,
    CPU_DIV,
    CPU_AND,
    CPU_XOR,
    CPU_SQRT /* to = sqrt(b) */
} cpu_step_kind;

typedef struct cpu_step {
    uint8_t kind, to, a, b;
} cpu_step;

/* At byte `offset` of the pass, a stream is at data + (offset & mask). */
typedef struct cpu_stream {
    const char *data;
    size_t mask;
} cpu_stream;

/* `bytes` is a whole number of chunks, and not 0. */
typedef void cpu_pass_code(size_t bytes, const cpu_stream *streams);

typedef struct cpu_code {
    cpu_pass_code *plain, *streaming;
    cpu_pass_code *jammed; /* makes CPU_JAM passes side by side, with CPU_STREAMS streams for each; may be NULL */
    void *pages;
    size_t bytes;
} cpu_code;

/* `vector_bytes` is 32 for AVX2 or 64 for AVX-512. False if the system gives no executable memory. */
bool cpu_code_make(cpu_code *code, const cpu_step *steps, int count, int vector_bytes, bool doubles, bool jams);
void cpu_code_free(cpu_code *code);

#endif
