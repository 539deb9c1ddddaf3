/* The lists of a device's lazy nodes. runtime/graph/pending.h has what is done with them. */
#ifndef WEFT_DEVICE_PENDING_H
#define WEFT_DEVICE_PENDING_H

#include "platform/thread.h"
#include <stdint.h>

/* Each thread has a window, so that where its work is cut does not depend on what other threads do meanwhile. Nodes
 * that a cut has passed and left lazy move to one more list. List 0 stands for none. */
enum { WEFT_WINDOWS = 62, WEFT_AGED_LIST = WEFT_WINDOWS + 1 };

/* Where a window was last cut. A place counts the nodes that were newer. */
enum { WEFT_REMEMBERED_ROOTS = 13 };
typedef struct weft_last_cut {
    uint64_t history; /* the window had this and `count` then */
    uint16_t count, place, root_count;
    uint16_t roots[WEFT_REMEMBERED_ROOTS]; /* their places, oldest first */
} weft_last_cut;

typedef struct weft_node_list {
    struct weft_node *oldest, *newest;
    int count;
    int growths;           /* of a window, since it was last cut or half empty */
    uint64_t large_update; /* the serial of the latest update of many elements */
    uint64_t result_bytes; /* of the results of calls among them */
    /* Updates of single elements since the last larger update or large node. It may be read without the lock. */
    _Atomic uint64_t element_writes;
    uint64_t history; /* a hash of the nodes that have come and gone since the last cut */
    weft_last_cut last_cut;
    bool is_steady; /* the cut before that one was the same */
} weft_node_list;

typedef struct weft_pending {
    /* Guards the lists. It is taken after the device's lock, and no node is released while it is held. */
    weft_spinlock lock;
    _Atomic uint64_t serial; /* of the newest node */
    int count;
    weft_node_list lists[WEFT_AGED_LIST + 1];

    /* For the memory budget: the least memory in use since it was last checked, and the newest node then. */
    uint64_t low_water, checked_serial;
    struct weft_node *last_mask, *last_positions; /* see runtime/graph/last_mask.h; only the second is a reference */
} weft_pending;

#endif
