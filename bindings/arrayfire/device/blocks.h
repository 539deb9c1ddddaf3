/* The blocks of device memory that the program has pointers to.
 *
 * A block lasts while the program has it locked or an array is using it. It starts locked if the program allocated it,
 * or asked an array for it. Any other memory that the program makes an array of is freed with that array. */
#ifndef WEFT_ARRAYFIRE_BLOCKS_H
#define WEFT_ARRAYFIRE_BLOCKS_H

#include "bindings/arrayfire/core/handle.h"

/* A new locked block on the active device. */
void *allocate_block(size_t bytes);

/* Pinned memory serves every device, and the program may free it while any is active. So it all belongs to the first.
 * It goes back to whoever gave it, unless that is a manager which has been shut down since. */
void *allocate_pinned(size_t bytes);
bool free_pinned(void *memory);

/* Locks the buffer of a dense array, and returns its start. It is NULL for an empty array. With `wants_own`, an array
 * that does not have its buffer to itself gets a copy first. */
bool lock_block(af_array array, bool wants_own, void **memory);

/* These ignore other memory. */
void unlock_block(void *memory);
bool is_block_locked(const void *memory);

/* Makes an array over device memory, which it takes over. */
bool give_device_array(af_array *out, const void *memory, af_dtype type, dim4 dims);

/* Makes a vector over device memory in the same way, or from a copy of the host's. */
bool give_vector(af_array *out, const void *data, af_source source, af_dtype type, int64_t count);

/* Reads memory that stays the program's. */
weft_array *copied_from_device(const void *memory, weft_dtype dtype, int64_t count);

#endif
