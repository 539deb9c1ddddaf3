#include "bindings/python/src/views.h"

static void unpack_layout(const py_view *view, weft_layout *layout) {
    layout->rank = view->rank;
    layout->offset = view->offset;
    for (int axis = 0; axis < view->rank; axis++) {
        layout->extents[axis] = view->numbers[axis];
        layout->strides[axis] = view->numbers[view->rank + axis];
    }
}

static size_t view_bytes(const weft_layout *layout) {
    return sizeof(py_view) + 2 * (size_t)layout->rank * sizeof(int64_t);
}

static void fill_view(py_view *view, py_array *base, py_part part, const weft_layout *layout) {
    *view = (py_view){.base = base, .part = part, .rank = layout->rank, .offset = layout->offset};
    for (int axis = 0; axis < layout->rank; axis++) {
        view->numbers[axis] = layout->extents[axis];
        view->numbers[layout->rank + axis] = layout->strides[axis];
    }
}

static weft_dtype dtype_in(const py_array *array, const weft_array *base) {
    weft_dtype dtype = weft_dtype_of(base);
    return py_part_of(array) == PY_WHOLE_ELEMENT ? dtype : dtype == WEFT_C64 ? WEFT_F32 : WEFT_F64;
}

weft_dtype py_dtype_of(py_array *array) { return dtype_in(array, py_peek(py_base(array))); }

weft_device *py_device_of(py_array *array) { return weft_device_of(py_peek(py_base(array))); }

void py_layout_of(py_array *array, weft_layout *layout) {
    if (array->view)
        unpack_layout(array->view, layout);
    else
        weft_layout_of(py_peek(array), layout);
}

__attribute__((cold, noinline)) static py_array *copy_of_scalar(py_array *source) {
    weft_layout layout;
    py_layout_of(source, &layout);
    weft_array *copy = py_read_copy(source, &layout);
    return (py_array *)(copy ? py_wrap_array(copy) : py_raise_last_error());
}

py_array *py_make_view(py_array *source, const weft_layout *layout) {
    py_array *base = source->kind == PY_ARRAY ? (py_array *)Py_NewRef(py_base(source)) : copy_of_scalar(source);
    py_array *self = base ? py_new_array(view_bytes(layout)) : NULL;
    if (!self) {
        Py_XDECREF(base);
        return NULL;
    }
    self->view = (py_view *)(self + 1);
    fill_view(self->view, base, py_part_of(source), layout);
    self->read_only = source->read_only;
    return self;
}

static weft_array *select_part(const weft_array *elements, py_part part) {
    return part == PY_REAL_PART ? weft_real(elements) : weft_imag(elements);
}

static weft_array *value_at(const py_array *array, const weft_layout *layout) {
    weft_array *elements = weft_as_strided((array->view ? array->view->base : array)->handle, layout);
    if (py_part_of(array) == PY_WHOLE_ELEMENT)
        return elements;
    weft_array *parts = select_part(elements, py_part_of(array));
    weft_release(elements);
    return parts;
}

weft_array *py_current_value(const py_array *array) {
    if (!array->view)
        return weft_alias(array->handle);
    weft_layout layout;
    unpack_layout(array->view, &layout);
    return value_at(array, &layout);
}

static void keep_handle(py_array *array, weft_array *handle) {
    py_view *view = array->view;
    array->handle = weft_keep(handle);
    view->link = &view->base->reading_views;
    view->next = *view->link;
    if (view->next)
        view->next->view->link = &view->next;
    *view->link = array;
}

static void drop_handle(py_array *array) {
    weft_array *handle = array->handle;
    py_view *view = array->view;
    array->handle = NULL;
    *view->link = view->next;
    if (view->next)
        view->next->view->link = view->link;
    py_release_handle(handle);
}

/* The view's value in the current scope; or if the view can keep it, its own handle. What others can write is read
 * afresh each time. */
static weft_array *read_view(py_array *array) {
    py_array *base = array->view->base;
    py_lock_base(base);
    weft_array *value = array->handle;
    if (!value) {
        py_gil gil = {NULL};
        py_release_gil_on_wait(&gil);
        value = py_current_value(array);
        py_take_gil(&gil);
        if (value && !base->shared)
            keep_handle(array, value);
    }
    py_unlock_base(base);
    return value;
}

bool py_prepare_to_read(py_array *array) { return array->handle || array->view->base->shared || read_view(array); }

weft_array *py_read(py_array *array) {
    if (!array->view)
        return weft_alias(py_peek(array));
    weft_array *value = read_view(array);
    return value && value == array->handle ? weft_alias(value) : value;
}

