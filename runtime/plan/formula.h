/* What the planner is given: the shape of a lazy graph, with no pointers and no values. */
#ifndef WEFT_PLAN_FORMULA_H
#define WEFT_PLAN_FORMULA_H

#include "runtime/plan/map.h"
#include <weft/call_fft.h>
#include <weft/program.h>

enum { WEFT_MAX_TERMS = 1280, WEFT_NO_TERM = 0xffff };
enum { WEFT_MAX_CALL_VIEWS = 4, WEFT_MAX_CALL_PARAMS = 9, WEFT_MAX_TERM_OPERANDS = WEFT_MAX_CALL_VIEWS + 1 };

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
    /* Operand 0, the base, with operand 1 in place of some elements. A stride for each axis of operand 1 and an offset
     * say which: they are the update's window. */
    WEFT_TERM_UPDATE,
    /* A weft_call_signature. Its operands are the inputs, and then the value that output 0 starts from, if any. It has
     * no value of its own. An input that is a view is read where it lies. */
    WEFT_TERM_CALL,
    WEFT_TERM_RESULT, /* output number `op` of the call that is its operand */
    WEFT_TERM_APPLY,
    WEFT_TERM_CAST, /* to the same type, it is a copy */
    WEFT_TERM_SELECT,
    WEFT_TERM_INDEX,
    WEFT_TERM_RANDOM
} weft_term_kind;

/* The bits of `op`, for the kinds that have no operation. */
enum {
    WEFT_CONSTANT_UNDEFINED = 1, /* any values will do */
    WEFT_VIEW_SLIDES = 1,        /* it is a small part of its operand, so a loop may well move it */
    WEFT_UPDATE_BOX = 1,         /* the window is a range on each axis of the base, in order */
    WEFT_UPDATE_EDGE = 2,        /* that box is thin, and lies against a face of the base */
    WEFT_UPDATE_JOINS = 4,       /* it puts one part of a concatenation in its place */
    WEFT_WRITES_THROUGH = 8      /* an update or a call changes its base, whose memory others see, and has no value */
};

enum {
    WEFT_TERM_WANTED = 1,        /* must be stored */
    WEFT_TERM_HELD = 2,          /* something outside the formula refers to it */
    WEFT_TERM_SEEN = 4,          /* an earlier evaluation computed it and did not store it */
    WEFT_TERM_STATE = 8,         /* it was assigned to an array that the program changes again and again */
    WEFT_TERM_BORROWED = 16,     /* its buffer is not the pool's */
    WEFT_TERM_FOREIGN_BOOLS = 32 /* it is stored, and any of its bytes but 0 is true */
};

typedef struct weft_term {
    uint8_t kind, dtype, rank, flags;
    uint8_t op, operand_count;
    uint16_t operands[WEFT_MAX_TERM_OPERANDS]; /* earlier terms */
    uint64_t numbers;                          /* where its numbers start */
} weft_term;

typedef struct weft_call_signature {
    int64_t op, input_count, output_count;
    int64_t params[WEFT_MAX_CALL_PARAMS];
    struct weft_call_output {
        int64_t dtype, rank, extents[WEFT_CALL_FFT_AXES + 2];
    } outputs[WEFT_MAX_CALL_VIEWS];
} weft_call_signature;

enum { WEFT_MAX_TERM_NUMBERS = 2 * WEFT_MAX_RANK + 1 };
_Static_assert(sizeof(weft_call_signature) <= WEFT_MAX_TERM_NUMBERS * sizeof(int64_t), "it is a term's numbers");

/* What the device's plugin can be given. */
typedef enum weft_plan_style {
    WEFT_PLAN_PLAIN,    /* programs with one store and at most one inner loop */
    WEFT_PLAN_COMPOUND, /* any program, one for each launch */
    WEFT_PLAN_BATCHED   /* all that WEFT_EXTENSION_BATCH allows */
} weft_plan_style;

/* The terms are in the order in which the program made them. `terms`, `numbers` and `style` are the key of a plan.
 * `offsets` is not: the offsets of updates and of views that slide are 0 among the numbers, so that a loop over the
 * rows of an array is planned once. */
typedef struct weft_formula {
    int term_count, number_count;
    weft_plan_style style;
    weft_term terms[WEFT_MAX_TERMS];
    int64_t offsets[WEFT_MAX_TERMS]; /* of each view and update */
    int64_t numbers[WEFT_MAX_TERMS * WEFT_MAX_TERM_NUMBERS];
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

/* Updates and the results of calls get memory in any plan that needs them whole. */
static inline bool weft_term_needs_memory(weft_term_kind kind) {
    return kind == WEFT_TERM_UPDATE || kind == WEFT_TERM_RESULT;
}

static inline const int64_t *weft_term_extents(const weft_formula *formula, int term) {
    return formula->numbers + formula->terms[term].numbers;
}

/* The numbers after the extents. */
static inline const int64_t *weft_term_details(const weft_formula *formula, int term) {
    return weft_term_extents(formula, term) + formula->terms[term].rank;
}

/* The elements of its operand that a view shows, or of its base that an update replaces. */
static inline weft_map weft_term_window(const weft_formula *formula, int term) {
    int shown = formula->terms[term].kind == WEFT_TERM_UPDATE ? formula->terms[term].operands[1] : term;
    return (weft_map){formula->terms[shown].rank, weft_term_extents(formula, shown), weft_term_details(formula, term),
                      formula->offsets[term]};
}

static inline const weft_call_signature *weft_term_signature(const weft_formula *formula, int call) {
    return (const weft_call_signature *)weft_term_details(formula, call);
}

static inline bool weft_term_is_undefined(const weft_formula *formula, int term) {
    return formula->terms[term].kind == WEFT_TERM_CONSTANT && formula->terms[term].op & WEFT_CONSTANT_UNDEFINED;
}

/* The term whose elements a kernel runs over to store `term`: the value of an update, and otherwise the term itself. */
static inline int weft_term_domain(const weft_formula *formula, int term) {
    return formula->terms[term].kind == WEFT_TERM_UPDATE ? formula->terms[term].operands[1] : term;
}

/* The term that an update or a call changes a part of; WEFT_NO_TERM if there is none. */
static inline int weft_term_base(const weft_formula *formula, int term) {
    const weft_term *self = &formula->terms[term];
    if (self->kind == WEFT_TERM_CALL && self->operand_count > weft_term_signature(formula, term)->input_count)
        return self->operands[self->operand_count - 1];
    return self->kind == WEFT_TERM_UPDATE ? self->operands[0] : WEFT_NO_TERM;
}

#endif
