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
    const ptrdiff_t *chunk_offsets; /* with CPU_STRIDED_LOADS: bytes to add to each chunk's address */
    ptrdiff_t prefetch_distance;    /* with CPU_PREFETCHING: how many bytes ahead to prefetch */
} cpu_stream;

/* Computes the lanes from `first` to `end`, which must make a whole number of chunks, and at least one. */
typedef void cpu_pass_code(size_t first, size_t end, const cpu_stream *streams);

/* The code is compiled in one variant for each combination of these flags. */
enum { CPU_STREAMING = 1, CPU_STRIDED_LOADS = 2, CPU_PREFETCHING = 4, CPU_VARIANTS = 8 };

typedef struct cpu_code {
    cpu_pass_code *passes[CPU_VARIANTS];
    /* Unroll and jam: CPU_JAM passes of variant 0 in one loop, with CPU_STREAMS streams for each; may be NULL. */
    cpu_pass_code *jammed;
    void *pages;
    size_t bytes;
} cpu_code;

/* `vector_bytes` is 32 for AVX2 or 64 for AVX-512. False if the system gives no executable memory. */
bool cpu_code_make(cpu_code *code, const cpu_steps *list, int vector_bytes, bool jams);
void cpu_code_free(cpu_code *code);

#endif
