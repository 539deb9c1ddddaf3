#include "plugins/cuda/green.h"

#include <pthread.h>

#if CUDA_VERSION >= 12040
/* The driver rounds a share up to its own unit, so the largest that gives enough shares is searched for. */
static CUresult take_share(CUcontext whole, unsigned part, unsigned count, CUdevResource *share) {
    CUdevResource all, *shares = calloc(count, sizeof *shares);
    CUresult code =
        shares ? CUDA_OPTIONAL(cuCtxGetDevResource)(whole, &all, CU_DEV_RESOURCE_TYPE_SM) : CUDA_ERROR_OUT_OF_MEMORY;
    unsigned made = 0;
    for (unsigned size = code == CUDA_SUCCESS ? all.sm.smCount / count : 0; size > 0 && made < count; size--) {
        made = count;
        if (CUDA_OPTIONAL(cuDevSmResourceSplitByCount)(shares, &made, &all, NULL, 0, size) != CUDA_SUCCESS)
            made = 0;
    }
    if (code == CUDA_SUCCESS && made < count)
        code = CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION;
    if (code == CUDA_SUCCESS)
        *share = shares[part];
    free(shares);
    return code;
}

/* Destroying one leaves megabytes of the driver's memory behind, so each is kept for the next use of its share. */
typedef struct green_context {
    struct green_context *next;
    CUcontext whole, context;
    CUdevice device;
    int part, count;
    unsigned compute_units;
} green_context;

static CUresult create_green(green_context *made) {
    CUdevResource share;
    CUdevResourceDesc description = NULL;
    CUgreenCtx green = NULL;
    CUresult code = made->count == 0 ? CUDA_OPTIONAL(cuCtxGetDevResource)(made->whole, &share, CU_DEV_RESOURCE_TYPE_SM)
                                     : take_share(made->whole, (unsigned)made->part, (unsigned)made->count, &share);
    if (code == CUDA_SUCCESS)
        code = CUDA_OPTIONAL(cuDevResourceGenerateDesc)(&description, &share, 1);
    if (code == CUDA_SUCCESS)
        code = CUDA_OPTIONAL(cuGreenCtxCreate)(&green, description, made->device, CU_GREEN_CTX_DEFAULT_STREAM);
    if (code != CUDA_SUCCESS)
        return code;
    made->compute_units = share.sm.smCount;
    code = CUDA_OPTIONAL(cuCtxFromGreenCtx)(&made->context, green);
    if (code != CUDA_SUCCESS)
        CUDA_OPTIONAL(cuGreenCtxDestroy)(green);
    return code;
}

CUresult cuda_green_context(weft_queue *queue, CUcontext whole, int part, int count, CUcontext *context,
                            uint32_t *compute_units) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static green_context *all;
    if (!CUDA_OPTIONAL(cuGreenCtxCreate)) /* the others came with it */
        return CUDA_ERROR_NOT_SUPPORTED;
    pthread_mutex_lock(&lock);
    green_context *found = all;
    while (found &&
           !(found->whole == whole && found->device == queue->device && found->part == part && found->count == count))
        found = found->next;
    CUresult code = CUDA_SUCCESS;
    if (!found) {
        if ((found = malloc(sizeof *found)))
            *found = (green_context){all, whole, NULL, queue->device, part, count, 0};
        code = found ? create_green(found) : CUDA_ERROR_OUT_OF_MEMORY;
        if (code == CUDA_SUCCESS) {
            all = found;
            queue->retains_primary = false; /* the green context needs it for good */
        } else {
            free(found);
        }
    }
    if (code == CUDA_SUCCESS) {
        *context = found->context;
        *compute_units = found->compute_units;
    }
    pthread_mutex_unlock(&lock);
    return code;
}

void cuda_set_kernel_context(CUDA_KERNEL_NODE_PARAMS *kernel, CUcontext context) { kernel->ctx = context; }
#else
CUresult cuda_green_context(weft_queue *queue, CUcontext whole, int part, int count, CUcontext *context,
                            uint32_t *compute_units) {
    (void)queue, (void)whole, (void)part, (void)count, (void)context, (void)compute_units;
    return CUDA_ERROR_NOT_SUPPORTED;
}

void cuda_set_kernel_context(CUDA_KERNEL_NODE_PARAMS *kernel, CUcontext context) { (void)kernel, (void)context; }
#endif
