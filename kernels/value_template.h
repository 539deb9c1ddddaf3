/* Template for value.c. */
#include "kernels/scalar/each_op.h"

#if !T_IS_HALF
static T FN(unpack)(weft_value value) {
    T element;
    memcpy(&element, &value, sizeof element);
    return element;
}

#if T_IS_COMPLEX
__attribute__((cold)) /* These are long and seldom used, so they are built for size. */
#endif
static weft_value
FN(apply)(weft_op op, const weft_value *operands) {
    int arity = weft_ops[op].arity;
    T a = FN(unpack)(operands[0]), b = FN(unpack)(operands[arity > 1]);
    T c __attribute__((unused)) = FN(unpack)(operands[arity - 1]);
    switch (op) {
        WEFT_OP_TABLE(OP_OF_T)
    default: return operands[0];
    }
}

static void FN(accumulate)(weft_accumulator *accumulator, weft_fold fold, weft_value value) {
    T held = FN(unpack)(accumulator->value), next = FN(unpack)(value);
    if (fold == WEFT_FOLD_SUM) {
#if T_IS_REAL
        /* Feeding what was lost back in keeps it small, however many terms there are. */
        T lost = FN(unpack)(accumulator->lost), still_lost = 0;
        FN(add_exactly)(&held, &lost, next);
        FN(add_exactly)(&held, &still_lost, lost);
        accumulator->lost = weft_value_load(&still_lost, sizeof still_lost);
#else
        held = FN(fold_sum)(held, next);
#endif
    } else if (fold == WEFT_FOLD_PROD) {
        held = FN(fold_prod)(held, next);
    }
#if !T_IS_COMPLEX
    else if (fold == WEFT_FOLD_MIN || fold == WEFT_FOLD_ARGMIN ? FN(beats_min)(next, held)
                                                               : FN(beats_max)(next, held)) {
        held = next;
        accumulator->leader = accumulator->count;
    }
#endif
    accumulator->value = weft_value_load(&held, sizeof held);
}
#endif
