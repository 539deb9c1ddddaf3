#include "bindings/python/src/host.h"

#include <stdatomic.h>

/* The library ends a loan on any thread, perhaps holding a lock that the GIL's holder is waiting for. So the callback
 * only lists the loan, and its owner is dropped later: when a call ends, or by the interpreter's main loop. */
typedef struct loan {
    struct loan *next;
    PyObject *owner;
} loan;

static _Atomic(loan *) ended_loans;

void py_return_loans(void) {
    if (!atomic_load_explicit(&ended_loans, memory_order_relaxed))
        return;
    for (loan *item = atomic_exchange(&ended_loans, NULL), *next = NULL; item; item = next) {
        next = item->next;
        Py_DECREF(item->owner);
        free(item);
    }
}

static int return_loans_later(void *Py_UNUSED(context)) {
    py_return_loans();
    return 0;
}

static void end_loan(void *context) {
    loan *item = context;
    loan *head = atomic_load(&ended_loans);
    do
        item->next = head;
    while (!atomic_compare_exchange_weak(&ended_loans, &head, item));
    if (!head && Py_IsInitialized())
        Py_AddPendingCall(return_loans_later, NULL);
}

static weft_array *take_loan(py_call *call, weft_loan terms, PyObject *owner, weft_dtype dtype, weft_dims shape) {
    loan *item = malloc(sizeof *item);
    if (!item)
        return py_refuse(call, WEFT_ERROR_MEMORY, "out of host memory for a loan");
    item->owner = Py_NewRef(owner);
    terms.release = end_loan;
    terms.context = item;
    py_detach(call);
    weft_array *handle = weft_borrow(&terms, dtype, shape);
    py_attach(call);
    if (!handle)
        end_loan(item);
    return handle;
}

/* The layout of a strided loan among the elements from its handle on, and how many of those it needs. 0 if the loan is
 * row-major, or is one that the library will refuse. */
static int64_t find_span(const weft_loan *terms, weft_dtype dtype, weft_dims shape, weft_layout *layout) {
    size_t bytes = weft_dtype_size(dtype);
    if (!terms->strides || terms->offset % bytes != 0)
        return 0;
    int64_t low = layout->offset = (int64_t)(terms->offset / bytes), high = low, reach = 0;
    uint64_t row_major = 1;
    bool in_order = true;
    layout->rank = shape.count;
    for (int axis = shape.count - 1; axis >= 0; row_major *= (uint64_t)shape.values[axis--]) {
        layout->extents[axis] = shape.values[axis];
        layout->strides[axis] = shape.values[axis] == 1 ? 0 : terms->strides[axis];
        in_order &= shape.values[axis] == 1 || (uint64_t)terms->strides[axis] == row_major;
        if (shape.values[axis] < 1 || __builtin_mul_overflow(layout->strides[axis], shape.values[axis] - 1, &reach) ||
            __builtin_add_overflow(reach < 0 ? low : high, reach, reach < 0 ? &low : &high))
            return 0;
    }
    return in_order || low < 0 || high == INT64_MAX ? 0 : high + 1;
}

/* Strided memory that others can write becomes a view of all that it spans. Its own views and exports then have the
 * strides that they would have in NumPy. */
PyObject *py_borrow(py_call *call, weft_loan terms, PyObject *owner, weft_dtype dtype, weft_dims shape) {
    weft_layout layout;
    int64_t span = terms.constant ? 0 : find_span(&terms, dtype, shape, &layout);
    if (span > 0) {
        terms.offset = 0;
        terms.strides = NULL;
        shape = (weft_dims){1, &span};
    }
    weft_array *handle = take_loan(call, terms, owner, dtype, shape);
    py_array *base = handle ? (py_array *)py_wrap_array(handle) : NULL;
    if (base)
        base->shared = !terms.constant;
    if (!base || span == 0)
        return (PyObject *)base;
    py_array *view = py_make_view(base, &layout);
    Py_DECREF(base);
    return (PyObject *)view;
}

static weft_dims shape_of(const py_host_view *view) { return (weft_dims){view->rank, view->extents}; }

/* A complex value is aligned and swapped part by part. */
static size_t part_size(weft_dtype dtype) {
    return weft_dtype_size(dtype) / (weft_dtype_kind(dtype) == WEFT_KIND_COMPLEX ? 2 : 1);
}

