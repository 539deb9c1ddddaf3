#include "runtime/plan/cache.h"

#include "kernels/hash.h"
#include "runtime/base/error.h"
#include <stdlib.h>

typedef struct weft_cached_plan {
    uint64_t hash;
    size_t term_bytes, number_bytes;
    weft_plan_style style;
    weft_plan plan;
    char key[]; /* the terms, then the numbers */
} cached_plan;

static void discard(cached_plan *plan) {
    if (plan)
        weft_plan_free(&plan->plan);
    free(plan);
}

static bool matches(const cached_plan *plan, const cached_plan *wanted, const weft_formula *formula) {
    bool same = plan->term_bytes == wanted->term_bytes && plan->number_bytes == wanted->number_bytes &&
                plan->style == wanted->style && memcmp(plan->key, formula->terms, plan->term_bytes) == 0 &&
                memcmp(plan->key + plan->term_bytes, formula->numbers, plan->number_bytes) == 0;
    for (int i = 0; same && i < plan->plan.guard_count; i++)
        same = weft_guard_holds(&plan->plan.guards[i], formula);
    return same;
}

static cached_plan *create(const cached_plan *wanted, const weft_formula *formula) {
    cached_plan *plan = weft_allocate(sizeof *plan + wanted->term_bytes + wanted->number_bytes);
    if (!plan)
        return NULL;
    *plan = *wanted;
    memcpy(plan->key, formula->terms, plan->term_bytes);
    memcpy(plan->key + plan->term_bytes, formula->numbers, plan->number_bytes);
    if (weft_plan_make(&plan->plan, formula))
        return plan;
    free(plan);
    return NULL;
}

weft_step *weft_plan_cached(weft_plan_cache *cache, const weft_formula *formula) {
    cached_plan wanted = {.term_bytes = (size_t)formula->term_count * sizeof(weft_term),
                          .number_bytes = (size_t)formula->number_count * sizeof(int64_t),
                          .style = formula->style};
    if (cache->latest && matches(cache->latest, &wanted, formula))
        return cache->latest->plan.steps;
    wanted.hash = weft_hash_long(formula->style, formula->terms, wanted.term_bytes) +
                  weft_hash_long(1, formula->numbers, wanted.number_bytes);
    cached_plan **set = cache->sets[wanted.hash >> (64 - WEFT_PLAN_SET_BITS)];
    int way = 0;
    while (way < WEFT_PLAN_WAYS && !(set[way] && set[way]->hash == wanted.hash && matches(set[way], &wanted, formula)))
        way++;
    cached_plan *plan = way < WEFT_PLAN_WAYS ? set[way] : create(&wanted, formula);
    if (!plan)
        return NULL;
    if (way == WEFT_PLAN_WAYS)
        discard(set[--way]);
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = cache->latest = plan;
    return plan->plan.steps;
}

void weft_plan_cache_clear(weft_plan_cache *cache) {
    cache->latest = NULL;
    for (size_t set = 0; set < 1U << WEFT_PLAN_SET_BITS; set++)
        for (int way = 0; way < WEFT_PLAN_WAYS; way++) {
            discard(cache->sets[set][way]);
            cache->sets[set][way] = NULL;
        }
}
