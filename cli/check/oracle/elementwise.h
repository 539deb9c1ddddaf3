/* What each element-wise operation must give, and how far a device may stray from that. */
#ifndef WEFT_CHECK_ORACLE_ELEMENTWISE_H
#define WEFT_CHECK_ORACLE_ELEMENTWISE_H

#include "cli/check/oracle/number.h"
#include <weft/op_table.h>

/* A row of the op table. */
typedef struct op_row {
    const char *name; /* NULL for an opcode that is not in use */
    int arity;
    weft_type_rule rule;
    bool on_bool, on_integer, on_real, on_complex;
} op_row;

const op_row *row_of(weft_op op);

/* An operation with its types worked out. */
typedef struct signature {
    weft_op op;
    weft_dtype computed, result;
    bool exact_device; /* WEFT_FEATURE_EXACT */
} signature;

/* For operands of type `operand` on a device with `features`. False if the operation does not take that type. */
bool signature_for(weft_op op, weft_dtype operand, uint32_t features, signature *result);

typedef enum latitude {
    LATITUDE_NONE,    /* only `value` is right, give or take the operation's bound */
    LATITUDE_EITHER,  /* so is `other` */
    LATITUDE_SIGNS,   /* the signs of its parts are unspecified */
    LATITUDE_ANY,     /* the standard does not specify the result */
    LATITUDE_UNKNOWN, /* the oracle lacks this operation */
} latitude;

typedef struct answer {
    number value; /* not yet rounded, for an operation that has a bound */
    latitude latitude;
    number other;
    long double scale; /* errors count in ulps of this, where it is larger than the value */
} answer;

/* The answer for the three operands `x`, of the computed type; those past the arity are 0. */
answer oracle_apply(const signature *call, const number *x);

/* The parts of oracle_apply. */
answer oracle_integer(weft_op op, weft_dtype dtype, const number *x);
answer oracle_real(const signature *call, const number *x);
answer oracle_complex(const signature *call, const number *x);

/* The documented bound in ulps; 0 where the result is exact. */
double ulp_bound(const signature *call);

/* How far `got` is from the answer, in ulps of the result type: infinite for the wrong special value, and for any
 * difference where the bound is 0. */
double ulp_error(const signature *call, const number *x, number got);

#endif
