#include "bindings/arrayfire/device/blocks.h"

#include "bindings/arrayfire/core/writes.h"
#include "bindings/arrayfire/device/manager.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

typedef struct block {
    void *memory;
    bool is_locked, is_pinned;
    int arrays;                /* that borrow it */
    weft_array *lender;        /* a locked array whose memory it is; NULL if it is from one of the next two */
    af_memory_manager manager; /* NULL if it is from the driver */
    driver from;
    int device;
} block;

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static void *blocks; /* a search tree, by address */

static int compare(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const block *)a)->memory, second = (uintptr_t)((const block *)b)->memory;
    return (first > second) - (first < second);
}

/* These two need the guard. */
static block *find_block(const void *memory) {
    block **found = tfind(&(block){.memory = (void *)memory}, &blocks, compare);
    return found ? *found : NULL;
}

/* A program may lock its own memory, and later free that itself. The entry then gives way to the address's next use. */
static block *add_block(block fields) {
    block *stale = find_block(fields.memory), *added = stale ? stale : malloc(sizeof *added);
    if (added)
        *added = fields;
    if (!stale && (!added || !tsearch(added, &blocks, compare))) {
        free(added);
        return fail(AF_ERR_NO_MEM, "there is no memory to keep track of a block");
    }

    return added;
}

/* False if the program's manager fails. */
static bool free_memory(const block *ended) {
    if (ended->lender) {
        weft_unlock(ended->lender);
        weft_release(ended->lender);
    } else if (ended->manager) {
        return release_managed(ended->manager, ended->device, ended->memory, !ended->is_pinned);
    } else {
        driver_release(&ended->from, ended->memory);
    }
    return true;
}

/* Gives up the guard, and ends a block that nothing needs. Without `frees`, its memory stays the program's. */
static bool leave(block *changed, bool frees) {
    bool has_ended = changed && !changed->is_locked && !changed->arrays;
    if (has_ended)
        tdelete(changed, &blocks, compare);
    pthread_mutex_unlock(&guard);
    bool succeeded = !has_ended || !frees || free_memory(changed);
    if (has_ended)
        free(changed);
    return succeeded;
}

/* Locks the memory of an array that is not empty, and returns it. */
static void *lock_memory(weft_array *value) {
    driver unused;
    weft_native native;
    if (!find_driver(active_device(), &unused) || !ok(weft_lock(value, &native)))
        return NULL;
    weft_array *lender = weft_alias(value);
    void *memory = (char *)native.handle + native.offset;
    pthread_mutex_lock(&guard);
    block *known = find_block(memory);
    known = known && (known->arrays || known->lender) ? known : NULL;
    block *added = known || !lender ? NULL : add_block((block){.memory = memory, .lender = lender});
    if (known || added)
        (known ? known : added)->is_locked = true;
    pthread_mutex_unlock(&guard);
    if (added)
        weft_keep(lender);
    else
        weft_unlock(value);
    return known || added ? memory : NULL;
}

static void *allocate_from_manager(block fields, size_t bytes) {
    if (!(fields.memory = allocate_managed(fields.manager, fields.device, bytes, !fields.is_pinned)))
        return NULL;
    pthread_mutex_lock(&guard);
    bool is_added = add_block(fields);
    pthread_mutex_unlock(&guard);
    if (!is_added)
        free_memory(&fields);
    return is_added ? fields.memory : NULL;
}

void *allocate_block(size_t bytes) {
    block fields = {.is_locked = true, .manager = device_manager(), .device = active_device_id()};
    return fields.manager ? allocate_from_manager(fields, bytes)
                          : lock_memory(weft_zeros(WEFT_U8, WEFT_DIMS((int64_t)bytes)));
}

void *allocate_pinned(size_t bytes) {
    block fields = {.is_locked = true, .is_pinned = true, .manager = pinned_manager()};
    return fields.manager ? allocate_from_manager(fields, bytes) : weft_pinned_alloc(device_with_id(0), bytes);
}

