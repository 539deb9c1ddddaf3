/* The calls behind weft.sparse. A matrix travels in a capsule, which owns it. */
#include "bindings/python/src/owners.h"
#include "entries.h"

static void release(void *matrix) { weft_sparse_release(matrix); }

static const py_kind kind = {"weft.sparse", release};

/* Only reads the capsule, which never changes, so it needs no GIL. */
static const weft_sparse *matrix_in(py_call *call, PyObject *capsule) {
    if (!PyCapsule_IsValid(capsule, kind.name))
        return py_refuse(call, WEFT_ERROR_TYPE, "a sparse matrix comes from from_csr, from_coo or from_dense");
    return PyCapsule_GetPointer(capsule, kind.name);
}

PyObject *py_sparse_from(const py_sparse_from_arguments *in) {
    py_detach(in->call);
    return py_own(
        in->call, &kind,
        (in->form ? weft_sparse_from_coo : weft_sparse_from_csr)(in->values, in->first, in->second, in->shape));
}

PyObject *py_sparse_from_dense(const py_sparse_from_dense_arguments *in) {
    py_detach(in->call);
    return py_own(in->call, &kind, weft_sparse_from_dense(in->x));
}

PyObject *py_sparse_transpose(const py_sparse_transpose_arguments *in) {
    py_detach(in->call);
    return py_own(in->call, &kind, weft_sparse_transpose(matrix_in(in->call, in->matrix)));
}

PyObject *py_sparse_shape(const py_sparse_shape_arguments *in) {
    const weft_sparse *matrix = matrix_in(in->call, in->matrix);
    return matrix ? py_wrap_dims(weft_sparse_shape(matrix)) : NULL;
}

weft_array *py_sparse_read(const py_sparse_read_arguments *in) {
    static __typeof__(&weft_sparse_values) const parts[] = {weft_sparse_values, weft_sparse_rows, weft_sparse_columns,
                                                            weft_sparse_offsets, weft_sparse_to_dense};
    return parts[in->part](matrix_in(in->call, in->matrix));
}

weft_array *py_sparse_matmul(const py_sparse_matmul_arguments *in) {
    return weft_sparse_matmul(matrix_in(in->call, in->matrix), in->x);
}
