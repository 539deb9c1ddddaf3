/* Sparse matrices. A handle keeps the three vectors as arrays, which share their buffers with those that the program
 * gave or asks for. It makes Weft's matrix of them when a function first needs that, and again after they have changed.
 * The indices are checked then. */
#include "bindings/arrayfire/math/sparse.h"

#include "bindings/arrayfire/core/devices.h"
#include "bindings/arrayfire/device/blocks.h"

#include <stdlib.h>

/* The three vectors of a matrix, in the form that `storage` names. */
typedef struct parts {
    af_storage storage;
    const weft_array *values, *rows, *columns;
} parts;

weft_array *sparse_part(af_array matrix, sparse_vector which) {
    return as_vector(value_of(matrix->shared->parts[which]));
}

/* Takes over the handles `vectors`. Unless `are_made` is set, it only ends those that are not null. */
static bool give_matrix(af_array *out, dim4 dims, af_storage storage, const af_array *vectors, bool are_made) {
    contents *matrix = are_made ? make_root(NULL, type_of(vectors[ENTRIES]), dims, active_device_id()) : NULL;
    for (int i = 0; i < SPARSE_VECTORS; i++)
        if (matrix)
            matrix->parts[i] = vectors[i];
        else
            release_handle(vectors[i]);
    if (matrix)
        matrix->storage = storage;
    return give_contents(out, matrix);
}

static bool give_sparse(af_array *out, dim4 dims, parts matrix) {
    af_array made[SPARSE_VECTORS] = {NULL};
    current_call()->stores_nothing = false;
    return give_matrix(out, dims, matrix.storage, made,
                       GIVE(plain(&made[ROW_INDICES], as_vector(converted(matrix.rows, AF_S32))),
                            plain(&made[COLUMN_INDICES], as_vector(converted(matrix.columns, AF_S32)))) &&
                           GIVE(plain(&made[ENTRIES], as_vector(matrix.values))));
}

static bool check_sparse(af_array array) {
    return check_handle(array) && REQUIRE(is_sparse(array), AF_ERR_ARG, "the array is not sparse");
}

static bool check_storage(af_storage storage) {
    return REQUIRE(storage >= AF_STORAGE_CSR && storage <= AF_STORAGE_COO, AF_ERR_ARG, "%d is not a sparse storage",
                   storage);
}

static sparse_form *form_of(af_array array, bool transposed);
static const weft_sparse *matrix_in(const sparse_form *form) { return form ? form->matrix : NULL; }

/* The CSC form of a matrix is the CSR form of its transpose. */
static weft_sparse *make_matrix(af_array array, bool transposed) {
    const contents *of = array->shared;
    if (transposed != (of->storage == AF_STORAGE_CSC)) {
        sparse_form *other = form_of(array, !transposed);
        weft_sparse *made = weft_sparse_transpose(matrix_in(other));
        release_form(other);
        return made;
    }
    const weft_array *values = sparse_part(array, ENTRIES), *rows = sparse_part(array, ROW_INDICES),
                     *columns = sparse_part(array, COLUMN_INDICES);
    if (transposed)
        return weft_sparse_from_csr(values, rows, columns, WEFT_DIMS(of->dims.d[1], of->dims.d[0]));
    weft_dims shape = WEFT_DIMS(of->dims.d[0], of->dims.d[1]);
    return of->storage == AF_STORAGE_CSR ? weft_sparse_from_csr(values, columns, rows, shape)
                                         : weft_sparse_from_coo(values, rows, columns, shape);
}

/* Weft's form of a matrix or of its transpose, for the caller to release. The handle keeps it for later calls, unless
 * the program has a pointer to one of the vectors, through which it may write at any time. */
static sparse_form *form_of(af_array array, bool transposed) {
    contents *of = array->shared;
    uint64_t writes = 0;
    bool has_pointer = false;
    for (int i = 0; i < SPARSE_VECTORS; i++) {
        writes += of->parts[i]->shared->root->writes;
        has_pointer |= of->parts[i]->shared->root->memory != NULL;
    }
    pthread_mutex_lock(&of->guard);
    sparse_form *form = of->forms[transposed];
    bool is_current = form && !has_pointer && form->writes == writes && form->device == weft_current_device();
    if (is_current)
        form->references++;
    pthread_mutex_unlock(&of->guard);
    if (is_current)
        return form;
    if (!(form = malloc(sizeof *form)))
        return fail(AF_ERR_NO_MEM, "there is no memory for a sparse matrix");
    *form = (sparse_form){has_pointer ? 1 : 2, make_matrix(array, transposed), weft_current_device(), writes};
    if (!form->matrix) {
        free(form);
        return NULL;
    }
    pthread_mutex_lock(&of->guard);
    release_form(of->forms[transposed]);
    of->forms[transposed] = has_pointer ? NULL : form;
    pthread_mutex_unlock(&of->guard);
    return form;
}

