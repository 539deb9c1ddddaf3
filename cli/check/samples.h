/* The values that cases work on. An element depends only on its recipe and its place, never on the rest of the run. */
#ifndef WEFT_CHECK_SAMPLES_H
#define WEFT_CHECK_SAMPLES_H

#include "cli/check/oracle/tensor.h"

typedef enum samples {
    SAMPLES_PLAIN,   /* finite and mostly distinct; integers use all their bits */
    SAMPLES_SPECIAL, /* the type's special values, in all pairs for seeds 0 and 1, then values of every magnitude */
    SAMPLES_SMALL,   /* whole numbers from -8 to 8: many ties, and sums that are exact in any order */
    SAMPLES_UNIT,    /* from 0 to 1, using all of a floating type's digits */
    SAMPLES_FACTORS, /* their products are exact in any order; one in `period` changes the magnitude */
    SAMPLES_HOLES,   /* plain, but one in `period` is NaN, infinite, zero or a limit of the type */
    SAMPLES_SPARSE,  /* zero, but for one in `period` */
    SAMPLES_DENSE,   /* not zero, but for one in `period` */
    SAMPLES_INDICES, /* positions in an axis of extent `period`, from both ends as far as the type allows */
} samples;

typedef struct recipe {
    weft_dtype dtype;
    samples samples;
    uint64_t seed;
    int64_t period;
} recipe;

/* Without `subnormals`, zeros take their place. */
tensor samples_make(recipe values, shape of, bool subnormals);

/* The next 64 bits of a SplitMix64 sequence, and a number from 0 to limit - 1. */
uint64_t random_bits(uint64_t *state);
int64_t random_below(uint64_t *state, int64_t limit);

#endif
