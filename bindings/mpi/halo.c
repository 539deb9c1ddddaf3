/* Halo exchange between neighbouring ranks along one axis. */
#include "bindings/mpi/call.h"

#include <inttypes.h>

static weft_array *slice_along(const weft_array *array, int axis, int64_t start, int64_t count) {
    weft_index items[WEFT_MAX_RANK];
    for (int i = 0; i <= axis; i++)
        items[i] = i == axis ? WEFT_RANGE(start, start + count) : WEFT_ALL;
    return weft_slice(array, (weft_subscript){axis + 1, items});
}

/* Unless the mode wraps, the first and the last rank each lack a neighbour on one side. The halo there comes from
 * padding their own array. Only the strip that `mode` reads is padded, not the whole array. */
static weft_array *boundary_halo(const weft_array *array, int axis, int64_t width, bool after, weft_pad_mode mode,
                                 const weft_array *value) {
    int64_t none[WEFT_MAX_RANK] = {0}, widths[WEFT_MAX_RANK] = {0}, depth = width + (mode == WEFT_PAD_REFLECT);
    widths[axis] = width;
    weft_array *strip = slice_along(array, axis, after ? weft_extent(array, axis) - depth : 0, depth);
    weft_array *padded = weft_pad(strip, (weft_dims){weft_rank(array), after ? none : widths},
                                  (weft_dims){weft_rank(array), after ? widths : none}, mode, value);
    return slice_along(padded, axis, after ? depth : 0, width);
}

/* The send and receive buffers each hold two strips: the one at the start of the axis, then the one at its end. */
static void exchange_halos(call *c, int previous, int next) {
    size_t strip = c->send.bytes / 2;
    for (size_t done = 0; done < strip; done += CHUNK_BYTES) {
        enum { TAG_TO_NEXT, TAG_TO_PREVIOUS };
        int count = chunk_bytes(strip - done);
        char *receive = c->receive.data + done, *send = c->send.data + done;
        MPI_Request requests[4];
        check_mpi(c, MPI_Irecv(receive, count, MPI_BYTE, previous, TAG_TO_NEXT, c->comm, &requests[0]));
        check_mpi(c, MPI_Irecv(receive + strip, count, MPI_BYTE, next, TAG_TO_PREVIOUS, c->comm, &requests[1]));
        check_mpi(c, MPI_Isend(send, count, MPI_BYTE, previous, TAG_TO_PREVIOUS, c->comm, &requests[2]));
        check_mpi(c, MPI_Isend(send + strip, count, MPI_BYTE, next, TAG_TO_NEXT, c->comm, &requests[3]));
        check_mpi(c, MPI_Waitall(4, requests, MPI_STATUSES_IGNORE));
    }
}

weft_array *weft_mpi_halo(const weft_array *array, int axis, int64_t width, weft_pad_mode mode, const weft_array *value,
                          MPI_Comm comm) {
    call c;
    if (!begin_call(&c, "halo", comm))
        return NULL;
    bool first = c.rank == 0 && mode != WEFT_PAD_WRAP, last = c.rank == c.ranks - 1 && mode != WEFT_PAD_WRAP;
    weft_array *own = operand(&c, array);
    axis = checked_axis(&c, own, axis);
    int64_t extent = c.status == WEFT_OK ? weft_extent(own, axis) : 0;
    if (width < 0 || width > extent - ((first || last) && width && mode == WEFT_PAD_REFLECT))
        fail(&c, width < 0 ? WEFT_ERROR_ARGUMENT : WEFT_ERROR_SHAPE,
             "an extent of %" PRId64 " on axis %d cannot give a halo of width %" PRId64, extent, axis, width);
    if (c.status == WEFT_OK && width > 0 && check(&c, weft_eval(own) == WEFT_OK)) {
        const weft_array *ends[] = {slice_along(own, axis, 0, width), slice_along(own, axis, extent - width, width)};
        weft_array *strips = weft_concat((const weft_array *[]){weft_moveaxis(ends[0], WEFT_DIMS(axis), WEFT_DIMS(0)),
                                                                weft_moveaxis(ends[1], WEFT_DIMS(axis), WEFT_DIMS(0))},
                                         2, 0);
        prepare_send(&c, strips);
        prepare_receive(&c, spec_of(strips));
    }
    if (!check_ranks_match(&c, own, axis, "(axis %d, width %" PRId64 ", mode %d)", axis, width, (int)mode) ||
        width == 0)
        return end_with_array(&c, own);

    exchange_halos(&c, first ? MPI_PROC_NULL : (c.rank + c.ranks - 1) % c.ranks,
                   last ? MPI_PROC_NULL : (c.rank + 1) % c.ranks);
    weft_array *strips = weft_moveaxis(received_array(&c), WEFT_DIMS(0), WEFT_DIMS(axis));
    const weft_array *parts[] = {
        first ? boundary_halo(own, axis, width, false, mode, value) : slice_along(strips, axis, 0, width), own,
        last ? boundary_halo(own, axis, width, true, mode, value) : slice_along(strips, axis, width, width)};
    return end_with_array(&c, weft_concat(parts, 3, axis));
}
