/* A sparse matrix is CSR and COO at once. Its arrays are stored and checked, and its entries in row-major order with no
 * place twice, so products can trust them. */
#ifndef WEFT_LIBRARY_SPARSE_MATRIX_H
#define WEFT_LIBRARY_SPARSE_MATRIX_H

#include "runtime/api/primitives.h"

struct weft_sparse {
    int64_t shape[2];
    weft_array *values, *rows, *columns, *offsets;
};

#endif
