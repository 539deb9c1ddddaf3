/* Handlers that bring the library's work to rest around a fork, before those of any library that does such work. */
#ifndef WEFT_PLATFORM_FORK_H
#define WEFT_PLATFORM_FORK_H

#include <stdbool.h>

typedef struct weft_fork_handlers {
    void (*before)(void), (*in_parent)(void), (*in_child)(void);
} weft_fork_handlers;

/* There is one set, which must last. */
void weft_fork_install(const weft_fork_handlers *handlers);

/* A fork runs the latest handlers first, so this puts the set ahead of all that others have installed by now. Each call
 * takes a few bytes for good. */
void weft_fork_go_first(void);

/* Between a call with true and one with false, a fork by another thread waits, though for ten seconds at most. Holds
 * may nest, and several threads may have one. This is for loading and searching libraries: glibc would leave the child
 * with one that is listed but not yet relocated, or with the list's lock taken for good. */
typedef void weft_fork_holder(bool is_held);
weft_fork_holder weft_hold_forks;

/* For a call into the program, which may need a lock that a forking thread has, such as Python's. The first function
 * gives up this thread's holds, and returns their number for the second to take again. */
unsigned weft_suspend_fork_holds(void);
void weft_resume_fork_holds(unsigned count);

#endif
