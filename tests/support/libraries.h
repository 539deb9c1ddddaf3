/* For tests that need a vendor library. */
#ifndef WEFT_TESTS_LIBRARIES_H
#define WEFT_TESTS_LIBRARIES_H

#include "tests/support/testing.h"
#include <stdio.h>
#include <string.h>

/* Whether the configured backend lacks its library for Fourier transforms. If so, says that `what` is skipped. */
static inline bool lacks_fft_library(const char *what) {
    weft_library_info library = {.size = sizeof library};
    for (int i = 0; weft_inspect_library(weft_device_backend(weft_current_device()), i, &library); i++) {
        if (strstr(library.name, "FFT") && library.status == WEFT_ERROR_UNSUPPORTED) {
            printf("skipped %s: %s\n", what, library.detail);
            fflush(stdout);
            return true;
        }
    }
    return false;
}

#endif
