/* Broadcast, scatter, gather and allgather. The last three move their axis to the front, so that each rank's part is a
 * contiguous range of rows, and so of bytes. */
#include "bindings/mpi/call.h"

typedef enum collective { SCATTER, GATHER, ALLGATHER } collective;

int64_t weft_mpi_share_start(int64_t extent, int rank, int ranks) {
    if (extent >= 0 && rank >= 0 && rank <= ranks && ranks > 0)
        return extent / ranks * rank + extent % ranks * rank / ranks;
    weft_set_error(WEFT_ERROR_ARGUMENT, "mpi_share_start: it needs extent >= 0, ranks > 0 and 0 <= rank <= ranks");
    return -1;
}

static weft_array *move_axis(const weft_array *array, int from, int to) {
    return weft_moveaxis(array, WEFT_DIMS(from), WEFT_DIMS(to));
}

static void check_root(call *c, int root) {
    if (root < 0 || root >= c->ranks)
        fail(c, WEFT_ERROR_ARGUMENT, "the root is %d, and there are %d ranks", root, c->ranks);
}

static size_t clamp(size_t value, size_t low, size_t high) { return value < low ? low : value > high ? high : value; }

/* Scatters or gathers rows of `row_size` bytes, which `row_offsets` divides among the ranks.
 *
 * Counts and displacements are ints, so the whole array is handled one chunk at a time. In each round a rank transfers
 * the bytes of its part that lie within the chunk, which may be none, and displacements count from the start of
 * the chunk. */
static void move_rows(call *c, collective kind, int root, size_t row_size) {
    const message_buffer *whole = kind == SCATTER ? &c->send : &c->receive;
    const message_buffer *part = kind == SCATTER ? &c->receive : &c->send;
    int *counts = c->counts, *displacements = c->counts + c->ranks;
    size_t total = c->row_offsets[c->ranks] * row_size, start = c->row_offsets[c->rank] * row_size;
    for (size_t low = 0; low < total; low += CHUNK_BYTES) {
        size_t high = low + chunk_bytes(total - low);
        for (int rank = 0; rank < c->ranks; rank++) {
            displacements[rank] = (int)(clamp(c->row_offsets[rank] * row_size, low, high) - low);
            counts[rank] = (int)(clamp(c->row_offsets[rank + 1] * row_size, low, high) - low) - displacements[rank];
        }
        int count = counts[c->rank];
        char *own = part->data + (count ? low + displacements[c->rank] - start : 0);
        char *all = kind == ALLGATHER || c->rank == root ? whole->data + low : NULL;
        if (kind == SCATTER)
            check_mpi(c, MPI_Scatterv(all, counts, displacements, MPI_BYTE, own, count, MPI_BYTE, root, c->comm));
        else if (kind == GATHER)
            check_mpi(c, MPI_Gatherv(own, count, MPI_BYTE, all, counts, displacements, MPI_BYTE, root, c->comm));
        else
            check_mpi(c, MPI_Allgatherv(own, count, MPI_BYTE, all, counts, displacements, MPI_BYTE, c->comm));
    }
}

/* The operand of a call that reads only the root's. */
static weft_array *operand_of_root(call *c, const weft_array *array, int root) {
    check_root(c, root);
    if (c->rank == root)
        return operand(c, array);
    c->device = weft_current_device();
    check(c, c->device);
    return NULL;
}

static array_spec broadcast_spec(call *c, const weft_array *array, int root) {
    array_spec spec = spec_of(array);
    check_mpi(c, MPI_Bcast(&spec, sizeof spec, MPI_BYTE, root, c->comm));
    return spec;
}

weft_array *weft_mpi_broadcast(const weft_array *array, int root, MPI_Comm comm) {
    call c;
    if (!begin_call(&c, "broadcast", comm))
        return NULL;
    weft_array *own = operand_of_root(&c, array, root);
    if (own)
        prepare_send(&c, own);
    if (!check_ranks_match(&c, NULL, -1, "(root %d)", root))
        return end_with_array(&c, NULL);
    array_spec spec = broadcast_spec(&c, own, root);
    if (!own)
        prepare_receive(&c, spec);
    if (!agree_on_status(&c))
        return end_with_array(&c, NULL);
    const message_buffer *buffer = own ? &c.send : &c.receive;
    for (size_t done = 0; done < buffer->bytes; done += CHUNK_BYTES)
        check_mpi(&c, MPI_Bcast(buffer->data + done, chunk_bytes(buffer->bytes - done), MPI_BYTE, root, c.comm));
    return end_with_array(&c, own ? own : received_array(&c));
}

weft_array *weft_mpi_scatter(const weft_array *array, int axis, int root, MPI_Comm comm) {
    call c;
    if (!begin_call(&c, "scatter", comm))
        return NULL;
    weft_array *rows = operand_of_root(&c, array, root);
    if (rows) {
        rows = move_axis(rows, checked_axis(&c, rows, axis), 0);
        prepare_send(&c, rows);
    }
    if (!check_ranks_match(&c, NULL, -1, "(axis %d, root %d)", axis, root))
        return end_with_array(&c, NULL);
    array_spec spec = broadcast_spec(&c, rows, root);
    for (int rank = 0; rank <= c.ranks; rank++)
        c.row_offsets[rank] = weft_mpi_share_start(spec.extents[0], rank, c.ranks);
    spec.extents[0] = c.row_offsets[c.rank + 1] - c.row_offsets[c.rank];
    prepare_receive(&c, spec);
    if (agree_on_status(&c))
        move_rows(&c, SCATTER, root, row_bytes(&spec));
    return end_with_array(&c, move_axis(received_array(&c), 0, axis));
}

static weft_array *gather(const weft_array *array, int axis, collective kind, int root, MPI_Comm comm) {
    call c;
    if (!begin_call(&c, kind == GATHER ? "gather" : "allgather", comm))
        return NULL;
    array = operand(&c, array);
    check_root(&c, root);
    axis = checked_axis(&c, array, axis);
    weft_array *rows = move_axis(array, axis, 0);
    prepare_send(&c, rows);
    if (!check_ranks_match(&c, array, axis, kind == GATHER ? "(axis %d, root %d)" : "(axis %d)", axis, root))
        return end_with_array(&c, NULL);
    array_spec spec = spec_of(rows);
    allgather_row_offsets(&c, spec.extents[0]);
    spec.extents[0] = kind == ALLGATHER || c.rank == root ? c.row_offsets[c.ranks] : 0;
    prepare_receive(&c, spec);
    if (agree_on_status(&c))
        move_rows(&c, kind, root, row_bytes(&spec));
    return end_with_array(&c, move_axis(received_array(&c), 0, axis));
}

weft_array *weft_mpi_gather(const weft_array *array, int axis, int root, MPI_Comm comm) {
    return gather(array, axis, GATHER, root, comm);
}

weft_array *weft_mpi_allgather(const weft_array *array, int axis, MPI_Comm comm) {
    return gather(array, axis, ALLGATHER, 0, comm);
}
