/* The ways to run a sequence. Each may take it that the queue's workspace has `frame_bytes` for every thread, which is
 * enough for any launch of the sequence, and that no launch has too many axes or seams for cpu_run_part. */
#ifndef WEFT_CPU_SEQUENCE_SEQUENCE_H
#define WEFT_CPU_SEQUENCE_SEQUENCE_H

#include "plugins/cpu/frame.h"

/* The number of a buffer among those that the sequence writes, or -1. */
static inline int cpu_written_buffer(const weft_sequence *sequence, const weft_buffer *buffer) {
    for (uint32_t i = 0; i < sequence->written_count; i++)
        if (sequence->buffers[i] == buffer)
            return (int)i;
    return -1;
}

/* copies.c. The same sequence without the copies that change nothing. From malloc; NULL if memory is short. */
weft_sequence *cpu_drop_redundant_copies(const weft_sequence *sequence);

/* run.c. Runs the steps from `first` up to `end` one after the other. */
void cpu_run_steps(weft_queue *queue, const weft_sequence *sequence, int first, int end);

/* tiling.c and pointwise.c. Each runs the whole sequence and returns true. Or it writes nothing and returns false, if
 * its schedule does not apply or would not pay, or if memory is short. */
bool cpu_run_tiled(weft_queue *queue, const weft_sequence *sequence, size_t frame_bytes);
bool cpu_run_pointwise(weft_queue *queue, const weft_sequence *sequence, size_t frame_bytes);

#endif
