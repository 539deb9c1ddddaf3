/* Template for scatter_loops.c: the cpu_scatter_loops of T, with totals of type TOTAL. It undefines its parameters. */

#define ADD_TOTALS PASTE(add_, TOTAL)

#define LOOP_NAME FN(put_rows)
#define TARGET T
#define UPDATED(old, value) (value)
#include "plugins/cpu/calls/scatter_rows_template.h"

#define LOOP_NAME FN(add_rows)
#define TARGET T
#define UPDATED FN(add)
#include "plugins/cpu/calls/scatter_rows_template.h"

#define LOOP_NAME FN(add_rows_to_totals)
#define TARGET TOTAL
#define UPDATED ADD_TOTALS
#include "plugins/cpu/calls/scatter_rows_template.h"

/* A real total starts as -0, since adding +0 would turn -0 into +0. */
static void FN(clear_totals)(void *totals, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((TOTAL *)totals)[i] = (TOTAL)-0.0;
}

/* An element that gains nothing is not written. */
static void FN(finish_totals)(void *output, void *totals, int64_t count, int64_t parts, int64_t stride) {
    T *elements = output;
    TOTAL *sums = totals;
    for (int64_t part = 1; part < parts; part++)
        for (int64_t i = 0; i < count; i++)
            sums[i] = ADD_TOTALS(sums[i], sums[part * stride + i]);
    for (int64_t i = 0; i < count; i++)
        if (sums[i] != 0 || bits_of_f64((f64)sums[i]) != bits_of_f64((f64)(TOTAL)-0.0))
            elements[i] = (T)ADD_TOTALS(elements[i], sums[i]);
}

static const cpu_scatter_loops FN(loops) = {sizeof(TOTAL),          FN(put_rows),     FN(add_rows),
                                            FN(add_rows_to_totals), FN(clear_totals), FN(finish_totals)};

#undef ADD_TOTALS
#undef TOTAL
#undef T
