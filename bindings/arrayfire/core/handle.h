/* What an af_array is, and how values go in and out of one. Including this brings all of the binding's core. */
#ifndef WEFT_ARRAYFIRE_HANDLE_H
#define WEFT_ARRAYFIRE_HANDLE_H

#include "bindings/arrayfire/core/contents.h"

struct handle {
    contents *shared;
};

/* The value of a dense array, with rank 4, on the active device. It may not be changed. NULL if the handle is null or
 * sparse, or if it has elements and their type is not among `types`. */
const weft_array *value_among(af_array array, unsigned types);
static inline const weft_array *value_of(af_array array) { return value_among(array, ALL_TYPES); }

/* Whether a dense or sparse handle may be used here. */
bool check_handle(af_array array);
bool check_dense(af_array array);

/* Whether both handles may be used here and have one type; AF_ERR_DIFF_TYPE if their types differ. */
bool check_same_type(af_array a, af_array b);

/* The type of a handle, and f32 for a null one. */
static inline af_dtype type_of(af_array array) { return array ? array->shared->type : AF_F32; }
static inline bool is_sparse(af_array array) { return array && array->shared->storage != AF_STORAGE_DENSE; }

/* An array with no elements, as ArrayFire gives for most calls on one. */
static inline weft_array *empty_of(af_dtype type) { return weft_zeros(weft_type(type), WEFT_DIMS(1, 1, 1, 0)); }

/* A result, and the place for its new handle. A value of lower rank than 4 gains dimensions of extent 1, so a vector
 * is a column. The type follows from the value, except that an i8 is a b8 if `is_b8` is set. */
typedef struct result {
    af_array *out;
    const weft_array *value;
    bool is_b8;
} result;

/* Makes a handle for every result, or for none. */
bool give_all(const result *results, size_t count);
#define GIVE(...) give_all((const result[]){__VA_ARGS__}, sizeof((const result[]){__VA_ARGS__}) / sizeof(result))
static inline result plain(af_array *out, const weft_array *value) { return (result){out, value, false}; }
static inline result like(af_array *out, const weft_array *value, af_array source) {
    return (result){out, value, type_of(source) == AF_B8};
}

/* The bodies of functions with one result. The second is for one that keeps the type of `source`, which may be b8. */
#define RETURN_ARRAY(out, value) RETURN_STATUS(GIVE(plain(out, value)))
#define RETURN_LIKE(out, source, value) RETURN_STATUS(GIVE(like(out, value, source)))

/* Gives an existing dense array a new value of the same type. Other handles keep the old one. */
bool rebind(af_array array, const weft_array *value);

/* Whether another handle has the same buffer, so that ArrayFire would copy it for an assignment. */
static inline bool is_shared(af_array array) { return array->shared->root->handles > 1; }

/* Makes a handle that shares the memory of `value`, though others can write it. */
bool give_adopted(af_array *out, const weft_array *value, af_dtype type, void *memory);

/* Makes another handle on the same buffer. The copy of a formula will get a buffer of its own. */
bool give_retained(af_array *out, af_array array);

/* The same for a function that has nothing to do, and takes only dense arrays. */
static inline bool give_unchanged(af_array *out, af_array array) {
    return check_dense(array) && give_retained(out, array);
}

/* Makes a handle that takes over one reference to `shared`, which may be NULL after a failure. */
bool give_contents(af_array *out, contents *shared);

/* Ends a handle, which may be null. */
void release_handle(af_array array);

#endif
