/* The state of one collective call, and its error handling.
 *
 * All ranks must call the same MPI collectives in the same order. A rank that returned as soon as it failed would leave
 * the others blocked in the next one. So a rank only records its failure and carries on: it skips the local work, but
 * still takes part in the collectives. The others learn of the failure in `check_ranks_match` or `agree_on_status`.
 * These then return false on every rank, and only at that point may a call return early.
 *
 * For example, if rank 2 cannot evaluate its operand of an allreduce, it still calls `check_ranks_match`. All ranks
 * then skip the reduction and return rank 2's error. */
#ifndef WEFT_MPI_CALL_H
#define WEFT_MPI_CALL_H

#include <weft/mpi.h>

/* MPI counts are ints, so data moves in chunks of at most CHUNK_BYTES. A communicator has one staging buffer for
 * sending and one for receiving. */
enum { CHUNK_BYTES = 1 << 30, STAGING_BUFFERS = 2, MESSAGE_BYTES = 1024 };

static inline int chunk_bytes(size_t left) { return left < CHUNK_BYTES ? (int)left : CHUNK_BYTES; }

/* Pinned host memory, through which data is copied when MPI does not use an array's own memory. It is slow to
 * allocate, so a communicator keeps it between calls. */
typedef struct staging_buffer {
    weft_device *device;
    void *data;
    size_t bytes;
} staging_buffer;

/* A send or receive buffer: an array's elements in row-major order, at an address that MPI can use. */
typedef struct message_buffer {
    char *data;
    size_t bytes;
    staging_buffer *staging; /* holds the data unless MPI uses the array's own memory */
    weft_pin *pin;           /* keeps the memory of an array that is sent directly */
    weft_array *locked;      /* an array that is received into directly */
} message_buffer;

/* An array's type and shape. It holds no pointers, so it can be broadcast as bytes. */
typedef struct array_spec {
    weft_dtype dtype;
    int rank; /* the number of axes, not an MPI rank */
    int64_t extents[WEFT_MAX_RANK];
} array_spec;

typedef struct call {
    const char *name;
    MPI_Comm comm; /* a duplicate of the caller's, so that our messages never match theirs */
    int rank, ranks;
    int64_t *row_offsets; /* ranks + 1 entries: each rank's first row, then the total */
    int *counts;          /* 2 * ranks entries: the counts, then the displacements */
    weft_scope scope;
    weft_status status;
    bool failure_is_global; /* every rank knows of the failure */
    char message[MESSAGE_BYTES];
    weft_device *device;
    message_buffer send, receive;
    array_spec receive_spec;
    int (*pop_context)(void **context); /* set while a CUDA context is current for MPI */
} call;

/* Starts a call. Returns false, with the error set, if MPI or `comm` cannot be used; do not end the call then. */
bool begin_call(call *c, const char *name, MPI_Comm comm);

/* Collective. Both agree on the status and end the call. The first returns that status. The second returns `result` as
 * a handle in the caller's scope, or NULL if any rank has failed. */
weft_status end_with_status(call *c);
weft_array *end_with_array(call *c, weft_array *result);

/* These record a failure on this rank, unless the call has one already, and return true while it has none. `fail`
 * records the given error, `check` records the thread's last Weft error unless `succeeded`, and `check_mpi` records
 * the return code of an MPI function unless it is MPI_SUCCESS. */
bool fail(call *c, weft_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool check(call *c, bool succeeded);
bool check_mpi(call *c, int code);

/* Collective. Returns true if no rank has failed. Otherwise every rank takes the status and message of the lowest rank
 * that has, and later uses in the same call return false without communicating. */
bool agree_on_status(call *c);

/* Collective. Like `agree_on_status`, but it also fails unless all ranks have the same call name, the same arguments as
 * `format` prints them, and the same type and shape of `array`, which may be NULL. The extent on `varying_axis` may
 * differ between ranks; pass -1 if none may. */
bool check_ranks_match(call *c, const weft_array *array, int varying_axis, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Returns a handle on `array` in the call's scope, or NULL after a failure. The array's device becomes the call's. */
weft_array *operand(call *c, const weft_array *array);

/* Returns `axis` counted from the front, or 0 after a failure. */
int checked_axis(call *c, const weft_array *array, int axis);

array_spec spec_of(const weft_array *array);
size_t row_bytes(const array_spec *spec);

/* Collective. Fills `row_offsets` from the number of rows that each rank has. For 3, 0 and 2 rows, the offsets are 0,
 * 3, 3 and 5. */
void allgather_row_offsets(call *c, int64_t rows);

/* `prepare_send` evaluates `array` and makes its elements the send buffer. `prepare_receive` allocates the receive
 * buffer. Once MPI has filled that, `received_array` returns it as an array, or NULL after a failure. */
void prepare_send(call *c, const weft_array *array);
void prepare_receive(call *c, array_spec spec);
weft_array *received_array(call *c);

/* Unpins and unlocks the arrays behind the buffers, frees staging buffers that are too large to keep, and pops the
 * CUDA context. */
void release_buffers(call *c);
void free_staging(staging_buffer *staging);

#endif
