/* A walk of the graph, as a formula and the nodes behind its terms. All of this needs the device's lock. */
#ifndef WEFT_GRAPH_SNAPSHOT_H
#define WEFT_GRAPH_SNAPSHOT_H

#include "runtime/graph/node.h"

enum { WEFT_MAX_READERS = 64 };

typedef struct weft_snapshot {
    weft_node *nodes[WEFT_MAX_TERMS]; /* operands first */

    /* What the walk has found so far. Each node is marked with its place here, plus 1. */
    int found_count;
    struct weft_found {
        weft_node *node;
        uint64_t serial;
        int uses; /* references from the other nodes here */
        uint16_t term;
        bool is_leaf, is_root, is_base;
    } found[WEFT_MAX_TERMS];

    /* Room for the walk's path, and then for sorting what it has found. It is too large for a small thread's stack. */
    union {
        struct weft_visit {
            weft_node *node;
            int start; /* the nodes that had been found when the walk came to it */
        } path[WEFT_MAX_TERMS];
        struct weft_found *order[WEFT_MAX_TERMS];
    };

    /* Small lazy nodes from outside that would keep an update from running in place, each with a reference. They are
     * evaluated with the roots. */
    int reader_count;
    weft_node *readers[WEFT_MAX_READERS];

    /* If the first root depends on too many nodes, the formula is empty and this part has to be stored first. */
    weft_node *excess;

    /* What repeat.c needs to check other nodes against this formula. `root_count` is 0 if it should not try. */
    size_t root_count;
    uint16_t root_terms[WEFT_MAX_TERMS]; /* WEFT_NO_TERM for a root that was stored already */
    struct weft_term_note {
        int uses;
        uint16_t depth;
        bool is_base; /* of an update or a call */
    } notes[WEFT_MAX_TERMS];

    /* Whether some offsets and constants would make terms of this formula equal. It is found out at the first repeat.
     */
    enum { WEFT_MERGES_UNKNOWN, WEFT_MERGES_MAYBE, WEFT_MERGES_NEVER } merges;

    weft_formula formula;
} weft_snapshot;

/* The device's one snapshot, of the lazy ones among as many of `roots`, from `*next` on, as fit. Advances `*next`. NULL
 * with an error if memory is short. */
weft_snapshot *weft_snapshot_of(weft_device *device, weft_node *const *roots, size_t count, size_t *next);

/* Must follow each use. */
void weft_snapshot_release(weft_snapshot *snapshot);

#endif
