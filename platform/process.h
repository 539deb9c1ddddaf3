/* The identity of this process, and what happens when it forks or exits. */
#ifndef WEFT_PLATFORM_PROCESS_H
#define WEFT_PLATFORM_PROCESS_H

#include <stdint.h>

/* Never 0. It changes in the child of a fork, which is how inherited state is recognised. */
int64_t weft_process_id(void);

/* Each may be NULL. */
typedef struct weft_process_handlers {
    void (*at_exit)(void);
    void (*before_fork)(void), (*in_parent)(void), (*in_child)(void);
} weft_process_handlers;

/* Adds handlers that cannot be removed. At an exit and before a fork, the latest run first.
 *
 * A fork skips the handlers that were added after it had begun. So the library adds its own when it is loaded. A plugin
 * may be loaded during a fork, and so also checks the process's identity before it waits for one of its threads. */
void weft_process_guard(weft_process_handlers handlers);

/* Calls `handler` when this thread ends. If it ends by calling exit, that is before every exit handler. With a C
 * library that cannot promise this, the handler is never called. */
void weft_at_thread_end(void (*handler)(void *));

#endif
