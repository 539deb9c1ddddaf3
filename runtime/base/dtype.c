/* Facts about element types, and how two of them promote. */
#include "kernels/tables.h"
#include "runtime/base/error.h"

const char *weft_dtype_name(weft_dtype dtype) { return weft_dtypes[weft_is_dtype(dtype) ? dtype : WEFT_AUTO].name; }
size_t weft_dtype_size(weft_dtype dtype) { return weft_is_dtype(dtype) ? weft_dtypes[dtype].bytes : 0; }
weft_kind weft_dtype_kind(weft_dtype dtype) { return weft_is_dtype(dtype) ? weft_dtypes[dtype].kind : WEFT_KIND_BOOL; }

/* The bytes of the smallest real type that holds every value of `dtype`, or comes nearest. */
static int real_bytes_for(weft_dtype dtype) {
    int bytes = weft_dtypes[weft_part_dtype(dtype)].bytes;
    return weft_is_integer(dtype) && bytes < 8 ? 2 * bytes : bytes;
}

weft_dtype weft_promote_types(weft_dtype a, weft_dtype b) {
    if (!weft_is_dtype(a) || !weft_is_dtype(b)) {
        weft_fail(WEFT_ERROR_TYPE, "%d is not an element type", weft_is_dtype(a) ? (int)b : (int)a);
        return WEFT_AUTO;
    }
    weft_dtype low = weft_dtypes[a].kind <= weft_dtypes[b].kind ? a : b, high = low == a ? b : a;
    if (low == high || low == WEFT_BOOL)
        return high;
    if (weft_is_half(low) && weft_is_half(high))
        return WEFT_F32;
    if (weft_dtypes[low].kind == weft_dtypes[high].kind)
        return weft_dtypes[low].bytes > weft_dtypes[high].bytes ? low : high;
    if (weft_dtypes[high].kind == WEFT_KIND_SIGNED) {
        static const weft_dtype holding[] = {[1] = WEFT_I16, [2] = WEFT_I32, [4] = WEFT_I64, [8] = WEFT_F64};
        return weft_dtypes[high].bytes > weft_dtypes[low].bytes ? high : holding[weft_dtypes[low].bytes];
    }
    if (real_bytes_for(low) <= real_bytes_for(high))
        return high;
    return weft_is_complex(high) ? WEFT_C128 : real_bytes_for(low) == 4 ? WEFT_F32 : WEFT_F64;
}
