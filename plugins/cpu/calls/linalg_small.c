/* LU, its solver and Cholesky for small real matrices. Orders 2 to 4 have unrolled copies of the loops. */
#include "plugins/cpu/calls/linalg.h"

#include "kernels/scalar/host.h"
#include <string.h>

enum { LARGEST_ORDER = 16 };

#define FOR_ORDER(order, function, ...) \
    switch (order) { \
    case 2: function(2, __VA_ARGS__); break; \
    case 3: function(3, __VA_ARGS__); break; \
    case 4: function(4, __VA_ARGS__); break; \
    default: function(order, __VA_ARGS__); \
    }

#define EACH_TYPE_TEMPLATE "plugins/cpu/calls/linalg_small_template.h"
#include "kernels/scalar/each_type.h"

const cpu_routine *cpu_small_routine(const cpu_matrices *of) {
    const weft_call *call = of->call;
    if (of->rows != of->columns || of->rows > LARGEST_ORDER || weft_is_complex(call->inputs[0].dtype) ||
        call->op > WEFT_CALL_CHOLESKY || (call->op == WEFT_CALL_LU_SOLVE && call->inputs[2].extents[1] > LARGEST_ORDER))
        return NULL;
    return &(call->inputs[0].dtype == WEFT_F32 ? routines_f32 : routines_f64)[call->op - WEFT_CALL_LU];
}
