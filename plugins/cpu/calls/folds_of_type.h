/* Template for folds.c: each fold that T has. */

#if !T_IS_HALF
#define FOLD prod
#define CARRY T
#include "plugins/cpu/calls/fold_loops.h"
#endif

#if !T_IS_HALF && !T_IS_COMPLEX
#define FOLD min
#define CARRY T
#include "plugins/cpu/calls/fold_loops.h"

#define FOLD max
#define CARRY T
#include "plugins/cpu/calls/fold_loops.h"

#define FOLD sum
#define SCATTERS
#if T_IS_REAL
#define CARRY f64
#else
#define CARRY T
#endif
#include "plugins/cpu/calls/fold_loops.h"
#endif
