/* The forms in which an operand reaches a kernel. Wrong results on views are the commonest kind. */
#ifndef WEFT_CHECK_OPERANDS_H
#define WEFT_CHECK_OPERANDS_H

#include "cli/check/samples.h"
#include "cli/check/trial.h"

typedef enum form {
    FORM_STORED,
    FORM_LAZY,      /* not yet computed */
    FORM_OFFSET,    /* contiguous, but neither first in its buffer nor aligned */
    FORM_WINDOW,    /* the interior of a larger array */
    FORM_STRIDED,   /* steps of 2 along the first axis and of 3 along the last */
    FORM_REVERSED,  /* along the last axis and every second one before it */
    FORM_PERMUTED,  /* the last axis is stored first */
    FORM_BROADCAST, /* along the last axis and every second one before it */
    FORM_REPEATED,  /* along the first axis */
    FORM_ROLLED,    /* along the first and last axes */
    FORM_SCALAR,    /* a weak scalar, whatever the shape */
    FORM_END
} form;

const char *form_name(form kind);

checked_array *operand_new(trial *run, recipe values, shape of, form kind);

/* The same, shared by the cases of a batch, so that their kernel loads it once. It must not be changed or released. */
const checked_array *operand_shared(trial *run, recipe values, shape of, form kind);

#endif
