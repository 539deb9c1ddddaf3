/* first_use BACKEND: chooses that backend by a call, and has a new thread run two kernels. Prints what it saw.
 * With no argument it only asks whether the configured backend has a device. */
#include "tests/support/testing.h"

#include <pthread.h>
#include <stdlib.h>

static void *compute(void *unused) {
    (void)unused;
    weft_scope scope = weft_scope_begin();
    weft_array *x = weft_from_host((float[]){3}, WEFT_F32, WEFT_DIMS(1));
    double negated = 0, squared = 0;
    if (weft_item_real(weft_negative(x), &negated) == WEFT_OK && weft_item_real(weft_square(x), &squared) == WEFT_OK)
        printf("%s: %g %g, %d compiled\n", weft_device_backend(weft_device_of(x)), negated, squared,
               (int)test_stats().compiles);
    else
        puts(weft_last_error());
    weft_scope_end(scope);
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t thread;
    if (argc < 2) {
        require_backend();
        return EXIT_SUCCESS;
    }
    if (weft_configure("runtime", "backend", argv[1]) != WEFT_OK)
        return EXIT_FAILURE;
    return pthread_create(&thread, NULL, compute, NULL) || pthread_join(thread, NULL);
}
