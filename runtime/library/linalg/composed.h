/* The calls of <weft/call_linalg.h>, composed of programs and products for a device whose plugin declines them. */
#ifndef WEFT_LIBRARY_LINALG_COMPOSED_H
#define WEFT_LIBRARY_LINALG_COMPOSED_H

#include "runtime/library/core/operands.h"

/* Takes the inputs of a call, none of them empty, and assigns its results to `outputs`, which have their shapes. An
 * optional output that is not wanted is NULL, and `failures` may become bool. False with an error. */
typedef bool weft_composed_call(const weft_array *const *inputs, weft_array *const *outputs);

weft_composed_call weft_compose_lu, weft_compose_lu_solve, weft_compose_cholesky, weft_compose_svd;

/* Q is optional here. */
weft_composed_call weft_compose_qr;

#endif
