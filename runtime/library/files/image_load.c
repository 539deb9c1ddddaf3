#include "runtime/api/primitives.h"
#include "runtime/library/files/raster.h"
#include <stdlib.h>
#include <string.h>

static weft_status decode(weft_input_stream *input, weft_raster *raster) {
    unsigned char signature[WEFT_SIGNATURE_BYTES];
    size_t count = 0;
    if (weft_input_read(input, signature, sizeof signature, &count) != WEFT_OK)
        return weft_failed();
    if (count < sizeof signature)
        return weft_fail(WEFT_ERROR_FORMAT, "it has %zu bytes, which is too few for an image", count);
    if (memcmp(signature, "\x89PNG\r\n\x1a\n", sizeof signature) == 0)
        return weft_png_read(input, raster);
    if (memcmp(signature, "\xff\xd8\xff", 3) == 0)
        return weft_jpeg_read(signature, input, raster);
    return weft_fail(WEFT_ERROR_FORMAT, "it is neither a PNG nor a JPEG file");
}

/* EXIF's orientations 1 to 4 mirror no axis, the columns, both and the rows. 5 to 8 transpose first. */
static weft_array *upload(const weft_raster *raster, int orientation) {
    weft_operation operation = weft_begin("from_host");
    int rank = raster->channels == 1 ? 2 : 3, mirror = (orientation + 3) % 4;
    const int64_t extents[] = {raster->rows, raster->columns, raster->channels}, transposed[] = {1, 0, 2};
    const weft_array *image = weft_from_host(raster->samples, raster->dtype, (weft_dims){rank, extents});
    if (orientation <= 1)
        return weft_end(operation, image);
    if (orientation > 4)
        image = weft_permute_dims(image, (weft_dims){rank, transposed});
    if (mirror > 0)
        image = weft_flip(image, mirror == 1 ? WEFT_DIMS(1) : mirror == 2 ? WEFT_DIMS(0, 1) : WEFT_DIMS(0));
    return weft_end(operation, weft_contiguous(image));
}

static weft_array *read_image(weft_input_stream input, bool upright) {
    weft_raster raster = {0};
    weft_array *image = NULL;
    if (weft_current_device() && decode(&input, &raster) == WEFT_OK)
        image = upload(&raster, upright ? raster.orientation : 1);
    free(raster.samples);
    return image;
}

static weft_array *or_blame(weft_array *image, const char *function, const char *path) {
    if (!image)
        weft_fail_in_file(function, path);
    return image;
}

weft_array *weft_load_image(const char *path, bool upright) {
    FILE *file = weft_open_for_reading(path);
    weft_array *image = file ? read_image(weft_file_input(file), upright) : NULL;
    if (file)
        fclose(file);
    return or_blame(image, "load_image", path);
}

typedef struct memory {
    const char *next;
    size_t left;
} memory;

static weft_status read_memory(void *data, size_t bytes, size_t *count, void *context) {
    memory *source = context;
    *count = bytes < source->left ? bytes : source->left;
    memcpy(data, source->next, *count);
    source->next += *count;
    source->left -= *count;
    return WEFT_OK;
}

weft_array *weft_decode_image(const void *data, size_t bytes, bool upright) {
    weft_input_stream input = {.read = read_memory, .context = &(memory){data ? data : "", bytes}, .size = -1};
    return or_blame(weft_check_pointer(data, bytes, "the data") ? read_image(input, upright) : NULL, "decode_image",
                    NULL);
}

weft_array *weft_read_image(weft_read_callback *read, void *context, bool upright) {
    weft_input_stream input = {.read = read, .context = context, .size = -1, .is_callers = true};
    return or_blame(read ? read_image(input, upright) : weft_fail_null(WEFT_ERROR_ARGUMENT, "the callback is NULL"),
                    "read_image", NULL);
}
