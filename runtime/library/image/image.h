/* What the image operations share. The rules are those of core/operands.h. */
#ifndef WEFT_LIBRARY_IMAGE_IMAGE_H
#define WEFT_LIBRARY_IMAGE_IMAGE_H

#include "runtime/library/signal/windows.h"

/* Any `filter`, checked, with the device and the rank of `image`, whose first axes it covers. */
const weft_array *weft_covering(const weft_array *filter, const weft_array *image);

/* The median filter with a window of `sizes`, which has two elements or more, for an image of `shape` that is not empty
 * and has been extended to `padded`. */
weft_array *weft_long_median(const weft_array *padded, weft_dims shape, const int64_t *sizes);

#endif
