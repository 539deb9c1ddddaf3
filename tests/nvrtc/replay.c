/* The CUDA plugin's replay, over a driver that writes down what a device would run. Whatever is held back, patched,
 * forgotten or refused, the device must get the work that was asked for, in order. */
#include "plugins/cuda/replay.h"
#include "plugins/cuda/graph_functions.h"
#include "plugins/cuda/green.h"
#include "tests/support/testing.h"
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Every kernel here takes two buffers and two words. */
typedef struct work {
    uintptr_t function;
    uint64_t groups, values[4];
} work;

enum { MOST_WORK = 1 << 16, MOST_NODES = 256, FUNCTIONS = 4, NOT_A_KERNEL = 99 };

typedef struct trace {
    size_t count;
    work items[MOST_WORK];
} trace;

static trace asked, ran;

/* A node has one kernel, or the two of a library's call. */
struct CUgraphNode_st {
    int index, count;
    work kernels[2];
};

struct CUgraph_st {
    int count;
    struct CUgraphNode_st nodes[MOST_NODES];
};

struct CUgraphExec_st {
    struct CUgraph_st copy;
};

struct CUstream_st {
    CUgraph capture;
};

static struct {
    int alive, instantiations, patches, graph_launches, direct_launches, captures;
    int refusal_odds; /* if not 0, one in so many requests about graphs fails */
    bool refuses_launches, lacks_green_contexts;
    uint64_t seed;
} driver;

static uint64_t draw(uint64_t count) {
    driver.seed = driver.seed * 6364136223846793005U + 1442695040888963407U;
    return (driver.seed >> 33) % count;
}

#define MAY_REFUSE \
    if (driver.refusal_odds && draw((uint64_t)driver.refusal_odds) == 0) \
    return CUDA_ERROR_OUT_OF_MEMORY

static void add(trace *to, work item) {
    assert_true(to->count < MOST_WORK);
    to->items[to->count++] = item;
}

static work read_kernel(CUfunction function, unsigned groups, void **parameters) {
    work item = {(uintptr_t)function, groups, {*(uint64_t *)parameters[0], *(uint64_t *)parameters[1]}};
    memcpy(item.values + 2, parameters[2], 2 * sizeof(uint64_t));
    return item;
}

static CUgraphNode append(CUgraph graph, const CUgraphNode *before, size_t count) {
    assert_true(graph->count < MOST_NODES);
    assert_true(graph->count == 0 ? count == 0 : count == 1 && *before == &graph->nodes[graph->count - 1]);
    graph->nodes[graph->count].index = graph->count;
    return &graph->nodes[graph->count++];
}

static void put_kernel(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel) {
    node->count = 1;
    node->kernels[0] = read_kernel(kernel->func, kernel->gridDimX, kernel->kernelParams);
}

static void put_child(CUgraphNode node, CUgraph child) {
    for (node->count = 0; node->count < child->count; node->count++)
        node->kernels[node->count] = child->nodes[node->count].kernels[0];
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    MAY_REFUSE;
    *graph = calloc(1, sizeof **graph);
    driver.alive++;
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    free(graph);
    driver.alive--;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *before, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS *kernel) {
    MAY_REFUSE;
    put_kernel(*node = append(graph, before, count), kernel);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *before, size_t count,
                                  CUgraph child) {
    MAY_REFUSE;
    put_child(*node = append(graph, before, count), child);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
    MAY_REFUSE;
    *executable = malloc(sizeof **executable);
    (*executable)->copy = *graph;
    driver.alive++;
    driver.instantiations++;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) { return cuGraphDestroy(&executable->copy); }

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *kernel) {
    MAY_REFUSE;
    assert_int_equal(node->kernels[0].function, (uintptr_t)kernel->func);
    put_kernel(&executable->copy.nodes[node->index], kernel);
    driver.patches++;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraph child) {
    MAY_REFUSE;
    assert_int_equal(node->count, child->count);
    put_child(&executable->copy.nodes[node->index], child);
    driver.patches++;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    MAY_REFUSE;
    for (int i = 0; i < executable->copy.count; i++)
        for (int k = 0; k < executable->copy.nodes[i].count; k++)
            add(&ran, executable->copy.nodes[i].kernels[k]);
    driver.graph_launches++;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    driver.captures++;
    return cuGraphCreate(&stream->capture, 0);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    *graph = stream->capture;
    stream->capture = NULL;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    *status = stream->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
    for (*count = 0; (int)*count < graph->count; ++*count)
        nodes[*count] = &graph->nodes[*count];
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *kernel) {
    *kernel = (CUDA_KERNEL_NODE_PARAMS){.func = cuda_pointer(node->kernels[0].function)};
    return node->kernels[0].function == NOT_A_KERNEL ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *copy, CUgraph graph) {
    CUresult code = cuGraphCreate(copy, 0);
    if (code == CUDA_SUCCESS)
        **copy = *graph;
    return code;
}

