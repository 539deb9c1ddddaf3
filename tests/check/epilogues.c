/* The CPU plugin, with WEFT_CALL_GEMM_EPILOGUE for every real type, so that machines without a GPU test what the
 * runtime sends. With the setting `fault` it leaves out the bias. */
#include "kernels/tables.h"
#include "kernels/value.h"
#include "tests/check/wrapping.h"

#include <stdlib.h>
#include <weft/call_blas.h>
#include <weft/plugin_native.h>

static const weft_plugin *cpu;
static bool drops_bias;

static weft_status describe(const weft_host *host, int index, weft_device_info *info) {
    drops_bias = host->setting(host, "fault") != NULL;
    return cpu->describe(host, index, info);
}

static char *start_of(weft_queue *queue, const weft_view *view) {
    void *start, *unused;
    ((const weft_memory_extension *)cpu->extension(WEFT_EXTENSION_MEMORY))
        ->unwrap(queue, view->buffer, &start, &unused, &unused);
    return (char *)start + view->offset * weft_dtypes[view->dtype].bytes;
}

/* The elements of the first matrix, in row-major order. The caller frees them. */
static double *read_matrix(weft_queue *queue, const weft_view *view) {
    int64_t bytes = weft_dtypes[view->dtype].bytes, columns = view->extents[2], size = view->extents[1] * columns;
    const char *start = start_of(queue, view);
    double *numbers = calloc((size_t)size, sizeof *numbers);
    if (!numbers)
        abort();
    for (int64_t i = 0; i < size; i++) {
        const char *element = start + (i / columns * view->strides[1] + i % columns * view->strides[2]) * bytes;
        numbers[i] = weft_value_real(weft_value_load(element, (size_t)bytes), view->dtype);
    }
    return numbers;
}

/* The CPU plugin has no product with a 16-bit result, as GPUs have. */
static bool is_own(const weft_call *work) {
    return work->op == WEFT_CALL_GEMM_EPILOGUE ||
           (work->op == WEFT_CALL_GEMM && weft_is_half(work->outputs->dtype) && work->outputs->extents[0] == 1);
}

static weft_status call(weft_queue *queue, const weft_call *work) {
    if (!is_own(work))
        return cpu->call(queue, work);
    const weft_view *in = work->inputs, *out = work->outputs;
    if (out->extents[0] > 1)
        return WEFT_ERROR_UNSUPPORTED;
    bool has_epilogue = work->op == WEFT_CALL_GEMM_EPILOGUE;
    double factors[2] = {1, 0};
    if (has_epilogue)
        memcpy(factors, work->params, sizeof factors);
    double *a = read_matrix(queue, &in[0]), *b = read_matrix(queue, &in[1]);
    double *addend = factors[1] != 0 ? read_matrix(queue, &in[2]) : NULL;
    double *bias = has_epilogue && work->params[2] && !drops_bias ? read_matrix(queue, &in[2]) : NULL;
    int64_t depth = in->extents[2], columns = out->extents[2], bytes = weft_dtypes[out->dtype].bytes;
    char *start = start_of(queue, out);
    for (int64_t i = 0; i < out->extents[1] * columns; i++) {
        int64_t row = i / columns, column = i % columns;
        double sum = 0;
        for (int64_t k = 0; k < depth; k++)
            sum += a[row * depth + k] * b[k * columns + column];
        sum = factors[0] * sum + (addend ? factors[1] * addend[i] : 0) + (bias ? bias[column] : 0);
        weft_value result = weft_value_cast(weft_value_load(&sum, sizeof sum), WEFT_F64, out->dtype);
        memcpy(start + i * bytes, &result, (size_t)bytes);
    }
    free(a), free(b), free(addend), free(bias);
    return WEFT_OK;
}

/* Nor has a GPU products of mixed types, which the runtime would prefer. */
static bool supports(weft_queue *queue, const weft_call *work) {
    if (work->op == WEFT_CALL_MIXED_GEMM)
        return false;
    return is_own(work) ||
           ((const weft_call_support_extension *)cpu->extension(WEFT_EXTENSION_CALL_SUPPORT))->supports(queue, work);
}

static const weft_table_header *extension(const char *name) {
    static const weft_call_support_extension support = {WEFT_TABLE_HEADER(weft_call_support_extension), supports};
    return strcmp(name, WEFT_EXTENSION_CALL_SUPPORT) == 0 ? &support.header : cpu->extension(name);
}

const weft_plugin *weft_plugin_entry(void) {
    static const char *const settings[] = {"fault", "*", NULL};
    static weft_plugin table;
    if (!(cpu = load_inner(CPU_PLUGIN)))
        return NULL;
    table = *cpu;
    table.settings = settings;
    table.describe = describe;
    table.call = call;
    table.extension = extension;
    return &table;
}
