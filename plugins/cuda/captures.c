#include "plugins/cuda/captures.h"

#include "kernels/hash.h"

/* A call with more kernels than this is long enough to hide its own launch. */
enum { MOST_KERNELS = 8 };

/* False unless the graph is kernels alone. A copy or a fill would keep a hold on memory that the pool may free. */
static bool hash_kernels(const cuda_graph_functions *driver, CUgraph graph, uint64_t *hash) {
    CUgraphNode nodes[MOST_KERNELS + 1];
    size_t count = MOST_KERNELS + 1;
    if (driver->cuGraphGetNodes(graph, nodes, &count) != CUDA_SUCCESS || count == 0 || count > MOST_KERNELS)
        return false;
    for (size_t i = 0; i < count; i++) {
        CUDA_KERNEL_NODE_PARAMS kernel;
        if (driver->cuGraphKernelNodeGetParams(nodes[i], &kernel) != CUDA_SUCCESS)
            return false;
        const uint64_t words[] = {(uintptr_t)kernel.func, kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ};
        *hash = weft_hash_words(*hash, words, sizeof words);
    }
    return true;
}

/* The relaxed mode leaves other threads free to allocate and to copy meanwhile. */
static bool record(cuda_captures *captures, const cuda_graph_functions *driver, cuda_capture *capture) {
    if ((!captures->stream && cuda.cuStreamCreate(&captures->stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS) ||
        driver->cuStreamBeginCapture(captures->stream, CU_STREAM_CAPTURE_MODE_RELAXED) != CUDA_SUCCESS)
        return false;
    bool succeeded = capture->call(captures->stream, capture->arguments) == 0;
    CUgraph graph = NULL;
    succeeded &= driver->cuStreamEndCapture(captures->stream, &graph) == CUDA_SUCCESS;
    if (succeeded && hash_kernels(driver, graph, &capture->kernels))
        capture->graph = graph;
    else if (graph)
        driver->cuGraphDestroy(graph);
    return succeeded;
}

const cuda_capture *cuda_find_capture(cuda_captures *captures, const cuda_graph_functions *driver,
                                      cuda_library_call *call, const void *arguments, size_t bytes) {
    uint64_t place = weft_hash_words(0, arguments, bytes) >> (64 - CUDA_CAPTURE_BITS);
    for (const cuda_capture *old; (old = captures->table[place]); place = (place + 1) % (1U << CUDA_CAPTURE_BITS))
        if (old->call == call && old->bytes == bytes && memcmp(old->arguments, arguments, bytes) == 0)
            return old;
    cuda_capture *capture = malloc(sizeof *capture + bytes);
    if (!capture)
        return NULL;
    *capture = (cuda_capture){.number = ++captures->made, .call = call, .bytes = bytes};
    memcpy(capture->arguments, arguments, bytes);
    if (!record(captures, driver, capture)) {
        free(capture);
        return NULL;
    }
    captures->count++;
    return captures->table[place] = capture;
}

void cuda_clear_captures(cuda_captures *captures, const cuda_graph_functions *driver) {
    for (cuda_capture **entry = captures->table; captures->count > 0; entry++) {
        if (!*entry)
            continue;
        if ((*entry)->graph)
            driver->cuGraphDestroy((*entry)->graph);
        free(*entry);
        *entry = NULL;
        captures->count--;
    }
}
