/* A test of the floating-point mode, for threads that another library has started. */
#ifndef WEFT_PLATFORM_FLOAT_CHECK_H
#define WEFT_PLATFORM_FLOAT_CHECK_H

#include <stdbool.h>

/* Whether the calling thread rounds to nearest, keeps subnormal numbers, and traps no exception. */
bool weft_float_mode_is_default(void);

#endif
