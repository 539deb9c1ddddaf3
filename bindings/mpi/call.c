#include "bindings/mpi/call.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* The state that is cached on a caller's communicator as an MPI attribute. MPI deletes it with the communicator. */
typedef struct comm_cache {
    MPI_Comm comm;
    staging_buffer staging[STAGING_BUFFERS];
    int64_t scratch[]; /* for the call's `row_offsets` and `counts` */
} comm_cache;

static int cache_keyval;

static int delete_cache(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)extra;
    comm_cache *cache = value;
    for (int i = 0; i < STAGING_BUFFERS; i++)
        free_staging(&cache->staging[i]);
    int code = MPI_Comm_free(&cache->comm);
    free(cache);
    return code;
}

static void create_keyval(void) { MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_cache, &cache_keyval, NULL); }

/* The first call on a communicator creates its cache, which is collective. */
static comm_cache *cache_of(call *c) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_keyval);
    comm_cache *cache = NULL;
    int found = 0;
    MPI_Comm_get_attr(c->comm, cache_keyval, (void *)&cache, &found);
    if (found)
        return cache;
    cache = calloc(1, sizeof *cache + (2 * (size_t)c->ranks + 1) * sizeof(int64_t));
    if (!cache)
        fail(c, WEFT_ERROR_MEMORY, "out of host memory");
    if (agree_on_status(c) && cache && check_mpi(c, MPI_Comm_dup(c->comm, &cache->comm))) {
        MPI_Comm_set_attr(c->comm, cache_keyval, cache);
        return cache; // NOLINT(clang-analyzer-unix.Malloc): the communicator owns it
    }
    free(cache);
    return NULL;
}

static weft_status report(const call *c) {
    if (c->status == WEFT_OK)
        return WEFT_OK;
    char text[MESSAGE_BYTES + 64];
    snprintf(text, sizeof text, "mpi_%s: %s", c->name, c->message);
    return weft_set_error(c->status, text);
}

static bool usable(call *c) {
    int initialized = 0, finalized = 0, is_intercomm = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized)
        return fail(c, WEFT_ERROR_ARGUMENT, "call it between MPI_Init and MPI_Finalize");
    if (c->comm == MPI_COMM_NULL)
        return fail(c, WEFT_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    if (check_mpi(c, MPI_Comm_test_inter(c->comm, &is_intercomm)) && is_intercomm)
        return fail(c, WEFT_ERROR_ARGUMENT, "the communicator is an intercommunicator");
    return check_mpi(c, MPI_Comm_rank(c->comm, &c->rank)) && check_mpi(c, MPI_Comm_size(c->comm, &c->ranks));
}

bool begin_call(call *c, const char *name, MPI_Comm comm) {
    *c = (call){.name = name, .comm = comm};
    comm_cache *cache = usable(c) ? cache_of(c) : NULL;
    if (!cache) {
        report(c);
        return false;
    }
    c->comm = cache->comm;
    c->row_offsets = cache->scratch;
    c->counts = (int *)(cache->scratch + c->ranks + 1);
    c->send.staging = &cache->staging[0];
    c->receive.staging = &cache->staging[1];
    c->scope = weft_scope_begin();
    return true;
}

weft_status end_with_status(call *c) {
    release_buffers(c);
    agree_on_status(c);
    weft_scope_end(c->scope);
    return report(c);
}

weft_array *end_with_array(call *c, weft_array *result) {
    weft_array *kept = check(c, result) ? weft_keep(result) : NULL;
    result = end_with_status(c) == WEFT_OK ? weft_copy(kept) : NULL;
    weft_release(kept);
    return result;
}

bool fail(call *c, weft_status status, const char *format, ...) {
    if (c->status != WEFT_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(c->message, sizeof c->message, format, arguments);
    va_end(arguments);
    c->status = status;
    return false;
}

bool check(call *c, bool succeeded) {
    if (succeeded)
        return c->status == WEFT_OK;
    return weft_last_status() == WEFT_OK ? fail(c, WEFT_ERROR_ARGUMENT, "an argument is NULL")
                                         : fail(c, weft_last_status(), "%s", weft_last_error());
}

bool check_mpi(call *c, int code) {
    if (code == MPI_SUCCESS)
        return c->status == WEFT_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    return fail(c, WEFT_ERROR_DEVICE, "MPI failed: %s", text);
}

bool agree_on_status(call *c) {
    if (c->failure_is_global)
        return false;
    int first = c->status == WEFT_OK ? c->ranks : c->rank;
    check_mpi(c, MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, c->comm));
    if (first == c->ranks)
        return c->status == WEFT_OK;
    struct {
        weft_status status;
        char message[MESSAGE_BYTES];
    } failure = {.status = c->status};
    snprintf(failure.message, sizeof failure.message, "rank %d: %.*s", first, MESSAGE_BYTES - 32, c->message);
    if (MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, c->comm) == MPI_SUCCESS) {
        c->status = failure.status;
        memcpy(c->message, failure.message, sizeof c->message);
    }
    c->failure_is_global = true;
    return false;
}

