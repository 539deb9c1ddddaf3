/* Fusion: from a formula to the launches that compute it. The plan does not depend on the device. */
#ifndef WEFT_PLAN_PLAN_H
#define WEFT_PLAN_PLAN_H

#include "runtime/plan/formula.h"

/* OpenCL promises room for only 128 pointers among a kernel's arguments. */
enum { WEFT_MAX_OPERANDS = 80, WEFT_NO_TERM = 0xffff };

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
    WEFT_STORED_FOR_INTERRUPTS
} weft_store_reason;

/* One launch. Whoever runs it fills in the buffers, scalars and fault slot first. */
typedef struct weft_step {
    struct weft_step *next;
    weft_program program;
    weft_launch launch;
    struct weft_prepared *prepared; /* for the runner's use */

    weft_operand *operands;
    weft_value *scalars;
    uint16_t *operand_terms; /* whose buffer each operand is; WEFT_NO_TERM for a coordinate */
    uint16_t *scalar_terms;
    int result_count;
    uint16_t *results;     /* the terms that it stores, or its one WEFT_TERM_WRITE */
    uint8_t *reasons;      /* a weft_store_reason for each */
    uint16_t reused_input; /* a term that ends here, and whose buffer the one result takes over; or WEFT_NO_TERM */
    uint16_t checker;      /* a WEFT_TERM_INDEX that it computes; or WEFT_NO_TERM */
    bool is_compound;      /* it has several stores or several inner loops, which a plain plan would not */
} weft_step;

/* The steps in order, or NULL with an error. At least one lazy term must be wanted. */
weft_step *weft_plan(const weft_formula *formula);
void weft_plan_free(weft_step *steps);

#endif
