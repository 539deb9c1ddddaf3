#include "kernels/scalar/host.h"
#include "plugins/cpu/calls/scan_scatter.h"

#define EACH_TYPE_TEMPLATE "plugins/cpu/calls/folds_of_type.h"
#include "kernels/scalar/each_type.h"

#define REAL_TYPES(X) X(b8) X(i8) X(i16) X(i32) X(i64) X(u8) X(u16) X(u32) X(u64) X(f32) X(f64)
#define REAL_ROW(type) \
    [DTYPE_OF(type)] = {[WEFT_FOLD_SUM] = &loops_sum_##type, \
                        [WEFT_FOLD_PROD] = &loops_prod_##type, \
                        [WEFT_FOLD_MIN] = &loops_min_##type, \
                        [WEFT_FOLD_MAX] = &loops_max_##type},

const cpu_fold_loops *cpu_fold_loops_for(weft_fold fold, weft_dtype dtype) {
    static const cpu_fold_loops *const loops[WEFT_DTYPE_END][WEFT_FOLD_MAX + 1] = {
        [WEFT_C64][WEFT_FOLD_PROD] = &loops_prod_c64,
        [WEFT_C128][WEFT_FOLD_PROD] = &loops_prod_c128,
        REAL_TYPES(REAL_ROW)};
    return weft_is_dtype(dtype) && fold <= WEFT_FOLD_MAX ? loops[dtype][fold] : NULL;
}
