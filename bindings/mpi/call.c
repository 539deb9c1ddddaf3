#include "bindings/mpi/call.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* What is attached to a caller's communicator. */
typedef struct attachment {
    MPI_Comm comm;
    staging stages[PORTS];
    int64_t room[]; /* for the call's `starts` and `counts` */
} attachment;

static int attachment_key;

static int detach(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)extra;
    attachment *attached = value;
    for (int i = 0; i < PORTS; i++)
        free_staging(&attached->stages[i]);
    int code = MPI_Comm_free(&attached->comm);
    free(attached);
    return code;
}

static void create_key(void) { MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, detach, &attachment_key, NULL); }

static attachment *attach(call *c) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    attachment *attached = NULL;
    int found = 0;
    MPI_Comm_get_attr(c->comm, attachment_key, (void *)&attached, &found);
    if (found)
        return attached;
    attached = calloc(1, sizeof *attached + (2 * (size_t)c->ranks + 1) * sizeof(int64_t));
    if (!attached)
        refuse(c, WEFT_ERROR_MEMORY, "out of host memory");
    if (settle(c) && attached && note_mpi(c, MPI_Comm_dup(c->comm, &attached->comm))) {
        MPI_Comm_set_attr(c->comm, attachment_key, attached);
        return attached; // NOLINT(clang-analyzer-unix.Malloc): the communicator owns it
    }
    free(attached);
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
    int started = 0, finished = 0, between_groups = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished)
        return refuse(c, WEFT_ERROR_ARGUMENT, "call it between MPI_Init and MPI_Finalize");
    if (c->comm == MPI_COMM_NULL)
        return refuse(c, WEFT_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    if (note_mpi(c, MPI_Comm_test_inter(c->comm, &between_groups)) && between_groups)
        return refuse(c, WEFT_ERROR_ARGUMENT, "the communicator is an intercommunicator");
    return note_mpi(c, MPI_Comm_rank(c->comm, &c->rank)) && note_mpi(c, MPI_Comm_size(c->comm, &c->ranks));
}

bool begin(call *c, const char *name, MPI_Comm comm) {
    *c = (call){.name = name, .comm = comm};
    attachment *attached = usable(c) ? attach(c) : NULL;
    if (!attached) {
        report(c);
        return false;
    }
    c->comm = attached->comm;
    c->starts = attached->room;
    c->counts = (int *)(attached->room + c->ranks + 1);
    c->out.stage = &attached->stages[0];
    c->in.stage = &attached->stages[1];
    c->scope = weft_scope_begin();
    return true;
}

weft_status end_status(call *c) {
    close_ports(c);
    settle(c);
    weft_scope_end(c->scope);
    return report(c);
}

weft_array *end(call *c, weft_array *result) {
    weft_array *kept = note(c, result) ? weft_keep(result) : NULL;
    result = end_status(c) == WEFT_OK ? weft_copy(kept) : NULL;
    weft_release(kept);
    return result;
}

bool refuse(call *c, weft_status status, const char *format, ...) {
    if (c->status != WEFT_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(c->message, sizeof c->message, format, arguments);
    va_end(arguments);
    c->status = status;
    return false;
}

bool note(call *c, bool succeeded) {
    if (succeeded)
        return c->status == WEFT_OK;
    return weft_last_status() == WEFT_OK ? refuse(c, WEFT_ERROR_ARGUMENT, "an argument is NULL")
                                         : refuse(c, weft_last_status(), "%s", weft_last_error());
}

bool note_mpi(call *c, int code) {
    if (code == MPI_SUCCESS)
        return c->status == WEFT_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    return refuse(c, WEFT_ERROR_DEVICE, "MPI failed: %s", text);
}

bool settle(call *c) {
    if (c->common)
        return false;
    int first = c->status == WEFT_OK ? c->ranks : c->rank;
    note_mpi(c, MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, c->comm));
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
    c->common = true;
    return false;
}

/* What ranks must agree on, as the text that an error would show. Any shape that has elements fits. */
typedef struct terms {
    char call[87], dtype[8], shape[160];
    bool failed;
} terms;

