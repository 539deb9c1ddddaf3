#include "runtime/base/fork.h"

#include <pthread.h>

static const weft_fork_handlers *installed;

/* Handlers cannot be removed, so only the outermost of the copies acts. */
static _Thread_local unsigned depth;

static void before(void) {
    if (depth++ == 0)
        installed->before();
}

static void in_parent(void) {
    if (--depth == 0)
        installed->in_parent();
}

static void in_child(void) {
    if (--depth == 0)
        installed->in_child();
}

void weft_fork_go_first(void) { pthread_atfork(before, in_parent, in_child); }

void weft_fork_install(const weft_fork_handlers *handlers) {
    installed = handlers;
    weft_fork_go_first();
}
