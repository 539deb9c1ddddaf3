/* Time skewing: several steps of a sequence run on one part of the arrays while that is in the cache.
 *
 * A strip is a launch, or a part of it between seams, seen as a row of slabs along its first axis. All that is known of
 * a slab is the interval of each buffer that it reads or writes. That is enough to order any strips safely, whatever
 * the grid's shape, the stencil's radius or the number of fields. */
#ifndef WEFT_CPU_SEQUENCE_STRIPS_H
#define WEFT_CPU_SEQUENCE_STRIPS_H

#include "plugins/cpu/sequence/sequence.h"

/* A field is a written buffer, or one of the equal parts of a buffer that holds several arrays end to end, such as the
 * directions of a lattice. Threads and wavefronts take the same share of each field. */
enum { CPU_MOST_FIELDS = WEFT_MAX_SEQUENCE_BUFFERS };

/* Slab i touches elements of a field from `low` + i * `step` to `high` + i * `step`. */
typedef struct cpu_access {
    int field;
    bool writes;
    int64_t low, high, step; /* `step` is not negative */
} cpu_access;

typedef struct cpu_strip {
    cpu_parts parts;
    const weft_launch *launch;
    int step;             /* of the sequence */
    int64_t first, count; /* its slabs among the launch's */
    int64_t slab_size;    /* in elements */
    int access_count;
    cpu_access *accesses; /* the first is a store */
} cpu_strip;

typedef struct cpu_strips {
    int count, field_count;
    cpu_strip *strips; /* in order of their steps; from malloc, and followed by their accesses */
    int64_t lengths[CPU_MOST_FIELDS];
    int element_bytes[CPU_MOST_FIELDS];
} cpu_strips;

/* False if memory is short. */
bool cpu_find_strips(cpu_strips *all, const weft_queue *queue, const weft_sequence *sequence);

typedef struct cpu_span {
    int64_t first, end;
} cpu_span;

/* How many of a strip's slabs store to the first `share` of their field, from 0 to 1. */
int64_t cpu_slabs_before(const cpu_strips *all, const cpu_strip *strip, double share);

/* For each field, the interval that is free of the reads, and that which is free of the writes, of some slabs
 * that have not run yet. A later slab may run before those if it keeps within these. */
typedef struct cpu_clearance {
    cpu_span reads[CPU_MOST_FIELDS], writes[CPU_MOST_FIELDS];
} cpu_clearance;

void cpu_clear_all(cpu_clearance *free, const cpu_strips *all);

/* Those of `slabs` that keep within the clearance. */
cpu_span cpu_cleared_slabs(const cpu_clearance *free, const cpu_strip *strip, cpu_span slabs);

/* Narrows the clearance to keep out of `slabs`. What is left of it in each field lies around the place at `share`. */
void cpu_keep_clear_of(cpu_clearance *free, const cpu_strips *all, const cpu_strip *strip, cpu_span slabs,
                       double share);

#endif
