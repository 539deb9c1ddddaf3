/* The BLAS routines. weft/blas.py names them, and turns its keywords into a form. */
#include "entries.h"

#include <string.h>

#define OPERANDS_1 in->a
#define OPERANDS_2 OPERANDS_1, in->b
#define OPERANDS_3 OPERANDS_2, in->c
#define OPERANDS_4 OPERANDS_3, in->d
#define OPERANDS_5 OPERANDS_4, in->e

/* X(name, the number of operands), for the routines without a form and with one. */
/* clang-format off */
#define PLAIN(X) \
    X(dot, 2) X(dotc, 2) X(nrm2, 1) X(asum, 1) X(iamax, 1) X(iamin, 1) X(scal, 2) X(axpy, 3) X(gemv, 5) X(ger, 4) \
    X(gerc, 4) X(gemm, 5)
#define FORMED(X) \
    X(symv, 5) X(hemv, 5) X(sbmv, 5) X(hbmv, 5) X(spmv, 5) X(hpmv, 5) X(trmv, 2) X(tbmv, 2) X(tpmv, 2) X(trsv, 2) \
    X(tbsv, 2) X(tpsv, 2) X(syr, 3) X(her, 3) X(spr, 3) X(hpr, 3) X(syr2, 4) X(her2, 4) X(spr2, 4) X(hpr2, 4) \
    X(symm, 5) X(hemm, 5) X(syrk, 4) X(herk, 4) X(syr2k, 5) X(her2k, 5) X(trmm, 3) X(trsm, 3)

weft_array *py_blas(const py_blas_arguments *in) {
#define CALL_PLAIN(name, count) if (strcmp(in->routine, #name) == 0) return weft_##name(OPERANDS_##count);
#define CALL_FORMED(name, count) \
    if (strcmp(in->routine, #name) == 0) return weft_##name((unsigned)in->form, OPERANDS_##count);
    PLAIN(CALL_PLAIN)
    FORMED(CALL_FORMED)
    return py_refuse(in->call, WEFT_ERROR_ARGUMENT, "there is no routine %s", in->routine);
}
/* clang-format on */

weft_array *py_gbmv(const py_gbmv_arguments *in) {
    return weft_gbmv((unsigned)in->form, in->columns, in->below, in->alpha, in->a, in->x, in->beta, in->y);
}

weft_status py_rotg(const py_rotg_arguments *in) {
    weft_array **out = py_results(in->call, 3);
    return weft_rotg(in->a, in->b, &out[0], &out[1], &out[2]);
}

weft_status py_rot(const py_rot_arguments *in) {
    weft_array **out = py_results(in->call, 2);
    return weft_rot(in->x, in->y, in->c, in->s, &out[0], &out[1]);
}

weft_status py_rotm(const py_rotm_arguments *in) {
    weft_array **out = py_results(in->call, 2);
    return weft_rotm(in->x, in->y, in->parameters, &out[0], &out[1]);
}

PyObject *py_rotmg(const py_rotmg_arguments *in) {
    double d1 = in->d1, d2 = in->d2, x1 = in->x1, h[5];
    if (weft_rotmg(&d1, &d2, &x1, in->y1, h) != WEFT_OK)
        return NULL;
    return Py_BuildValue("ddd(ddddd)", d1, d2, x1, h[0], h[1], h[2], h[3], h[4]);
}
