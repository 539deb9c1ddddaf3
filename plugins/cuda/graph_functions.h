/* The driver's functions for graphs. A driver that lacks one still runs everything, launch by launch. */
#ifndef WEFT_CUDA_GRAPH_FUNCTIONS_H
#define WEFT_CUDA_GRAPH_FUNCTIONS_H

#include "plugins/cuda/cuda.h"

/* clang-format off */
#define CUDA_GRAPH_FUNCTIONS(X) \
    X(cuGraphCreate) X(cuGraphDestroy) X(cuGraphAddKernelNode) X(cuGraphAddChildGraphNode) \
    X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuGraphExecDestroy) \
    X(cuGraphExecKernelNodeSetParams) X(cuGraphExecChildGraphNodeSetParams) \
    X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuStreamIsCapturing) \
    X(cuGraphGetNodes) X(cuGraphClone) X(cuGraphNodeFindInClone) \
    X(cuGraphKernelNodeGetParams) X(cuGraphKernelNodeSetParams)
/* clang-format on */

typedef struct cuda_graph_functions {
    CUDA_GRAPH_FUNCTIONS(WEFT_VENDOR_POINTER)
} cuda_graph_functions;

#endif
