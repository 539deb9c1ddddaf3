/* Workers spin for a while after each job, since waking a sleeping thread costs more than many kernels take. A job is
 * over when its tasks are, so a worker that is slow to wake holds nobody up.
 *
 * Each thread starts on its own run of the tasks, and then helps with the others'. So a loop over the same arrays finds
 * them in the cache of the core that last had them.
 *
 * A worker that takes a delegated function trades places with the caller. It is number 0 for the tasks of that
 * function, and the caller, once it joins, has the worker's number. */
#include "plugins/cpu/pool.h"

#include "platform/machine.h"
#include "platform/pages.h"
#include "platform/process.h"
#include "platform/thread.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

enum { SPINS = 4096, SPINS_BETWEEN_YIELDS = 256, JOBS_BETWEEN_MOVES = 8, MOST_EXIT_MILLISECONDS = 2000 };

/* Besides the number of the worker that is calling the delegated function. */
enum { NOT_DELEGATED = 0, ON_OFFER = -1 };

typedef struct worker {
    _Alignas(64) _Atomic int64_t unclaimed; /* the last tasks of its run */
    int jobs_until_move;
    cpu_pool *pool;
    pthread_t thread;
    /* Where it last ran, or -1 while it sleeps. All threads read this at each job, and it seldom changes. */
    _Alignas(64) atomic_int processor;
} worker;

struct cpu_pool {
    int threads, started;
    bool complete;   /* no more workers are to be started */
    unsigned forks;  /* the count when the workers were started */
    int64_t process; /* that started them */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_int sleepers;
    atomic_bool stopping;

    /* Whoever takes a task from a worker may read these, which stay as they are until `unfinished` is 0. */
    cpu_task *task;
    void *context;
    int64_t count;
    _Alignas(64) atomic_uint jobs; /* begun so far */
    atomic_int delegate;
    void (*function)(void *context); /* whoever takes the offer may read these two */
    void *function_context;
    _Alignas(64) _Atomic int64_t unfinished;
    _Alignas(64) worker workers[];
};

static unsigned forks;
static atomic_int delegates; /* the workers of all pools that are calling a delegated function */
static atomic_bool is_exiting;

static void count_fork(void) {
    forks++;
    delegates = 0;
}

/* Windows kills the workers before the last destructors run, and those may still join. The wait has a limit, since a
 * signal handler may exit in the middle of a task that the function is waiting for. */