/* What must match on all ranks. It is kept as text, so that an error message can quote it. `shape` is long enough for
 * any array that has elements. */
typedef struct call_signature {
    char call[87], dtype[8], shape[160];
    bool failed;
} call_signature;

static void describe_shape(char *text, size_t capacity, weft_dims shape, int varying_axis) {
    size_t used = 0;
    for (int axis = 0; axis < shape.count && used < capacity; axis++)
        used += axis == varying_axis
                    ? snprintf(text + used, capacity - used, "%s*", axis ? ", " : "")
                    : snprintf(text + used, capacity - used, "%s%" PRId64, axis ? ", " : "", shape.values[axis]);
}

/* Compares the signatures of all ranks in one MPI_Allreduce. Each rank contributes its bits and their complement, and
 * both are combined with MPI_BOR. A bit that is then set in both halves was 1 on some rank and 0 on another. */
static bool same_on_all_ranks(call *c, const call_signature *own) {
    enum { WORDS = sizeof *own / sizeof(uint64_t) };
    _Static_assert(sizeof *own % sizeof(uint64_t) == 0, "signatures are compared by words");
    uint64_t bits[2 * WORDS], differing = 0;
    memcpy(bits, own, sizeof *own);
    for (int i = 0; i < WORDS; i++)
        bits[WORDS + i] = ~bits[i];
    check_mpi(c, MPI_Allreduce(MPI_IN_PLACE, bits, 2 * WORDS, MPI_UINT64_T, MPI_BOR, c->comm));
    for (int i = 0; i < WORDS; i++)
        differing |= bits[i] & bits[WORDS + i];
    return !differing;
}

bool check_ranks_match(call *c, const weft_array *array, int varying_axis, const char *format, ...) {
    call_signature own = {.failed = c->status != WEFT_OK};
    int used = snprintf(own.call, sizeof own.call, "%s", c->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(own.call + used, sizeof own.call - used, format, arguments);
    va_end(arguments);
    if (array) {
        snprintf(own.dtype, sizeof own.dtype, "%s", weft_dtype_name(weft_dtype_of(array)));
        describe_shape(own.shape, sizeof own.shape, weft_shape(array), varying_axis);
    }
    if (same_on_all_ranks(c, &own) && !own.failed)
        return c->status == WEFT_OK;
    if (!agree_on_status(c))
        return false;

    /* No rank has failed, so the signatures differ. Each rank compares its own with rank 0's to say how. */
    call_signature first = own;
    check_mpi(c, MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, c->comm));
    if (strcmp(own.call, first.call) != 0)
        fail(c, WEFT_ERROR_ARGUMENT, "it calls %s, but rank 0 calls %s", own.call, first.call);
    if (strcmp(own.dtype, first.dtype) != 0)
        fail(c, WEFT_ERROR_TYPE, "it has type %s, but rank 0 has %s", own.dtype, first.dtype);
    if (strcmp(own.shape, first.shape) != 0)
        fail(c, WEFT_ERROR_SHAPE, "it has shape (%s), but rank 0 has (%s)", own.shape, first.shape);
    return agree_on_status(c);
}

weft_array *operand(call *c, const weft_array *array) {
    if (!check(c, array))
        return NULL;
    c->device = weft_device_of(array) ? weft_device_of(array) : weft_current_device();
    weft_array *own = weft_to_device(array, c->device);
    return check(c, own) ? own : NULL;
}

int checked_axis(call *c, const weft_array *array, int axis) {
    int rank = weft_rank(array);
    if (axis < -rank || axis >= rank)
        fail(c, WEFT_ERROR_AXIS, "there is no axis %d in an array of %d axes", axis, rank);
    return c->status != WEFT_OK ? 0 : axis < 0 ? axis + rank : axis;
}

void allgather_row_offsets(call *c, int64_t rows) {
    c->row_offsets[0] = 0;
    check_mpi(c, MPI_Allgather(&rows, 1, MPI_INT64_T, c->row_offsets + 1, 1, MPI_INT64_T, c->comm));
    for (int rank = 0; rank < c->ranks; rank++)
        if (__builtin_add_overflow(c->row_offsets[rank], c->row_offsets[rank + 1], &c->row_offsets[rank + 1]))
            fail(c, WEFT_ERROR_LIMIT, "the joined extent is 2^63 or more");
}

weft_status weft_mpi_agree(weft_status status, MPI_Comm comm) {
    call c;
    if (!begin_call(&c, "agree", comm))
        return c.status;
    if (status != WEFT_OK)
        fail(&c, status, "%s", weft_last_status() == status ? weft_last_error() : weft_status_name(status));
    check_ranks_match(&c, NULL, -1, "()");
    return end_with_status(&c);
}
