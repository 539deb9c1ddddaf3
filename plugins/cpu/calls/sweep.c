#include "plugins/cpu/calls/sweep.h"

#include <string.h>

/* Cutting axis 1 costs a second reading of the input, so it is done only if the other axes give fewer pieces than this.
 */
enum { ENOUGH_PIECES = 32, FEWEST_ROWS = 64 };

static cpu_sweep plan(int64_t outer, int64_t length, int64_t inner, bool may_cut) {
    cpu_sweep sweep = {.outer = outer, .length = length, .inner = inner, .rows = length};
    sweep.width = weft_least(inner, CPU_SWEEP_WIDTH);
    if (may_cut && outer * weft_divide_up(inner, sweep.width) < ENOUGH_PIECES)
        sweep.rows = weft_least(length, weft_most(FEWEST_ROWS, CPU_CALL_GRAIN / sweep.width));
    sweep.segments = weft_divide_up(length, sweep.rows);
    sweep.slabs = weft_most(1, CPU_CALL_GRAIN / (sweep.rows * sweep.width));
    return sweep;
}

typedef struct pass {
    const cpu_sweep *sweep;
    cpu_piece_function *function;
} pass;

static void run_piece(void *context, int64_t task, int worker) {
    (void)worker;
    const pass *work = context;
    const cpu_sweep *sweep = work->sweep;
    int64_t strips = weft_divide_up(sweep->inner, sweep->width);
    cpu_piece piece = {.slab = task / strips / sweep->segments * sweep->slabs,
                       .segment = task / strips % sweep->segments,
                       .column = task % strips * sweep->width};
    piece.slab_end = weft_least(piece.slab + sweep->slabs, sweep->outer);
    piece.row = piece.segment * sweep->rows;
    piece.row_end = weft_least(piece.row + sweep->rows, sweep->length);
    piece.width = weft_least(sweep->width, sweep->inner - piece.column);
    work->function(sweep, &piece);
}

static void run(weft_queue *queue, const cpu_sweep *sweep, cpu_piece_function *function) {
    int64_t pieces =
        weft_divide_up(sweep->outer, sweep->slabs) * sweep->segments * weft_divide_up(sweep->inner, sweep->width);
    cpu_pool_run(queue->pool, pieces, run_piece, &(pass){sweep, function});
}

/* A sweep from `input` to the call's output, with `parts` columns for each element. */
static cpu_sweep plan_call(const weft_call *call, const weft_view *input, int64_t parts, bool may_cut) {
    cpu_sweep sweep = plan(input->extents[0], input->extents[1], input->extents[2] * parts, may_cut);
    sweep.input = cpu_view_data(input);
    sweep.output = cpu_view_data(call->outputs);
    sweep.output_length = call->outputs->extents[1];
    return sweep;
}

static weft_status fill_totals(weft_queue *queue, cpu_sweep *sweep, weft_dtype carried, cpu_piece_function *function) {
    char *totals = NULL;
    weft_status status =
        cpu_call_scratch(queue, sweep->outer * sweep->segments * sweep->inner, weft_dtypes[carried].bytes, &totals);
    sweep->totals = totals;
    if (status == WEFT_OK)
        run(queue, sweep, function);
    return status;
}

weft_status cpu_scan(weft_queue *queue, const weft_call *call) {
    weft_fold fold = (weft_fold)call->params[0];
    weft_dtype dtype = call->inputs->dtype, part = fold == WEFT_FOLD_SUM ? weft_part_dtype(dtype) : dtype;
    const cpu_fold_loops *loops = cpu_fold_loops_for(fold, part);
    if (!loops)
        return WEFT_ERROR_UNSUPPORTED;
    /* A segment's own product may overflow where no running product does: after a 0, say. */
    bool may_cut = fold != WEFT_FOLD_PROD || dtype == WEFT_BOOL || weft_is_integer(dtype);
    cpu_sweep sweep = plan_call(call, call->inputs, part == dtype ? 1 : 2, may_cut);
    if (sweep.segments > 1) {
        weft_status status = fill_totals(queue, &sweep, loops->carried, loops->total);
        if (status != WEFT_OK)
            return status;
        cpu_sweep over_totals = plan(sweep.outer, sweep.segments, sweep.inner, false);
        over_totals.input = over_totals.output = sweep.totals;
        run(queue, &over_totals, cpu_fold_loops_for(fold, loops->carried)->scan);
    }
    run(queue, &sweep, loops->scan);
    return WEFT_OK;
}

/* Columns are bytes here. */
static inline void put_rows(const cpu_sweep *sweep, const cpu_piece *piece, size_t bytes) {
    const int64_t *positions = sweep->positions;
    for (int64_t slab = piece->slab; slab < piece->slab_end; slab++) {
        char *output = (char *)sweep->output + slab * sweep->output_length * sweep->inner + piece->column;
        const char *input = (const char *)sweep->input + cpu_sweep_element(sweep, piece, slab, 0);
        for (int64_t row = piece->row, inner = sweep->inner; row < piece->row_end; row++)
            if (row + 1 == sweep->length || positions[row + 1] != positions[row])
                memcpy(output + positions[row] * inner, input + row * inner, bytes);
    }
}

/* A copy of known size is one instruction. */
static void put(const cpu_sweep *sweep, const cpu_piece *piece) {
    switch (piece->width) {
    case 1: put_rows(sweep, piece, 1); break;
    case 2: put_rows(sweep, piece, 2); break;
    case 4: put_rows(sweep, piece, 4); break;
    case 8: put_rows(sweep, piece, 8); break;
    default: put_rows(sweep, piece, (size_t)piece->width);
    }
}

weft_status cpu_scatter(weft_queue *queue, const weft_call *call) {
    const weft_view *values = &call->inputs[1];
    weft_dtype part = weft_part_dtype(values->dtype);
    const cpu_fold_loops *loops = cpu_fold_loops_for(WEFT_FOLD_SUM, part);
    bool adds = call->params[0] != 0;
    if (adds && !loops)
        return WEFT_ERROR_UNSUPPORTED;
    cpu_sweep sweep =
        plan_call(call, values, weft_dtypes[values->dtype].bytes / (adds ? weft_dtypes[part].bytes : 1), true);
    sweep.positions = (const int64_t *)cpu_view_data(&call->inputs[0]);
    weft_status status =
        adds && sweep.segments > 1 ? fill_totals(queue, &sweep, loops->carried, loops->overrun) : WEFT_OK;
    if (status == WEFT_OK)
        run(queue, &sweep, adds ? loops->scatter : put);
    return status;
}
