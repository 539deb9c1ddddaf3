/* Weft passes 32-bit integers to the BLAS and LAPACK. Some builds take 64 bits under the same names and do not say so,
 * so each library is tried with a call that is harmless in both widths. These are for weft_vendor.find_flaw. */
#ifndef WEFT_CPU_INTEGER_WIDTH_H
#define WEFT_CPU_INTEGER_WIDTH_H

const char *cpu_blas_flaw(void *handle);
const char *cpu_lapack_flaw(void *handle);

#endif
