#include "plugins/cuda/replay.h"

#include "plugins/cuda/graphs.h"
#include "plugins/kit/settings.h"
#include <string.h>

/* For a single command, a graph gains nothing. */
enum { LEAST_COMMANDS = 2 };

struct cuda_replay {
    cuda_graph_functions driver;
    bool holds;
    CUresult failure; /* of the first command that was held back and then could not be queued */
    cuda_graph *graphs;
    cuda_captures captures;
    cuda_commands held;
};

weft_status cuda_read_replay_setting(weft_queue *queue) {
    return weft_read_switch(queue->host, "replay", &queue->may_replay);
}

static struct cuda_replay *open_replay(void) {
    struct cuda_replay *replay = calloc(1, sizeof *replay);
    bool is_whole = replay != NULL;
#define FIND(function) is_whole = is_whole && (replay->driver.function = CUDA_OPTIONAL(function));
    CUDA_GRAPH_FUNCTIONS(FIND)
#undef FIND
    if (is_whole)
        return replay;
    free(replay);
    return NULL;
}

/* A program that has the stream's handle may be capturing it, and a graph cannot be launched into a capture. */
void cuda_begin_replay(weft_queue *queue) {
    queue->may_replay = queue->may_replay && (queue->replay || (queue->replay = open_replay()));
    if (!queue->may_replay)
        return;
    CUstreamCaptureStatus capture;
    queue->replay->holds = queue->replay->driver.cuStreamIsCapturing(queue->stream, &capture) == CUDA_SUCCESS &&
                           capture == CU_STREAM_CAPTURE_STATUS_NONE;
}

static CUresult launch_now(const weft_queue *queue, const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return cuda.cuLaunchKernel(kernel->func, kernel->gridDimX, 1, 1, kernel->blockDimX, 1, 1, 0, queue->stream,
                               kernel->kernelParams, NULL);
}

static CUresult queue_one_by_one(const weft_queue *queue, const cuda_commands *list) {
    CUresult code = CUDA_SUCCESS;
    const uint64_t *words = list->words;
    for (int i = 0; code == CUDA_SUCCESS && i < list->count; words += list->commands[i++].word_count) {
        if (list->commands[i].function) {
            void *parameters[WEFT_GPU_MAX_BUFFERS + 1];
            CUDA_KERNEL_NODE_PARAMS kernel = cuda_kernel_of(&list->commands[i], words, parameters);
            code = launch_now(queue, &kernel);
        } else if (list->captures[i]->call(queue->stream, list->captures[i]->arguments) != 0) {
            code = CUDA_ERROR_LAUNCH_FAILED;
        }
    }
    return code;
}

CUstream cuda_stream(weft_queue *queue) {
    struct cuda_replay *replay = queue->replay;
    if (!replay || replay->held.count == 0)
        return queue->stream;
    cuda_commands *list = &replay->held;
    if (list->count >= LEAST_COMMANDS && cuda_launch_as_graph(&replay->graphs, &replay->driver, list, queue->stream))
        queue->host->log(queue->host, WEFT_LOG_TRACE, "a graph replays %d launches", list->count);
    else if (replay->failure == CUDA_SUCCESS)
        replay->failure = queue_one_by_one(queue, list);
    list->count = list->word_count = 0;
    return queue->stream;
}

weft_status cuda_end_replay(weft_queue *queue) {
    if (!queue->replay)
        return WEFT_OK;
    cuda_stream(queue);
    queue->replay->holds = false;
    if (queue->replay->failure == CUDA_SUCCESS)
        return WEFT_OK;
    cuda_check(queue->host, queue->replay->failure, "launch work that it had taken before");
    return WEFT_ERROR_DEVICE;
}

/* Adds a command to those that are held back, and returns the room for its words. */
static uint64_t *hold(weft_queue *queue, cuda_command command, const cuda_capture *capture) {
    cuda_commands *list = &queue->replay->held;
    if (list->count == CUDA_MOST_COMMANDS || list->word_count + command.word_count > CUDA_MOST_WORDS)
        cuda_stream(queue);
    list->captures[list->count] = capture;
    list->commands[list->count++] = command;
    list->word_count += (int)command.word_count;
    return list->words + list->word_count - command.word_count;
}

static uint64_t address_of(const weft_buffer *buffer) { return buffer ? buffer->address : 0; }

/* A kernel's first launch may need memory for its code and its stack, and a lack of that must be told at once. */
CUresult cuda_launch(weft_queue *queue, weft_gpu_function *function, const weft_gpu_launch *launch) {
    uint32_t leading = CUDA_GEOMETRY_WORDS + launch->buffer_count;
    cuda_command command = {function->entry, 0, launch->buffer_count, leading + launch->word_count};
    bool is_held = queue->replay && queue->replay->holds && function->has_run;
    uint64_t own[CUDA_GEOMETRY_WORDS + WEFT_GPU_MAX_BUFFERS], *words = is_held ? hold(queue, command, NULL) : own;
    words[0] = launch->groups;
    words[1] = launch->group_size;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        words[CUDA_GEOMETRY_WORDS + i] = address_of(launch->buffers[i]);
    if (is_held) {
        memcpy(words + leading, launch->words, launch->word_count * sizeof *words);
        return CUDA_SUCCESS;
    }
    void *parameters[WEFT_GPU_MAX_BUFFERS + 1];
    CUDA_KERNEL_NODE_PARAMS kernel = cuda_kernel_of(&command, words, parameters);
    parameters[launch->buffer_count] = (void *)launch->words;
    cuda_stream(queue);
    CUresult code = launch_now(queue, &kernel);
    function->has_run |= code == CUDA_SUCCESS;
    return code;
}

/* A call that fails while it is captured is made again in the usual way, which tells why. */
int cuda_call_library(weft_queue *queue, cuda_library_call *call, const void *arguments, size_t bytes) {
    struct cuda_replay *replay = queue->replay;
    if (!replay || !replay->holds)
        return call(cuda_stream(queue), arguments);
    if (replay->captures.count == CUDA_MOST_CAPTURES) {
        cuda_stream(queue);
        cuda_clear_captures(&replay->captures, &replay->driver);
    }
    const cuda_capture *capture = cuda_find_capture(queue, &replay->captures, &replay->driver, call, arguments, bytes);
    if (!capture || !capture->graph)
        return call(cuda_stream(queue), arguments);
    *hold(queue, (cuda_command){NULL, capture->kernels, 0, 1}, capture) = capture->number;
    return 0;
}

void cuda_forget_graphs(weft_queue *queue) {
    if (!queue->replay)
        return;
    cuda_stream(queue);
    cuda_clear_graphs(&queue->replay->graphs, &queue->replay->driver);
    cuda_clear_captures(&queue->replay->captures, &queue->replay->driver);
}

void cuda_close_replay(weft_queue *queue) {
    cuda_forget_graphs(queue);
    if (queue->replay && queue->replay->captures.stream)
        cuda.cuStreamDestroy(queue->replay->captures.stream);
    free(queue->replay);
    queue->replay = NULL;
}
