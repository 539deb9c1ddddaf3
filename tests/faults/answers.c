#include "tests/faults/answers.h"

#include "tests/support/testing.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

weft_status answer_read(answer *got, int place, const weft_array *result) {
    got->dtypes[place] = weft_dtype_of(result);
    got->bytes[place] = (size_t)weft_size(result) * weft_dtype_size(got->dtypes[place]);
    free(got->data[place]);
    got->data[place] = calloc(got->bytes[place] + 1, 1);
    return weft_to_host(result, got->data[place], got->bytes[place]);
}

void answer_discard(answer *got) {
    for (int i = 0; i < MOST_RESULTS; i++)
        free(got->data[i]);
}

bool answers_agree(const answer *got, const answer *wanted, bool exactly) {
    for (int i = 0; i < MOST_RESULTS; i++) {
        if (got->dtypes[i] != wanted->dtypes[i] || got->bytes[i] != wanted->bytes[i])
            return false;
        if (!got->bytes[i] || memcmp(got->data[i], wanted->data[i], got->bytes[i]) == 0)
            continue;
        if (exactly || (got->dtypes[i] != WEFT_F64 && got->dtypes[i] != WEFT_C128))
            return false;
        for (size_t at = 0; at < got->bytes[i] / sizeof(double); at++)
            if (!(fabs(got->data[i][at] - wanted->data[i][at]) < 1e-10 * (1 + fabs(wanted->data[i][at]))))
                return false;
    }
    return true;
}

static struct piece {
    int number;
    answer wanted;
} pieces[256];
static int piece_count;

static outcome perform(int number, const operands *shared, answer *got) {
    weft_scope scope = weft_scope_begin();
    operands own = {weft_copy(shared->v),      weft_copy(shared->lazy), weft_copy(shared->m), weft_copy(shared->image),
                    weft_copy(shared->places), weft_copy(shared->mask), shared->stream};
    outcome done = program_run(number, &own);
    for (int i = 0; done.status == WEFT_OK && i < MOST_RESULTS && done.results[i]; i++)
        done.status = answer_read(got, i, done.results[i]);
    weft_scope_end(scope);
    return done;
}

int repertoire_learn(void) {
    weft_scope scope = weft_scope_begin();
    operands given;
    operands_make(&given);
    for (int number = 0; !compiling_is_slow() || number < BASIC_PROGRAMS; number++) {
        assert_in_range(piece_count, 0, sizeof pieces / sizeof *pieces - 1);
        outcome done = perform(number, &given, &pieces[piece_count].wanted);
        if (!done.text)
            break;
        if (done.status == WEFT_ERROR_UNSUPPORTED)
            continue;
        assert_ok(done.status);
        pieces[piece_count++].number = number;
    }
    weft_scope_end(scope);
    assert_true(piece_count > 0);
    return piece_count;
}

bool repertoire_play(long turn, const operands *shared) {
    const struct piece *piece = &pieces[turn % piece_count];
    answer got = {0};
    outcome done = perform(piece->number, shared, &got);
    bool right = done.status == WEFT_OK && answers_agree(&got, &piece->wanted, false);
    if (!right)
        printf("%s: %s\n", done.text, done.status == WEFT_OK ? "the result is wrong" : weft_last_error());
    answer_discard(&got);
    return right;
}
