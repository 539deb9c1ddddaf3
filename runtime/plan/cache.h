/* Remembers plans, so that a formula which comes again is only looked up. */
#ifndef WEFT_PLAN_CACHE_H
#define WEFT_PLAN_CACHE_H

#include "runtime/plan/plan.h"

enum { WEFT_PLAN_SET_BITS = 7, WEFT_PLAN_WAYS = 8 };

/* Starts zeroed. Each set is in order of last use. */
typedef struct weft_plan_cache {
    struct weft_cached_plan *sets[1 << WEFT_PLAN_SET_BITS][WEFT_PLAN_WAYS];
    struct weft_cached_plan *latest; /* it is tried first, so that a repeated formula is not hashed */
} weft_plan_cache;

/* The steps for `formula`, valid until the next call on this cache; or NULL with an error. */
weft_step *weft_plan_cached(weft_plan_cache *cache, const weft_formula *formula);
void weft_plan_cache_clear(weft_plan_cache *cache);

#endif
