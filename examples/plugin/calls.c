/* The work that is not a program. It is optional: what a plugin declines, the runtime composes from programs, or
 * does on the host. */
#include "example.h"

#include <stdlib.h>

/* The views of a call are contiguous. */
static weft_value get(const weft_view *view, int64_t i) {
    return example_load(view->buffer, view->offset + i, view->dtype);
}

static void put(const weft_view *view, int64_t i, weft_value value) {
    example_store(view->buffer, view->offset + i, view->dtype, value);
}

static void scan(const weft_view *in, const weft_view *out, weft_fold fold) {
    int64_t length = in->extents[1], inner = in->extents[2];
    for (int64_t line = 0; line < in->extents[0] * inner; line++) {
        weft_accumulator running = {0};
        for (int64_t k = 0; k < length; k++) {
            int64_t i = (line / inner * length + k) * inner + line % inner;
            weft_accumulate(&running, fold, in->dtype, get(in, i));
            put(out, i, weft_accumulated(&running, fold, in->dtype));
        }
    }
}

static void scatter(const weft_view *positions, const weft_view *in, const weft_view *out, bool add) {
    int64_t count = in->extents[1], inner = in->extents[2];
    for (int64_t slice = 0; slice < in->extents[0] * count; slice++) {
        int64_t target = slice / count * out->extents[1] + weft_value_int(get(positions, slice % count));
        for (int64_t k = 0; k < inner; k++) {
            weft_value both[] = {get(out, target * inner + k), get(in, slice * inner + k)};
            put(out, target * inner + k, add ? weft_value_apply(WEFT_OP_ADD, in->dtype, both) : both[1]);
        }
    }
}

typedef struct item {
    weft_value key;
    weft_dtype key_dtype;
    int direction; /* 1 for ascending, -1 for descending */
    int64_t position;
} item;

static bool holds(weft_op test, const item *a, const item *b) {
    return weft_value_int(weft_value_apply(test, a->key_dtype, (weft_value[]){a->key, b->key})) != 0;
}

/* NaN is the largest value, and equal values keep their order. */
static int compare(const void *first, const void *second) {
    const item *a = first, *b = second;
    int order = holds(WEFT_OP_NOT_EQUAL, a, a) - holds(WEFT_OP_NOT_EQUAL, b, b);
    if (order == 0)
        order = holds(WEFT_OP_LESS, b, a) - holds(WEFT_OP_LESS, a, b);
    return order ? order * a->direction : (a->position > b->position) - (a->position < b->position);
}

static weft_status sort(weft_queue *queue, const weft_call *call) {
    const weft_view *in = &call->inputs[0];
    int64_t length = in->extents[1];
    weft_dtype key_dtype = weft_is_half(in->dtype) ? WEFT_F32 : in->dtype;
    item *items = calloc((size_t)length, sizeof *items);
    if (!items)
        return example_no_memory(queue->host);
    for (int64_t row = 0; row < in->extents[0] * length; row += length) {
        for (int64_t k = 0; k < length; k++)
            items[k] =
                (item){weft_value_cast(get(in, row + k), in->dtype, key_dtype), key_dtype, call->params[0] ? -1 : 1, k};
        qsort(items, (size_t)length, sizeof *items, compare);
        for (int64_t k = 0; k < length; k++) {
            put(&call->outputs[0], row + k, get(in, row + items[k].position));
            if (call->output_count > 1)
                put(&call->outputs[1], row + k, weft_value_of_int(items[k].position));
        }
    }
    free(items);
    return WEFT_OK;
}

weft_status example_call(weft_queue *queue, const weft_call *call) {
    if (!weft_is_dtype((int)call->outputs[0].dtype))
        return WEFT_ERROR_UNSUPPORTED;
    switch (call->op) {
    case WEFT_CALL_SCAN: scan(&call->inputs[0], &call->outputs[0], (weft_fold)call->params[0]); return WEFT_OK;
    case WEFT_CALL_SCATTER: scatter(&call->inputs[0], &call->inputs[1], call->outputs, call->params[0]); return WEFT_OK;
    case WEFT_CALL_SORT: return sort(queue, call);
    default: return WEFT_ERROR_UNSUPPORTED;
    }
}
