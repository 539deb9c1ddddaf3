/* The subscripts of an einsum, once they are read and matched with the operands' shapes. */
#ifndef WEFT_LIBRARY_EINSUM_EQUATION_H
#define WEFT_LIBRARY_EINSUM_EQUATION_H

#include "runtime/api/primitives.h"

enum { WEFT_EINSUM_MAX_OPERANDS = 64, WEFT_EINSUM_MAX_LABELS = 64 };

/* Labels are numbered from 0 as they first appear, and each axis of the ellipsis has one too. A set has a bit for each.
 */
typedef uint64_t weft_label_set;

static inline weft_label_set weft_label_bit(int label) { return UINT64_C(1) << label; }

/* The label of each axis of an array. */
typedef struct weft_labels {
    int count;
    uint8_t of_axis[WEFT_EINSUM_MAX_LABELS];
} weft_labels;

static inline weft_label_set weft_set_of_labels(const weft_labels *labels) {
    weft_label_set set = 0;
    for (int axis = 0; axis < labels->count; axis++)
        set |= weft_label_bit(labels->of_axis[axis]);
    return set;
}

typedef struct weft_equation {
    int operand_count, label_count;
    weft_labels operands[WEFT_EINSUM_MAX_OPERANDS], result;
    int64_t extents[WEFT_EINSUM_MAX_LABELS]; /* of each label, after broadcasting */
} weft_equation;

/* Reads `subscripts` for 1 to WEFT_EINSUM_MAX_OPERANDS operands of these shapes. False with an error. */
bool weft_read_equation(const char *subscripts, const weft_dims *shapes, int count, weft_equation *equation);

/* One step of a contraction: the product of two operands takes the place of the first, and the second is used up. */
typedef struct weft_pair {
    int first, second;
    weft_label_set kept; /* the labels of the product */
} weft_pair;

/* Writes the count - 1 steps that contract operands with these labels to one with the labels in `result`. Each label
 * must be in the result or in two operands. */
void weft_order_contraction(const weft_label_set *operands, int count, weft_label_set result, const int64_t *extents,
                            weft_pair *steps);

#endif
