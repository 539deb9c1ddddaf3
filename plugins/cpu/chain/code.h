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

/* For row code, whose streams are whole rows in memory. */
typedef struct cpu_row_streams {
    int64_t first; /* for code that `bypasses_cache`: the lane to start at, where the results are aligned to a line */
    struct {
        const char *data; /* of row 0 */
        ptrdiff_t step;   /* in bytes, from one row to the next */
        const char *row;  /* the code's own */
    } streams[CPU_STREAMS];
    _Alignas(64) char vectors[CPU_STREAMS][128]; /* the code's own */
} cpu_row_streams;

/* Computes all `width` lanes of one row, and touches no memory beyond them. A result may replace an input. */
typedef void cpu_row_code(int64_t row, int64_t width, cpu_row_streams *streams);

typedef struct cpu_row_variant {
    struct cpu_row_variant *next;
    uint64_t uniform; /* a bit for each input of which the whole row is one element */
    bool bypasses_cache;
    cpu_row_code *run;
    void *pages;
    size_t bytes;
} cpu_row_variant;

/* The lanes in one round of a chain's loop. A row has at least so many. */
static inline int cpu_lanes_at_once(const cpu_steps *list, int vector_bytes) {
    return (vector_bytes == 64 || list->paired ? 2 : 1) * vector_bytes / (list->doubles ? 8 : 4);
}

/* Makes the code for `variant->uniform`, of a list that reads and writes no bytes. False as for cpu_code_make. */
bool cpu_row_code_make(cpu_row_variant *variant, const cpu_steps *list, int vector_bytes);

#endif
