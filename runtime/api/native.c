/* Locking Weft's memory for others, and borrowing theirs. */
#include "runtime/api/checks.h"
#include "runtime/api/operation.h"
#include "runtime/base/sized.h"
#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/own.h"
#include "runtime/graph/primitives.h"

static bool check_sharing(const weft_device *device) {
    if (device && !device->memory)
        weft_fail(WEFT_ERROR_UNSUPPORTED, "%s does not share its memory", device->backend->name);
    return device && device->memory;
}

/* An empty array has no buffer to hand out or to count locks in, so it gets a token one. */
static weft_status prepare_to_lock(weft_array *array) {
    weft_node *node = array->node;
    if (!check_sharing(node->device ? node->device : weft_current_device()))
        return weft_failed();
    if (!weft_node_writes_through(node))
        return node->size == 0
                   ? weft_rebind(array, weft_node_allocate(node->device, node->dtype, weft_node_shape(node)))
                   : weft_own(array);
    if (weft_node_holder(node) == node)
        return WEFT_OK;
    weft_map window = weft_node_window(node);
    return weft_map_is_contiguous(&window) ? WEFT_OK
                                           : weft_fail(WEFT_ERROR_UNSUPPORTED, "the borrowed memory is not contiguous");
}

static weft_status lock(weft_array *array, weft_native *native) {
    if (array && !native)
        return weft_fail(WEFT_ERROR_ARGUMENT, "native is NULL");
    if (!array || prepare_to_lock(array) != WEFT_OK || weft_device_enter(array->node->device) != WEFT_OK)
        return weft_failed();
    weft_node *node = array->node, *holder = weft_node_holder(node);
    weft_device *device = node->device;
    if (!holder->storage)
        holder->storage = weft_storage_acquire(device, 1);
    weft_status status = holder->storage ? weft_faults_check(device, holder->storage) : weft_failed();
    if (status == WEFT_OK) {
        device->memory->unwrap(device->queue, holder->storage->buffer, &native->handle, &native->queue,
                               &native->context);
        native->offset = holder == node ? 0 : (size_t)weft_node_window(node).offset * weft_dtype_size(node->dtype);
        weft_storage_hold(device, holder->storage, 1, 0);
        node->exposed = true;
        weft_node_retain(node);
    }
    weft_device_leave(device);
    return status;
}

weft_status weft_lock(weft_array *array, weft_native *native) {
    weft_operation operation = weft_begin("lock");
    return weft_end_status(operation, lock(array, native));
}

weft_status weft_unlock(weft_array *array) {
    weft_node *node = weft_node_of(array);
    if (!node)
        return weft_failed();
    if (node->device && !weft_device_enter_to_release(node->device))
        return weft_device_check(node->device);
    weft_storage *storage = weft_node_is_exposed(node) ? weft_node_holder(node)->storage : NULL;
    bool locked = storage && storage->locks > 0;
    if (locked)
        weft_storage_hold(node->device, storage, -1, 0);
    if (locked && storage->locks == 0 && !weft_storage_is_borrowed(storage))
        node->exposed = false;
    if (node->device)
        weft_device_leave(node->device);
    if (!locked)
        return weft_fail(WEFT_ERROR_ARGUMENT, "unlock: the array is not locked");
    weft_node_release(node);
    return WEFT_OK;
}

/* A pin is a reference to the node that has the buffer, which keeps Weft from writing there in place. Needs the lock.
 */
static weft_node *pin_stored(weft_node *node, weft_native *native, int64_t *strides) {
    weft_device *device = node->device;
    weft_node *holder = weft_node_to_store(node);
    if (weft_store_locked(device, &holder, 1) != WEFT_OK || weft_faults_check(device, holder->storage) != WEFT_OK)
        return NULL;
    weft_layout whole;
    weft_layout_whole(&whole, weft_node_shape(node));
    weft_map window = holder == node ? (weft_map){whole.rank, whole.extents, whole.strides, 0} : weft_node_window(node);
    for (int axis = 0; axis < window.rank; axis++)
        strides[axis] = window.strides[axis];
    device->memory->unwrap(device->queue, holder->storage->buffer, &native->handle, &native->queue, &native->context);
    native->offset = (size_t)window.offset * weft_dtype_size(node->dtype);
    weft_storage_hold(device, holder->storage, 0, 1);
    return weft_node_retain(holder);
}

static weft_node *pin_view(const weft_array *array, weft_native *native, int64_t *strides) {
    if (array && (!native || (!strides && array->node->rank > 0)))
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "native or strides is NULL");
    weft_node *node = weft_node_of(array && weft_node_is_weak(array->node) ? weft_strong(array, NULL) : array);
    if (!node || !check_sharing(node->device))
        return NULL;
    if (node->size == 0) { /* it has no buffer, so one element stands in */
        for (int axis = 0; axis < array->node->rank; axis++)
            strides[axis] = 0;
        node = weft_node_of(weft_handle(weft_node_allocate(node->device, node->dtype, WEFT_NO_DIMS)));
    }
    if (!node || weft_device_enter(node->device) != WEFT_OK)
        return NULL;
    weft_node *holder = pin_stored(node, native, strides);
    weft_device_leave(node->device);
    return holder;
}

