/* Finds common subexpressions across the stages of a program.
 *
 * A value is visible only in its own loop, so a later stage must load or compute again whatever it needs of an earlier
 * one. In a softmax all three stages load x, and the last two both compute exp(x - max). Each backend decides which of
 * these are worth keeping: the CPU saves costly values in memory, and a GPU keeps loads in registers. */
#ifndef WEFT_KERNELS_SUBEXPRESSION_H
#define WEFT_KERNELS_SUBEXPRESSION_H

#include "kernels/outline.h"

/* Whether instruction `later` yields the values that `earlier` has yielded in an earlier stage, in the same order.
 * Both stages must have one axis, of the same extent. It may miss a match, but never reports a false one.
 *
 * If `launch` is NULL, any two loads of one type count as equal, so the answer is whether some launch might match. */
bool weft_recomputes(const weft_outline *outline, const weft_launch *launch, int earlier, int later);

#endif