bool free_pinned(void *memory) {
    pthread_mutex_lock(&guard);
    block *found = find_block(memory);
    bool is_managed = found && found->is_pinned;
    if (is_managed)
        found->is_locked = false;
    return leave(is_managed ? found : NULL, true) && (is_managed || ok(weft_pinned_free(device_with_id(0), memory)));
}

/* ArrayFire copies a slice, or an array that shares its buffer. A view of Weft's memory gets a buffer of its own in any
 * case, since the program expects the elements in order from the pointer on. */
static bool needs_own_buffer(af_array array) {
    const contents *of = array->shared;
    return is_shared(array) || of->is_slice || of->offset || (of != of->root && !of->root->memory);
}

/* A handle on the value would make the lock copy it, so the one that is made here ends with its own scope. */
static bool separate(af_array array) {
    weft_scope scope = weft_scope_begin();
    bool succeeded = rebind(array, value_of(array));
    weft_scope_end(scope);
    return succeeded;
}

/* The program may write any byte to a b8. */
bool lock_block(af_array array, bool wants_own, void **memory) {
    *memory = NULL;
    if (!check_dense(array) || (wants_own && needs_own_buffer(array) && !separate(array)))
        return false;
    contents *root = array->shared->root;
    if (!elements(root->dims))
        return true;
    pthread_mutex_lock(&root->guard);
    if (make_live(root)) {
        prepare_to_change(root);
        *memory = widen_to_bytes(root) ? lock_memory(root->value) : NULL;
    }
    if (*memory)
        root->memory = *memory;
    pthread_mutex_unlock(&root->guard);
    return *memory;
}

void unlock_block(void *memory) {
    pthread_mutex_lock(&guard);
    block *found = find_block(memory);
    if (found)
        found->is_locked = false;
    leave(found, true);
}

bool is_block_locked(const void *memory) {
    pthread_mutex_lock(&guard);
    const block *found = find_block(memory);
    bool is_locked = found && found->is_locked;
    pthread_mutex_unlock(&guard);
    return is_locked;
}

static void end_loan(block *lent, bool frees) {
    pthread_mutex_lock(&guard);
    lent->arrays--;
    leave(lent, frees);
}

static void release_loan(void *context) { end_loan(context, true); }

static weft_array *adopted(void *memory, af_dtype type, dim4 dims) {
    block fields = {.memory = memory, .device = active_device_id()};
    if (!REQUIRE_POINTER(memory) || !find_driver(active_device(), &fields.from))
        return NULL;
    pthread_mutex_lock(&guard);
    block *lent = find_block(memory);
    if (lent || (lent = add_block(fields)))
        lent->arrays++;
    pthread_mutex_unlock(&guard);
    if (!lent)
        return NULL;
    weft_loan loan = {.size = sizeof loan, .handle = memory, .release = release_loan, .context = lent};
    weft_array *array = weft_borrow(&loan, type == AF_B8 ? WEFT_I8 : weft_type(type), SHAPE(dims));
    if (!array)
        end_loan(lent, false);
    return array;
}

bool give_device_array(af_array *out, const void *memory, af_dtype type, dim4 dims) {
    return REQUIRE_POINTER(out) && give_adopted(out, adopted((void *)memory, type, dims), type, (void *)memory);
}

bool give_vector(af_array *out, const void *data, af_source source, af_dtype type, int64_t count) {
    dim4 dims = DIM4(count, 1, 1, 1);
    return source == AF_FROM_HOST ? GIVE((result){out, uploaded(data, type, dims), type == AF_B8})
                                  : give_device_array(out, data, type, dims);
}

/* The program may free its memory as soon as the call returns, so this waits for the copy. */
weft_array *copied_from_device(const void *memory, weft_dtype dtype, int64_t count) {
    driver unused;
    if (!REQUIRE_POINTER(memory) || !find_driver(active_device(), &unused))
        return NULL;
    weft_loan loan = {.size = sizeof loan, .handle = (void *)memory, .read_only = true};
    weft_array *copy = weft_copy(weft_borrow(&loan, dtype, WEFT_DIMS(count)));
    return ok(weft_eval(copy)) && ok(weft_sync(active_device())) ? copy : NULL;
}
