#include "kernels/value.h"

#include "kernels/scalar/host.h"

#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c
#define INVOKE(function, ...) function(__VA_ARGS__)
#define OP(NAME, function, arity, Result) \
    case WEFT_OP_##NAME: { \
        Result result = INVOKE(function, ARGUMENTS_##arity); \
        return weft_value_load(&result, sizeof result); \
    }

#define EACH_TYPE_TEMPLATE "kernels/value_template.h"
#include "kernels/scalar/each_type.h"

#define COMPUTED_TYPES(X) X(b8) X(i8) X(i16) X(i32) X(i64) X(u8) X(u16) X(u32) X(u64) X(f32) X(f64) X(c64) X(c128)

weft_value weft_value_apply(weft_op op, weft_dtype dtype, const weft_value *operands) {
#define APPLY_ROW(type) [DTYPE_OF(type)] = apply_##type,
    static weft_value (*const functions[WEFT_DTYPE_END])(weft_op, const weft_value *) = {COMPUTED_TYPES(APPLY_ROW)};
    return functions[dtype](op, operands);
}

weft_value weft_value_random(weft_value counter, weft_value key) {
    return (weft_value){{philox(counter.words[0], key.words[0]), 0}};
}

void weft_accumulate(weft_accumulator *accumulator, weft_fold fold, weft_dtype dtype, weft_value value) {
#define ACCUMULATE_ROW(type) [DTYPE_OF(type)] = accumulate_##type,
    static void (*const functions[WEFT_DTYPE_END])(weft_accumulator *, weft_fold,
                                                   weft_value) = {COMPUTED_TYPES(ACCUMULATE_ROW)};
    if (accumulator->count == 0)
        accumulator->value = value;
    else
        functions[dtype](accumulator, fold, value);
    accumulator->count++;
}

weft_value weft_accumulated(const weft_accumulator *accumulator, weft_fold fold, weft_dtype dtype) {
    if (weft_fold_is_arg(fold))
        return weft_value_of_int(accumulator->leader);
    if (fold == WEFT_FOLD_SUM)
        return weft_value_apply(WEFT_OP_ADD, dtype, (weft_value[]){accumulator->value, accumulator->lost});
    return accumulator->value;
}
