#include "platform/fork.h"

#include <pthread.h>
#include <time.h>

/* A driver that is starting may itself wait for a thread that forks, so a fork does not wait for ever. */
enum { PATIENCE_SECONDS = 10 };

static const weft_fork_handlers *installed;

/* Handlers cannot be removed, so only the outermost of the copies acts. */
static _Thread_local unsigned depth;

/* A fork takes this lock last, since a thread that wants a hold may have other locks, and keeps it to the end. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static unsigned holding_threads;
static _Thread_local unsigned holds;

static void set_holds(unsigned count) {
    /* A thread that is forking has the lock, and ends any new hold before the fork's end. */
    if (depth == 0 && (count > 0) != (holds > 0)) {
        pthread_mutex_lock(&lock);
        holding_threads = count > 0 ? holding_threads + 1 : holding_threads - 1;
        pthread_cond_broadcast(&released);
        pthread_mutex_unlock(&lock);
    }
    holds = count;
}

void weft_hold_forks(bool is_held) {
    if (is_held || holds > 0)
        set_holds(is_held ? holds + 1 : holds - 1);
}

unsigned weft_suspend_fork_holds(void) {
    unsigned count = holds;
    set_holds(0);
    return count;
}

void weft_resume_fork_holds(unsigned count) { set_holds(count); }

/* The thread may fork within a hold of its own, from a driver or a library's constructor. */
static void before(void) {
    if (depth++ > 0)
        return;
    installed->before();
    struct timespec deadline;
    timespec_get(&deadline, TIME_UTC);
    deadline.tv_sec += PATIENCE_SECONDS;
    pthread_mutex_lock(&lock);
    while (holding_threads > (holds > 0) && pthread_cond_timedwait(&released, &lock, &deadline) == 0)
        continue;
}

static void in_parent(void) {
    if (--depth > 0)
        return;
    pthread_mutex_unlock(&lock);
    installed->in_parent();
}

static void in_child(void) {
    if (--depth > 0)
        return;
    holding_threads = holds > 0;
    pthread_mutex_unlock(&lock);
    installed->in_child();
}

void weft_fork_go_first(void) { pthread_atfork(before, in_parent, in_child); }

void weft_fork_install(const weft_fork_handlers *handlers) {
    installed = handlers;
    weft_fork_go_first();
}