/* CSR lists the entries row by row, from the matrix. The others list them column by column, from its transpose. */
static bool lists_columns(af_storage storage) { return storage != AF_STORAGE_CSR; }

static bool give_as(af_array *out, dim4 dims, const weft_sparse *listed, af_storage storage) {
    const weft_array *inner = weft_sparse_columns(listed);
    const weft_array *outer = storage == AF_STORAGE_COO ? weft_sparse_rows(listed) : weft_sparse_offsets(listed);
    return listed && give_sparse(out, dims,
                                 (parts){storage, weft_sparse_values(listed), lists_columns(storage) ? inner : outer,
                                         lists_columns(storage) ? outer : inner});
}

static bool check_extents(dim_t rows, dim_t columns) {
    return REQUIRE(rows >= 0 && rows <= INT32_MAX && columns >= 0 && columns <= INT32_MAX, AF_ERR_SIZE,
                   "a sparse matrix cannot be %lld by %lld", rows, columns);
}

static dim_t count_rows(af_storage storage, dim_t rows, dim_t entries) {
    return storage == AF_STORAGE_CSR ? rows + 1 : entries;
}

static dim_t count_columns(af_storage storage, dim_t columns, dim_t entries) {
    return storage == AF_STORAGE_CSC ? columns + 1 : entries;
}

static bool from_arrays(af_array *out, dim_t rows, dim_t columns, af_storage storage, const af_array *given) {
    af_array made[SPARSE_VECTORS] = {NULL};
    for (int i = 0; i < SPARSE_VECTORS; i++)
        if (!check_dense(given[i]))
            return false;
    dim_t count = elements(given[ENTRIES]->shared->dims);
    bool succeeded =
        (!count || check_type(type_of(given[ENTRIES]), FLOATING_TYPES)) && check_extents(rows, columns) &&
        REQUIRE(type_of(given[ROW_INDICES]) == AF_S32 && type_of(given[COLUMN_INDICES]) == AF_S32, AF_ERR_ARG,
                "the indices must be s32") &&
        REQUIRE(elements(given[ROW_INDICES]->shared->dims) == count_rows(storage, rows, count) &&
                    elements(given[COLUMN_INDICES]->shared->dims) == count_columns(storage, columns, count),
                AF_ERR_SIZE, "the numbers of indices do not fit %lld entries", count);
    for (int i = 0; succeeded && i < SPARSE_VECTORS; i++)
        succeeded = give_retained(&made[i], given[i]);
    return give_matrix(out, DIM4(rows, columns, 1, 1), storage, made, succeeded);
}

AF_API af_err af_create_sparse_array(af_array *out, dim_t rows, dim_t columns, af_array values, af_array row_indices,
                                     af_array column_indices, af_storage storage) {
    RETURN_STATUS(check_storage(storage) &&
                  from_arrays(out, rows, columns, storage, (const af_array[]){values, row_indices, column_indices}));
}

/* A matrix with no entries needs no pointers. */
static bool give_vector_at(af_array *out, const void *data, af_source source, af_dtype type, dim_t count,
                           dim_t entries) {
    dim4 dims;
    return read_dims(1, &count, false, &dims) &&
           (entries ? give_vector(out, data, source, type, count)
                    : GIVE(plain(out, weft_zeros(weft_type(type), WEFT_DIMS(count)))));
}

AF_API af_err af_create_sparse_array_from_ptr(af_array *out, dim_t rows, dim_t columns, dim_t count, const void *values,
                                              const int *row_indices, const int *column_indices, af_dtype type,
                                              af_storage storage, af_source source) {
    af_array made[SPARSE_VECTORS] = {NULL};
    RETURN_STATUS(check_storage(storage) && check_type(type, FLOATING_TYPES) && check_extents(rows, columns) &&
                  give_matrix(out, DIM4(rows, columns, 1, 1), storage, made,
                              give_vector_at(&made[ENTRIES], values, source, type, count, count) &&
                                  give_vector_at(&made[ROW_INDICES], row_indices, source, AF_S32,
                                                 count_rows(storage, rows, count), count) &&
                                  give_vector_at(&made[COLUMN_INDICES], column_indices, source, AF_S32,
                                                 count_columns(storage, columns, count), count)));
}

