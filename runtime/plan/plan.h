/* From a formula to the launches that compute it. Of the device, a plan depends only on the formula's style. */
#ifndef WEFT_PLAN_PLAN_H
#define WEFT_PLAN_PLAN_H

#include "runtime/plan/guard.h"

/* OpenCL promises room for only 128 pointers among a kernel's arguments. */
enum { WEFT_MAX_OPERANDS = 80 };

enum { WEFT_MAX_VALUES = 768, WEFT_MAX_LOOPS = 16, WEFT_MAX_INSTRUCTIONS = WEFT_MAX_VALUES + 2 * WEFT_MAX_LOOPS };

/* Why a plan stores a lazy term, rather than computing it inside the kernels that need it. */
typedef enum weft_store_reason {
    WEFT_STORED_ON_REQUEST,
    WEFT_STORED_FOR_REUSE,
    WEFT_STORED_FOR_SEVERAL_KERNELS,
    WEFT_STORED_FOR_BROADCAST,
    WEFT_STORED_FOR_OFFSETS,
    WEFT_STORED_FOR_PARALLELISM,
    WEFT_STORED_FOR_LOOPS,
    WEFT_STORED_FOR_STRIDES,
    WEFT_STORED_FOR_ADDRESSING,
    WEFT_STORED_FOR_CHECKS,
    WEFT_STORED_FOR_SIZE,
    WEFT_STORED_FOR_PLUGIN,
    WEFT_STORED_FOR_INTERRUPTS,
    WEFT_STORED_FOR_CALL,
    WEFT_STORED_FOR_UPDATE,
    WEFT_STORED_FOR_SLICING,
    WEFT_STORED_FOR_MEMORY,
    WEFT_STORED_FOR_OVERLAP,
    WEFT_STORED_BEFORE_UPDATE,
    WEFT_STORED_AS_UPDATE,
    WEFT_STORED_AS_RESULT
} weft_store_reason;

/* Why an update, or a call that changes an array, writes to a new buffer and not in place. */
typedef enum weft_copy_reason {
    WEFT_NOT_COPIED,
    WEFT_COPIED_FOR_HOLDER,
    WEFT_COPIED_FOR_READERS,
    WEFT_COPIED_FOR_OVERLAP,
    WEFT_COPIED_FOR_OWNER
} weft_copy_reason;

/* Where an operand of a launch comes from. */
typedef struct weft_binding {
    uint16_t term;      /* whose buffer it is; WEFT_NO_TERM for a coordinate */
    uint16_t parameter; /* the view or update whose offset is added to `offset`; or WEFT_NO_TERM */
    uint8_t code;       /* of its instruction */
    int64_t offset;
} weft_binding;

/* A program with its extents and strides. Whoever runs it fills in the buffers, offsets, scalars and fault slot. */
typedef struct weft_piece {
    struct weft_piece *next;
    weft_program program;
    weft_launch launch;
    struct weft_prepared *prepared; /* for the runner's use */

    weft_operand *operands;
    weft_value *scalars;
    weft_binding *bindings;
    uint16_t *scalar_terms;
    uint16_t checker; /* a WEFT_TERM_INDEX that it computes; or WEFT_NO_TERM */
    bool is_compound; /* it has several stores or several inner loops, which a plain plan would not */
} weft_piece;

typedef struct weft_result {
    uint16_t term;
    uint16_t donor; /* a term that ends here, and whose buffer the result takes over; or WEFT_NO_TERM */
    uint8_t reason; /* a weft_store_reason */
    uint8_t copied; /* a weft_copy_reason */
} weft_result;

/* One launch, of a call or of pieces that do not depend on each other. A step with neither only hands over a buffer. */
typedef struct weft_step {
    struct weft_step *next;
    weft_piece *copy; /* if not NULL, it runs first and fills result 0 with the array that the step changes */
    weft_piece *pieces;
    bool has_run;  /* of a plan's first step, for the runner's use */
    uint16_t call; /* a WEFT_TERM_CALL, or WEFT_NO_TERM */
    /* The terms whose buffers nothing needs after this step, apart from donors and borrowed ones. */
    int ended_count;
    uint16_t *ended;
    int result_count;
    weft_result results[]; /* in ascending order of their terms */
} weft_step;

static inline bool weft_step_writes_through(const weft_step *step, const weft_formula *formula) {
    const weft_term *writer = &formula->terms[step->call == WEFT_NO_TERM ? step->results[0].term : step->call];
    return (writer->kind == WEFT_TERM_UPDATE || writer->kind == WEFT_TERM_CALL) && writer->op & WEFT_WRITES_THROUGH;
}

typedef struct weft_plan {
    weft_step *steps;
    weft_guard *guards;
    int guard_count;
} weft_plan;

/* False with an error. At least one lazy term must be wanted. */
bool weft_plan_make(weft_plan *plan, const weft_formula *formula);
void weft_plan_free(weft_plan *plan);

#endif
