/* The templates of the type T, for kernels/scalar/each_type.h. */
/* clang-format off */
#if T_IS_HALF
#include "kernels/scalar/half.h"
#elif T_IS_COMPLEX
#include "kernels/scalar/complex.h"
#include "kernels/scalar/fold.h"
#else
#if T_IS_BOOL
#include "kernels/scalar/bool.h"
#elif T_IS_INTEGER
#include "kernels/scalar/integer.h"
#else
#include "kernels/scalar/real.h"
#endif
#include "kernels/scalar/ordered.h"
#include "kernels/scalar/fold.h"
#endif
/* clang-format on */
