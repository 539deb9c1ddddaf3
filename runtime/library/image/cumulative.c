/* Running totals over an image's places, and over its values. */
#include "runtime/library/core/operands.h"
#include "runtime/library/image/image.h"
#include "runtime/library/statistics/count.h"

static weft_array *summed_area_table(const weft_array *image) {
    if (!weft_check_matrices(image))
        return NULL;
    weft_dtype dtype = weft_dtype_of(image);
    weft_array *table = weft_astype(image, weft_working_dtype(dtype));
    for (int axis = 0; axis < 2; axis++)
        table = weft_cumulative_sum(table, axis, WEFT_SCAN_INCLUSIVE);
    return weft_is_half(dtype) ? weft_cast(table, dtype) : table;
}

weft_array *weft_summed_area_table(const weft_array *image) {
    weft_operation operation = weft_begin("summed_area_table");
    return weft_end(operation, summed_area_table(image));
}

static weft_array *equalize_histogram(const weft_array *image) {
    if (!weft_check_ordered(image))
        return NULL;
    weft_dtype dtype = weft_dtype_of(image), result = weft_floating_dtype(image);
    const weft_array *ranks;
    if (dtype == WEFT_U8 || dtype == WEFT_U16) {
        const weft_array *counts = weft_count_bins(image, dtype == WEFT_U8 ? 1 << 8 : 1 << 16);
        const weft_array *levels = weft_astype(image, WEFT_I64);
        ranks = weft_gather(weft_cumulative_sum(counts, 0, WEFT_SCAN_INCLUSIVE), &levels);
    } else {
        ranks = weft_searchsorted(weft_sort(image, WEFT_FLAT, false), image, true);
    }
    return weft_cast(weft_div(weft_cast(ranks, weft_working_dtype(result)), weft_scalar(weft_size(image))), result);
}

weft_array *weft_equalize_histogram(const weft_array *image) {
    weft_operation operation = weft_begin("equalize_histogram");
    return weft_end(operation, equalize_histogram(weft_strong(image, NULL)));
}
