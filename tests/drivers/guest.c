/* A program with signal handlers of its own. Its arguments are steps. Each prints one line, and the program fails if a
 * step changes a handler, the signal mask or the alternate stack. */
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft/weft.h>

typedef struct signals {
    struct sigaction actions[NSIG];
    sigset_t mask;
    stack_t stack;
} signals;

static signals expected;

static void read_signals(signals *now) {
    memset(now, 0, sizeof *now);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &now->actions[number]);
    pthread_sigmask(SIG_SETMASK, NULL, &now->mask);
    sigaltstack(NULL, &now->stack);
}

static bool same_set(const sigset_t *a, const sigset_t *b) {
    bool same = true;
    for (int number = 1; number < NSIG; number++)
        same &= sigismember(a, number) == sigismember(b, number);
    return same;
}

static bool are_unchanged(void) {
    signals now;
    read_signals(&now);
    int changes = 0;
    for (int number = 1; number < NSIG; number++) {
        const struct sigaction *a = &now.actions[number], *b = &expected.actions[number];
        if (a->sa_handler != b->sa_handler || a->sa_flags != b->sa_flags || !same_set(&a->sa_mask, &b->sa_mask))
            changes += fprintf(stderr, "the action of signal %d has changed\n", number);
    }
    if (!same_set(&now.mask, &expected.mask))
        changes += fprintf(stderr, "the mask has changed\n");
    if (now.stack.ss_sp != expected.stack.ss_sp || now.stack.ss_size != expected.stack.ss_size ||
        now.stack.ss_flags != expected.stack.ss_flags)
        changes += fprintf(stderr, "the alternate stack has changed\n");
    return changes == 0;
}

static volatile sig_atomic_t caught;
static sigjmp_buf after_fault;

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)info, (void)context;
    caught = number;
    if (number == SIGFPE)
        siglongjmp(after_fault, 1);
}

static void handle(int number) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaddset(&action.sa_mask, SIGALRM);
    sigaction(number, &action, NULL);
    sigaction(number, NULL, &expected.actions[number]);
}

/* The stack is smaller than LLVM asks for, which would therefore replace it. */
static bool step_handle(void) {
    static const int numbers[] = {SIGUSR1, SIGUSR2, SIGINT, SIGTERM, SIGFPE, SIGXFSZ};
    static char stack[48 << 10];
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        handle(numbers[i]);
    signal(SIGHUP, SIG_IGN);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    read_signals(&expected);
    return puts("ok");
}

static bool step_raise(void) {
    caught = 0;
    raise(SIGUSR1);
    return puts(caught == SIGUSR1 ? "caught" : "lost");
}

/* Some processors give 0 and raise no signal. */
__attribute__((no_sanitize("integer-divide-by-zero"))) static bool step_divide(void) {
    static volatile int seven = 7, zero, quotient;
    fflush(stdout);
    if (sigsetjmp(after_fault, 1))
        return puts("caught");
    quotient = seven / zero; /* NOLINT(clang-analyzer-core.DivideZero) */
    return printf("%d\n", quotient);
}

static bool step_list(void) {
    weft_report *report = weft_inspect();
    bool done = report && puts("ok");
    weft_report_release(report);
    return done;
}

static bool step_open(void) { return weft_current_device() && puts("ok"); }

static weft_array *pair(int32_t first, int32_t second) {
    return weft_from_host((int32_t[]){first, second}, WEFT_I32, WEFT_DIMS(2));
}

static bool print_pair(const weft_array *array) {
    int32_t values[2];
    return weft_to_host(array, values, sizeof values) == WEFT_OK && printf("%d %d\n", values[0], values[1]);
}

static bool step_quotients(void) { return print_pair(weft_floor_divide(pair(7, INT32_MIN), pair(0, -1))); }
static bool step_remainders(void) { return print_pair(weft_remainder(pair(7, INT32_MIN), pair(0, -1))); }

/* Aligned and unaligned rows, both types, and each kind of mask. */
static bool step_attention(void) {
    weft_array *aligned = weft_zeros(WEFT_F16, WEFT_DIMS(2, 40, 16)), *odd = weft_zeros(WEFT_BF16, WEFT_DIMS(40, 67));
    const weft_array *results[] = {
        weft_attention(aligned, aligned, aligned, 1, true),
        weft_masked_attention(aligned, aligned, aligned, weft_zeros(WEFT_BOOL, WEFT_DIMS(40)), 1, false),
        weft_masked_attention(odd, odd, odd, weft_zeros(WEFT_F32, WEFT_DIMS(40)), 1, false)};
    return weft_eval_many(results, 3) == WEFT_OK && puts("ok");
}

static weft_kernel *kernel;
static sem_t built;

static void on_built(weft_kernel *made, void *context) {
    (void)context;
    kernel = made;
    if (!made)
        fprintf(stderr, "%s\n", weft_last_error());
    sem_post(&built);
}

/* Builds in the background, and meanwhile installs handlers, which must stay. */
static bool step_build(void) {
    static const weft_kernel_source source = {
        sizeof source, WEFT_LANGUAGE_PORTABLE,
        "KERNEL divide(GLOBAL i32 *a, GLOBAL i32 *b) {"
        "    i64 i = GLOBAL_ID(0); b[i] = min(min(-(a[i] / b[i]), a[i]), 9); a[i] = 1; }",
        "divide", NULL};
    sem_init(&built, 0, 0);
    if (weft_kernel_build_async(weft_current_device(), &source, on_built, NULL) != WEFT_OK)
        return false;
    for (int number = SIGRTMIN; sem_trywait(&built) != 0; usleep(10000))
        if (number < SIGRTMIN + 16)
            handle(number++);
    return kernel && puts("ok");
}

/* The kernel divides by 0 and the lowest integer by -1. The program divides by 0 before it waits for that. */
static bool step_launch(void) {
    weft_array *a = pair(7, INT32_MIN), *b = pair(0, -1);
    weft_argument arguments[] = {{WEFT_ARGUMENT_OUTPUT, a, NULL, 0}, {WEFT_ARGUMENT_OUTPUT, b, NULL, 0}};
    return weft_kernel_launch(kernel, &(weft_geometry){sizeof(weft_geometry), 1, {1}, {2}}, arguments, 2) == WEFT_OK &&
           step_divide() && print_pair(a);
}

int main(int argc, char **argv) {
#define STEP(name) \
    { #name, step_##name }
    static const struct step {
        const char *name;
        bool (*run)(void);
    } steps[] = {STEP(handle),     STEP(raise), STEP(divide), STEP(list),      STEP(open), STEP(quotients),
                 STEP(remainders), STEP(build), STEP(launch), STEP(attention), {0}};
    read_signals(&expected);
    for (int at = 1; at < argc; at++) {
        const struct step *step = steps;
        while (step->name && strcmp(step->name, argv[at]) != 0)
            step++;
        weft_scope scope = weft_scope_begin();
        bool done = step->name && step->run();
        weft_scope_end(scope);
        if (!done || !are_unchanged()) {
            fprintf(stderr, "step %s: %s\n", argv[at], done ? "it changed signals" : weft_last_error());
            return EXIT_FAILURE;
        }
    }
    weft_kernel_release(kernel);
    return EXIT_SUCCESS;
}
