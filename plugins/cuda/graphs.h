/* Executable graphs, each a chain of kernels and captured calls, kept by what those are. */
#ifndef WEFT_CUDA_GRAPHS_H
#define WEFT_CUDA_GRAPHS_H

#include "plugins/cuda/captures.h"

/* A kernel's launch, or a library's call. */
typedef struct cuda_command {
    CUfunction function; /* NULL for a call */
    uint64_t kernels;    /* of a call, its capture's */
    uint32_t buffer_count;
    /* A kernel's words are its groups, its group size, its buffers' addresses and then its own words. A call has one:
     * its capture's number. */
    uint32_t word_count;
} cuda_command;

enum { CUDA_MOST_COMMANDS = 256, CUDA_MOST_WORDS = 1 << 14, CUDA_GEOMETRY_WORDS = 2 };

typedef struct cuda_commands {
    int count, word_count;
    cuda_command commands[CUDA_MOST_COMMANDS];
    const cuda_capture *captures[CUDA_MOST_COMMANDS]; /* of those that are calls */
    uint64_t words[CUDA_MOST_WORDS];                  /* of each in turn */
} cuda_commands;

/* The launch that a kernel's command stands for. `parameters` has room for WEFT_GPU_MAX_BUFFERS + 1. */
CUDA_KERNEL_NODE_PARAMS cuda_kernel_of(const cuda_command *command, const uint64_t *words, void **parameters);

/* A list with the most recently used first, which starts as NULL. */
typedef struct cuda_graph cuda_graph;

/* Queues the commands as one graph. False if that cannot be done, and then none of them is queued. */
bool cuda_launch_as_graph(cuda_graph **graphs, const cuda_graph_functions *driver, const cuda_commands *list,
                          CUstream stream);

void cuda_clear_graphs(cuda_graph **graphs, const cuda_graph_functions *driver);

#endif
