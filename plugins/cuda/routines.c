/* Callers' kernels. */
#include "kernels/gpu/routines.h"
#include "plugins/cuda/cuda.h"

/* The dynamic shared memory that a kernel may have without asking. */
enum { PLAIN_LOCAL_BYTES = 48 << 10 };

struct weft_routine {
    weft_gpu_function *function;
    bool portable;
    bool described; /* drivers before 12.4 do not tell of parameters */
    size_t parameter_count, sizes[WEFT_MAX_KERNEL_ARGUMENTS];
    uint32_t local_room;
};

static void study(const weft_queue *queue, weft_routine *routine) {
    CUfunction entry = routine->function->entry;
    CUresult (*describe)(CUfunction, size_t, size_t *, size_t *) =
        (__typeof__(describe))cuda_symbol("cuFuncGetParamInfo");
    routine->described = describe != NULL;
    for (size_t offset, size; describe && describe(entry, routine->parameter_count, &offset, &size) == CUDA_SUCCESS;
         routine->parameter_count++)
        if (routine->parameter_count < WEFT_MAX_KERNEL_ARGUMENTS)
            routine->sizes[routine->parameter_count] = size;
    int most = PLAIN_LOCAL_BYTES, taken = 0;
    cuda.cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, queue->device);
    cuda.cuFuncGetAttribute(&taken, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, entry);
    bool raised =
        cuda.cuFuncSetAttribute(entry, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most - taken) == CUDA_SUCCESS;
    routine->local_room = (uint32_t)((raised ? most : PLAIN_LOCAL_BYTES) - taken);
}

static weft_status build(weft_queue *queue, const weft_kernel_source *source, weft_routine **built) {
    weft_routine *routine = calloc(1, sizeof *routine);
    if (!routine)
        return cuda_check(queue->host, CUDA_ERROR_OUT_OF_MEMORY, "build a kernel");
    routine->portable = source->language == WEFT_LANGUAGE_PORTABLE;
    cuda_enter(queue);
    weft_status status = weft_gpu_build_routine(&queue->gpu, WEFT_LANGUAGE_CUDA, source, &routine->function);
    if (status == WEFT_OK)
        study(queue, *built = routine);
    else
        free(routine);
    return cuda_leave(status);
}

/* Points `parameters` at the value of each. Local memory is one only in the portable dialect, as its offset. */
static weft_status gather(const weft_queue *queue, const weft_routine *routine, const weft_argument *arguments,
                          weft_buffer *const *buffers, size_t count, const uint32_t *offsets, const void **parameters) {
    static const CUdeviceptr none = 0;
    size_t given = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_value = arguments[i].kind == WEFT_ARGUMENT_VALUE, is_local = arguments[i].kind == WEFT_ARGUMENT_LOCAL;
        if (is_local && !routine->portable)
            continue;
        size_t bytes = is_value ? arguments[i].bytes : is_local ? sizeof *offsets : sizeof none;
        if (given < routine->parameter_count && bytes != routine->sizes[given])
            return weft_gpu_wrong_size(queue->host, i, routine->sizes[given], bytes);
        const void *address = buffers[i] ? &buffers[i]->address : &none;
        parameters[given++] = is_value ? arguments[i].value : is_local ? &offsets[i] : address;
    }
    return routine->described ? weft_gpu_check_count(&queue->gpu, given, routine->parameter_count) : WEFT_OK;
}

static weft_status launch(weft_queue *queue, weft_routine *routine, const weft_geometry *geometry,
                          const weft_argument *arguments, weft_buffer *const *buffers, size_t count) {
    uint32_t offsets[WEFT_MAX_KERNEL_ARGUMENTS], local_bytes;
    const void *parameters[WEFT_MAX_KERNEL_ARGUMENTS] = {NULL};
    weft_status status =
        weft_gpu_place_locals(&queue->gpu, arguments, count, routine->local_room, offsets, &local_bytes);
    if (status != WEFT_OK ||
        (status = gather(queue, routine, arguments, buffers, count, offsets, parameters)) != WEFT_OK)
        return status;
    const uint32_t *groups = geometry->groups, *size = geometry->group_size;
    cuda_enter(queue);
    CUresult code = cuda.cuLaunchKernel(routine->function->entry, groups[0], groups[1], groups[2], size[0], size[1],
                                        size[2], local_bytes, queue->stream, (void **)parameters, NULL);
    return cuda_leave(code == CUDA_ERROR_INVALID_VALUE || code == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
                          ? cuda_fail(queue->host, WEFT_ERROR_ARGUMENT, code, "take the geometry")
                          : cuda_check(queue->host, code, "launch a kernel"));
}

static void discard(weft_queue *queue, weft_routine *routine) {
    cuda_enter(queue);
    cuda_driver.unload(queue, routine->function);
    cuda_leave(WEFT_OK);
    free(routine);
}

const weft_kernels_extension cuda_routines = {WEFT_TABLE_HEADER(weft_kernels_extension), build, launch, discard, NULL};
