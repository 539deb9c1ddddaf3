#include "kernels/gpu/workers.h"

#include "platform/machine.h"
#include "platform/process.h"
#include "platform/thread.h"
#include <stdlib.h>
#include <time.h>

/* More threads than this mostly wait for each other inside the compiler. */
enum { MOST_THREADS = 8, MOST_QUEUED = 128 };

/* A compiler may need a lock that the fork holds, so a fork does not wait for ever. */
enum { FORK_PATIENCE_SECONDS = 2 };

typedef struct worker {
    pthread_t thread;
    enum { ABSENT, WORKING, ENDED } state;
} worker;

/* The lock guards all of these, and each change of a task's state. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static weft_gpu_task *tasks; /* those that are neither idle nor delivered, oldest first */
static worker workers[MOST_THREADS];
static int holds; /* while there are any, no task begins */
static _Thread_local bool is_worker;
static _Atomic int64_t process; /* that the workers belong to, or 0 before the first */

/* The parent delivers what is done. */
static void in_child(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    tasks = NULL;
    holds = 0;
    for (int i = 0; i < MOST_THREADS; i++)
        workers[i].state = ABSENT;
    process = weft_process_id();
}

static void take_lock(void) {
    if (process != 0 && process != weft_process_id())
        in_child();
    pthread_mutex_lock(&lock);
}

static weft_gpu_task *first_in(weft_gpu_task_state state) {
    weft_gpu_task *task = tasks;
    while (task && task->state != state)
        task = task->next;
    return task;
}

static int count_tasks(weft_gpu_task_state state) {
    int count = 0;
    for (const weft_gpu_task *task = tasks; task; task = task->next)
        count += task->state == state;
    return count;
}

static void unlist(weft_gpu_task *task, weft_gpu_task_state state) {
    weft_gpu_task **link = &tasks;
    while (*link && *link != task)
        link = &(*link)->next;
    if (*link)
        *link = task->next;
    task->state = state;
}

/* Joins the workers that have ended, and counts the others. */
static int count_workers(void) {
    int count = 0;
    for (worker *own = workers; own < workers + MOST_THREADS; own++) {
        if (own->state == ENDED && pthread_join(own->thread, NULL) == 0)
            own->state = ABSENT;
        count += own->state == WORKING;
    }
    return count;
}

/* Adds a hold, and waits for the workers to end. `deadline` may be NULL. */
static void hold(const struct timespec *deadline) {
    holds++;
    for (int error = 0; !error && !is_worker && count_workers() > 0;)
        error = deadline ? pthread_cond_timedwait(&changed, &lock, deadline) : pthread_cond_wait(&changed, &lock);
}

static void deliver(weft_gpu_task *task) {
    task->state = WEFT_GPU_TASK_DELIVERING;
    pthread_mutex_unlock(&lock);
    task->deliver(task);
    take_lock();
    unlist(task, WEFT_GPU_TASK_DELIVERED);
    pthread_cond_broadcast(&changed);
}

static void stop_for_good(void) {
    take_lock();
    hold(NULL);
    for (weft_gpu_task *task = NULL; (task = first_in(WEFT_GPU_TASK_DONE));)
        deliver(task);
    pthread_mutex_unlock(&lock);
}

/* A compiler adds exit handlers during its first compile, and those run before ours. This runs before any of them, but
 * it cannot tell the end of the process from that of a thread. What stays queued goes on when it is next asked for. */
static void stop_for_now(void *unused) {
    (void)unused;
    take_lock();
    hold(NULL);
    holds--;
    pthread_mutex_unlock(&lock);
}

static void before_fork(void) {
    struct timespec deadline;
    timespec_get(&deadline, TIME_UTC);
    deadline.tv_sec += FORK_PATIENCE_SECONDS;
    take_lock();
    hold(&deadline);
    pthread_mutex_unlock(&lock);
}

static void in_parent(void) {
    take_lock();
    holds--;
    pthread_mutex_unlock(&lock);
}

static void guard_process(void) {
    process = weft_process_id();
    weft_process_guard((weft_process_handlers){stop_for_good, before_fork, in_parent, in_child});
}

static void pass_the_compilers_handlers(void) { weft_process_guard((weft_process_handlers){.at_exit = stop_for_good}); }

static void *work(void *argument) {
    static pthread_once_t compiled = PTHREAD_ONCE_INIT;
    is_worker = true;
    take_lock();
    for (weft_gpu_task *task = NULL; holds == 0 && (task = first_in(WEFT_GPU_TASK_QUEUED));) {
        task->state = WEFT_GPU_TASK_RUNNING;
        pthread_mutex_unlock(&lock);
        task->run(task);
        pthread_once(&compiled, pass_the_compilers_handlers);
        take_lock();
        task->state = WEFT_GPU_TASK_DONE;
        pthread_cond_broadcast(&changed);
    }
    ((worker *)argument)->state = ENDED;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* Starts a worker for each task that lacks one, as far as there are processors. Returns whether any is working. */
static bool start_workers(void) {
    int working = count_workers(), wanted = count_tasks(WEFT_GPU_TASK_QUEUED) + count_tasks(WEFT_GPU_TASK_RUNNING);
    int processors = holds == 0 && working < wanted ? weft_allowed_processors() : 0;
    wanted = holds > 0 ? 0 : processors > 0 && processors < wanted ? processors : wanted;
    for (worker *own = workers; own < workers + MOST_THREADS && working < wanted; own++)
        if (own->state == ABSENT && weft_thread_start(&own->thread, work, own) == 0) {
            own->state = WORKING;
            working++;
        }
    return working > 0;
}

bool weft_gpu_queue_task(weft_gpu_task *task) {
    static pthread_once_t guarded = PTHREAD_ONCE_INIT;
    static _Thread_local bool guards_thread;
    if (task->state >= WEFT_GPU_TASK_RUNNING)
        return task->state == WEFT_GPU_TASK_RUNNING;
    pthread_once(&guarded, guard_process);
    if (!guards_thread)
        weft_at_thread_end(stop_for_now);
    guards_thread = true;
    take_lock();
    if (task->state == WEFT_GPU_TASK_IDLE && count_tasks(WEFT_GPU_TASK_QUEUED) < MOST_QUEUED) {
        weft_gpu_task **end = &tasks;
        while (*end)
            end = &(*end)->next;
        task->next = NULL;
        task->state = WEFT_GPU_TASK_QUEUED;
        *end = task;
    }
    if (task->state == WEFT_GPU_TASK_QUEUED && !start_workers())
        unlist(task, WEFT_GPU_TASK_IDLE);
    bool is_taken = task->state == WEFT_GPU_TASK_QUEUED || task->state == WEFT_GPU_TASK_RUNNING;
    pthread_mutex_unlock(&lock);
    return is_taken;
}

void weft_gpu_withdraw_task(weft_gpu_task *task, bool waits) {
    take_lock();
    if (task->state == WEFT_GPU_TASK_QUEUED)
        unlist(task, WEFT_GPU_TASK_IDLE);
    while (waits && (task->state == WEFT_GPU_TASK_RUNNING || task->state == WEFT_GPU_TASK_DELIVERING))
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

bool weft_gpu_deliver_task(weft_gpu_task *task) {
    if (task->state == WEFT_GPU_TASK_DONE) {
        take_lock();
        if (task->state == WEFT_GPU_TASK_DONE)
            deliver(task);
        pthread_mutex_unlock(&lock);
    }
    weft_gpu_task_state state = task->state;
    return state == WEFT_GPU_TASK_IDLE || state == WEFT_GPU_TASK_DELIVERED;
}
