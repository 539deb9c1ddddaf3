#include "cli/check/oracle/scratch.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct block {
    struct block *next;
    max_align_t data[];
} block;

static block *blocks;

void *scratch(int64_t count, size_t size) {
    size_t bytes;
    block *fresh = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && !__builtin_add_overflow(bytes, sizeof *fresh, &bytes))
        fresh = calloc(1, bytes);
    if (!fresh) {
        fputs("weft check: the oracle is out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    fresh->next = blocks;
    blocks = fresh;
    return fresh->data;
}

void scratch_clear(void) {
    while (blocks) {
        block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}