CUresult cuGraphNodeFindInClone(CUgraphNode *found, CUgraphNode node, CUgraph copy) {
    *found = copy->nodes;
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel) {
    MAY_REFUSE;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) { return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext *context) { return CUDA_SUCCESS; }

static void enqueue(CUstream stream, work item) {
    if (stream->capture)
        stream->capture->nodes[stream->capture->count++] = (struct CUgraphNode_st){.count = 1, .kernels = {item}};
    else
        add(&ran, item);
}

CUresult cuLaunchKernel(CUfunction function, unsigned groups, unsigned y, unsigned z, unsigned size, unsigned size_y,
                        unsigned size_z, unsigned shared, CUstream stream, void **parameters, void **extra) {
    if (driver.refuses_launches)
        return CUDA_ERROR_LAUNCH_FAILED;
    enqueue(stream, read_kernel(function, groups, parameters));
    driver.direct_launches++;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    *stream = calloc(1, sizeof **stream);
    driver.alive++;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
    free(stream);
    driver.alive--;
    return CUDA_SUCCESS;
}

/* What the rest of the plugin would supply. */
struct cuda_functions cuda = {.cuCtxPushCurrent = cuCtxPushCurrent,
                              .cuCtxPopCurrent = cuCtxPopCurrent,
                              .cuLaunchKernel = cuLaunchKernel,
                              .cuStreamCreate = cuStreamCreate,
                              .cuStreamDestroy = cuStreamDestroy};

void *cuda_symbol(const char *name) {
#define OFFER(function) \
    if (strcmp(name, WEFT_VENDOR_QUOTE(function)) == 0) \
        return cuda_pointer((uintptr_t)(function));
    CUDA_GRAPH_FUNCTIONS(OFFER)
    return NULL;
}

weft_status cuda_check(const weft_host *host, CUresult code, const char *action) {
    return code == CUDA_SUCCESS ? WEFT_OK : WEFT_ERROR_DEVICE;
}

