#include "bindings/mpi/call.h"

#include <inttypes.h>

static weft_array *span(const weft_array *array, int axis, int64_t start, int64_t count) {
    weft_index items[WEFT_MAX_RANK];
    for (int i = 0; i <= axis; i++)
        items[i] = i == axis ? WEFT_RANGE(start, start + count) : WEFT_ALL;
    return weft_slice(array, (weft_subscript){axis + 1, items});
}

/* What lies beyond an outer rank's end. Only the strip that the mode can read is padded. */
static weft_array *beyond(const weft_array *array, int axis, int64_t width, bool after, weft_pad_mode mode,
                          const weft_array *value) {
    int64_t none[WEFT_MAX_RANK] = {0}, widths[WEFT_MAX_RANK] = {0}, depth = width + (mode == WEFT_PAD_REFLECT);
    widths[axis] = width;
    weft_array *strip = span(array, axis, after ? weft_extent(array, axis) - depth : 0, depth);
    weft_array *padded = weft_pad(strip, (weft_dims){weft_rank(array), after ? none : widths},
                                  (weft_dims){weft_rank(array), after ? widths : none}, mode, value);
    return span(padded, axis, after ? depth : 0, width);
}

/* Each port holds two strips: the one at the start of the axis, then the one at its end. */
static void swap_strips(call *c, int previous, int next) {
    size_t strip = c->out.bytes / 2;
    for (size_t done = 0; done < strip; done += PIECE_BYTES) {
        enum { FORWARD, BACKWARD };
        int count = piece(strip - done);
        char *in = c->in.data + done, *out = c->out.data + done;
        MPI_Request requests[4];
        note_mpi(c, MPI_Irecv(in, count, MPI_BYTE, previous, FORWARD, c->comm, &requests[0]));
        note_mpi(c, MPI_Irecv(in + strip, count, MPI_BYTE, next, BACKWARD, c->comm, &requests[1]));
        note_mpi(c, MPI_Isend(out, count, MPI_BYTE, previous, BACKWARD, c->comm, &requests[2]));
        note_mpi(c, MPI_Isend(out + strip, count, MPI_BYTE, next, FORWARD, c->comm, &requests[3]));
        note_mpi(c, MPI_Waitall(4, requests, MPI_STATUSES_IGNORE));
    }
}

weft_array *weft_mpi_halo(const weft_array *array, int axis, int64_t width, weft_pad_mode mode, const weft_array *value,
                          MPI_Comm comm) {
    call c;
    if (!begin(&c, "halo", comm))
        return NULL;
    bool first = c.rank == 0 && mode != WEFT_PAD_WRAP, last = c.rank == c.ranks - 1 && mode != WEFT_PAD_WRAP;
    weft_array *own = operand(&c, array);
    axis = checked_axis(&c, own, axis);
    int64_t extent = c.status == WEFT_OK ? weft_extent(own, axis) : 0;
    if (width < 0 || width > extent - ((first || last) && width && mode == WEFT_PAD_REFLECT))
        refuse(&c, width < 0 ? WEFT_ERROR_ARGUMENT : WEFT_ERROR_SHAPE,
               "an extent of %" PRId64 " on axis %d cannot give a halo of width %" PRId64, extent, axis, width);
    if (c.status == WEFT_OK && width > 0 && note(&c, weft_eval(own) == WEFT_OK)) {
        const weft_array *ends[] = {span(own, axis, 0, width), span(own, axis, extent - width, width)};
        weft_array *strips = weft_concat((const weft_array *[]){weft_moveaxis(ends[0], WEFT_DIMS(axis), WEFT_DIMS(0)),
                                                                weft_moveaxis(ends[1], WEFT_DIMS(axis), WEFT_DIMS(0))},
                                         2, 0);
        offer(&c, strips);
        expect(&c, layout_of(strips));
    }
    if (!meet(&c, own, axis, "(axis %d, width %" PRId64 ", mode %d)", axis, width, (int)mode) || width == 0)
        return end(&c, own);

    swap_strips(&c, first ? MPI_PROC_NULL : (c.rank + c.ranks - 1) % c.ranks,
                last ? MPI_PROC_NULL : (c.rank + 1) % c.ranks);
    weft_array *strips = weft_moveaxis(arrived(&c), WEFT_DIMS(0), WEFT_DIMS(axis));
    const weft_array *parts[] = {first ? beyond(own, axis, width, false, mode, value) : span(strips, axis, 0, width),
                                 own,
                                 last ? beyond(own, axis, width, true, mode, value) : span(strips, axis, width, width)};
    return end(&c, weft_concat(parts, 3, axis));
}
