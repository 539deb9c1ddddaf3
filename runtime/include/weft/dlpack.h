/* Exchanging arrays with no copy through DLPack 1.x, whose own header defines the struct. */
#ifndef WEFT_DLPACK_H
#define WEFT_DLPACK_H

#include <weft/array.h>

struct DLManagedTensorVersioned;

/* Locks `array` until the tensor's deleter is called, and waits for it, so that any stream may use the tensor. */
WEFT_API struct DLManagedTensorVersioned *weft_to_dlpack(weft_array *array);

/* Borrows a tensor that is in the memory of the current device, and calls its deleter when done. The producer must have
 * ordered its work before that device's queue. A read-only tensor is borrowed as read-only. On failure the tensor stays
 * the caller's. */
WEFT_API weft_array *weft_from_dlpack(struct DLManagedTensorVersioned *tensor);

#endif
