/* Windows has no fork. */
#include "platform/fork.h"

void weft_fork_install(const weft_fork_handlers *handlers) { (void)handlers; }

void weft_fork_go_first(void) {}

void weft_hold_forks(bool is_held) { (void)is_held; }

unsigned weft_suspend_fork_holds(void) { return 0; }

void weft_resume_fork_holds(unsigned count) { (void)count; }
