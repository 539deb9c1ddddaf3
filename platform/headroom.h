/* Whether the process's limits leave room for memory and threads. OpenBLAS retries a failed allocation for ever, and
 * raises SIGINT if it cannot start a thread, so both are tried out before it is asked to. */
#ifndef WEFT_PLATFORM_HEADROOM_H
#define WEFT_PLATFORM_HEADROOM_H

#include <stdbool.h>
#include <stddef.h>

/* True if `bytes` can be mapped now, and the stacks of `threads` new threads with them. */
bool weft_can_map(size_t bytes, int threads);

/* True if `count` more threads can run at once. */
bool weft_can_start_threads(int count);

#endif
