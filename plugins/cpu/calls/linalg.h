/* The calls of <weft/call_linalg.h>, one matrix at a time. linalg.c shares a stack out among the threads. */
#ifndef WEFT_CPU_LINALG_H
#define WEFT_CPU_LINALG_H

#include "plugins/cpu/calls/calls.h"
#include <weft/call_linalg.h>

typedef struct cpu_matrices {
    const weft_call *call;
    const struct cpu_lapack *lapack;
    cpu_library *library;
    int rows, columns; /* of input 0 */
    int type;          /* 0 to 3 for f32, f64, c64 and c128 */
    size_t bytes;      /* of an element */
} cpu_matrices;

/* A thread's memory: a copy of the matrix for LAPACK to destroy, results that need rearranging, and the three arrays
 * that LAPACK calls work, rwork and iwork. */
typedef enum cpu_room { ROOM_COPY, ROOM_SPARE, ROOM_WORK, ROOM_REALS, ROOM_INTEGERS, ROOM_COUNT } cpu_room;
typedef struct cpu_workspace {
    int64_t counts[ROOM_COUNT]; /* in elements of the matrix's type, but for the last two */
    void *at[ROOM_COUNT];
} cpu_workspace;

typedef struct cpu_routine {
    void (*run)(const cpu_matrices *of, int64_t matrix, const cpu_workspace *room);

    /* Fills in the counts that are not 0. NULL if the routine needs no memory. */
    void (*measure)(const cpu_matrices *of, cpu_workspace *room);
} cpu_routine;

/* The plugin's own routine for matrices so small that calling LAPACK would take longer than the work, or NULL. */
const cpu_routine *cpu_small_routine(const cpu_matrices *of);

/* LAPACK's routine. Loads the library, and sets of->lapack and of->library. */
weft_status cpu_lapack_routine(weft_queue *queue, cpu_matrices *of, const cpu_routine **routine);

/* Entry `matrix` of a view's first axis, and the size of an entry. */
static inline size_t cpu_entry_bytes(const weft_view *view) {
    return (size_t)view->strides[0] * weft_dtypes[view->dtype].bytes;
}
static inline void *cpu_entry(const weft_view *view, int64_t matrix) {
    return cpu_view_data(view) + (size_t)matrix * cpu_entry_bytes(view);
}

#endif
