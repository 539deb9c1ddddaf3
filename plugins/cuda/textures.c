/* Callers' textures, as CUDA arrays. CUDA joins an array and a sampler in one object, so each array keeps an object for
 * every sampler that it has been read with. */
#include "kernels/gpu/routines.h"
#include "kernels/tables.h"
#include "plugins/cuda/cuda.h"
#include <string.h>

struct weft_device_texture {
    CUarray array;
    weft_texture_format format;
    CUtexObject sampled[WEFT_GPU_SAMPLERS];
    cuda_surface surface;
};

static CUarray_format array_format(weft_dtype dtype) {
    static const CUarray_format types[WEFT_DTYPE_END] = {
        [WEFT_I8] = CU_AD_FORMAT_SIGNED_INT8,     [WEFT_I16] = CU_AD_FORMAT_SIGNED_INT16,
        [WEFT_I32] = CU_AD_FORMAT_SIGNED_INT32,   [WEFT_U8] = CU_AD_FORMAT_UNSIGNED_INT8,
        [WEFT_U16] = CU_AD_FORMAT_UNSIGNED_INT16, [WEFT_U32] = CU_AD_FORMAT_UNSIGNED_INT32,
        [WEFT_F16] = CU_AD_FORMAT_HALF,           [WEFT_F32] = CU_AD_FORMAT_FLOAT};
    return types[dtype];
}

weft_status cuda_create_texture(weft_queue *queue, const weft_texture_format *format, weft_device_texture **made) {
    weft_device_texture *texture = calloc(1, sizeof *texture);
    if (!texture)
        return cuda_check(queue->host, CUDA_ERROR_OUT_OF_MEMORY, "make a texture");
    CUDA_ARRAY3D_DESCRIPTOR description = {.Width = format->extents[0],
                                           .Height = format->extents[1],
                                           .Depth = format->rank == 3 ? format->extents[2] : 0,
                                           .Format = array_format(format->dtype),
                                           .NumChannels = format->channels,
                                           .Flags = CUDA_ARRAY3D_SURFACE_LDST};
    texture->format = *format;
    cuda_enter(queue);
    CUresult code = CUDA_CALL(cuArray3DCreate, &texture->array, &description);
    if (code == CUDA_SUCCESS)
        *made = texture;
    else
        free(texture);
    return cuda_leave(code == CUDA_ERROR_INVALID_VALUE ? weft_gpu_texture_too_large(queue->host, format)
                                                       : cuda_check(queue->host, code, "make a texture"));
}

/* Queues a copy of all of `array` from or to row-major pixels at `address`. The context must be current. */
static CUresult copy_pixels(weft_queue *queue, CUarray array, const weft_texture_format *format, CUdeviceptr address,
                            bool to_array) {
    size_t row = format->extents[0] * format->channels * weft_dtypes[format->dtype].bytes, rows = format->extents[1];
    CUDA_MEMCPY3D copy = {.WidthInBytes = row,
                          .Height = rows,
                          .Depth = format->extents[2],
                          .srcMemoryType = to_array ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_ARRAY,
                          .srcPitch = row,
                          .srcHeight = rows,
                          .dstMemoryType = to_array ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE,
                          .dstPitch = row,
                          .dstHeight = rows};
    *(to_array ? &copy.srcDevice : &copy.dstDevice) = address;
    *(to_array ? &copy.dstArray : &copy.srcArray) = array;
    return CUDA_CALL(cuMemcpy3DAsync, &copy, queue->stream);
}

weft_status cuda_write_texture(weft_queue *queue, weft_device_texture *texture, weft_buffer *source, size_t offset) {
    cuda_enter(queue);
    CUresult code = copy_pixels(queue, texture->array, &texture->format, source->address + offset, true);
    return cuda_check_and_leave(queue, code, "fill a texture");
}

weft_status cuda_read_texture(weft_queue *queue, weft_device_texture *texture, weft_buffer *target) {
    cuda_enter(queue);
    CUresult code = copy_pixels(queue, texture->array, &texture->format, target->address, false);
    return cuda_check_and_leave(queue, code, "read a texture");
}

void cuda_discard_texture(weft_queue *queue, weft_device_texture *texture) {
    cuda_enter(queue);
    cuda.cuStreamSynchronize(queue->stream);
    for (int i = 0; i < WEFT_GPU_SAMPLERS; i++)
        if (texture->sampled[i])
            CUDA_CALL(cuTexObjectDestroy, texture->sampled[i]);
    if (texture->surface.object)
        CUDA_CALL(cuSurfObjectDestroy, texture->surface.object);
    CUDA_CALL(cuArrayDestroy, texture->array);
    cuda_leave(WEFT_OK);
    free(texture);
}

static CUDA_RESOURCE_DESC resource_of(const weft_device_texture *texture) {
    CUDA_RESOURCE_DESC resource;
    memset(&resource, 0, sizeof resource); /* all of the union, whose spare bytes the driver reads */
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = texture->array;
    return resource;
}

CUresult cuda_sampled_texture(weft_device_texture *texture, const weft_sampler *sampler, const CUtexObject **object) {
    static const CUaddress_mode modes[] = {[WEFT_ADDRESSING_EDGE] = CU_TR_ADDRESS_MODE_CLAMP,
                                           [WEFT_ADDRESSING_ZERO] = CU_TR_ADDRESS_MODE_BORDER,
                                           [WEFT_ADDRESSING_REPEAT] = CU_TR_ADDRESS_MODE_WRAP,
                                           [WEFT_ADDRESSING_MIRROR] = CU_TR_ADDRESS_MODE_MIRROR};
    CUtexObject *kept = &texture->sampled[weft_gpu_sampler_number(sampler)];
    *object = kept;
    if (*kept)
        return CUDA_SUCCESS;
    CUaddress_mode mode = modes[sampler->addressing];
    bool is_plain = weft_is_integer(texture->format.dtype) && !texture->format.normalized;
    CUDA_RESOURCE_DESC resource = resource_of(texture);
    CUDA_TEXTURE_DESC description = {.addressMode = {mode, mode, mode},
                                     .filterMode = sampler->linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT,
                                     .flags = (is_plain ? CU_TRSF_READ_AS_INTEGER : 0) |
                                              (sampler->normalized_coordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0)};
    return CUDA_CALL(cuTexObjectCreate, kept, &resource, &description, NULL);
}

CUresult cuda_written_texture(weft_device_texture *texture, const cuda_surface **surface) {
    const weft_texture_format *format = &texture->format;
    *surface = &texture->surface;
    if (texture->surface.object)
        return CUDA_SUCCESS;
    bool is_signed = weft_dtypes[format->dtype].kind == WEFT_KIND_SIGNED;
    uint32_t bytes = weft_dtypes[format->dtype].bytes;
    texture->surface =
        (cuda_surface){.channels = format->channels,
                       .channel_bytes = bytes,
                       .least = is_signed ? -1.0F : 0.0F,
                       .scale = format->normalized ? (float)((1U << (8 * bytes - is_signed)) - 1) : 0.0F};
    CUDA_RESOURCE_DESC resource = resource_of(texture);
    return CUDA_CALL(cuSurfObjectCreate, &texture->surface.object, &resource);
}
