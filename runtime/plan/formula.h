/* What the planner is given: the shape of a lazy graph, with no pointers and no values. Equal bytes, equal plan. */
#ifndef WEFT_PLAN_FORMULA_H
#define WEFT_PLAN_FORMULA_H

#include <weft/program.h>

/* No lazy value depends on more than WEFT_MAX_GRAPH_NODES nodes, and several of them are planned at once. */
enum { WEFT_MAX_GRAPH_NODES = 128, WEFT_MAX_TERMS = 4 * WEFT_MAX_GRAPH_NODES + 8 };

/* A term's numbers are its extents, and then what is noted here. Element-wise operands broadcast. */
typedef enum weft_term_kind {
    WEFT_TERM_STORED,   /* row-major in a buffer */
    WEFT_TERM_WEAK,     /* a weak scalar; never part of a formula */
    WEFT_TERM_CONSTANT, /* one value throughout */
    WEFT_TERM_IOTA,     /* each element is its own row-major number */
    WEFT_TERM_VIEW,     /* strides and an offset into the operand's row-major numbering */
    WEFT_TERM_ROLL,     /* a shift for each axis */
    WEFT_TERM_REDUCE,   /* a mask of the operand's axes */
    WEFT_TERM_GATHER,   /* operand 0 at the row-major numbers in operand 1 */
    WEFT_TERM_WRITE,    /* strides and an offset into operand 0, which is stored; operand 1 is written there */
    WEFT_TERM_APPLY,
    WEFT_TERM_CAST, /* to the same type, it is a copy */
    WEFT_TERM_SELECT,
    WEFT_TERM_INDEX,
    WEFT_TERM_RANDOM
} weft_term_kind;

enum {
    WEFT_TERM_WANTED = 1,        /* must be stored */
    WEFT_TERM_HELD = 2,          /* something outside the formula refers to it */
    WEFT_TERM_SEEN = 4,          /* an earlier evaluation computed it and did not store it */
    WEFT_TERM_BORROWED = 8,      /* its buffer is not the pool's */
    WEFT_TERM_FOREIGN_BOOLS = 16 /* it is stored, and any of its bytes but 0 is true */
};

typedef struct weft_term {
    uint8_t kind, dtype, rank, flags;
    uint8_t op, operand_count;
    uint16_t operands[3]; /* earlier terms */
    uint32_t numbers;     /* where its numbers start */
} weft_term;

typedef struct weft_formula {
    int term_count, number_count;
    bool plain; /* plan only programs with one store and at most one other loop */
    weft_term terms[WEFT_MAX_TERMS];
    int64_t numbers[WEFT_MAX_TERMS * (2 * WEFT_MAX_RANK + 1)];
} weft_formula;

/* The instruction that computes an element-wise term or a gather; 0 for any other kind. */
static inline weft_code weft_term_code(weft_term_kind kind) {
    switch (kind) {
    case WEFT_TERM_APPLY: return WEFT_CODE_APPLY;
    case WEFT_TERM_CAST: return WEFT_CODE_CAST;
    case WEFT_TERM_SELECT: return WEFT_CODE_SELECT;
    case WEFT_TERM_INDEX: return WEFT_CODE_INDEX;
    case WEFT_TERM_RANDOM: return WEFT_CODE_RANDOM;
    case WEFT_TERM_GATHER: return WEFT_CODE_GATHER;
    default: return 0;
    }
}

static inline int weft_term_number_count(weft_term_kind kind, int rank) {
    switch (kind) {
    case WEFT_TERM_VIEW:
    case WEFT_TERM_WRITE: return 2 * rank + 1;
    case WEFT_TERM_ROLL: return 2 * rank;
    case WEFT_TERM_REDUCE: return rank + 1;
    default: return rank;
    }
}

static inline const int64_t *weft_term_extents(const weft_formula *formula, int term) {
    return formula->numbers + formula->terms[term].numbers;
}

/* The numbers after the extents. */
static inline const int64_t *weft_term_details(const weft_formula *formula, int term) {
    return weft_term_extents(formula, term) + formula->terms[term].rank;
}

#endif
