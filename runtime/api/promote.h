/* The device and type that a set of operands has in common. */
#ifndef WEFT_API_PROMOTE_H
#define WEFT_API_PROMOTE_H

#include "runtime/graph/handle.h"

/* The current device if all are weak. NULL, with an error, if one is NULL or two are on different devices. */
weft_device *weft_common_device(const weft_array *const *arrays, size_t count);

weft_dtype weft_common_dtype(const weft_device *device, const weft_array *const *arrays, size_t count);

#endif
