/* Sharing memory with code outside Weft.
 *
 * Storage that others can write is never read lazily or shared: whatever is computed from it is queued at once, slices
 * and copies of it are real copies, and weft_assign writes through to it. On a backend that does not share its memory,
 * these functions fail with WEFT_ERROR_UNSUPPORTED.
 */
#ifndef WEFT_NATIVE_H
#define WEFT_NATIVE_H

#include <weft/array.h>

/* Memory as its driver knows it. */
typedef struct weft_native {
    void *handle;  /* the cl_mem itself, the CUdeviceptr, or the host pointer */
    size_t offset; /* bytes from there to the first element */
    void *queue;   /* the cl_command_queue or CUstream that orders work on it, or NULL */
    void *context; /* the cl_context or CUcontext, or NULL */
} weft_native;

/* Evaluates `array`, gives it contiguous storage of its own, and describes that. It stays in place until as many
 * unlocks, even if the array is released. Locks nest. Borrowed memory that is not contiguous cannot be locked. */
WEFT_API weft_status weft_lock(weft_array *array, weft_native *native);

/* Undoes one weft_lock. An array that is not locked is an error. */
WEFT_API weft_status weft_unlock(weft_array *array);

/* Like weft_copy, except that storage which others can write stays shared: the way for a second owner to keep a locked
 * array and unlock it later. */
WEFT_API weft_array *weft_alias(const weft_array *array);

/* Keeps memory in place and unchanged by Weft, unless others can write it. No scope owns it. */
typedef struct weft_pin weft_pin;

/* The read-only form of weft_lock: evaluates `array` and describes its elements where they lie, with no copy of a view.
 * `strides` gets one for each axis, in elements. The description holds until the pin is released. */
WEFT_API weft_pin *weft_pin_view(const weft_array *array, weft_native *native, int64_t *strides);
WEFT_API void weft_pin_release(weft_pin *pin);

/* Whether no other handle and no pending result has its value in the same memory as `array`. Then code that disregards
 * the read-only terms of a pin can change nothing but `array`. Memory that others may write counts as its own. */
WEFT_API bool weft_is_sole_owner(const weft_array *array);

/* A caller's memory, as weft_borrow takes it. */
typedef struct weft_loan {
    uint32_t size;          /* sizeof(weft_loan) */
    void *handle;           /* as in weft_native; the memory must be aligned for its element type */
    size_t offset;          /* bytes from there to the element at index 0 */
    const int64_t *strides; /* in elements, one for each axis; NULL for row-major */
    bool constant;          /* nobody writes it while Weft holds it; it then fuses, and assignment makes a copy */
    void (*release)(void *context); /* called once, on any thread, when Weft is done with it; may be NULL */
    void *context;
    bool read_only; /* Weft may not write it, though others may; assignment makes a copy */
} weft_loan;

/* An array on the current device over the caller's memory, with no copy. On failure `release` is not called. */
WEFT_API weft_array *weft_borrow(const weft_loan *loan, weft_dtype dtype, weft_dims shape);

/* A caller's source of device memory. Its functions run on any thread, and must not call Weft. */
typedef struct weft_allocator {
    uint32_t size;                                  /* sizeof(weft_allocator) */
    void *(*allocate)(size_t bytes, void *context); /* a handle as in weft_native, aligned to 256 bytes; or NULL */
    void (*release)(void *handle, size_t bytes, void *context); /* no queued work uses it any more */
    void *context;
} weft_allocator;

/* Makes the pool of `device` take its memory from `allocator`, which is copied, or from the driver again if its
 * functions are NULL. The pool is trimmed, and a buffer in use goes back to where it came from when it is released. */
WEFT_API weft_status weft_set_allocator(weft_device *device, const weft_allocator *allocator);

#endif
