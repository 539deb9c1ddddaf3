/* The steps that random graphs are made of. */
#ifndef WEFT_CHECK_CASES_GRAPH_STEPS_H
#define WEFT_CHECK_CASES_GRAPH_STEPS_H

#include "cli/check/suite.h"

enum { GRAPH_NODES = 8, GRAPH_LARGEST = 1 << 21 /* elements of a value */ };

typedef struct graph {
    trial *run;
    uint64_t random;
    bool chain;                        /* long and mostly element-wise, each step building on the last */
    bool tidy;                         /* handles are released as soon as they can be */
    int64_t size_limit;                /* of any value */
    checked_array *nodes[GRAPH_NODES]; /* the values that later steps may use, oldest first; each has its own handle */
    int count;
} graph;

/* True once in `times`. */
bool graph_chance(graph *state, int times);

checked_array *graph_pick(graph *state);

/* A fresh operand in any form but a weak scalar. */
checked_array *graph_leaf(graph *state, weft_dtype dtype, shape of);

/* A new value with a new handle, computed from the nodes. */
checked_array *graph_step(graph *state);

/* Assigns to a part of `target`. */
void graph_assign(graph *state, checked_array *target);

#endif
