#include "plugins/cpu/calls/scan_scatter.h"

#include <string.h>

/* Cutting axis 1 costs a second reading of the input, so it is done only if the other axes give fewer pieces than this.
 */
enum { ENOUGH_PIECES = 32, FEWEST_ROWS = 64 };

static cpu_partition plan(int64_t outer, int64_t length, int64_t inner, bool may_cut) {
    cpu_partition partition = {.outer = outer, .length = length, .inner = inner, .rows = length};
    partition.width = weft_least(inner, CPU_PIECE_WIDTH);
    if (may_cut && outer * weft_divide_up(inner, partition.width) < ENOUGH_PIECES)
        partition.rows = weft_least(length, weft_most(FEWEST_ROWS, CPU_CALL_GRAIN / partition.width));
    partition.segments = weft_divide_up(length, partition.rows);
    partition.slabs = weft_most(1, CPU_CALL_GRAIN / (partition.rows * partition.width));
    return partition;
}

typedef struct pass {
    const cpu_partition *partition;
    cpu_piece_function *function;
} pass;

static void run_piece(void *context, int64_t task, int worker) {
    (void)worker;
    const pass *work = context;
    const cpu_partition *partition = work->partition;
    int64_t strips = weft_divide_up(partition->inner, partition->width);
    cpu_piece piece = {.slab = task / strips / partition->segments * partition->slabs,
                       .segment = task / strips % partition->segments,
                       .column = task % strips * partition->width};
    piece.slab_end = weft_least(piece.slab + partition->slabs, partition->outer);
    piece.row = piece.segment * partition->rows;
    piece.row_end = weft_least(piece.row + partition->rows, partition->length);
    piece.width = weft_least(partition->width, partition->inner - piece.column);
    work->function(partition, &piece);
}

static void run(weft_queue *queue, const cpu_partition *partition, cpu_piece_function *function) {
    int64_t pieces = weft_divide_up(partition->outer, partition->slabs) * partition->segments *
                     weft_divide_up(partition->inner, partition->width);
    cpu_pool_run(queue->pool, pieces, run_piece, &(pass){partition, function});
}

/* Partitions the work from `input` to the call's output, with `parts` columns for each element. */
static cpu_partition plan_call(const weft_call *call, const weft_view *input, int64_t parts, bool may_cut) {
    cpu_partition partition = plan(input->extents[0], input->extents[1], input->extents[2] * parts, may_cut);
    partition.input = cpu_view_data(input);
    partition.output = cpu_view_data(call->outputs);
    partition.output_length = call->outputs->extents[1];
    return partition;
}

static weft_status fill_totals(weft_queue *queue, cpu_partition *partition, weft_dtype carried,
                               cpu_piece_function *function) {
    char *totals = NULL;
    weft_status status = cpu_call_scratch(queue, partition->outer * partition->segments * partition->inner,
                                          weft_dtypes[carried].bytes, &totals);
    partition->totals = totals;
    if (status == WEFT_OK)
        run(queue, partition, function);
    return status;
}

/* A complex sum is two real ones. */
static weft_dtype scanned_dtype(const weft_call *call) {
    return call->params[0] == WEFT_FOLD_SUM ? weft_part_dtype(call->inputs->dtype) : call->inputs->dtype;
}

bool cpu_supports_scan(const weft_call *call) {
    return cpu_fold_loops_for((weft_fold)call->params[0], scanned_dtype(call)) != NULL;
}

weft_status cpu_scan(weft_queue *queue, const weft_call *call) {
    weft_fold fold = (weft_fold)call->params[0];
    weft_dtype dtype = call->inputs->dtype, part = scanned_dtype(call);
    const cpu_fold_loops *loops = cpu_fold_loops_for(fold, part);
    if (!cpu_supports_scan(call))
        return WEFT_ERROR_UNSUPPORTED;
    /* A segment's own product may overflow where no running product does: after a 0, say. */
    bool may_cut = fold != WEFT_FOLD_PROD || dtype == WEFT_BOOL || weft_is_integer(dtype);
    cpu_partition partition = plan_call(call, call->inputs, part == dtype ? 1 : 2, may_cut);
    if (partition.segments > 1) {
        weft_status status = fill_totals(queue, &partition, loops->carried, loops->total);
        if (status != WEFT_OK)
            return status;
        cpu_partition over_totals = plan(partition.outer, partition.segments, partition.inner, false);
        over_totals.input = over_totals.output = partition.totals;
        run(queue, &over_totals, cpu_fold_loops_for(fold, loops->carried)->scan);
    }
    run(queue, &partition, loops->scan);
    return WEFT_OK;
}

/* Columns are bytes here. */
static inline void put_rows(const cpu_partition *partition, const cpu_piece *piece, size_t bytes) {
    const int64_t *positions = partition->positions;
    for (int64_t slab = piece->slab; slab < piece->slab_end; slab++) {
        char *output = (char *)partition->output + slab * partition->output_length * partition->inner + piece->column;
        const char *input = (const char *)partition->input + cpu_partition_element(partition, piece, slab, 0);
        for (int64_t row = piece->row, inner = partition->inner; row < piece->row_end; row++)
            if (row + 1 == partition->length || positions[row + 1] != positions[row])
                memcpy(output + positions[row] * inner, input + row * inner, bytes);
    }
}

/* A copy of known size is one instruction. */
static void put(const cpu_partition *partition, const cpu_piece *piece) {
    switch (piece->width) {
    case 1: put_rows(partition, piece, 1); break;
    case 2: put_rows(partition, piece, 2); break;
    case 4: put_rows(partition, piece, 4); break;
    case 8: put_rows(partition, piece, 8); break;
    default: put_rows(partition, piece, (size_t)piece->width);
    }
}

bool cpu_supports_scatter(const weft_call *call) {
    return call->params[0] == 0 || cpu_fold_loops_for(WEFT_FOLD_SUM, weft_part_dtype(call->inputs[1].dtype));
}

weft_status cpu_scatter(weft_queue *queue, const weft_call *call) {
    const weft_view *values = &call->inputs[1];
    weft_dtype part = weft_part_dtype(values->dtype);
    const cpu_fold_loops *loops = cpu_fold_loops_for(WEFT_FOLD_SUM, part);
    bool adds = call->params[0] != 0;
    if (!cpu_supports_scatter(call))
        return WEFT_ERROR_UNSUPPORTED;
    cpu_partition partition =
        plan_call(call, values, weft_dtypes[values->dtype].bytes / (adds ? weft_dtypes[part].bytes : 1), true);
    partition.positions = (const int64_t *)cpu_view_data(&call->inputs[0]);
    weft_status status =
        adds && partition.segments > 1 ? fill_totals(queue, &partition, loops->carried, loops->carry_out) : WEFT_OK;
    if (status == WEFT_OK)
        run(queue, &partition, adds ? loops->scatter : put);
    return status;
}
