#include "runtime/library/files/elements.h"

#include "runtime/api/primitives.h"
#include <stdlib.h>

/* A piece is small enough that a signal which a draft defers does not wait long. */
enum { FIRST_PIPE_BYTES = 1 << 16, PIECE_BYTES = 8 << 20 };

weft_status weft_data_bytes(weft_dtype dtype, weft_dims shape, size_t *bytes) {
    if (!weft_check_shape(shape))
        return weft_failed();
    if (__builtin_mul_overflow(weft_shape_size(shape), weft_dtype_size(dtype), bytes))
        return weft_fail(WEFT_ERROR_LIMIT, "shape %s is too large to address", weft_dims_text(shape).text);
    return WEFT_OK;
}

static weft_status wrong_length(const weft_array_info *info, size_t wanted, uint64_t found) {
    weft_text shape = weft_dims_text(weft_info_shape(info));
    if (found < wanted)
        return weft_fail(WEFT_ERROR_FORMAT, "it is truncated: %s of shape %s needs %zu bytes of data, and it has %llu",
                         weft_dtype_name(info->dtype), shape.text, wanted, (unsigned long long)found);
    return weft_fail(WEFT_ERROR_FORMAT,
                     "it goes on after the %zu bytes of data that %s of shape %s needs: it is damaged, or holds "
                     "several arrays",
                     wanted, weft_dtype_name(info->dtype), shape.text);
}

weft_status weft_measure_elements(const weft_input_stream *input, const weft_array_info *info, size_t *bytes) {
    if (weft_data_bytes(info->dtype, weft_info_shape(info), bytes) != WEFT_OK)
        return weft_failed();
    uint64_t left = (uint64_t)(input->size - input->position);
    return input->size < 0 || left == *bytes ? WEFT_OK : wrong_length(info, *bytes, left);
}

weft_status weft_reserve_elements(unsigned char **data, size_t room, size_t bytes) {
    uint64_t limit = weft_memory_limit(weft_current_device());
    if (room > limit)
        return weft_fail(WEFT_ERROR_MEMORY,
                         "its %zu bytes of data exceed the device's memory or memory_limit of %" PRIu64, bytes, limit);
    unsigned char *grown = realloc(*data, room ? room : 1);
    if (!grown)
        return weft_fail(WEFT_ERROR_MEMORY, "no host memory for its %zu bytes of data", bytes);
    *data = grown;
    return WEFT_OK;
}

/* A header may claim any size, so memory is taken only for bytes that exist: a file is measured first, and the block
 * for a pipe grows as data arrives. */
weft_status weft_read_elements(weft_input_stream *input, const weft_array_info *info, unsigned char **data) {
    size_t bytes = 0, filled = 0, count = 0;
    if (weft_measure_elements(input, info, &bytes) != WEFT_OK)
        return weft_failed();
    size_t room = input->size >= 0 || bytes < FIRST_PIPE_BYTES ? bytes : FIRST_PIPE_BYTES;
    for (;; room = room > bytes / 2 ? bytes : room * 2) {
        if (weft_reserve_elements(data, room, bytes) != WEFT_OK ||
            weft_input_read(input, *data + filled, room - filled, &count) != WEFT_OK)
            return weft_failed();
        filled += count;
        if (filled < room || filled == bytes)
            break;
    }
    if (filled == bytes && !input->is_callers) {
        if (weft_input_read(input, &(char){0}, 1, &count) != WEFT_OK)
            return weft_failed();
        filled += count;
    }
    return filled == bytes ? WEFT_OK : wrong_length(info, bytes, filled);
}

static void swap_bytes(unsigned char *data, size_t bytes, weft_dtype dtype) {
    size_t word = weft_dtype_size(dtype) / (weft_dtype_kind(dtype) == WEFT_KIND_COMPLEX ? 2 : 1);
    for (unsigned char *at = data; at < data + bytes; at += word)
        for (size_t i = 0; i < word / 2; i++) {
            unsigned char low = at[i];
            at[i] = at[word - 1 - i];
            at[word - 1 - i] = low;
        }
}

/* Fortran order is stored row-major, so that sums over it round exactly as they do for the same values in C order. */
static weft_array *from_fortran(const void *data, const weft_array_info *info) {
    weft_operation operation = weft_begin("from_host");
    int64_t axes[WEFT_MAX_RANK], extents[WEFT_MAX_RANK];
    for (int axis = 0; axis < info->rank; axis++) {
        axes[axis] = info->rank - 1 - axis;
        extents[axis] = info->extents[axes[axis]];
    }
    weft_array *reversed = weft_from_host(data, info->dtype, (weft_dims){info->rank, extents});
    weft_array *array = weft_contiguous(weft_permute_dims(reversed, (weft_dims){info->rank, axes}));
    return weft_end(operation, weft_eval(array) == WEFT_OK ? array : NULL);
}

weft_array *weft_upload_elements(unsigned char *data, const weft_array_info *info) {
    if (info->swapped)
        swap_bytes(data, (size_t)weft_shape_size(weft_info_shape(info)) * weft_dtype_size(info->dtype), info->dtype);
    return info->fortran_order ? from_fortran(data, info) : weft_from_host(data, info->dtype, weft_info_shape(info));
}

/* Selects up to `most` elements from number `first` on, as whole rows of one axis, and returns how many. Strides can
 * express such a block of any view, whereas an arbitrary run would make a transposed array be copied whole. */
static int64_t select_block(weft_dims shape, int64_t first, int64_t most, weft_layout *block) {
    weft_layout_whole(block, shape);
    block->offset = first;
    int64_t count = 1;
    for (int axis = shape.count - 1; axis >= 0; axis--) {
        int64_t extent = shape.values[axis], left = extent - first % extent;
        block->extents[axis] = most < left ? most : left;
        count *= block->extents[axis];
        most = block->extents[axis] == extent ? most / extent : 1;
        first /= extent;
    }
    return count;
}

weft_status weft_download_next(weft_download *download) {
    const weft_array *array = download->array;
    size_t bytes = weft_array_bytes(array), element = weft_dtype_size(weft_dtype_of(array));
    download->piece_bytes = 0;
    if (download->done == bytes)
        return WEFT_OK;
    if (!download->piece && !(download->piece = weft_allocate(bytes < PIECE_BYTES ? bytes : PIECE_BYTES)))
        return WEFT_ERROR_MEMORY;
    weft_layout block;
    size_t count = element * select_block(weft_shape(array), download->done / element, PIECE_BYTES / element, &block);
    download->piece_bytes = count;
    download->done += count;
    if (count == bytes)
        return weft_to_host(array, download->piece, count);

    weft_array *view = weft_as_strided(array, &block);
    weft_status status = weft_to_host(view, download->piece, count);
    weft_release(view);
    return status;
}

weft_status weft_write_elements(const weft_output *output, const weft_array *array, bool swap) {
    weft_download download = {.array = array};
    weft_status status = WEFT_OK;
    while (status == WEFT_OK && (status = weft_download_next(&download)) == WEFT_OK && download.piece_bytes > 0) {
        if (swap)
            swap_bytes(download.piece, download.piece_bytes, weft_dtype_of(array));
        status = weft_output_write(output, download.piece, download.piece_bytes);
    }
    free(download.piece);
    return status;
}
