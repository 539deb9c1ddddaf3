/* Whether a device can run Weft's kernels. */
#include "kernels/gpu/build.h"
#include "plugins/cuda/cuda.h"

static const weft_gpu_source source = {
    .text = "extern \"C\" __global__ void trial(int *result) { *result = 1; }\n", .entry = "trial", .exact = true};

/* The driver needs a compiler of its own for PTX, which containers may lack. */
static weft_status try_loading(const weft_gpu *gpu, int index) {
    weft_queue *queue = NULL;
    weft_status status = cuda_open(gpu->host, index, &queue);
    if (status != WEFT_OK)
        return status;
    weft_gpu_function *function = NULL;
    cuda_enter(queue);
    status = weft_gpu_obtain(&queue->gpu, &source, false, &function);
    if (status == WEFT_OK)
        cuda_driver.unload(queue, function);
    cuda_leave(status);
    cuda_close(queue);
    return status;
}

/* The versions tell that a cubin will load, so no context is made, which takes far longer than this compile. */
static weft_status try_compiling(const weft_gpu *gpu, int index) {
    (void)index;
    void *binary = NULL;
    size_t bytes;
    weft_status status = cuda_compile(gpu->host, &gpu->queue->target, &source, &binary, &bytes);
    free(binary);
    return status;
}

static weft_status check(const weft_host *host, int index, bool try_kernel) {
    weft_queue unopened = {.host = host};
    weft_status status = cuda_choose_device(&unopened, index);
    if (status != WEFT_OK || !try_kernel)
        return status;
    return weft_gpu_try_once(&unopened.gpu, index, unopened.target.is_ptx ? try_loading : try_compiling);
}

const weft_device_check_extension cuda_device_check = {WEFT_TABLE_HEADER(weft_device_check_extension), check};
