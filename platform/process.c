#include "platform/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

int64_t weft_process_id(void) { return getpid(); }

void weft_process_guard(weft_process_handlers handlers) {
    if (handlers.at_exit)
        atexit(handlers.at_exit);
    pthread_atfork(handlers.before_fork, handlers.in_parent, handlers.in_child);
}
