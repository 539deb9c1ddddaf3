/* Broadcast, scatter and the gathers. The axis goes to the front, so that each rank's part is one run of bytes. */
#include "bindings/mpi/call.h"

typedef enum motion { SCATTER, GATHER, ALLGATHER } motion;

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
        refuse(c, WEFT_ERROR_ARGUMENT, "the root is %d, and there are %d ranks", root, c->ranks);
}

static size_t clamp(size_t value, size_t low, size_t high) { return value < low ? low : value > high ? high : value; }

/* Moves rows of `row` bytes between the whole and the parts that `starts` marks, one piece of the whole at a time. */
static void move_rows(call *c, motion how, int root, size_t row) {
    const port *whole = how == SCATTER ? &c->out : &c->in, *part = how == SCATTER ? &c->in : &c->out;
    int *counts = c->counts, *places = c->counts + c->ranks;
    size_t total = c->starts[c->ranks] * row, start = c->starts[c->rank] * row;
    for (size_t low = 0; low < total; low += PIECE_BYTES) {
        size_t high = low + piece(total - low);
        for (int rank = 0; rank < c->ranks; rank++) {
            places[rank] = (int)(clamp(c->starts[rank] * row, low, high) - low);
            counts[rank] = (int)(clamp(c->starts[rank + 1] * row, low, high) - low) - places[rank];
        }
        int count = counts[c->rank];
        char *own = part->data + (count ? low + places[c->rank] - start : 0);
        char *all = how == ALLGATHER || c->rank == root ? whole->data + low : NULL;
        if (how == SCATTER)
            note_mpi(c, MPI_Scatterv(all, counts, places, MPI_BYTE, own, count, MPI_BYTE, root, c->comm));
        else if (how == GATHER)
            note_mpi(c, MPI_Gatherv(own, count, MPI_BYTE, all, counts, places, MPI_BYTE, root, c->comm));
        else
            note_mpi(c, MPI_Allgatherv(own, count, MPI_BYTE, all, counts, places, MPI_BYTE, c->comm));
    }
}

/* The operand of a call that reads only the root's. */
static weft_array *operand_of_root(call *c, const weft_array *array, int root) {
    check_root(c, root);
    if (c->rank == root)
        return operand(c, array);
    c->device = weft_current_device();
    note(c, c->device);
    return NULL;
}

static layout layout_of_root(call *c, const weft_array *array, int root) {
    layout form = layout_of(array);
    note_mpi(c, MPI_Bcast(&form, sizeof form, MPI_BYTE, root, c->comm));
    return form;
}

weft_array *weft_mpi_broadcast(const weft_array *array, int root, MPI_Comm comm) {
    call c;
    if (!begin(&c, "broadcast", comm))
        return NULL;
    weft_array *own = operand_of_root(&c, array, root);
    if (own)
        offer(&c, own);
    if (!meet(&c, NULL, -1, "(root %d)", root))
        return end(&c, NULL);
    layout form = layout_of_root(&c, own, root);
    if (!own)
        expect(&c, form);
    if (!settle(&c))
        return end(&c, NULL);
    const port *p = own ? &c.out : &c.in;
    for (size_t done = 0; done < p->bytes; done += PIECE_BYTES)
        note_mpi(&c, MPI_Bcast(p->data + done, piece(p->bytes - done), MPI_BYTE, root, c.comm));
    return end(&c, own ? own : arrived(&c));
}

weft_array *weft_mpi_scatter(const weft_array *array, int axis, int root, MPI_Comm comm) {
    call c;
    if (!begin(&c, "scatter", comm))
        return NULL;
    weft_array *rows = operand_of_root(&c, array, root);
    if (rows) {
        rows = move_axis(rows, checked_axis(&c, rows, axis), 0);
        offer(&c, rows);
    }
    if (!meet(&c, NULL, -1, "(axis %d, root %d)", axis, root))
        return end(&c, NULL);
    layout form = layout_of_root(&c, rows, root);
    for (int rank = 0; rank <= c.ranks; rank++)
        c.starts[rank] = weft_mpi_share_start(form.extents[0], rank, c.ranks);
    form.extents[0] = c.starts[c.rank + 1] - c.starts[c.rank];
    expect(&c, form);
    if (settle(&c))
        move_rows(&c, SCATTER, root, row_bytes(&form));
    return end(&c, move_axis(arrived(&c), 0, axis));
}

static weft_array *gather(const weft_array *array, int axis, motion how, int root, MPI_Comm comm) {
    call c;
    if (!begin(&c, how == GATHER ? "gather" : "allgather", comm))
        return NULL;
    array = operand(&c, array);
    check_root(&c, root);
    axis = checked_axis(&c, array, axis);
    weft_array *rows = move_axis(array, axis, 0);
    offer(&c, rows);
    if (!meet(&c, array, axis, how == GATHER ? "(axis %d, root %d)" : "(axis %d)", axis, root))
        return end(&c, NULL);
    layout form = layout_of(rows);
    join_rows(&c, form.extents[0]);
    form.extents[0] = how == ALLGATHER || c.rank == root ? c.starts[c.ranks] : 0;
    expect(&c, form);
    if (settle(&c))
        move_rows(&c, how, root, row_bytes(&form));
    return end(&c, move_axis(arrived(&c), 0, axis));
}

weft_array *weft_mpi_gather(const weft_array *array, int axis, int root, MPI_Comm comm) {
    return gather(array, axis, GATHER, root, comm);
}

weft_array *weft_mpi_allgather(const weft_array *array, int axis, MPI_Comm comm) {
    return gather(array, axis, ALLGATHER, 0, comm);
}