weft_pin *weft_pin_view(const weft_array *array, weft_native *native, int64_t *strides) {
    weft_operation operation = weft_begin("pin_view");
    weft_node *holder = pin_view(array, native, strides);
    weft_end_status(operation, WEFT_OK);
    return (weft_pin *)holder;
}

void weft_pin_release(weft_pin *pin) {
    weft_node *holder = (weft_node *)pin;
    if (holder && weft_device_enter_to_release(holder->device)) {
        weft_storage_hold(holder->device, holder->storage, 0, -1);
        weft_device_leave(holder->device);
    }
    weft_node_release(holder);
}

static bool has_one_owner(const weft_node *node) {
    int pins = weft_node_kind(node) == WEFT_TERM_STORED && node->storage ? node->storage->pins : 0;
    return atomic_load_explicit(&node->references, memory_order_acquire) - pins == 1;
}

bool weft_is_sole_owner(const weft_array *array) {
    weft_node *node = weft_node_of(array);
    if (!node || !node->device || weft_node_is_exposed(node))
        return node;
    if (weft_device_enter(node->device) != WEFT_OK)
        return false;
    bool sole = has_one_owner(node);
    for (weft_node *below = node; sole && weft_node_kind(below) == WEFT_TERM_VIEW;)
        sole = has_one_owner(below = below->operands[0]);
    weft_device_leave(node->device);
    return sole;
}

weft_array *weft_alias(const weft_array *array) {
    weft_node *node = weft_node_of(array);
    return node ? weft_handle(weft_node_retain(node)) : NULL;
}

/* The window of a loan on its memory, and how many elements from the handle on it needs; 0 with an error if it is bad.
 */
static int64_t measure(const weft_loan *loan, weft_dtype dtype, weft_dims shape, weft_layout *layout) {
    size_t bytes = weft_dtype_size(dtype);
    if (!loan->handle || loan->offset % bytes != 0)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the handle is NULL, or the offset %zu is not a multiple of %zu",
                         loan->offset, bytes),
               0;
    weft_layout_whole(layout, shape);
    int64_t low = layout->offset = (int64_t)(loan->offset / bytes), high = low, reach = 0;
    for (int axis = 0; axis < shape.count && low >= 0; axis++) {
        if (loan->strides)
            layout->strides[axis] = loan->strides[axis];
        if (__builtin_mul_overflow(layout->strides[axis], shape.values[axis] - 1, &reach) ||
            __builtin_add_overflow(reach < 0 ? low : high, reach, reach < 0 ? &low : &high))
            low = -1;
    }
    if (low < 0 || high == INT64_MAX)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the strides %s reach outside the memory that begins at the handle",
                         weft_dims_text((weft_dims){shape.count, layout->strides}).text),
               0;
    return high + 1;
}

static weft_node *borrow(const weft_loan *loan, weft_device *device, weft_dtype dtype, weft_dims shape) {
    weft_layout layout;
    int64_t length = measure(loan, dtype, shape, &layout);
    if (length == 0)
        return NULL;
    weft_map window = {layout.rank, layout.extents, layout.strides, layout.offset};
    bool whole = window.offset == 0 && weft_map_is_contiguous(&window);
    weft_node *holder = weft_node_create(WEFT_TERM_STORED, device, dtype, whole ? shape : WEFT_DIMS(length), 0);
    if (holder && weft_device_enter(device) == WEFT_OK) {
        holder->storage = weft_storage_borrow(device, loan->handle, weft_node_bytes(holder));
        weft_device_leave(device);
    }
    weft_node *node = holder && holder->storage ? weft_node_plain_view(holder, &window) : NULL;
    if (node) {
        node->exposed = holder->exposed = !loan->constant;
        holder->storage->read_only = loan->read_only;
    }
    weft_node_release(holder);
    return node;
}

weft_array *weft_borrow(const weft_loan *given, weft_dtype dtype, weft_dims shape) {
    weft_operation operation = weft_begin("borrow");
    weft_loan loan = {0};
    weft_device *device = WEFT_SIZED_READ(weft_loan, &loan, given) ? weft_current_device() : NULL;
    bool valid = device && weft_check_dtype(device, dtype) && weft_check_shape(shape) && check_sharing(device);
    bool empty = valid && weft_shape_size(shape) == 0;
    weft_node *node = !valid  ? NULL
                      : empty ? weft_node_allocate(device, dtype, shape)
                              : borrow(&loan, device, dtype, shape);
    weft_end_status(operation, WEFT_OK);
    weft_array *array = node ? weft_handle(node) : NULL;
    if (array && !empty) {
        weft_node_holder(node)->storage->release = loan.release;
        weft_node_holder(node)->storage->context = loan.context;
    } else if (array && loan.release) {
        loan.release(loan.context);
    }
    return array;
}
