#include "runtime/base/background.h"

#include "runtime/base/error.h"
#include <pthread.h>
#include <signal.h>
#include <string.h>

/* Signals are the program's business, so the thread blocks them. */
weft_status weft_in_background(void *(*work)(void *), void *argument) {
    sigset_t all, earlier;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    int code = pthread_create(&thread, NULL, work, argument);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    if (code != 0)
        return weft_fail(WEFT_ERROR_MEMORY, "cannot start a thread: %s", strerror(code));
    pthread_detach(thread);
    return WEFT_OK;
}
