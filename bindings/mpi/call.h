/* The frame of one collective call.
 *
 * A rank that fails must keep meeting the others until all know of it. So a failure is only noted in the call, local
 * steps do nothing after one, and a rank leaves early only where `meet` or `settle` has returned false, as on all
 * ranks.
 */
#ifndef WEFT_MPI_CALL_H
#define WEFT_MPI_CALL_H

#include <weft/mpi.h>

/* MPI counts are ints, so data moves in pieces of at most this many bytes. */
enum { PIECE_BYTES = 1 << 30, PORTS = 2, MESSAGE_BYTES = 1024 };

static inline int piece(size_t left) { return left < PIECE_BYTES ? (int)left : PIECE_BYTES; }

/* Pinned memory is slow to allocate, so a communicator keeps it between calls. */
typedef struct staging {
    weft_device *device;
    void *data;
    size_t bytes;
} staging;

/* An array's elements in row-major order, where MPI can reach them. */
typedef struct port {
    char *data;
    size_t bytes;
    staging *stage;
    weft_pin *pin;
    weft_array *locked;
} port;

typedef struct layout {
    weft_dtype dtype;
    int rank;
    int64_t extents[WEFT_MAX_RANK];
} layout;

typedef struct call {
    const char *name;
    MPI_Comm comm; /* a duplicate of the caller's, so that no message meets one of theirs */
    int rank, ranks;
    int64_t *starts; /* room for ranks + 1 */
    int *counts;     /* room for 2 ranks */
    weft_scope scope;
    weft_status status;
    bool common; /* every rank knows of the failure */
    char message[MESSAGE_BYTES];
    weft_device *device;
    port out, in;
    layout incoming;
    int (*leave_context)(void **context); /* set while a CUDA context is current for MPI */
} call;

/* False, with the error set, if MPI or `comm` cannot be used; the call is then over. */
bool begin(call *c, const char *name, MPI_Comm comm);

/* Settles, ends the call and returns its status, or `result` in the caller's scope. */
weft_status end_status(call *c);
weft_array *end(call *c, weft_array *result);

/* These note the call's first failure, and return whether it has had none: a failure of its own, the thread's last
 * error unless `succeeded`, and an MPI function's code. */
bool refuse(call *c, weft_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool note(call *c, bool succeeded);
bool note_mpi(call *c, int code);

/* Collective: whether no rank has failed. */
bool settle(call *c);

/* The same, and the ranks must agree on the call's name, on its arguments as `format` gives them, and on the type and
 * shape of `array` unless that is NULL. The extent on `free_axis`, if that is not negative, may differ. */
bool meet(call *c, const weft_array *array, int free_axis, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* `array` as a handle of the call, whose device becomes the call's. */
weft_array *operand(call *c, const weft_array *array);

/* `axis` counted from the front; 0 after a failure. */
int checked_axis(call *c, const weft_array *array, int axis);

layout layout_of(const weft_array *array);
size_t row_bytes(const layout *form);

/* Collective: fills `starts` with where each rank's `rows` begin when all are joined, and their total. */
void join_rows(call *c, int64_t rows);

/* Evaluates `array` into the port `out`; makes room in the port `in`; and gives what has arrived there. */
void offer(call *c, const weft_array *array);
void expect(call *c, layout form);
weft_array *arrived(call *c);

/* Gives up what the ports hold. */
void close_ports(call *c);
void free_staging(staging *stage);

#endif
