#include "runtime/base/background.h"

#include "platform/thread.h"
#include "runtime/base/error.h"
#include <string.h>

weft_status weft_in_background(void *(*work)(void *), void *argument) {
    pthread_t thread;
    int code = weft_thread_start(&thread, work, argument);
    if (code != 0)
        return weft_fail(WEFT_ERROR_MEMORY, "cannot start a thread: %s", strerror(code));
    pthread_detach(thread);
    return WEFT_OK;
}
