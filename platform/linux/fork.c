#include "platform/fork.h"

#include <pthread.h>

static const weft_fork_handlers *installed;

/* Handlers cannot be removed, so only the outermost of the copies acts. */
static _Thread_local unsigned depth;

/* A fork takes this last, since the thread that holds it may hold other locks. That thread may itself fork, from a
 * library's constructor. */
static pthread_mutex_t held_off = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned holds;

void weft_fork_hold_off(void) {
    if (installed && holds++ == 0)
        pthread_mutex_lock(&held_off);
}

void weft_fork_allow(void) {
    if (installed && --holds == 0)
        pthread_mutex_unlock(&held_off);
}

static void before(void) {
    if (depth++ > 0)
        return;
    installed->before();
    weft_fork_hold_off();
}

static void after(void (*handler)(void)) {
    if (--depth > 0)
        return;
    weft_fork_allow();
    handler();
}

static void in_parent(void) { after(installed->in_parent); }
static void in_child(void) { after(installed->in_child); }

void weft_fork_go_first(void) { pthread_atfork(before, in_parent, in_child); }

void weft_fork_install(const weft_fork_handlers *handlers) {
    installed = handlers;
    weft_fork_go_first();
}
