/* Whether the process's limits leave room for memory and threads. OpenBLAS retries a failed allocation for ever, and
 * raises SIGINT if it cannot start a thread, so both are tried out before it is asked to. */
#ifndef WEFT_CPU_HEADROOM_H
#define WEFT_CPU_HEADROOM_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/* True if `bytes` can be mapped now, and the stacks of `threads` new threads with them. */
bool cpu_can_map(size_t bytes, int threads);

/* True if `count` more threads can run at once. */
bool cpu_can_start_threads(int count);

/* Signals are the program's business, and a new thread blocks those that its creator does. The first blocks all in the
 * calling thread, and gives the mask for the second to put back. */
sigset_t cpu_block_signals(void);
void cpu_restore_signals(const sigset_t *earlier);

#endif
