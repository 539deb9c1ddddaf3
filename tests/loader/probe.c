/* An application for the tests to script. Its arguments are steps; each prints one line, which after a failure is the
 * status and the message. */
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/weft.h>

static void print_line(const char *start, const char *text) {
    fputs(start, stdout);
    for (; *text; text++)
        putchar(*text == '\n' ? '|' : *text);
    putchar('\n');
}

static int number(const char *text) { return (int)strtol(text, NULL, 10); }

static bool step_configure(char **with) {
    return weft_configure(with[0], with[1], strcmp(with[2], "NULL") == 0 ? NULL : with[2]) == WEFT_OK && puts("ok");
}

static bool step_setting(char **with) {
    const char *value = weft_setting(with[0], with[1]);
    if (value)
        print_line("", value);
    return value;
}

static bool print_device(const weft_device *device) {
    return device && printf("%s %d\n", weft_device_backend(device), weft_device_index(device));
}

static bool step_get(char **with) { return print_device(weft_device_get(with[0], WEFT_CONFIGURED_DEVICE)); }

static bool step_index(char **with) { return print_device(weft_device_get(with[0], number(with[1]))); }

static bool print_counts(weft_device *device) {
    weft_stats stats = {.size = sizeof stats};
    return device && weft_device_stats(device, &stats) == WEFT_OK &&
           puts(stats.compiles    ? "compiled"
                : stats.disk_hits ? "cached"
                                  : "neither");
}

/* Has a stub plugin fetch the kernel with this key. */
static bool step_kernel(char **with) {
    weft_configure("stub", "kernel", with[0]);
    weft_device *device = weft_device_open("stub", 0);
    bool done = print_counts(device);
    weft_device_close(device);
    return done;
}

static bool step_rename(char **with) { return rename(with[0], with[1]) == 0 && puts("ok"); }

static bool step_chdir(char **with) { return chdir(with[0]) == 0 && puts("ok"); }

static void on_log(weft_log_level level, const char *message, void *context) {
    fprintf(stderr, "%s %d: %s\n", (const char *)context, level, message);
}

static bool step_callback(char **with) {
    weft_set_log_callback((weft_log_level)number(with[0]), number(with[0]) < 0 ? NULL : on_log, "callback");
    return puts("ok");
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

static bool step_current(char **with) { return print_device(weft_current_device()); }

static bool step_counts(char **with) { return print_counts(weft_current_device()); }

static weft_array *one_two_three(void) { return weft_from_host((float[]){1, 2, 3}, WEFT_F32, WEFT_DIMS(3)); }

static bool print_sum(const weft_array *array) {
    double sum;
    return weft_item_real(weft_sum(array, WEFT_ALL_AXES, false), &sum) == WEFT_OK && printf("%d\n", (int)sum);
}

static bool step_sum(char **with) { return print_sum(one_two_three()); }

/* These two reach for a plugin's optional slots. */
static bool step_scan(char **with) { return print_sum(weft_cumulative_sum(one_two_three(), 0, WEFT_SCAN_INCLUSIVE)); }

static bool step_lock(char **with) {
    weft_native native;
    weft_array *array = one_two_three();
    return weft_lock(array, &native) == WEFT_OK && weft_unlock(array) == WEFT_OK && puts("ok");
}

static bool step_error(char **with) {
    print_line("", weft_last_error());
    return true;
}

static bool step_inspect(char **with) {
    weft_report *report = weft_inspect();
    bool done = report && puts(weft_status_name(report->status));
    weft_report_release(report);
    return done;
}

static bool step_secure(char **with) { return puts(getauxval(AT_SECURE) ? "secure" : "plain"); }

/* In the parent, waits and gives the child's exit status; in the child, gives -1. A child that hangs is killed. */
static int fork_and_wait(void) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        return -1;
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

/* The steps that follow run in a child. */
static bool step_fork(char **with) {
    int status = fork_and_wait();
    if (status >= 0)
        _exit(status);
    return puts("child");
}

static void ignore_log(weft_log_level level, const char *message, void *context) {}

static bool use_settings(void) {
    weft_set_log_callback(WEFT_LOG_TRACE, ignore_log, NULL);
    return weft_configure("runtime", "fallback", "warn") == WEFT_OK && weft_setting("runtime", "backend") &&
           weft_device_get("stub", 0);
}

static atomic_bool stopping, failed;

static void *keep_using_settings(void *unused) {
    while (!stopping)
        if (!use_settings())
            failed = true;
    return NULL;
}

/* Forks again and again while threads race to read the files, load a plugin and change settings. */
static bool step_storm(char **with) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, keep_using_settings, NULL);
    bool fine = use_settings();
    for (int round = 0; round < 20 && fine; round++) {
        int status = fork_and_wait();
        if (status < 0)
            _exit(use_settings() ? 0 : 1);
        fine = status == 0;
    }
    stopping = true;
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    return puts(fine && !failed ? "ok" : "failed");
}

#define STEP(name, operands) \
    { #name, operands, step_##name }
static const struct step {
    const char *name;
    int operands;
    bool (*run)(char **with);
} steps[] = {STEP(configure, 3),
             STEP(setting, 2),
             STEP(get, 1),
             STEP(index, 2),
             STEP(kernel, 1),
             STEP(rename, 2),
             STEP(chdir, 1),
             STEP(callback, 1),
             STEP(current, 0),
             STEP(counts, 0),
             STEP(sum, 0),
             STEP(scan, 0),
             STEP(lock, 0),
             STEP(error, 0),
             STEP(inspect, 0),
             STEP(secure, 0),
             STEP(fork, 0),
             STEP(storm, 0),
             {0}};

int main(int argc, char **argv) {
    setlocale(LC_ALL, "");
    for (int at = 1; at < argc;) {
        const struct step *step = steps;
        while (step->name && strcmp(step->name, argv[at]) != 0)
            step++;
        if (!step->name || at + step->operands >= argc) {
            fprintf(stderr, "bad step: %s\n", argv[at]);
            return 2;
        }
        weft_scope scope = weft_scope_begin();
        if (!step->run(argv + at + 1)) {
            fputs(weft_status_name(weft_last_status()), stdout);
            print_line(": ", weft_last_error());
        }
        weft_scope_end(scope);
        at += 1 + step->operands;
    }
    return 0;
}
