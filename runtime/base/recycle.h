/* Free lists for the small blocks that every array call makes and drops. A cut frees hundreds of nodes at once, which
 * is more than malloc keeps at hand for a thread.
 *
 * Each thread has its own lists, and a block may end on another thread's than it began. A thread starts to keep blocks
 * only after it has freed many. So a short program holds none, and each of its blocks comes from malloc. Under
 * AddressSanitizer that goes for every program, so that a use after free is still caught. */
#ifndef WEFT_BASE_RECYCLE_H
#define WEFT_BASE_RECYCLE_H

#include <stdlib.h>

/* All the blocks in one list have the same size. */
typedef enum weft_block_kind { WEFT_BLOCK_HANDLE, WEFT_BLOCK_NODE, WEFT_BLOCK_KINDS } weft_block_kind;

typedef struct weft_free_list {
    void *first; /* each block starts with the address of the next */
    int room;    /* for further blocks */
} weft_free_list;

extern _Thread_local weft_free_list weft_free_lists[WEFT_BLOCK_KINDS];

/* As malloc. `bytes` must be the same for all blocks of a kind. */
static inline void *weft_block_take(weft_block_kind kind, size_t bytes) {
    weft_free_list *list = &weft_free_lists[kind];
    void **block = list->first;
    if (!block)
        return malloc(bytes);
    list->first = *block;
    list->room++;
    return block;
}

/* Frees a block that its list has no room for. */
void weft_block_free(void *block);

static inline void weft_block_give(weft_block_kind kind, void *block) {
    weft_free_list *list = &weft_free_lists[kind];
    if (list->room == 0) {
        weft_block_free(block);
        return;
    }
    *(void **)block = list->first;
    list->first = block;
    list->room--;
}

/* Frees the blocks that this thread keeps, and has it start afresh. The end of a thread does so too. */
void weft_blocks_trim(void);

#endif
