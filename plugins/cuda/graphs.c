#include "plugins/cuda/graphs.h"

#include <string.h>

/* The driver keeps a few kilobytes for each node, on the host and on the device. */
enum { MOST_NODES = 4096, MOST_GRAPHS = 128 };

struct cuda_graph {
    cuda_graph *next;
    CUgraph graph; /* it owns the nodes, by which the executable is patched */
    CUgraphExec executable;
    int count;
    CUgraphNode *nodes;
    uint64_t *words; /* as the executable has them */
    cuda_command commands[];
};

CUDA_KERNEL_NODE_PARAMS cuda_kernel_of(const cuda_command *command, const uint64_t *words, void **parameters) {
    for (uint32_t i = 0; i <= command->buffer_count; i++)
        parameters[i] = (void *)(words + CUDA_GEOMETRY_WORDS + i);
    return (CUDA_KERNEL_NODE_PARAMS){.func = command->function,
                                     .gridDimX = (unsigned)words[0],
                                     .gridDimY = 1,
                                     .gridDimZ = 1,
                                     .blockDimX = (unsigned)words[1],
                                     .blockDimY = 1,
                                     .blockDimZ = 1,
                                     .kernelParams = parameters};
}

/* The driver lets a launch that is under way finish first. */
static void drop_first(cuda_graph **graphs, const cuda_graph_functions *driver) {
    cuda_graph *old = *graphs;
    *graphs = old->next;
    if (old->executable)
        driver->cuGraphExecDestroy(old->executable);
    if (old->graph)
        driver->cuGraphDestroy(old->graph);
    free(old);
}

void cuda_clear_graphs(cuda_graph **graphs, const cuda_graph_functions *driver) {
    while (*graphs)
        drop_first(graphs, driver);
}

static CUresult instantiate(cuda_graph *made, const cuda_graph_functions *driver, const cuda_commands *list) {
    CUresult code = driver->cuGraphCreate(&made->graph, 0);
    const uint64_t *words = list->words;
    for (int i = 0; code == CUDA_SUCCESS && i < list->count; words += list->commands[i++].word_count) {
        const CUgraphNode *before = i > 0 ? &made->nodes[i - 1] : NULL;
        if (list->commands[i].function) {
            void *parameters[WEFT_GPU_MAX_BUFFERS + 1];
            CUDA_KERNEL_NODE_PARAMS kernel = cuda_kernel_of(&list->commands[i], words, parameters);
            code = driver->cuGraphAddKernelNode(&made->nodes[i], made->graph, before, i > 0, &kernel);
        } else {
            code =
                driver->cuGraphAddChildGraphNode(&made->nodes[i], made->graph, before, i > 0, list->captures[i]->graph);
        }
    }
    return code == CUDA_SUCCESS ? driver->cuGraphInstantiateWithFlags(&made->executable, made->graph, 0) : code;
}

/* Launches that were queued earlier keep the arguments that they had. */
static CUresult patch(cuda_graph *graph, const cuda_graph_functions *driver, const cuda_commands *list) {
    CUresult code = CUDA_SUCCESS;
    for (int i = 0, at = 0; code == CUDA_SUCCESS && i < list->count; at += (int)list->commands[i++].word_count) {
        if (memcmp(graph->words + at, list->words + at, list->commands[i].word_count * sizeof(uint64_t)) == 0)
            continue;
        if (list->commands[i].function) {
            void *parameters[WEFT_GPU_MAX_BUFFERS + 1];
            CUDA_KERNEL_NODE_PARAMS kernel = cuda_kernel_of(&list->commands[i], list->words + at, parameters);
            code = driver->cuGraphExecKernelNodeSetParams(graph->executable, graph->nodes[i], &kernel);
        } else {
            code = driver->cuGraphExecChildGraphNodeSetParams(graph->executable, graph->nodes[i],
                                                              list->captures[i]->graph);
        }
    }
    return code;
}

/* Takes the graph for these commands out of the list, if it has one. */
static cuda_graph *take(cuda_graph **link, const cuda_commands *list) {
    size_t bytes = (size_t)list->count * sizeof *list->commands;
    while (*link && ((*link)->count != list->count || memcmp((*link)->commands, list->commands, bytes) != 0))
        link = &(*link)->next;
    cuda_graph *found = *link;
    if (found)
        *link = found->next;
    return found;
}

static void make_room(cuda_graph **link, const cuda_graph_functions *driver, int nodes) {
    for (int graphs = 1; *link && graphs < MOST_GRAPHS && (nodes += (*link)->count) <= MOST_NODES; graphs++)
        link = &(*link)->next;
    cuda_clear_graphs(link, driver);
}

static cuda_graph *allocate(const cuda_commands *list) {
    size_t count = (size_t)list->count;
    cuda_graph *made = malloc(sizeof *made + count * (sizeof(cuda_command) + sizeof(CUgraphNode)) +
                              (size_t)list->word_count * sizeof(uint64_t));
    if (!made)
        return NULL;
    *made = (cuda_graph){.count = list->count, .nodes = (CUgraphNode *)(made->commands + count)};
    made->words = (uint64_t *)(made->nodes + count);
    memcpy(made->commands, list->commands, count * sizeof *list->commands);
    return made;
}

bool cuda_launch_as_graph(cuda_graph **graphs, const cuda_graph_functions *driver, const cuda_commands *list,
                          CUstream stream) {
    cuda_graph *graph = take(graphs, list);
    if (!graph) {
        make_room(graphs, driver, list->count);
        if (!(graph = allocate(list)))
            return false;
    }
    graph->next = *graphs;
    *graphs = graph;
    CUresult code = graph->executable ? patch(graph, driver, list) : instantiate(graph, driver, list);
    memcpy(graph->words, list->words, (size_t)list->word_count * sizeof *list->words);
    if (code == CUDA_SUCCESS && driver->cuGraphLaunch(graph->executable, stream) == CUDA_SUCCESS)
        return true;
    drop_first(graphs, driver);
    return false;
}
