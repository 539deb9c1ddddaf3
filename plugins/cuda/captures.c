#include "plugins/cuda/captures.h"

#include "kernels/hash.h"
#include "plugins/cuda/green.h"

/* A call with more kernels than this is long enough to hide its own launch. */
enum { MOST_KERNELS = 8 };

/* While any stream of a context is captured, the driver refuses all threads a wait for that context, such as
 * cudaDeviceSynchronize. The program must not see that, so the stream is in a green context that nobody else knows. */
static bool open_stream(weft_queue *queue, cuda_captures *captures) {
    CUcontext green;
    if (!captures->stream && !captures->has_no_stream &&
        cuda_green_context(queue, queue->context, 0, 0, &green, &(uint32_t){0}) == CUDA_SUCCESS &&
        cuda.cuCtxPushCurrent(green) == CUDA_SUCCESS) {
        if (cuda.cuStreamCreate(&captures->stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS)
            captures->stream = NULL;
        cuda_leave(WEFT_OK);
    }
    captures->has_no_stream = !captures->stream;
    return captures->stream;
}

/* Fills in the capture with a copy of `graph` that runs in the queue's context: a graph with two contexts takes far
 * longer. Only kernels are taken, since a copy or a fill would keep a hold on memory that the pool may free. */
static void keep_kernels(const weft_queue *queue, const cuda_graph_functions *driver, CUgraph graph,
                         cuda_capture *capture) {
    CUgraphNode nodes[MOST_KERNELS + 1], same_node;
    size_t count = MOST_KERNELS + 1;
    CUgraph copy;
    if (driver->cuGraphGetNodes(graph, nodes, &count) != CUDA_SUCCESS || count == 0 || count > MOST_KERNELS ||
        driver->cuGraphClone(&copy, graph) != CUDA_SUCCESS)
        return;
    bool is_kept = true;
    for (size_t i = 0; is_kept && i < count; i++) {
        CUDA_KERNEL_NODE_PARAMS kernel = {0};
        is_kept = driver->cuGraphKernelNodeGetParams(nodes[i], &kernel) == CUDA_SUCCESS;
        cuda_set_kernel_context(&kernel, queue->context);
        is_kept = is_kept && driver->cuGraphNodeFindInClone(&same_node, nodes[i], copy) == CUDA_SUCCESS &&
                  driver->cuGraphKernelNodeSetParams(same_node, &kernel) == CUDA_SUCCESS;
        const uint64_t words[] = {(uintptr_t)kernel.func, kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ};
        capture->kernels = weft_hash_words(capture->kernels, words, sizeof words);
    }
    if (is_kept)
        capture->graph = copy;
    else
        driver->cuGraphDestroy(copy);
}

/* The relaxed mode leaves other threads free to allocate and to copy meanwhile. */
static bool record(weft_queue *queue, cuda_captures *captures, const cuda_graph_functions *driver,
                   cuda_capture *capture) {
    if (!open_stream(queue, captures) ||
        driver->cuStreamBeginCapture(captures->stream, CU_STREAM_CAPTURE_MODE_RELAXED) != CUDA_SUCCESS)
        return false;
    bool succeeded = capture->call(captures->stream, capture->arguments) == 0;
    CUgraph graph = NULL;
    succeeded &= driver->cuStreamEndCapture(captures->stream, &graph) == CUDA_SUCCESS;
    if (succeeded)
        keep_kernels(queue, driver, graph, capture);
    if (graph)
        driver->cuGraphDestroy(graph);
    return succeeded;
}

const cuda_capture *cuda_find_capture(weft_queue *queue, cuda_captures *captures, const cuda_graph_functions *driver,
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
    if (!record(queue, captures, driver, capture)) {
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
