#include "platform/thread.h"

#include <time.h>

weft_signal_mask weft_thread_block_signals(void) {
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    return earlier;
}

void weft_thread_restore_signals(const weft_signal_mask *earlier) { pthread_sigmask(SIG_SETMASK, earlier, NULL); }

int weft_thread_start(pthread_t *thread, void *(*work)(void *), void *argument) {
    weft_signal_mask earlier = weft_thread_block_signals();
    int error = pthread_create(thread, NULL, work, argument);
    weft_thread_restore_signals(&earlier);
    return error;
}

bool weft_lock_within(pthread_mutex_t *mutex, int milliseconds) {
    enum { SECOND = 1000000000, MILLISECOND = SECOND / 1000 };
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long long nanoseconds = deadline.tv_nsec + (long long)milliseconds * MILLISECOND;
    deadline.tv_sec += nanoseconds / SECOND;
    deadline.tv_nsec = nanoseconds % SECOND;
    return pthread_mutex_timedlock(mutex, &deadline) == 0;
}
