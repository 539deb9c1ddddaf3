/* Counting, which histograms and equalisation share. The rules are those of core/operands.h. */
#ifndef WEFT_LIBRARY_STATISTICS_COUNT_H
#define WEFT_LIBRARY_STATISTICS_COUNT_H

#include "runtime/api/primitives.h"

/* How often each number below `bins` occurs among `numbers`, which are integers from 0 to `bins`, as i64. */
weft_array *weft_count_bins(const weft_array *numbers, int64_t bins);

#endif
