/* The costs that the planner, the library and every scheduler share. The unit is one addition on one element. A GPU's
 * times are in gpu/loop_cost.h and gpu/interpreter.c. */
#ifndef WEFT_KERNELS_COST_H
#define WEFT_KERNELS_COST_H

#include "kernels/tables.h"

enum {
    WEFT_COST_OF_A_LOAD = 4,        /* from memory. Work that is cheaper than this is better repeated than read back */
    WEFT_COST_OF_STORING = 16,      /* an intermediate result, and reading it in other kernels */
    WEFT_COST_OF_A_LAUNCH = 1 << 18 /* spread over a whole device */
};

/* One instruction on one element. `dtype` is the type that it computes in. Moving the element is not included. */
static inline int weft_instruction_cost(weft_code code, int op, int dtype) {
    switch (code) {
    case WEFT_CODE_APPLY: return weft_ops[op].cost * (weft_is_complex(dtype) ? 4 : 1);
    case WEFT_CODE_INDEX:
    case WEFT_CODE_GATHER: return 3;
    case WEFT_CODE_RANDOM: return 40;
    default: return 1;
    }
}

/* Whether `count` products of m x k by k x n are faster as a program than in a vendor's library.
 *
 * A program fuses with whatever makes the operands and uses the result, but loads two elements for each multiplication.
 * On a GPU it wins for a vector, for work that takes less time than a launch, for short sums with few multiplications
 * for each element that has to move anyway, and for small results, whose long sums it splits over the whole device. On
 * the host it wins only for outer and inner products, and for matrices that take less time than a call. */
static inline bool weft_product_is_faster_fused(bool on_host, double count, double m, double n, double k) {
    if (on_host)
        return k == 1 || m * n == 1 || m * n * k <= 27;
    return m == 1 || n == 1 || count * m * n * k <= 1 << 20 || (k <= 16 && m * n * k <= 6 * (m * n + m * k + n * k)) ||
           m * n <= (k >= 4096 ? 1024 : 64);
}

/* On the host a program reads a matrix at half the speed of a BLAS. That still beats storing the matrix first, if it is
 * a formula such as `alpha * a`, and too large for the cache. */
static inline bool weft_product_repays_fusing_its_matrix(double m, double n, double k) {
    return (m == 1 || n == 1) && m * n * k >= 1 << 18;
}

/* For a small result of very long sums, a GPU vendor's stack of shorter products is 2 to 5 times as fast as a program.
 */
static inline bool weft_product_is_faster_in_pieces(bool on_host, double m, double n, double k) {
    return !on_host && m > 1 && n > 1 && m * n >= 128 && m * n <= 1024 && m * n * k >= 1 << 26;
}

/* Whether a stack of matrices is factored faster by programs, which take a few launches for each column of the whole
 * stack, than by a library that takes the matrices one at a time. Programs pass over the data more often, so they lose
 * on large matrices. */
static inline bool weft_stack_is_faster_composed(int64_t count, int64_t rows, int64_t columns) {
    return count >= 16 && rows * columns <= 1 << 16;
}

/* The scores that attention in blocks works on at a time. On the host they should stay in the cache, and on a GPU they
 * should be worth the launches. Blocks decide the order of sums, so they do not depend on the number of threads. */
static inline double weft_attention_block_bytes(bool on_host) { return on_host ? 1 << 22 : 1 << 29; }

#endif
