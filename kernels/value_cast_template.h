/* Template for value_cast.c. */
#include "kernels/scalar/each_op.h"

#if !T_IS_COMPLEX
static weft_value FN(cast_to)(weft_value value, weft_dtype from) {
    switch (from) {
        CAST_SOURCES(CAST_CASE)
    default: return value;
    }
}
#endif
