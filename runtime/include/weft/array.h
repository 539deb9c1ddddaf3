/* Array handles: who owns them, what they describe, and how their values reach the host. */
#ifndef WEFT_ARRAY_H
#define WEFT_ARRAY_H

#include <weft/lists.h>
#include <weft/types.h>

/* A handle on an array value. Any thread may read it; one that changes or releases it must be its only user. */
typedef struct weft_array weft_array;

/* One in-order queue on a piece of hardware, with its memory pool. */
typedef struct weft_device weft_device;

/* A list of extents, axes or shifts. It borrows `values`. */
typedef struct weft_dims {
    int count;
    const int64_t *values;
} weft_dims;

/* WEFT_DIMS(2, 3) is a list. In C it lasts to the end of the block that it is written in. In C++ it lasts until its
 * thread ends or has made 1,024 other lists at the same place in the source. WEFT_NO_DIMS is the empty list: the shape
 * of a single value, or no axes. WEFT_ALL_AXES stands for every axis of the operand. */
#define WEFT_DIMS(...) WEFT_LIST(weft_dims, int64_t, __VA_ARGS__)
#define WEFT_NO_DIMS WEFT_LITERAL(weft_dims, 0, NULL)
#define WEFT_ALL_AXES WEFT_LITERAL(weft_dims, -1, NULL)

/* In place of a single axis, where a function says so: work on the flattened array. */
#define WEFT_FLAT INT32_MIN

/* Names an open scope of the calling thread. */
typedef uint64_t weft_scope;

/* Opens a scope, which owns every handle that this thread makes until it ends. Scopes nest. Cannot fail. */
WEFT_API weft_scope weft_scope_begin(void);

/* Releases the handles of `scope` and of any scope still open inside it. */
WEFT_API void weft_scope_end(weft_scope scope);

/* Takes `array` out of its scope and returns it; the caller then owns it. Call it on the thread that made it. */
WEFT_API weft_array *weft_keep(weft_array *array);

/* Frees a handle now. One that a scope owns must be released on that scope's thread. NULL is ignored. */
WEFT_API void weft_release(weft_array *array);

/* Makes `array` stand for `value` and drops its old value. The handle keeps its owner. On failure it is unchanged. */
WEFT_API weft_status weft_set(weft_array *array, const weft_array *value);

/* A handle on the same value. Storage is shared until either is assigned to. */
WEFT_API weft_array *weft_copy(const weft_array *array);

/* The element type; WEFT_AUTO for NULL. A weak scalar gives the widest type of its kind. */
WEFT_API weft_dtype weft_dtype_of(const weft_array *array);

/* The number of axes; -1 for NULL. */
WEFT_API int weft_rank(const weft_array *array);

/* The extents, valid until the handle is changed or released. For NULL, a list that every function refuses. */
WEFT_API weft_dims weft_shape(const weft_array *array);

/* The extent of one axis; -1, with an error, if there is no such axis. */
WEFT_API int64_t weft_extent(const weft_array *array, int axis);

/* The number of elements; -1 for NULL. */
WEFT_API int64_t weft_size(const weft_array *array);

/* The array's device, borrowed from it; NULL for a weak scalar. */
WEFT_API weft_device *weft_device_of(const weft_array *array);

/* A type's short name, such as "f32", and its size in bytes; "?" and 0 if it is not a type. */
WEFT_API const char *weft_dtype_name(weft_dtype dtype);
WEFT_API size_t weft_dtype_size(weft_dtype dtype);

/* The class of a type; WEFT_KIND_BOOL if it is not one. */
WEFT_API weft_kind weft_dtype_kind(weft_dtype dtype);

/* The type that arrays of types `a` and `b` promote to; WEFT_AUTO, with an error, if either is not a type. */
WEFT_API weft_dtype weft_promote_types(weft_dtype a, weft_dtype b);

/* The type that `arrays`, weak scalars among them, promote to; WEFT_AUTO on failure. */
WEFT_API weft_dtype weft_result_type(const weft_array *const *arrays, size_t count);

/* Queues the work for `arrays` together, so that they can share kernels, and stores each. Does not wait. A view of
 * stored data needs no work. After a failure the arrays are unchanged and the call can be repeated. */
WEFT_API weft_status weft_eval_many(const weft_array *const *arrays, size_t count);
WEFT_API weft_status weft_eval(const weft_array *array);

/* Computes `array`, waits, and copies its elements to `data` in row-major order. `bytes` is the room at `data`;
 * too little is an error. */
WEFT_API weft_status weft_to_host(const weft_array *array, void *data, size_t bytes);

/* Reads an array of one element, converted as by weft_astype. */
WEFT_API weft_status weft_item_bool(const weft_array *array, bool *value);
WEFT_API weft_status weft_item_int(const weft_array *array, int64_t *value);
WEFT_API weft_status weft_item_real(const weft_array *array, double *value);

/* The same value on `device`. Between CUDA devices, or OpenCL queues of one context, the copy is only queued; between
 * others it passes through host memory. */
WEFT_API weft_array *weft_to_device(const weft_array *array, weft_device *device);

#endif