static void describe_shape(char *text, size_t room, weft_dims shape, int free_axis) {
    size_t used = 0;
    for (int axis = 0; axis < shape.count && used < room; axis++)
        used += axis == free_axis
                    ? snprintf(text + used, room - used, "%s*", axis ? ", " : "")
                    : snprintf(text + used, room - used, "%s%" PRId64, axis ? ", " : "", shape.values[axis]);
}

/* A bit differs between ranks if one of them has it set and another has it clear. */
static bool same_everywhere(call *c, const terms *own) {
    enum { WORDS = sizeof *own / sizeof(uint64_t) };
    _Static_assert(sizeof *own % sizeof(uint64_t) == 0, "terms are compared by words");
    uint64_t bits[2 * WORDS], differing = 0;
    memcpy(bits, own, sizeof *own);
    for (int i = 0; i < WORDS; i++)
        bits[WORDS + i] = ~bits[i];
    note_mpi(c, MPI_Allreduce(MPI_IN_PLACE, bits, 2 * WORDS, MPI_UINT64_T, MPI_BOR, c->comm));
    for (int i = 0; i < WORDS; i++)
        differing |= bits[i] & bits[WORDS + i];
    return !differing;
}

bool meet(call *c, const weft_array *array, int free_axis, const char *format, ...) {
    terms own = {.failed = c->status != WEFT_OK};
    int used = snprintf(own.call, sizeof own.call, "%s", c->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(own.call + used, sizeof own.call - used, format, arguments);
    va_end(arguments);
    if (array) {
        snprintf(own.dtype, sizeof own.dtype, "%s", weft_dtype_name(weft_dtype_of(array)));
        describe_shape(own.shape, sizeof own.shape, weft_shape(array), free_axis);
    }
    if (same_everywhere(c, &own) && !own.failed)
        return c->status == WEFT_OK;
    if (!settle(c))
        return false;

    terms first = own;
    note_mpi(c, MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, c->comm));
    if (strcmp(own.call, first.call) != 0)
        refuse(c, WEFT_ERROR_ARGUMENT, "it calls %s, but rank 0 calls %s", own.call, first.call);
    if (strcmp(own.dtype, first.dtype) != 0)
        refuse(c, WEFT_ERROR_TYPE, "it has type %s, but rank 0 has %s", own.dtype, first.dtype);
    if (strcmp(own.shape, first.shape) != 0)
        refuse(c, WEFT_ERROR_SHAPE, "it has shape (%s), but rank 0 has (%s)", own.shape, first.shape);
    return settle(c);
}

weft_array *operand(call *c, const weft_array *array) {
    if (!note(c, array))
        return NULL;
    c->device = weft_device_of(array) ? weft_device_of(array) : weft_current_device();
    weft_array *own = weft_to_device(array, c->device);
    return note(c, own) ? own : NULL;
}

int checked_axis(call *c, const weft_array *array, int axis) {
    int rank = weft_rank(array);
    if (axis < -rank || axis >= rank)
        refuse(c, WEFT_ERROR_AXIS, "there is no axis %d in an array of %d axes", axis, rank);
    return c->status != WEFT_OK ? 0 : axis < 0 ? axis + rank : axis;
}

void join_rows(call *c, int64_t rows) {
    c->starts[0] = 0;
    note_mpi(c, MPI_Allgather(&rows, 1, MPI_INT64_T, c->starts + 1, 1, MPI_INT64_T, c->comm));
    for (int rank = 0; rank < c->ranks; rank++)
        if (__builtin_add_overflow(c->starts[rank], c->starts[rank + 1], &c->starts[rank + 1]))
            refuse(c, WEFT_ERROR_LIMIT, "the joined extent is 2^63 or more");
}

weft_status weft_mpi_agree(weft_status status, MPI_Comm comm) {
    call c;
    if (!begin(&c, "agree", comm))
        return c.status;
    if (status != WEFT_OK)
        refuse(&c, status, "%s", weft_last_status() == status ? weft_last_error() : weft_status_name(status));
    meet(&c, NULL, -1, "()");
    return end_status(&c);
}
