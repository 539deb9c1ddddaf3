/* Sharing memory with code outside Weft.
 *
 * Storage that others can write is never read lazily or shared: whatever is computed from it is queued at once, slices
 * and copies of it are real copies, and weft_assign writes through to it.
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

/* A caller's memory, as weft_borrow takes it. */
typedef struct weft_loan {
    void *handle;           /* as in weft_native; the memory must be aligned for its element type */
    size_t offset;          /* bytes from there to the element at index 0 */
    const int64_t *strides; /* in elements, one for each axis; NULL for row-major */
    bool constant;          /* nobody writes it while Weft holds it; it then fuses, and assignment makes a copy */
    void (*release)(void *context); /* called once, on any thread, when Weft is done with it; may be NULL */
    void *context;
} weft_loan;

/* An array on the current device over the caller's memory, with no copy. On failure `release` is not called. */
WEFT_API weft_array *weft_borrow(const weft_loan *loan, weft_dtype dtype, weft_dims shape);

#endif
