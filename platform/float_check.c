#include "platform/float_check.h"

#include <fenv.h>
#include <float.h>

bool weft_float_mode_is_default(void) {
    bool traps = false;
#ifdef __GLIBC__
    traps = fegetexcept() > 0;
#endif
    volatile double one = 1, small = DBL_EPSILON / 4, least = DBL_MIN, subnormal = least / 2;
    return !traps && one + small == 1 && one - small == 1 && subnormal * 2 == least;
}
