/* The oracle for work along axes: reductions, scans and sorts. */
#ifndef WEFT_CHECK_ORACLE_ROWS_H
#define WEFT_CHECK_ORACLE_ROWS_H

#include "cli/check/oracle/tensor.h"
#include <weft/reduce.h>

/* The first four are also the kinds of scan. */
typedef enum fold {
    FOLD_SUM,
    FOLD_PROD,
    FOLD_MIN,
    FOLD_MAX,
    FOLD_ARGMIN,
    FOLD_ARGMAX,
    FOLD_ANY,
    FOLD_ALL,
    FOLD_COUNT_NONZERO,
    FOLD_MEAN,
    FOLD_VAR, /* with a correction of 1, as is FOLD_STD */
    FOLD_STD,
    FOLD_END
} fold;

typedef struct reduction {
    fold fold;
    uint32_t axes; /* a bit for each */
    bool keepdims;
    bool skip_nan;
} reduction;

/* A result whose rounding depends on the order of the work. */
typedef struct estimate {
    tensor value;
    /* How far each element may be off: 0 where every order gives the same value, though a zero may have either sign. */
    long double *tolerance;
} estimate;

/* Whether the type has what the fold needs, and whether the fold has a value for no elements. */
bool fold_takes(fold kind, weft_dtype dtype);
bool fold_takes_empty(fold kind);

/* `default_real` is the type of the mean of integers. */
estimate oracle_reduce(const tensor *source, reduction how, weft_dtype default_real);
estimate oracle_scan(const tensor *source, fold kind, int axis, weft_scan_form form);

/* The positions along `axis` that sort `source`. */
tensor oracle_argsort(const tensor *source, int axis, bool descending);

#endif