static bool from_dense(af_array *out, af_array dense, af_storage storage) {
    const weft_array *value = check_storage(storage) ? value_among(dense, FLOATING_TYPES) : NULL;
    dim4 dims = dims_of(value);
    if (!value || !REQUIRE(count_dims(dims) <= 2, AF_ERR_SIZE, "a sparse array is one matrix"))
        return false;
    value = weft_reshape(value, WEFT_DIMS(dims.d[1], dims.d[0]));
    weft_sparse *listed = weft_sparse_from_dense(lists_columns(storage) ? value : weft_matrix_transpose(value));
    bool succeeded = give_as(out, dims, listed, storage);
    weft_sparse_release(listed);
    return succeeded;
}

AF_API af_err af_create_sparse_array_from_dense(af_array *out, af_array dense, af_storage storage) {
    RETURN_STATUS(from_dense(out, dense, storage));
}

static weft_array *to_dense(af_array array) {
    if (!check_sparse(array))
        return NULL;
    sparse_form *form = form_of(array, false);
    weft_array *dense = weft_matrix_transpose(weft_sparse_to_dense(matrix_in(form)));
    release_form(form);
    return dense;
}

AF_API af_err af_sparse_to_dense(af_array *out, af_array in) { RETURN_ARRAY(out, to_dense(in)); }

static bool convert(af_array *out, af_array in, af_storage storage) {
    if (!is_sparse(in))
        return from_dense(out, in, storage);
    if (storage == in->shared->storage)
        return give_retained(out, in);
    if (storage == AF_STORAGE_DENSE)
        return GIVE(plain(out, to_dense(in)));
    if (!check_sparse(in) || !check_storage(storage))
        return false;
    sparse_form *form = form_of(in, lists_columns(storage));
    bool succeeded = give_as(out, in->shared->dims, matrix_in(form), storage);
    release_form(form);
    return succeeded;
}

AF_API af_err af_sparse_convert_to(af_array *out, af_array in, af_storage storage) {
    RETURN_STATUS(convert(out, in, storage));
}

static bool give_part(af_array *out, af_array in, sparse_vector which) {
    return check_sparse(in) && give_retained(out, in->shared->parts[which]);
}

/* Each place may be null. It makes a handle for every other one, or for none. */
static bool give_parts(af_array *const *places, af_storage *storage, af_array in) {
    af_array made[SPARSE_VECTORS] = {NULL};
    bool succeeded = check_sparse(in);
    for (sparse_vector i = 0; succeeded && i < SPARSE_VECTORS; i++)
        succeeded = !places[i] || give_part(&made[i], in, i);
    for (int i = 0; i < SPARSE_VECTORS; i++)
        if (succeeded && places[i])
            *places[i] = made[i];
        else
            release_handle(made[i]);
    return succeeded && (!storage || PUT(storage, in->shared->storage));
}

AF_API af_err af_sparse_get_info(af_array *values, af_array *rows, af_array *columns, af_storage *storage,
                                 af_array in) {
    RETURN_CHECK(give_parts((af_array *const[]){values, rows, columns}, storage, in));
}

AF_API af_err af_sparse_get_values(af_array *out, af_array in) { RETURN_CHECK(give_part(out, in, ENTRIES)); }
AF_API af_err af_sparse_get_row_idx(af_array *out, af_array in) { RETURN_CHECK(give_part(out, in, ROW_INDICES)); }
AF_API af_err af_sparse_get_col_idx(af_array *out, af_array in) { RETURN_CHECK(give_part(out, in, COLUMN_INDICES)); }

static int64_t count_entries(af_array matrix) { return elements(matrix->shared->parts[ENTRIES]->shared->dims); }

AF_API af_err af_sparse_get_nnz(dim_t *count, af_array in) {
    RETURN_CHECK(check_sparse(in) && PUT(count, count_entries(in)));
}

AF_API af_err af_sparse_get_storage(af_storage *storage, af_array in) {
    RETURN_CHECK(check_sparse(in) && PUT(storage, in->shared->storage));
}

bool give_with_entries(af_array *out, af_array pattern, const weft_array *entries) {
    const contents *of = pattern->shared;
    return give_sparse(
        out, of->dims,
        (parts){of->storage, entries, sparse_part(pattern, ROW_INDICES), sparse_part(pattern, COLUMN_INDICES)});
}

