#include "bindings/arrayfire/core/handle.h"

#include "bindings/arrayfire/core/devices.h"
#include "bindings/arrayfire/core/pending.h"

#include <stdlib.h>

bool check_handle(af_array array) {
    return REQUIRE(array, AF_ERR_ARG, "an array is null") &&
           REQUIRE(array->shared->backend == this_library.backend, AF_ERR_ARR_BKND_MISMATCH,
                   "an array belongs to another backend");
}

bool check_dense(af_array array) {
    return check_handle(array) && REQUIRE(!is_sparse(array), AF_ERR_ARG, "it does not take a sparse array");
}

bool check_same_type(af_array a, af_array b) {
    return check_handle(a) && check_handle(b) &&
           REQUIRE(type_of(a) == type_of(b), AF_ERR_DIFF_TYPE, "the arrays are %s and %s", type_name(type_of(a)),
                   type_name(type_of(b)));
}

/* Follows what ArrayFire would do with the buffer of an operand. */
static void note_read(contents *root) {
    if (current_call()->stores_nothing) {
        if (!root->is_formula && !root->may_be_in_formula)
            root->may_be_in_formula = true;
    } else if (root->is_formula) {
        root->is_formula = false;
    }
}

const weft_array *value_among(af_array array, unsigned types) {
    if (!check_dense(array) ||
        (!is_among(type_of(array), types) && elements(array->shared->dims) && !check_type(type_of(array), types)))
        return NULL;
    contents *of = array->shared;
    note_use(of->is_due ? of : of->root);
    note_read(of->root);
    const weft_array *value = read_contents(of);
    return weft_device_of(value) == weft_current_device() ? value : weft_to_device(value, weft_current_device());
}

/* A handle that no one else has, with rank 4. */
static weft_array *own_copy(const weft_array *value) {
    return weft_rank(value) == 4 ? weft_copy(value) : reshaped(value, dims_of(value));
}

static contents *contents_for(weft_array *own, bool is_b8) {
    if (!own)
        return NULL;
    af_dtype type = type_of_value(own);
    return make_root(own, is_b8 && type == AF_S8 ? AF_B8 : type, dims_of(own), active_device_id());
}

bool give_contents(af_array *out, contents *shared) {
    if (!shared)
        return false;
    af_array array = REQUIRE(out, AF_ERR_ARG, "the place for a result is null") ? malloc(sizeof *array) : NULL;
    if (!REQUIRE(array, AF_ERR_NO_MEM, "there is no memory for an array's handle")) {
        release_contents(shared);
        return false;
    }
    array->shared = shared;
    *out = array;
    return true;
}

/* The program may now drop the original unread, and still want its value. */
static contents *copy_formula(contents *original) {
    weft_array *value = read_contents(original);
    contents *copy = value ? make_root(value, original->type, original->dims, original->device) : NULL;
    if (!copy)
        return NULL;
    atomic_init(&copy->is_formula, true);
    atomic_init(&copy->holds_twos, original->holds_twos);
    if (original->is_due)
        mark_due(copy, atomic_exchange(&original->is_wanted_for_work, false));
    return copy;
}

bool give_retained(af_array *out, af_array array) {
    return check_handle(array) &&
           give_contents(out, array->shared->is_formula ? copy_formula(array->shared) : retain_contents(array->shared));
}

bool give_adopted(af_array *out, const weft_array *value, af_dtype type, void *memory) {
    contents *root = value ? contents_for(weft_alias(value), type == AF_B8) : NULL;
    if (root) {
        root->memory = memory;
        root->is_adopted = root->is_live = true;
    }
    return give_contents(out, root);
}

void release_handle(af_array array) {
    if (array)
        release_contents(array->shared);
    free(array);
}

static bool give_rest(const result *results, size_t count, bool is_sole) {
    if (!count)
        return true;
    af_array array = NULL;
    if (!results->value || !REQUIRE(results->out, AF_ERR_ARG, "the place for a result is null"))
        return false;
    if (!give_contents(&array, contents_for(own_copy(results->value), results->is_b8)) ||
        !give_rest(results + 1, count - 1, false)) {
        release_handle(array);
        return false;
    }
    atomic_init(&array->shared->is_formula, current_call()->stores_nothing);
    note_result(array->shared, is_sole);
    *results->out = array;
    return true;
}

bool give_all(const result *results, size_t count) { return catch_up() && give_rest(results, count, count == 1); }

bool rebind(af_array array, const weft_array *value) {
    contents *shared = value ? contents_for(own_copy(value), type_of(array) == AF_B8) : NULL;
    if (!shared)
        return false;
    note_result(shared, false);
    release_contents(array->shared);
    array->shared = shared;
    return true;
}
