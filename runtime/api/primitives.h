/* All that runtime/library/ may use of the engine, besides the public API. */
#ifndef WEFT_API_PRIMITIVES_H
#define WEFT_API_PRIMITIVES_H

#include "kernels/cost.h"
#include "runtime/api/checks.h"
#include "runtime/api/layout.h"
#include "runtime/api/operation.h"
#include "runtime/api/shapes.h"
#include "runtime/base/sized.h"
#include "runtime/graph/primitives.h"
#include "runtime/graph/scores.h"
#include <inttypes.h>

#endif
