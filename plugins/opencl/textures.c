/* Callers' textures, as images, and their samplers. */
#include "kernels/gpu/routines.h"
#include "plugins/opencl/opencl.h"

static cl_image_format image_format(const weft_texture_format *format) {
    static const cl_channel_type types[WEFT_DTYPE_END][2] = {[WEFT_I8] = {CL_SIGNED_INT8, CL_SNORM_INT8},
                                                             [WEFT_I16] = {CL_SIGNED_INT16, CL_SNORM_INT16},
                                                             [WEFT_U8] = {CL_UNSIGNED_INT8, CL_UNORM_INT8},
                                                             [WEFT_U16] = {CL_UNSIGNED_INT16, CL_UNORM_INT16},
                                                             [WEFT_I32] = {CL_SIGNED_INT32},
                                                             [WEFT_U32] = {CL_UNSIGNED_INT32},
                                                             [WEFT_F16] = {CL_HALF_FLOAT},
                                                             [WEFT_F32] = {CL_FLOAT}};
    return (cl_image_format){format->channels == 1   ? CL_R
                             : format->channels == 2 ? CL_RG
                                                     : CL_RGBA,
                             types[format->dtype][format->normalized != 0]};
}

/* Drivers differ in the codes with which they refuse an image, so the device is asked first. */
static bool has_format(const weft_queue *queue, cl_mem_object_type type, cl_image_format wanted) {
    enum { MOST_FORMATS = 512 };
    cl_image_format formats[MOST_FORMATS];
    cl_uint count = 0;
    clGetSupportedImageFormats(queue->context, CL_MEM_READ_WRITE, type, MOST_FORMATS, formats, &count);
    for (cl_uint i = 0; i < count && i < MOST_FORMATS; i++)
        if (formats[i].image_channel_order == wanted.image_channel_order &&
            formats[i].image_channel_data_type == wanted.image_channel_data_type)
            return true;
    return false;
}

static bool has_room_for(const weft_queue *queue, const weft_texture_format *format) {
    static const cl_device_info limits[2][3] = {
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT},
        {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH}};
    bool fits = true;
    for (uint32_t axis = 0; axis < 3 && axis < format->rank; axis++) {
        size_t most = SIZE_MAX;
        clGetDeviceInfo(queue->device, limits[format->rank == 3][axis], sizeof most, &most, NULL);
        fits &= format->extents[axis] <= most;
    }
    return fits;
}

weft_status opencl_create_texture(weft_queue *queue, const weft_texture_format *format, weft_device_texture **made) {
    const weft_host *host = queue->host;
    cl_image_format own = image_format(format);
    cl_mem_object_type type = format->rank == 2 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
    /* PoCL 3.1 lists f16 with one channel, and reads and writes it as bytes. */
    bool is_faulty = queue->is_pocl && format->dtype == WEFT_F16 && format->channels < 4;
    if (is_faulty || !has_format(queue, type, own))
        return host->fail(host, WEFT_ERROR_UNSUPPORTED,
                          "the device has no images of this type and rank with %u channels", format->channels);
    if (!has_room_for(queue, format))
        return weft_gpu_texture_too_large(host, format);
    weft_device_texture *texture = malloc(sizeof *texture);
    if (!texture)
        return opencl_check(host, CL_OUT_OF_HOST_MEMORY, "make a texture");
    *texture = (weft_device_texture){.rank = format->rank,
                                     .region = {format->extents[0], format->extents[1], format->extents[2]}};
    cl_image_desc description = {.image_type = type,
                                 .image_width = texture->region[0],
                                 .image_height = texture->region[1],
                                 .image_depth = texture->region[2]};
    cl_int code;
    if ((texture->image = clCreateImage(queue->context, CL_MEM_READ_WRITE, &own, &description, NULL, &code))) {
        *made = texture;
        return WEFT_OK;
    }
    free(texture);
    return opencl_check(host, code, "make a texture");
}

static const size_t origin[3] = {0, 0, 0};

weft_status opencl_write_texture(weft_queue *queue, weft_device_texture *texture, weft_buffer *source, size_t offset) {
    cl_int code = clEnqueueCopyBufferToImage(queue->commands, opencl_memory(source), texture->image, offset, origin,
                                             texture->region, 0, NULL, NULL);
    return opencl_check(queue->host, code == CL_SUCCESS ? opencl_submit(queue, false) : code, "fill a texture");
}

weft_status opencl_read_texture(weft_queue *queue, weft_device_texture *texture, weft_buffer *target) {
    cl_int code = clEnqueueCopyImageToBuffer(queue->commands, texture->image, opencl_memory(target), origin,
                                             texture->region, 0, 0, NULL, NULL);
    return opencl_check(queue->host, code == CL_SUCCESS ? opencl_submit(queue, false) : code, "read a texture");
}

void opencl_discard_texture(weft_queue *queue, weft_device_texture *texture) {
    (void)queue;
    clReleaseMemObject(texture->image);
    free(texture);
}

cl_sampler opencl_sampler(weft_queue *queue, const weft_sampler *sampler, cl_int *code) {
    static const cl_addressing_mode modes[] = {[WEFT_ADDRESSING_EDGE] = CL_ADDRESS_CLAMP_TO_EDGE,
                                               [WEFT_ADDRESSING_ZERO] = CL_ADDRESS_CLAMP,
                                               [WEFT_ADDRESSING_REPEAT] = CL_ADDRESS_REPEAT,
                                               [WEFT_ADDRESSING_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT};
    cl_sampler *kept = &queue->samplers[weft_gpu_sampler_number(sampler)];
    *code = CL_SUCCESS;
    if (!*kept)
        *kept = clCreateSampler(queue->context, sampler->normalized_coordinates != 0, modes[sampler->addressing],
                                sampler->linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, code);
    return *kept;
}