static void finish_delegates(void) {
    is_exiting = true;
    for (int waited = 0; delegates > 0 && waited < MOST_EXIT_MILLISECONDS; waited++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void install_handlers(void) {
    weft_process_guard((weft_process_handlers){.at_exit = finish_delegates, .in_child = count_fork});
}

static void relax(int spins) {
    if (spins % SPINS_BETWEEN_YIELDS == 0)
        sched_yield();
    weft_spin_pause();
}

static int64_t end_of_run(const cpu_pool *pool, int64_t count, int owner) {
    return (count * (owner + 1) + pool->threads - 1) / pool->threads;
}

static int note_processor(worker *self) {
    int processor = weft_current_processor();
    if (atomic_load_explicit(&self->processor, memory_order_relaxed) != processor)
        atomic_store_explicit(&self->processor, processor, memory_order_relaxed);
    return processor;
}

/* The lowest number of a thread that is on `processor`; or the number of threads. */
static int first_on(const cpu_pool *pool, int processor) {
    int number = 0;
    while (number < pool->threads &&
           atomic_load_explicit(&pool->workers[number].processor, memory_order_relaxed) != processor)
        number++;
    return number;
}

static bool has_thread_on(const void *pool, int processor) {
    return first_on(pool, processor) < ((const cpu_pool *)pool)->threads;
}

/* After a call of NumPy, OpenBLAS's threads spin on every other processor. The system then sees none that is idle, and
 * may leave two of the pool's threads on one. The spinners yield, so a worker does far better beside one of them. */
static void keep_apart(worker *self) {
    cpu_pool *pool = self->pool;
    int processor = note_processor(self);
    self->jobs_until_move -= self->jobs_until_move > 0;
    if (processor < 0 || self->jobs_until_move > 0 || first_on(pool, processor) == self - pool->workers)
        return;
    weft_move_to_free_processor(has_thread_on, pool);
    note_processor(self);
    self->jobs_until_move = JOBS_BETWEEN_MOVES;
}

static void run_tasks(cpu_pool *pool, int number) {
    int64_t done = 0;
    for (int turn = 0; turn < pool->threads; turn++) {
        int owner = (number + turn) % pool->threads;
        _Atomic int64_t *unclaimed = &pool->workers[owner].unclaimed;
        for (int64_t left = *unclaimed; left > 0; left = *unclaimed)
            if (atomic_compare_exchange_weak(unclaimed, &left, left - 1)) {
                pool->task(pool->context, end_of_run(pool, pool->count, owner) - left, number);
                done++;
            }
    }
    if (done > 0)
        pool->unfinished -= done;
}

static bool take_offer(cpu_pool *pool, int number) {
    int offer = ON_OFFER;
    if (!atomic_compare_exchange_strong(&pool->delegate, &offer, number))
        return false;
    pool->function(pool->function_context);
    pool->delegate = NOT_DELEGATED;
    return true;
}

static bool has_offer(const cpu_pool *pool) { return pool->delegate == ON_OFFER && !is_exiting; }

static bool act_as_delegate(cpu_pool *pool, int number) {
    if (!has_offer(pool))
        return false;
    keep_apart(&pool->workers[number]);
    delegates++;
    bool has_acted = !is_exiting && take_offer(pool, number);
    delegates--;
    return has_acted;
}

static void *work(void *argument) {
    worker *self = argument;
    cpu_pool *pool = self->pool;
    const int number = (int)(self - pool->workers);
    while (!pool->stopping) {
        unsigned seen = pool->jobs;
        keep_apart(self);
        run_tasks(pool, number);
        for (int spins = 1; spins < SPINS && pool->jobs == seen; spins = act_as_delegate(pool, number) ? 1 : spins + 1)
            relax(spins);
        if (pool->jobs != seen)
            continue;
        self->processor = -1;
        self->jobs_until_move = 0;
        pthread_mutex_lock(&pool->lock);
        pool->sleepers++;
        if (pool->jobs == seen && !has_offer(pool) && !pool->stopping)
            pthread_cond_wait(&pool->wake, &pool->lock);
        pool->sleepers--;
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

/* A forked child has none of the parent's workers, and may have its lock in any state. */
static void reset(cpu_pool *pool) {
    pool->started = 1;
    pool->complete = false;
    pool->forks = forks;
    pool->process = weft_process_id();
    pool->sleepers = 0;
    for (int i = 0; i < pool->threads; i++)
        pool->workers[i] = (worker){.processor = -1};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
}

/* The count misses a fork that had begun before its handler was installed. Asking for the process takes a system call,
 * so that is done only where the caller would go on to use the lock. */
static bool is_inherited(const cpu_pool *pool, bool needs_lock) {
    return pool->forks != forks || (needs_lock && pool->process != weft_process_id());
}

/* If a worker cannot be started, the others do its share. */
static void start_workers(cpu_pool *pool) {
    if (is_inherited(pool, pool->sleepers > 0))
        reset(pool);
    if (pool->complete)
        return;
    while (pool->started < pool->threads) {
        worker *next = &pool->workers[pool->started];
        next->pool = pool;
        if (weft_thread_start(&next->thread, work, next) != 0)
            break;
        pool->started++;
    }
    pool->complete = true;
}

static void wake_all(cpu_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

cpu_pool *cpu_pool_create(int threads) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    cpu_pool *pool = weft_allocate_aligned(64, sizeof *pool + (size_t)threads * sizeof(worker));
    if (pool) {
        *pool = (cpu_pool){.threads = threads};
        reset(pool);
    }
    return pool;
}

void cpu_pool_destroy(cpu_pool *pool) {
    if (is_inherited(pool, true))
        reset(pool);
    pool->stopping = true;
    wake_all(pool);
    for (int i = 1; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    weft_free_aligned(pool);
}

void cpu_pool_run(cpu_pool *pool, int64_t count, cpu_task *task, void *context) {
    cpu_pool_run_watched(pool, count, task, NULL, context);
}

void cpu_pool_run_watched(cpu_pool *pool, int64_t count, cpu_task *task, void (*watch)(void *context), void *context) {
    if (count <= 1 || pool->threads == 1) {
        for (int64_t i = 0; i < count; i++)
            task(context, i, 0);
        return;
    }
    start_workers(pool);
    if (pool->delegate == NOT_DELEGATED)
        note_processor(pool->workers);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->unfinished = count;
    for (int owner = 0; owner < pool->threads; owner++)
        pool->workers[owner].unclaimed = end_of_run(pool, count, owner) - end_of_run(pool, count, owner - 1);
    pool->jobs++;
    if (pool->sleepers > 0)
        wake_all(pool);
    run_tasks(pool, 0);
    for (unsigned spins = 1; pool->unfinished > 0; spins++) {
        relax((int)(spins % SPINS));
        if (watch && spins % SPINS_BETWEEN_YIELDS == 0)
            watch(context);
    }
}

/* One worker is enough, so the others may sleep through a loop of small steps. */
void cpu_pool_delegate(cpu_pool *pool, void (*function)(void *context), void *context) {
    start_workers(pool);
    note_processor(pool->workers);
    pool->function = function;
    pool->function_context = context;
    pool->delegate = ON_OFFER;
    if (pool->sleepers < pool->started - 1)
        return;
    pthread_mutex_lock(&pool->lock);
    pthread_cond_signal(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

void cpu_pool_join(cpu_pool *pool) {
    if (take_offer(pool, NOT_DELEGATED))
        return;
    int number;
    for (unsigned spins = 1; (number = pool->delegate) != NOT_DELEGATED; spins++) {
        run_tasks(pool, number);
        relax((int)(spins % SPINS));
    }
}
