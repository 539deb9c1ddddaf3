#include "kernels/gpu/jobs.h"

#include "platform/machine.h"
#include "platform/thread.h"
#include <stdlib.h>
#include <string.h>

/* More threads than this mostly wait for each other inside the compiler. */
enum { MOST_THREADS = 8, MOST_JOBS = 128 };

typedef struct job {
    weft_gpu_source source;
    enum { QUEUED, RUNNING, COMPILED, FOUND_ON_DISK, CLAIMED } state;
    void *binary;
    size_t bytes;
} job;

typedef struct weft_gpu_jobs {
    const weft_gpu *gpu;
    pthread_mutex_t lock; /* guards `count`, `active` and each state */
    pthread_cond_t compiled;
    int count, started, active, most_active;
    pthread_t threads[MOST_JOBS];
    job list[MOST_JOBS];
} jobs;

static job *next_queued(jobs *all) {
    for (job *next = all->list; next < all->list + all->count; next++)
        if (next->state == QUEUED)
            return next;
    return NULL;
}

static void *work(void *argument) {
    jobs *all = argument;
    pthread_mutex_lock(&all->lock);
    for (job *own = NULL; (own = next_queued(all));) {
        own->state = RUNNING;
        pthread_mutex_unlock(&all->lock);
        own->binary = all->gpu->driver->compile(all->gpu->queue, &own->source, &own->bytes);
        pthread_mutex_lock(&all->lock);
        own->state = COMPILED;
        pthread_cond_broadcast(&all->compiled);
    }
    all->active--;
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

static job *find(jobs *all, const char *text) {
    for (int i = 0; all && i < all->count; i++)
        if (strcmp(all->list[i].source.text, text) == 0)
            return &all->list[i];
    return NULL;
}

static jobs *create(const weft_gpu *gpu) {
    jobs *all = calloc(1, sizeof *all);
    if (!all)
        return NULL;
    int processors = weft_allowed_processors();
    all->gpu = gpu;
    all->most_active = processors > 0 && processors < MOST_THREADS ? processors : MOST_THREADS;
    pthread_mutex_init(&all->lock, NULL);
    pthread_cond_init(&all->compiled, NULL);
    return all;
}

void weft_gpu_start_job(weft_gpu *gpu, const weft_gpu_source *source) {
    jobs *all = gpu->jobs = gpu->jobs ? gpu->jobs : create(gpu);
    if (!all || all->count == MOST_JOBS || find(all, source->text)) {
        free((char *)source->text);
        return;
    }
    job *added = &all->list[all->count];
    added->source = *source;
    added->binary = gpu->host->cache_load(gpu->host, source->text, &added->bytes);
    added->state = added->binary ? FOUND_ON_DISK : QUEUED;
    pthread_mutex_lock(&all->lock);
    all->count++;
    if (added->state == QUEUED && all->active < all->most_active &&
        weft_thread_start(&all->threads[all->started], work, all) == 0) {
        all->started++;
        all->active++;
    }
    pthread_mutex_unlock(&all->lock);
}

static void store(const weft_gpu *gpu, const job *done) {
    gpu->host->cache_store(gpu->host, done->source.text, done->binary, done->bytes);
}

weft_gpu_function *weft_gpu_finish_job(weft_gpu *gpu, const weft_gpu_source *source) {
    jobs *all = gpu->jobs;
    job *wanted = find(all, source->text);
    if (!wanted)
        return NULL;
    pthread_mutex_lock(&all->lock);
    while (wanted->state == RUNNING)
        pthread_cond_wait(&all->compiled, &all->lock);
    bool is_new = wanted->state == COMPILED;
    wanted->state = CLAIMED;
    pthread_mutex_unlock(&all->lock);
    weft_gpu_function *function =
        wanted->binary ? gpu->driver->load(gpu->queue, source, wanted->binary, wanted->bytes) : NULL;
    if (function && is_new)
        store(gpu, wanted);
    return function;
}

void weft_gpu_end_lookahead(weft_gpu *gpu) {
    jobs *all = gpu->jobs;
    if (!all)
        return;
    pthread_mutex_lock(&all->lock);
    for (job *unneeded = NULL; (unneeded = next_queued(all));)
        unneeded->state = CLAIMED;
    pthread_mutex_unlock(&all->lock);
    while (all->started > 0)
        pthread_join(all->threads[--all->started], NULL);
    for (const job *done = all->list; done < all->list + all->count; done++) {
        if (done->state == COMPILED && done->binary)
            store(gpu, done);
        free(done->binary);
        free((char *)done->source.text);
    }
    pthread_cond_destroy(&all->compiled);
    pthread_mutex_destroy(&all->lock);
    free(all);
    gpu->jobs = NULL;
}
