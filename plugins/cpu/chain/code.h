/* Machine code for one pass over blocks of lanes. */
#ifndef WEFT_CPU_CHAIN_CODE_H
#define WEFT_CPU_CHAIN_CODE_H

#include "plugins/cpu/chain/steps.h"
#include <stddef.h>

enum { CPU_STREAMS = 76, CPU_JAM = 4 };

/* Lane number n of a stream is element (n & mask) of `data`. */
typedef struct cpu_stream {
    const char *data;
    size_t mask;
    const ptrdiff_t *chunk_offsets; /* for a read in scattered code: bytes to add, for each chunk */
    ptrdiff_t prefetch_distance;    /* for a read in code that fetches ahead: by how many bytes */
} cpu_stream;

/* From `first` to `end` are a whole number of chunks, and not 0. */
typedef void cpu_pass_code(size_t first, size_t end, const cpu_stream *streams);

/* A pass is made for each combination of these. */
enum { CPU_STREAMING = 1, CPU_STRIDED_LOADS = 2, CPU_PREFETCHING = 4, CPU_VARIANTS = 8 };

typedef struct cpu_code {
    cpu_pass_code *passes[CPU_VARIANTS];
    cpu_pass_code *jammed; /* makes CPU_JAM plain passes side by side, with CPU_STREAMS streams for each; may be NULL */
    void *pages;
    size_t bytes;
} cpu_code;

/* `vector_bytes` is 32 for AVX2 or 64 for AVX-512. False if the system gives no executable memory. */
bool cpu_code_make(cpu_code *code, const cpu_steps *list, int vector_bytes, bool jams);
void cpu_code_free(cpu_code *code);

#endif
