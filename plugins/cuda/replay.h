/* Replay of repeated work through CUDA graphs.
 *
 * While a plan runs that has run before, launches and library calls are held back. They are then queued all at once,
 * as a graph that was made for the same kernels in the same order. Every argument is compared with the graph's and
 * patched if it differs, so nothing is assumed about what repeats. A patch takes a tenth of the time of a launch. */
#ifndef WEFT_CUDA_REPLAY_H
#define WEFT_CUDA_REPLAY_H

#include "plugins/cuda/cuda.h"

/* Sets `may_replay` from the backend's setting `replay`. */
weft_status cuda_read_replay_setting(weft_queue *queue);

/* The slots of a weft_replay_extension. These and all below need the queue's context to be current. */
void cuda_begin_replay(weft_queue *queue);
weft_status cuda_end_replay(weft_queue *queue);

/* Launches a kernel now, or holds it back. */
CUresult cuda_launch(weft_queue *queue, weft_gpu_function *function, const weft_gpu_launch *launch);

/* Queues a library's work on `stream`, and returns the library's status, which is 0 for success. It must not wait or
 * allocate, and its work must depend on nothing but `arguments`. */
typedef int cuda_library_call(CUstream stream, const void *arguments);

/* Makes that call now, or holds it back. `bytes` is a multiple of 8, and none of them may be padding. */
int cuda_call_library(weft_queue *queue, cuda_library_call *call, const void *arguments, size_t bytes);

/* The queue's stream, once all that was held back is on it. Any other use of the stream must come through here. */
CUstream cuda_stream(weft_queue *queue);

/* Drops all graphs. It must come before the end of a kernel or of a library's plan, which they may refer to. */
void cuda_forget_graphs(weft_queue *queue);

void cuda_close_replay(weft_queue *queue);

#endif
