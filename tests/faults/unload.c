/* unload LIBRARY: a host that opens libweft as a plugin of its own, and closes it while it is still in use. */
#include "tests/support/children.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

#define CALL(name, ...) __extension__((__typeof__(&name))dlsym(library, #name))(__VA_ARGS__)

enum { LENGTH = 1 << 20 }; /* enough to start the CPU's threads */

static const char *path;
static pthread_barrier_t step;
static weft_array *left_alive;

/* Leaves work queued, an array alive, and an error for the thread. */
static bool use_and_close(void *unused) {
    (void)unused;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return puts(dlerror()), false;
    int64_t total = 0;
    if (left_alive && CALL(weft_device_of, left_alive) != CALL(weft_current_device))
        return puts("the library has forgotten its device"), false;
    weft_scope scope = CALL(weft_scope_begin);
    CALL(weft_release, left_alive); /* which is from before the last close */
    weft_array *ramp = left_alive = CALL(weft_keep, CALL(weft_arange, 0, LENGTH, 1, WEFT_I64));
    if (CALL(weft_item_int, CALL(weft_sum, ramp, WEFT_ALL_AXES, false), &total) != WEFT_OK)
        puts(CALL(weft_last_error));
    bool right = total == (int64_t)LENGTH * (LENGTH - 1) / 2 && CALL(weft_eval, ramp) == WEFT_OK &&
                 !CALL(weft_reshape, ramp, WEFT_DIMS(3));
    CALL(weft_scope_end, scope);
    return dlclose(library) == 0 && right;
}

static void *outlive_the_library(void *right) {
    *(bool *)right = use_and_close(NULL);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return NULL;
}

static bool has_device(void) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool absent = library && !CALL(weft_current_device) &&
                  (CALL(weft_last_status) == WEFT_ERROR_NO_DEVICE || CALL(weft_last_status) == WEFT_ERROR_PLUGIN);
    if (absent)
        printf("skipped: %s\n", CALL(weft_last_error));
    return !(library && dlclose(library) == 0 && absent);
}

static bool do_nothing(void *unused) { return !unused; }

/* A thread's end, a fork and the exit each run handlers that the library has installed. */
int main(int argc, char **argv) {
    path = argv[argc - 1];
    if (!has_device())
        return 77;
    pthread_t thread;
    bool right = false;
    pthread_barrier_init(&step, NULL, 2);
    if (pthread_create(&thread, NULL, outlive_the_library, &right) != 0)
        return EXIT_FAILURE;
    pthread_barrier_wait(&step);
    for (int round = 0; round < 3; round++)
        right = right && use_and_close(NULL);
    pthread_barrier_wait(&step);
    pthread_join(thread, NULL);
    return right && test_in_fork(do_nothing, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}
