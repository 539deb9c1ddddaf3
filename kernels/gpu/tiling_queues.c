/* Which planes a thread of a tiled kernel must hold, and which points it exchanges with others. */
#include "kernels/gpu/tiling.h"

#include <limits.h>
#include <stdlib.h>

/* NULL unless the operand is a load from a field in a piece that is computed. */
static const weft_stencil_access *field_load(const weft_stencil *stencil, int piece, int operand) {
    const weft_round_piece *own = &stencil->rounds->pieces[piece];
    const weft_stencil_access *access = &stencil->accesses[own->first_operand + operand];
    bool loads = weft_access_of(own->outline, operand)->code == WEFT_CODE_LOAD;
    return loads && access->version >= 0 && !stencil->pieces[piece].is_redundant ? access : NULL;
}

static bool is_sideways(const weft_stencil_access *load) { return load->shift[WEFT_Y] || load->shift[WEFT_X]; }

weft_gpu_lags weft_gpu_find_lags(const weft_stencil *stencil) {
    weft_gpu_lags lags = {{0}, 0};
    for (int piece = 0; !weft_is_line(stencil) && piece < stencil->rounds->piece_count; piece++) {
        const weft_round_piece *own = &stencil->rounds->pieces[piece];
        int *lag = &lags.of_step[own->step];
        for (int i = 0; i < own->outline->operand_count; i++) {
            const weft_stencil_access *load = field_load(stencil, piece, i);
            if (load)
                *lag = (int)weft_most(*lag, weft_gpu_version_lag(stencil, &lags, load->version) + load->shift[WEFT_Z] +
                                                is_sideways(load));
        }
        for (const weft_field_version *made = stencil->versions; made < stencil->versions + stencil->version_count;
             made++)
            if (made->step == own->step && made->base >= 0)
                *lag = (int)weft_most(*lag, weft_gpu_version_lag(stencil, &lags, made->base));
        lags.of_round = (int)weft_most(lags.of_round, *lag);
    }
    return lags;
}

static bool need_point(weft_gpu_queues *queues, int y, int x, int age) {
    weft_gpu_queue *queue = queues->at;
    while (queue < queues->at + queues->count && (queue->y != y || queue->x != x))
        queue++;
    if (queue == queues->at + WEFT_GPU_MOST_QUEUES)
        return false;
    if (queue == queues->at + queues->count)
        queues->at[queues->count++] = (weft_gpu_queue){.y = y, .x = x};
    queue->oldest = (int)weft_most(queue->oldest, age);
    return true;
}

static bool need_block(weft_gpu_queues *queues, const int *lanes, int shift_y, int shift_x, int age) {
    bool fits = true;
    for (int y = 0; y < lanes[WEFT_Y]; y++)
        for (int x = 0; x < lanes[WEFT_X]; x++)
            fits &= need_point(queues, y + shift_y, x + shift_x, age);
    return fits;
}

/* The oldest plane of the thread's own points that a later version starts from, or that the next round takes. */
static int oldest_passed_on(const weft_stencil *stencil, const weft_gpu_lags *lags, int version) {
    int lag = weft_gpu_version_lag(stencil, lags, version), latest = lag;
    for (int other = 0; other < stencil->version_count; other++) {
        if (stencil->versions[other].base == version)
            latest = (int)weft_most(latest, weft_gpu_version_lag(stencil, lags, other));
        if (stencil->versions[other].step < 0 && weft_stencil_result(stencil, other) == version)
            latest = (int)weft_most(latest, lags->of_round);
    }
    return latest - lag;
}

static int floor_quotient(int number, int divisor) { return (number - (number < 0 ? divisor - 1 : 0)) / divisor; }

/* Finds the thread that owns each point outside the block, and gives that point of the block a slot. */
static void assign_slots(const weft_stencil *stencil, const weft_gpu_tiling *tiling, weft_gpu_queues *queues) {
    const int *lanes = tiling->lanes;
    for (int i = lanes[WEFT_Y] * lanes[WEFT_X]; i < queues->count; i++) {
        weft_gpu_queue *halo = &queues->at[i];
        int down = floor_quotient(halo->y, lanes[WEFT_Y]), across = floor_quotient(halo->x, lanes[WEFT_X]);
        int distance = down * tiling->threads[WEFT_X] + across;
        weft_gpu_queue *own =
            &queues->at[(halo->y - down * lanes[WEFT_Y]) * lanes[WEFT_X] + halo->x - across * lanes[WEFT_X]];
        if (!own->is_published)
            own->place = queues->slots++ * tiling->threads[WEFT_Y] * tiling->threads[WEFT_X];
        own->is_published = halo->is_fetched = true;
        own->oldest = (int)weft_most(own->oldest, queues->fetched_age - !weft_is_line(stencil));
        halo->place = own->place + distance;
        queues->padding = (int)weft_most(queues->padding, abs(distance));
    }
    for (int i = 0; i < queues->count; i++)
        queues->at[i].place += queues->padding;
}

bool weft_gpu_find_queues(const weft_stencil *stencil, const weft_gpu_tiling *tiling, int version,
                          weft_gpu_queues *queues) {
    int lag = weft_gpu_version_lag(stencil, &tiling->lags, version);
    queues->count = queues->slots = queues->padding = 0;
    queues->fetched_age = INT_MAX;
    bool fits = need_block(queues, tiling->lanes, 0, 0, oldest_passed_on(stencil, &tiling->lags, version));
    for (int piece = 0; piece < stencil->rounds->piece_count; piece++) {
        const weft_round_piece *own = &stencil->rounds->pieces[piece];
        for (int i = 0; fits && i < own->outline->operand_count; i++) {
            const weft_stencil_access *load = field_load(stencil, piece, i);
            if (!load || load->version != version)
                continue;
            int age = tiling->lags.of_step[own->step] - lag - load->shift[WEFT_Z];
            fits = need_block(queues, tiling->lanes, load->shift[WEFT_Y], load->shift[WEFT_X], age);
            if (is_sideways(load))
                queues->fetched_age = (int)weft_least(queues->fetched_age, age);
        }
    }
    assign_slots(stencil, tiling, queues);
    return fits;
}
