/* The kernels that library calls launch, captured as graphs and kept by the calls' arguments. */
#ifndef WEFT_CUDA_CAPTURES_H
#define WEFT_CUDA_CAPTURES_H

#include "plugins/cuda/graph_functions.h"
#include "plugins/cuda/replay.h"

typedef struct cuda_capture {
    CUgraph graph;    /* NULL if the call cannot be replayed */
    uint64_t kernels; /* a hash of which kernels it launches, apart from their arguments */
    uint64_t number;  /* no other capture of the queue has had it */
    cuda_library_call *call;
    size_t bytes;
    uint64_t arguments[];
} cuda_capture;

enum { CUDA_CAPTURE_BITS = 11, CUDA_MOST_CAPTURES = 1 << (CUDA_CAPTURE_BITS - 1) };

/* It starts zeroed. */
typedef struct cuda_captures {
    CUstream stream; /* nothing ever runs on it, and no other thread knows it */
    bool has_no_stream;
    int count;
    uint64_t made;
    cuda_capture *table[1 << CUDA_CAPTURE_BITS];
} cuda_captures;

/* The capture of a call, which is made if it is new. There must be room for that. NULL if that fails. */
const cuda_capture *cuda_find_capture(weft_queue *queue, cuda_captures *captures, const cuda_graph_functions *driver,
                                      cuda_library_call *call, const void *arguments, size_t bytes);

void cuda_clear_captures(cuda_captures *captures, const cuda_graph_functions *driver);

#endif