/* Weft adds up the entries that share a place. */
static bool add_sparse(af_array *out, af_array lhs, af_array rhs, bool subtracts) {
    dim4 dims = lhs->shared->dims;
    af_storage storage = lhs->shared->storage;
    bool transposed = lists_columns(storage);
    sparse_form *left = form_of(lhs, transposed), *right = form_of(rhs, transposed);
    const weft_sparse *a = matrix_in(left), *b = matrix_in(right);
    const weft_array *values[] = {weft_sparse_values(a), weft_sparse_values(b)};
    const weft_array *rows[] = {weft_sparse_rows(a), weft_sparse_rows(b)};
    const weft_array *columns[] = {weft_sparse_columns(a), weft_sparse_columns(b)};
    values[1] = subtracts ? weft_negative(values[1]) : values[1];
    weft_sparse *sum = weft_sparse_from_coo(weft_concat(values, 2, 0), weft_concat(rows, 2, 0),
                                            weft_concat(columns, 2, 0), weft_sparse_shape(a));
    bool succeeded = give_as(out, dims, sum, storage);
    weft_sparse_release(sum);
    release_form(left);
    release_form(right);
    return succeeded;
}

/* The element of `dense` at each entry of a sparse matrix, in the order of its storage. */
static weft_array *at_entries(const weft_array *dense, af_array matrix) {
    const contents *of = matrix->shared;
    const weft_array *rows = sparse_part(matrix, ROW_INDICES), *columns = sparse_part(matrix, COLUMN_INDICES);
    if (of->storage != AF_STORAGE_COO) {
        const weft_array **offsets = of->storage == AF_STORAGE_CSR ? &rows : &columns;
        const weft_array *entries = weft_arange(0, count_entries(matrix), 1, WEFT_I32);
        *offsets = weft_sub(weft_searchsorted(*offsets, entries, true), weft_scalar(1));
    }
    return weft_slice(weft_reshape(dense, WEFT_DIMS(of->dims.d[1], of->dims.d[0])),
                      WEFT_INDEX(WEFT_BY(columns), WEFT_BY(rows)));
}

bool sparse_arithmetic(af_array *out, af_array lhs, af_array rhs, weft_op op) {
    bool is_sum = op == WEFT_OP_ADD || op == WEFT_OP_SUB, are_both = is_sparse(lhs) && is_sparse(rhs);
    dim4 dims;
    current_call()->stores_nothing = false;
    if (!check_handle(lhs) || !check_handle(rhs) ||
        !REQUIRE(is_sum || (!are_both && (op == WEFT_OP_MUL || (op == WEFT_OP_DIV && is_sparse(lhs)))),
                 AF_ERR_NOT_SUPPORTED, "it does not take these sparse operands") ||
        !combine_dims(lhs->shared->dims, rhs->shared->dims, false, &dims))
        return false;
    if (are_both)
        return add_sparse(out, lhs, rhs, op == WEFT_OP_SUB);
    af_array sparse = is_sparse(lhs) ? lhs : rhs;
    af_dtype type = promoted_type(type_of(lhs), type_of(rhs));
    const weft_array *own = is_sum ? to_dense(sparse) : sparse_part(sparse, ENTRIES);
    const weft_array *other = value_of(is_sparse(lhs) ? rhs : lhs), *operands[2];
    operands[sparse == rhs] = converted(own, type);
    operands[sparse == lhs] = converted(is_sum ? other : at_entries(other, sparse), type);
    const weft_array *value = weft_apply(op, operands, 2);
    return is_sum ? GIVE(plain(out, value)) : give_with_entries(out, sparse, value);
}

/* The conjugate transpose of A times x is the conjugate of its transpose times the conjugate of x. */
weft_array *sparse_product(af_array matrix, af_mat_prop option, const weft_array *dense) {
    dim4 dims = dims_of(dense);
    if (!check_sparse(matrix) || !dense || !REQUIRE(count_dims(dims) <= 2, AF_ERR_BATCH, "it takes no batch"))
        return NULL;
    bool conjugates = option == AF_MAT_CTRANS && is_complex(dense);
    const weft_array *columns = weft_matrix_transpose(weft_reshape(dense, WEFT_DIMS(dims.d[1], dims.d[0])));
    sparse_form *form = form_of(matrix, option != AF_MAT_NONE);
    weft_array *product = weft_sparse_matmul(matrix_in(form), conjugates ? weft_conj(columns) : columns);
    release_form(form);
    return weft_matrix_transpose(conjugates ? weft_conj(product) : product);
}
