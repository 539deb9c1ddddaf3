#include "kernels/scalar/host.h"
#include "plugins/cpu/calls/scatter_unsorted.h"

#define T b8
#define TOTAL b8
#include "plugins/cpu/calls/scatter_loops_template.h"

#define T u8
#define TOTAL u8
#include "plugins/cpu/calls/scatter_loops_template.h"

#define T u16
#define TOTAL u16
#include "plugins/cpu/calls/scatter_loops_template.h"

#define T u32
#define TOTAL u32
#include "plugins/cpu/calls/scatter_loops_template.h"

#define T u64
#define TOTAL u64
#include "plugins/cpu/calls/scatter_loops_template.h"

#define T f32
#define TOTAL f64
#include "plugins/cpu/calls/scatter_loops_template.h"

#define T f64
#define TOTAL f64
#include "plugins/cpu/calls/scatter_loops_template.h"

const cpu_scatter_loops *cpu_scatter_loops_for(weft_dtype dtype) {
    static const cpu_scatter_loops *const loops[WEFT_DTYPE_END] = {
        [WEFT_BOOL] = &loops_b8, [WEFT_U8] = &loops_u8,   [WEFT_U16] = &loops_u16, [WEFT_U32] = &loops_u32,
        [WEFT_U64] = &loops_u64, [WEFT_F32] = &loops_f32, [WEFT_F64] = &loops_f64};
    return loops[dtype];
}
