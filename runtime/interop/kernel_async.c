/* Building callers' kernels in the background. */
#include "platform/process.h"
#include "runtime/api/operation.h"
#include "runtime/base/background.h"
#include "runtime/interop/kernel.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct job {
    weft_device *device;
    weft_kernel_source source;
    weft_build_callback *callback;
    void *context;
    char texts[];
} job;

/* A compiler takes itself apart when the process exits, so the exit waits for the builds that have been started, and
 * lets no other begin. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_ended = PTHREAD_COND_INITIALIZER;
static atomic_int builds;
static bool is_exiting;

static void wait_for_builds(bool for_good) {
    pthread_mutex_lock(&lock);
    is_exiting |= for_good;
    while (builds > 0)
        pthread_cond_wait(&one_ended, &lock);
    pthread_mutex_unlock(&lock);
}

static void finish_builds(void) { wait_for_builds(true); }

static void forget_builds(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    one_ended = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    builds = 0;
}

__attribute__((constructor)) static void guard_fork(void) {
    weft_process_guard((weft_process_handlers){.in_child = forget_builds});
}

static void guard_exit(void) { weft_process_guard((weft_process_handlers){.at_exit = finish_builds}); }

static void wait_at_thread_end(void *unused) {
    (void)unused;
    if (builds > 0)
        wait_for_builds(false);
}

/* A compiler adds exit handlers during its first compile, and those run before ours. The handlers for the end of the
 * thread that exits run before any of them. So the thread that loads the library gets one, and each that starts a
 * build. */
__attribute__((constructor)) static void guard_thread(void) {
    static _Thread_local bool is_guarded;
    if (!is_guarded)
        weft_at_thread_end(wait_at_thread_end);
    is_guarded = true;
}

static bool begin_build(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_exit);
    guard_thread();
    pthread_mutex_lock(&lock);
    bool may_begin = !is_exiting;
    builds += may_begin;
    pthread_mutex_unlock(&lock);
    return may_begin;
}

static void end_build(void) {
    pthread_mutex_lock(&lock);
    builds--;
    pthread_cond_broadcast(&one_ended);
    pthread_mutex_unlock(&lock);
}

static void *build_and_call(void *argument) {
    job *own = argument;
    weft_kernel *kernel = weft_kernel_build(own->device, &own->source);
    end_build();
    weft_device_close(own->device);
    own->callback(kernel, own->context);
    free(own);
    return NULL;
}

static weft_status start_job(weft_device *device, const weft_kernel_source *given, weft_build_callback *callback,
                             void *context) {
    weft_kernel_source source;
    if (weft_kernel_read_source(device, given, &source) != WEFT_OK)
        return weft_failed();
    if (!callback)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the callback is NULL");
    job *own = weft_allocate(sizeof *own + strlen(source.text) + strlen(source.entry) + strlen(source.options) + 3);
    if (!own)
        return weft_failed();
    char *entry = stpcpy(own->texts, source.text) + 1, *options = stpcpy(entry, source.entry) + 1;
    stpcpy(options, source.options);
    own->device = device;
    own->source = source;
    own->source.text = own->texts;
    own->source.entry = entry;
    own->source.options = options;
    own->callback = callback;
    own->context = context;
    if (!begin_build()) {
        free(own);
        return weft_fail(WEFT_ERROR_DEVICE, "the process is exiting");
    }
    weft_device_retain(device);
    weft_status status = weft_in_background(build_and_call, own);
    if (status != WEFT_OK) {
        end_build();
        weft_device_close(device);
        free(own);
    }
    return status;
}

weft_status weft_kernel_build_async(weft_device *device, const weft_kernel_source *source,
                                    weft_build_callback *callback, void *context) {
    weft_operation operation = weft_begin("kernel_build");
    return weft_end_status(operation, start_job(device, source, callback, context));
}
