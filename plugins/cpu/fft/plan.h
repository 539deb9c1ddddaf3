/* How a transform of one length is done, and the doing of it. */
#ifndef WEFT_CPU_FFT_PLAN_H
#define WEFT_CPU_FFT_PLAN_H

#include "plugins/cpu/calls/calls.h"
#include "plugins/cpu/fft/loops.h"
#include "plugins/kit/fft_cache.h"

typedef enum cpu_fft_method {
    CPU_FFT_DIRECT,    /* one sweep, with a whole line in each lane */
    CPU_FFT_SPLIT,     /* the line as a matrix: a sweep down its columns, twiddles, and a sweep along its rows */
    CPU_FFT_BLUESTEIN, /* a convolution with a chirp, through transforms of a length with small factors */
    CPU_FFT_REAL_EVEN, /* pairs of real points as complex ones */
    CPU_FFT_REAL_ODD   /* real points as complex ones */
} cpu_fft_method;

typedef struct cpu_fft_plan {
    weft_fft_entry entry;
    cpu_fft_method method;
    int64_t length;
    cpu_fft_stages stages[2];
    cpu_roots twiddles;
    struct cpu_fft_plan *below; /* the complex transform that the last three methods rest on */
    void *table;                /* the chirp, or the factors for `split_real` */
    void *spectrum;             /* of the chirp's conjugate, divided by its length */
} cpu_fft_plan;

typedef enum cpu_fft_room {
    CPU_FFT_ROOM_TILES,
    CPU_FFT_ROOM_SPLIT,
    CPU_FFT_ROOM_BLUESTEIN,
    CPU_FFT_ROOM_REAL,
    CPU_FFT_ROOMS
} cpu_fft_room;

/* One call in progress. After the first failure nothing more is run. */
typedef struct cpu_fft_job {
    weft_queue *queue;
    weft_fft_entry **plans;
    const cpu_fft_loops *loops;
    int64_t element_bytes; /* of a complex element */
    weft_status status;
    char *rooms[CPU_FFT_ROOMS]; /* scratch memory, which every part of the call uses again */
    int64_t room_elements[CPU_FFT_ROOMS];
} cpu_fft_job;

/* Slabs of (length, inner) elements that start `pitch` bytes apart. */
typedef struct cpu_fft_slabs {
    char *data;
    int64_t pitch;
} cpu_fft_slabs;

/* The queue's plan for `lines` transforms of `length` points. It lasts until the next is asked for. NULL on failure. */
const cpu_fft_plan *cpu_fft_plan_for(cpu_fft_job *job, int64_t length, int64_t lines, bool real);

/* Transforms `outer` slabs along their first axis. Complex ones may be done in place. Real ones have an `inner` of 1.
 */
void cpu_fft_run(cpu_fft_job *job, const cpu_fft_plan *plan, cpu_fft_slabs in, cpu_fft_slabs out, int64_t outer,
                 int64_t inner, bool inverse);

#endif
