/* A ticket lock for each base. Tickets keep a thread that assigns in a loop from starving the readers. While nobody
 * waits, the GIL alone guards the counters. */
#include "bindings/python/src/objects.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_ended = PTHREAD_COND_INITIALIZER;
static uint32_t forks;

/* The threads that held turns or waited for them are not in the child. Each of their assignments either happened or did
 * not, since a fork waits for the device. */
static void forget_turns(void) {
    forks++;
    pthread_mutex_init(&mutex, NULL);
    pthread_cond_init(&turn_ended, NULL);
}

__attribute__((constructor)) static void guard_fork(void) { pthread_atfork(NULL, NULL, forget_turns); }

__attribute__((cold, noinline)) static void wait_for_turn(const py_array *base, uint32_t ticket) {
    PyThreadState *thread = PyEval_SaveThread();
    pthread_mutex_lock(&mutex);
    while (base->turn != ticket)
        pthread_cond_wait(&turn_ended, &mutex);
    pthread_mutex_unlock(&mutex);
    PyEval_RestoreThread(thread);
}

void py_lock_base(py_array *base) {
    if (base->forks != forks) {
        base->forks = forks;
        base->tickets = base->turn;
    }
    uint32_t ticket = base->tickets++;
    if (ticket != base->turn)
        wait_for_turn(base, ticket);
}

__attribute__((cold, noinline)) static void pass_turn_on(py_array *base) {
    pthread_mutex_lock(&mutex);
    base->turn++;
    pthread_cond_broadcast(&turn_ended);
    pthread_mutex_unlock(&mutex);
}

void py_unlock_base(py_array *base) {
    if (base->turn + 1 == base->tickets)
        base->turn++;
    else
        pass_turn_on(base);
}