static const char *obstacle_to_sharing(const py_host_view *view) {
    if (!view->on_device && !py_has_host_memory(weft_current_device()))
        return "the device does not work in host memory";
    if (view->swapped)
        return "its bytes are in the other order";
    if ((view->opaque ? view->offset : (uintptr_t)view->data) % part_size(view->dtype))
        return "its elements are not aligned";
    for (int axis = 0; axis < view->rank; axis++)
        if (view->extents[axis] > 1 && view->strides[axis] % (int64_t)weft_dtype_size(view->dtype))
            return "its strides are not whole elements";
    return NULL;
}

/* Without `share`, the loan lasts only until the device has copied the elements. */
static PyObject *borrow(py_call *call, const py_host_view *view, bool share) {
    int64_t strides[WEFT_MAX_RANK] = {0};
    size_t offset = 0; /* a loan begins at its lowest address */
    for (int axis = 0; axis < view->rank; axis++) {
        strides[axis] = view->strides[axis] / (int64_t)weft_dtype_size(view->dtype);
        if (view->strides[axis] < 0)
            offset -= (size_t)view->strides[axis] * (size_t)(view->extents[axis] - 1);
    }
    weft_loan terms = {.size = sizeof terms,
                       .handle = view->opaque ? view->data : view->data - offset,
                       .offset = view->opaque ? view->offset : offset,
                       .strides = strides,
                       .constant = share && view->constant};
    if (!share) {
        weft_array *handle = take_loan(call, terms, view->owner, view->dtype, shape_of(view));
        py_detach(call);
        weft_array *copy = weft_copy(handle);
        weft_release(handle);
        return py_give_array(call, copy);
    }
    py_array *array = (py_array *)py_borrow(call, terms, view->owner, view->dtype, shape_of(view));
    if (array)
        array->read_only = view->read_only && !view->constant;
    return (PyObject *)array;
}

static bool is_row_major(const py_host_view *view) {
    int64_t expected = (int64_t)weft_dtype_size(view->dtype);
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (view->extents[axis] != 1 && view->strides[axis] != expected)
            return false;
        expected *= view->extents[axis];
    }
    return true;
}

/* Copies the elements from `axis` on to `target` in row-major order, and returns where they end. */
static char *gather(const py_host_view *view, int axis, const char *source, char *target) {
    size_t size = weft_dtype_size(view->dtype);
    int64_t count = axis < view->rank ? view->extents[axis] : 1;
    int64_t stride = axis < view->rank ? view->strides[axis] : 0;
    if (axis == view->rank - 1 && stride == (int64_t)size)
        return mempcpy(target, source, (size_t)count * size);
    for (int64_t i = 0; i < count; i++)
        target = axis < view->rank - 1 ? gather(view, axis + 1, source + i * stride, target)
                                       : mempcpy(target, source + i * stride, size);
    return target;
}

static void swap_bytes(char *part, const char *end, size_t size) {
    for (; part < end; part += size)
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            char byte = part[low];
            part[low] = part[high];
            part[high] = byte;
        }
}

static weft_array *copy(py_call *call, const py_host_view *view, size_t count) {
    if (is_row_major(view) && !view->swapped && (uintptr_t)view->data % part_size(view->dtype) == 0)
        return weft_from_host(view->data, view->dtype, shape_of(view));
    char *packed = py_room(call, count, weft_dtype_size(view->dtype));
    if (!packed)
        return NULL;
    const char *end = gather(view, 0, view->data, packed);
    if (view->swapped)
        swap_bytes(packed, end, part_size(view->dtype));
    return weft_from_host(packed, view->dtype, shape_of(view));
}

PyObject *py_import(py_call *call, const py_host_view *view, int share, PyObject *error) {
    call->creates = true;
    /* The library checks the shape, and that the device has the type. */
    weft_array *zeros = py_call_device(call) ? weft_zeros(view->dtype, shape_of(view)) : NULL;
    if (!zeros || weft_size(zeros) == 0)
        return py_give_array(call, zeros);
    const char *obstacle = share || view->on_device ? obstacle_to_sharing(view) : "";
    if (!obstacle)
        return borrow(call, view, share);
    if (view->on_device)
        return PyErr_Format(error, "the device's memory cannot be read: %s", obstacle);
    if (share == 1)
        return PyErr_Format(error, "the memory cannot be used without a copy: %s", obstacle);
    py_detach(call);
    return py_give_array(call, copy(call, view, (size_t)weft_size(zeros)));
}
