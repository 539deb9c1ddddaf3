#include "cli/check/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct request {
    int count; /* 0 to close the device */
    int cases[BATCH_LIMIT];
    bool resized;
    shape shape;
} request;

typedef struct reply {
    outcome outcome;
    weft_device_info info;
} reply;

static outcome run_batch(const suite *list, weft_device *device, const request *work) {
    outcome result = {.verdict = VERDICT_NATIVE};
    trial run = {.features = weft_device_describe(device)->features};
    weft_stats before = {.size = sizeof before}, after = before;
    weft_device_stats(device, &before);
    weft_scope scope = weft_scope_begin();
    for (int i = 0; i < work->count; i++) {
        check_case test = list->cases[work->cases[i]];
        if (work->resized)
            test.shape = work->shape;
        run.pinned = run.unfused = false;
        run.guard = test.guard;
        run.worst = &result.ulps[i];
        test.build(&run, &test);
    }
    trial_finish(&run);
    weft_scope_end(scope);
    scratch_clear();
    if (weft_sync(device) != WEFT_OK)
        trial_fail_call(&run);
    weft_device_stats(device, &after);
    if (run.failed)
        result.verdict = VERDICT_WRONG;
    else if (after.fallbacks > before.fallbacks)
        result.verdict = VERDICT_HOST;
    else if (after.splits > before.splits)
        result.verdict = VERDICT_COMPOSED;
    result.device_failed = run.device_failed;
    result.programs = after.programs - before.programs;
    memcpy(result.message, run.message, sizeof result.message);
    return result;
}

/* Most cases run once, so CUDA's interpreter kernel would take them in place of the kernels that are to be checked. */
static weft_status prefer_compiled_kernels(void) {
    const char *wanted = weft_setting("cuda", "interpreter");
    return wanted && *wanted ? WEFT_OK : weft_configure("cuda", "interpreter", "off");
}

static _Noreturn void serve(const worker *self, int socket) {
    /* Whatever a driver prints must stay out of the report. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    reply response = {.outcome.verdict = VERDICT_NATIVE};
    weft_device *device = NULL;
    if (weft_configure("runtime", "fallback", "allow") == WEFT_OK && prefer_compiled_kernels() == WEFT_OK)
        device = weft_device_open(self->backend, self->device);
    if (device) {
        weft_set_thread_device(device);
        response.info = *weft_device_describe(device);
    } else {
        response.outcome = (outcome){.verdict = VERDICT_WRONG, .device_failed = true};
        snprintf(response.outcome.message, sizeof response.outcome.message, "%s", weft_last_error());
    }
    request work;
    while (send(socket, &response, sizeof response, MSG_NOSIGNAL) == sizeof response && device &&
           TEMP_FAILURE_RETRY(recv(socket, &work, sizeof work, 0)) == sizeof work && work.count > 0)
        response.outcome = run_batch(self->list, device, &work);
    weft_set_thread_device(NULL);
    weft_device_close(device);
    exit(EXIT_SUCCESS);
}

static int reap(worker *child) {
    int status = 0;
    kill(child->process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child->process, &status, 0));
    close(child->socket);
    child->process = 0;
    return status;
}

/* Waits for a reply or, if `leaving`, for a clean exit. */
static outcome await(worker *child, bool leaving) {
    struct pollfd waiting = {.fd = child->socket, .events = POLLIN};
    bool in_time = TEMP_FAILURE_RETRY(poll(&waiting, 1, child->timeout_seconds * 1000)) > 0;
    reply response;
    if (in_time && recv(child->socket, &response, sizeof response, 0) == sizeof response) {
        child->info = response.info;
        if (response.outcome.device_failed)
            reap(child);
        return response.outcome;
    }
    /* The socket closes only as the process ends, when its status is already fixed. */
    int status = reap(child);
    outcome result = {.verdict = in_time ? VERDICT_CRASHED : VERDICT_HUNG};
    if (!in_time)
        snprintf(result.message, sizeof result.message, "no answer after %d s", child->timeout_seconds);
    else if (WIFSIGNALED(status))
        snprintf(result.message, sizeof result.message, "the process died of signal %d (%s)", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
    else if (leaving && WEXITSTATUS(status) == EXIT_SUCCESS)
        result.verdict = VERDICT_NATIVE;
    else
        snprintf(result.message, sizeof result.message, "the process exited with status %d", WEXITSTATUS(status));
    return result;
}

static outcome cannot_start(void) {
    outcome result = {.verdict = VERDICT_CRASHED};
    snprintf(result.message, sizeof result.message, "cannot start a process: %s", strerror(errno));
    return result;
}

outcome worker_start(worker *child) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return cannot_start();
    fflush(NULL);
    pid_t process = fork();
    if (process < 0) {
        outcome failure = cannot_start();
        close(sockets[0]);
        close(sockets[1]);
        return failure;
    }
    close(sockets[process == 0 ? 0 : 1]);
    if (process == 0)
        serve(child, sockets[1]);
    child->process = process;
    child->socket = sockets[0];
    return await(child, false);
}

static outcome ask(worker *child, const request *work) {
    /* If this fails the process is gone, and waiting tells how. */
    send(child->socket, work, sizeof *work, MSG_NOSIGNAL);
    return await(child, work->count == 0);
}

outcome worker_run(worker *child, const int *cases, int count, const shape *resized) {
    if (!child->process) {
        outcome started = worker_start(child);
        if (!child->process)
            return started;
    }
    request work = {.count = count, .resized = resized != NULL, .shape = resized ? *resized : (shape){0}};
    memcpy(work.cases, cases, (size_t)count * sizeof *cases);
    return ask(child, &work);
}

outcome worker_stop(worker *child) {
    return child->process ? ask(child, &(request){0}) : (outcome){.verdict = VERDICT_NATIVE};
}