CUresult cuda_green_context(weft_queue *queue, CUcontext whole, int part, int count, CUcontext *context,
                            uint32_t *compute_units) {
    *context = whole;
    return driver.lacks_green_contexts ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

void cuda_set_kernel_context(CUDA_KERNEL_NODE_PARAMS *kernel, CUcontext context) {}

static void log_nothing(const weft_host *host, weft_log_level level, const char *format, ...) {}

static weft_queue queue;
static weft_gpu_function functions[FUNCTIONS];

static int open_queue(void **state) {
    static const weft_host host = {.log = log_nothing};
    memset(&driver, 0, sizeof driver);
    asked.count = ran.count = 0;
    queue = (weft_queue){.host = &host, .may_replay = true};
    for (int i = 0; i < FUNCTIONS; i++)
        functions[i] = (weft_gpu_function){.entry = cuda_pointer((CUdeviceptr)i + 1)};
    return cuStreamCreate(&queue.stream, 0);
}

static int close_queue(void **state) {
    cuda_close_replay(&queue);
    cuStreamDestroy(queue.stream);
    return driver.alive;
}

static void launch(int function, uint64_t address, uint64_t word) {
    weft_buffer buffer = {.address = address};
    const uint64_t words[] = {7, word};
    weft_gpu_launch wanted = {1 + word % 3, 256, 2, 2, (weft_buffer *[]){NULL, &buffer}, words};
    assert_int_equal(cuda_launch(&queue, &functions[function], &wanted), CUDA_SUCCESS);
    add(&asked, (work){(uintptr_t)function + 1, wanted.groups, {0, address, 7, word}});
}

/* As a library might, it picks its kernels by the address. At one address it fails, and at another it copies. */
enum { FAILING = 13, COPYING = 14 };

static int list_library_work(uint64_t address, work *items) {
    items[0] = (work){address == COPYING ? NOT_A_KERNEL : 50 + address % 2, 1, {address}};
    items[1] = (work){60, 1, {address}};
    return address == FAILING ? 0 : 1 + (address % 4 == 0);
}

static int library(CUstream stream, const void *arguments) {
    work items[2];
    int count = list_library_work(*(const uint64_t *)arguments, items);
    for (int i = 0; i < count; i++)
        enqueue(stream, items[i]);
    return count == 0;
}

static void call(uint64_t address) {
    work items[2];
    assert_int_equal(cuda_call_library(&queue, library, &address, sizeof address), address == FAILING);
    for (int i = 0, count = list_library_work(address, items); i < count; i++)
        add(&asked, items[i]);
}

static void assert_all_has_run(void) {
    assert_int_equal(ran.count, asked.count);
    assert_memory_equal(ran.items, asked.items, asked.count * sizeof(work));
    asked.count = ran.count = 0;
}

static void end_plan(void) {
    assert_int_equal(cuda_end_replay(&queue), WEFT_OK);
    assert_all_has_run();
}

static void run_a_plan(uint64_t word, uint64_t address) {
    cuda_begin_replay(&queue);
    launch(0, 1000, 5);
    launch(1, 2000, word);
    call(address);
    launch(0, 3000, 5);
    end_plan();
}

static void only_what_has_changed_is_patched(void **state) {
    run_a_plan(1, 100);
    run_a_plan(1, 100);
    driver.instantiations = driver.graph_launches = driver.direct_launches = driver.captures = 0;
    run_a_plan(1, 100);
    assert_int_equal(driver.patches, 0);
    run_a_plan(2, 100);
    assert_int_equal(driver.patches, 1);
    run_a_plan(2, 104);
    run_a_plan(2, 100);
    assert_int_equal(driver.patches, 3);
    assert_int_equal(driver.captures, 1);
    assert_int_equal(driver.graph_launches, 4);
    assert_int_equal(driver.instantiations + driver.direct_launches, 0);
}

static void run_random_plans(void) {
    for (int plan = 0; plan < 3000; plan++) {
        uint64_t kind = draw(plan % 7 ? 3 : 200), length = kind == 2 ? 600 : 1 + kind % 40;
        if (draw(10))
            cuda_begin_replay(&queue);
        for (uint64_t i = 0; i < length; i++) {
            uint64_t what = (i * i + kind * (i + 1)) % (FUNCTIONS + 1);
            if (what < FUNCTIONS)
                launch((int)what, draw(2), draw(8) ? i : draw(100));
            else
                call(draw(8) ? 4 * draw(2000) : draw(16));
            if (draw(500) == 0) {
                cuda_stream(&queue);
                assert_all_has_run();
            }
            if (draw(50000) == 0)
                cuda_forget_graphs(&queue);
        }
        end_plan();
    }
    assert_true(driver.graph_launches > 1000 && driver.patches > 1000);
}

static void any_work_runs_in_order(void **state) { run_random_plans(); }

static void work_runs_in_order_where_graphs_are_refused(void **state) {
    driver.refusal_odds = 200;
    run_random_plans();
}

static void nothing_is_captured_without_green_contexts(void **state) {
    driver.lacks_green_contexts = true;
    run_random_plans();
    assert_int_equal(driver.captures, 0);
}

static void a_launch_that_fails_late_loses_the_device(void **state) {
    run_a_plan(1, 100);
    driver.refusal_odds = 1;
    driver.refuses_launches = true;
    cuda_begin_replay(&queue);
    launch(0, 1000, 5);
    launch(1, 1000, 5);
    assert_int_equal(cuda_end_replay(&queue), WEFT_ERROR_DEVICE);
}

static void a_stream_that_the_program_captures_gets_no_graph(void **state) {
    run_a_plan(1, 100);
    int launches = driver.graph_launches;
    cuStreamBeginCapture(queue.stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    cuda_begin_replay(&queue);
    launch(0, 1000, 5);
    launch(1, 1000, 5);
    assert_int_equal(cuda_end_replay(&queue), WEFT_OK);
    assert_int_equal(queue.stream->capture->count, 2);
    assert_int_equal(driver.graph_launches, launches);
    cuGraphDestroy(queue.stream->capture);
}

#define QUEUE_TEST(function) cmocka_unit_test_setup_teardown(function, open_queue, close_queue)

int main(void) {
    const struct CMUnitTest tests[] = {
        QUEUE_TEST(only_what_has_changed_is_patched),
        QUEUE_TEST(any_work_runs_in_order),
        QUEUE_TEST(work_runs_in_order_where_graphs_are_refused),
        QUEUE_TEST(nothing_is_captured_without_green_contexts),
        QUEUE_TEST(a_launch_that_fails_late_loses_the_device),
        QUEUE_TEST(a_stream_that_the_program_captures_gets_no_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
