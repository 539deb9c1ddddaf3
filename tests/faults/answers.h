/* What the programs give, kept on the host to compare later runs with. */
#ifndef WEFT_TESTS_ANSWERS_H
#define WEFT_TESTS_ANSWERS_H

#include "tests/faults/programs.h"

/* Starts zeroed. */
typedef struct answer {
    weft_dtype dtypes[MOST_RESULTS];
    size_t bytes[MOST_RESULTS];
    double *data[MOST_RESULTS];
} answer;

weft_status answer_read(answer *got, int place, const weft_array *result);
void answer_discard(answer *got);

/* Work that is declined, or fused in another way, may round differently. */
bool answers_agree(const answer *got, const answer *wanted, bool exactly);

/* Runs each program that suits the current device, alone, remembers its answer, and gives their number. */
int repertoire_learn(void);

/* Runs one of those, counted round and round, on copies of `shared`. False, with a message, unless its answer is the
 * same again. Any thread may call it. */
bool repertoire_play(long turn, const operands *shared);

#endif