weft_array *py_read_copy(py_array *array, const weft_layout *layout) {
    py_array *base = py_base(array);
    py_gil gil = {NULL};
    py_lock_base(base);
    py_release_gil_on_wait(&gil);
    weft_array *value = value_at(array, layout);
    if (base->shared) {
        weft_array *alias = value;
        value = weft_copy(alias);
        weft_release(alias);
    }
    py_take_gil(&gil);
    py_unlock_base(base);
    return value;
}

static void free_view(const py_array *array, py_view *view) {
    if (view != (const py_view *)(array + 1))
        PyMem_Free(view);
}

void py_end_view(py_array *array) {
    if (array->handle)
        drop_handle(array);
    Py_DECREF(array->view->base);
    free_view(array, array->view);
}

/* With a second handle on it, only memory that others can write still has a sole owner. */
bool py_is_shared(py_array *array) {
    py_array *base = py_base(array);
    if (!base->shared)
        return false;
    py_gil gil = {NULL};
    py_lock_base(base);
    py_release_gil_on_wait(&gil);
    weft_array *alias = weft_alias(base->handle);
    bool is_shared = !alias || weft_is_sole_owner(alias);
    weft_release(alias);
    py_take_gil(&gil);
    base->shared = is_shared;
    py_unlock_base(base);
    return is_shared;
}

/* The views of a base count its elements in row-major order, which a new shape does not change. */
bool py_change_layout(py_call *call, py_array *array, const weft_layout *layout) {
    py_view *old = array->view, *view = old ? PyMem_Malloc(view_bytes(layout)) : NULL;
    if (old && !view)
        return PyErr_NoMemory();
    py_begin_change(call, array);
    weft_status status = old ? WEFT_OK : weft_set(array->handle, weft_as_strided(array->handle, layout));
    py_attach(call);
    if (old) {
        old = array->view;
        fill_view(view, old->base, old->part, layout);
        array->view = view;
        free_view(array, old);
    }
    return py_end_change(call, array, status);
}

void py_begin_change(py_call *call, py_array *array) {
    py_array *base = py_base(array);
    py_lock_base(base);
    while (base->reading_views)
        drop_handle(base->reading_views);
    py_detach_on_wait(call);
}

bool py_begin_write(py_call *call, py_array *array) {
    if (array->kind == PY_ELEMENT)
        return py_refuse(call, WEFT_ERROR_TYPE, "an element is a snapshot; assign to the array that it was read from");
    if (array->read_only)
        return py_refuse(
            call, WEFT_ERROR_ARGUMENT,
            "the array is read-only, as broadcasts, diagonals and read-only buffers are; assign to a copy");
    py_begin_change(call, array);
    return true;
}

bool py_end_change(py_call *call, py_array *array, weft_status status) {
    py_attach(call);
    py_unlock_base(py_base(array));
    return status == WEFT_OK;
}

/* The complex elements at `subscript`, with `value` in place of one of their parts. The caller owns the result. */
static weft_array *with_new_part(const py_view *view, const weft_layout *layout, weft_subscript subscript,
                                 const weft_array *value) {
    weft_scope scope = weft_scope_begin();
    bool real = view->part == PY_REAL_PART;
    const weft_array *old = weft_slice(weft_as_strided(view->base->handle, layout), subscript);
    const weft_array *other = select_part(old, real ? PY_IMAGINARY_PART : PY_REAL_PART);
    const weft_array *own = weft_full_like(other, value, WEFT_AUTO);
    weft_array *result = weft_keep(weft_make_complex(real ? own : other, real ? other : own));
    weft_scope_end(scope);
    return result;
}

weft_status py_assign(py_array *array, weft_subscript subscript, const weft_array *value) {
    const py_view *view = array->view;
    if (!view)
        return weft_assign(array->handle, subscript, value);
    weft_layout layout;
    unpack_layout(view, &layout);
    if (view->part == PY_WHOLE_ELEMENT)
        return weft_assign_strided(view->base->handle, &layout, subscript, value);
    weft_array *elements = with_new_part(view, &layout, subscript, value);
    weft_status status = weft_assign_strided(view->base->handle, &layout, subscript, elements);
    weft_release(elements);
    return status;
}

weft_status py_assign_result(py_call *call, py_array *array, const weft_array *result) {
    weft_dtype from = weft_dtype_of(result), to = dtype_in(array, py_base(array)->handle);
    if (!result || weft_dtype_kind(from) <= weft_dtype_kind(to))
        return py_assign(array, WEFT_WHOLE, result);
    py_refuse(call, WEFT_ERROR_TYPE, "the result is %s, which cannot be stored in place in %s", py_dtype_name(from),
              py_dtype_name(to));
    return WEFT_ERROR_TYPE;
}
