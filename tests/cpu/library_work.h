/* What the tests of BLAS and LAPACK builds share. Each case runs in a child, where the library is not loaded yet. */
#ifndef WEFT_TESTS_LIBRARY_WORK_H
#define WEFT_TESTS_LIBRARY_WORK_H

#include "tests/support/children.h"
#include "tests/support/testing.h"

/* Exits with status 77 unless the files that the settings `blas` and `lapack` name are there. */
void require_libraries(void);

/* Each checks its result against arithmetic on the host. The status is WEFT_ERROR_SHAPE for a wrong one. */
weft_status multiplies(int order);
weft_status inverts(int count, int order);

/* An order at which an inverse gets the library's own threads, in every build that has some. */
enum { THREADED_ORDER = 660 };

/* For a child, where cmocka's assertions cannot be used. */
#define CHECK(condition) \
    do { \
        if (!(condition)) { \
            printf("line %d: not true: %s; the last error is: %s\n", __LINE__, #condition, weft_last_error()); \
            return false; \
        } \
    } while (0)

#endif
