/* Workers spin for a while after each job, since waking a sleeping thread costs more than many kernels take. A job is
 * over when its tasks are, so a worker that is slow to wake holds nobody up. */
#include "plugins/cpu/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { SPINS = 4096, SPINS_BETWEEN_YIELDS = 256 };

typedef struct worker {
    cpu_pool *pool;
    pthread_t thread;
} worker;

struct cpu_pool {
    int threads, started;
    unsigned forks; /* the count when the workers were started */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_int sleepers;
    atomic_bool stopping;

    /* Whoever takes a task from `unclaimed` may read these, which stay as they are until `unfinished` is 0. */
    cpu_task *task;
    void *context;
    int64_t count;
    _Alignas(64) _Atomic int64_t unclaimed;
    _Alignas(64) _Atomic int64_t unfinished;
    _Alignas(64) worker workers[];
};

static unsigned forks;
static pthread_once_t fork_handler = PTHREAD_ONCE_INIT;
static void count_fork(void) { forks++; }
static void install_fork_handler(void) { pthread_atfork(NULL, NULL, count_fork); }

static void relax(int spins) {
    if (spins % SPINS_BETWEEN_YIELDS == 0)
        sched_yield();
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool run_tasks(cpu_pool *pool, int number) {
    bool any = false;
    for (int64_t left = atomic_load_explicit(&pool->unclaimed, memory_order_relaxed); left > 0;) {
        if (!atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1))
            continue;
        pool->task(pool->context, pool->count - left, number);
        atomic_fetch_sub(&pool->unfinished, 1);
        left = atomic_load_explicit(&pool->unclaimed, memory_order_relaxed);
        any = true;
    }
    return any;
}

static void *work(void *argument) {
    worker *self = argument;
    cpu_pool *pool = self->pool;
    while (!pool->stopping) {
        for (int spins = 1; spins < SPINS; spins = run_tasks(pool, (int)(self - pool->workers)) ? 1 : spins + 1)
            relax(spins);
        pthread_mutex_lock(&pool->lock);
        pool->sleepers++;
        if (pool->unclaimed == 0 && !pool->stopping)
            pthread_cond_wait(&pool->wake, &pool->lock);
        pool->sleepers--;
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

/* A forked child has none of the parent's workers, and may have its lock in any state. */
static void reset(cpu_pool *pool) {
    pool->started = 1;
    pool->forks = forks;
    pool->sleepers = 0;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
}

/* Signals are the program's business, so the workers block them. If one cannot be started, the others do its share. */
static void start_workers(cpu_pool *pool) {
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    while (pool->started < pool->threads) {
        worker *next = &pool->workers[pool->started];
        next->pool = pool;
        if (pthread_create(&next->thread, NULL, work, next) == 0)
            pool->started++;
        else
            pool->threads = pool->started;
    }
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

static void wake_all(cpu_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

cpu_pool *cpu_pool_create(int threads) {
    pthread_once(&fork_handler, install_fork_handler);
    cpu_pool *pool = aligned_alloc(64, (sizeof *pool + (size_t)threads * sizeof(worker) + 63) / 64 * 64);
    if (pool) {
        *pool = (cpu_pool){.threads = threads};
        reset(pool);
    }
    return pool;
}

void cpu_pool_destroy(cpu_pool *pool) {
    if (pool->forks != forks)
        reset(pool);
    pool->stopping = true;
    wake_all(pool);
    for (int i = 1; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void cpu_pool_run(cpu_pool *pool, int64_t count, cpu_task *task, void *context) {
    if (count <= 1 || pool->threads == 1) {
        for (int64_t i = 0; i < count; i++)
            task(context, i, 0);
        return;
    }
    if (pool->forks != forks)
        reset(pool);
    if (pool->started < pool->threads)
        start_workers(pool);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->unfinished = count;
    pool->unclaimed = count;
    if (pool->sleepers > 0)
        wake_all(pool);
    run_tasks(pool, 0);
    for (unsigned spins = 1; pool->unfinished > 0; spins++)
        relax((int)(spins % SPINS));
}
