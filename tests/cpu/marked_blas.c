/* Stands for a build with 64-bit integers that marks its names. Weft must refuse it without calling anything. */
__attribute__((visibility("default"))) const char cblas_ddot64_ = 0, dgetrf_64_ = 0;
