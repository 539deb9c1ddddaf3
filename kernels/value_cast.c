/* Apart from value.c, so that a plugin can convert scalars without linking every operation. */
#include "kernels/scalar/host.h"
#include "kernels/value.h"

#define CAST_CASE(From) \
    case DTYPE_OF(From): { \
        From source; \
        memcpy(&source, &value, sizeof source); \
        T result = CAST(T, From, source); \
        return weft_value_load(&result, sizeof result); \
    }

#define EACH_TYPE_TEMPLATE "kernels/value_cast_template.h"
#include "kernels/scalar/each_type.h"

#define TARGET_CASE(To) \
    case DTYPE_OF(To): return cast_to_##To(value, from);

weft_value weft_value_cast(weft_value value, weft_dtype from, weft_dtype to) {
    switch (to) {
        CAST_SOURCES(TARGET_CASE)
    default: return value;
    }
}
