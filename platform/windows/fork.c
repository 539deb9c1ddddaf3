/* Windows has no fork. */
#include "platform/fork.h"

void weft_fork_install(const weft_fork_handlers *handlers) { (void)handlers; }

void weft_fork_go_first(void) {}

void weft_fork_hold_off(void) {}

void weft_fork_allow(void) {}
