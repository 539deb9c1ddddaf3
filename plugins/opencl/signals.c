/* What OpenCL drivers need besides platform/signals.h to do without signal handlers of their own.
 *
 * LLVM installs handlers when it first opens a file, which PoCL may do on a thread of its own at any time. It does so
 * only once, so it is made to do it while the driver starts, and they are removed with the driver's.
 *
 * OpenCL C allows an integer division by zero, and on x86 that raises SIGFPE. PoCL has a handler that skips the
 * instruction. Weft's own kernels never divide so, but a caller's may. From the launch of a caller's kernel until the
 * next wait for its queue, SIGFPE therefore goes to `route_fault`, which passes faults on the driver's threads to the
 * driver's handler, and all others to the program's. */
#include "plugins/opencl/opencl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <ucontext.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The driver that handles SIGFPE, if there is one. */
static struct {
    cl_platform_id platform;
    void (*handler)(int number, siginfo_t *info, void *context);
    sigset_t mask; /* its threads inherited this from the one that started it, and are known by it */
} driver;

static struct sigaction program_action;
static int routing_queues;

/* An OpenCL object starts with a pointer to a table in its driver. */
static bool find_library(cl_platform_id platform, Dl_info *library) { return dladdr(*(void **)platform, library); }

static void start_llvm(const char *driver_file) {
    void *library = dlopen(driver_file, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    void (*install_handlers)(void);
    *(void **)&install_handlers = dlsym(library, "LLVMEnablePrettyStackTrace");
    if (install_handlers)
        install_handlers();
    dlclose(library);
}

void opencl_finish_start(const weft_signals *saved, const cl_platform_id *platforms, cl_uint count) {
    struct sigaction fault;
    Dl_info owner, library;
    sigaction(SIGFPE, NULL, &fault);
    bool is_taken = fault.sa_handler != saved->actions[SIGFPE].sa_handler && (fault.sa_flags & SA_SIGINFO) &&
                    dladdr((void *)fault.sa_sigaction, &owner);
    for (cl_uint i = 0; i < count; i++) {
        if (!find_library(platforms[i], &library))
            continue;
        pthread_mutex_lock(&lock);
        if (is_taken && !driver.platform && owner.dli_fbase == library.dli_fbase) {
            driver.platform = platforms[i];
            driver.handler = fault.sa_sigaction;
            pthread_sigmask(SIG_SETMASK, NULL, &driver.mask);
        }
        pthread_mutex_unlock(&lock);
        start_llvm(library.dli_fname);
    }
    weft_signals_restore(saved);
}

static void route_fault(int number, siginfo_t *info, void *context) {
    bool is_division = info->si_code == FPE_INTDIV || info->si_code == FPE_INTOVF, was_sent = info->si_code <= 0;
    if (is_division && weft_signals_same_set(&((ucontext_t *)context)->uc_sigmask, &driver.mask)) {
        driver.handler(number, info, context);
    } else if (program_action.sa_handler == SIG_IGN && was_sent) {
        return;
    } else if (program_action.sa_handler == SIG_DFL || program_action.sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        raise(number);
    } else {
        if (program_action.sa_flags & SA_RESETHAND)
            signal(number, SIG_DFL);
        if (program_action.sa_flags & SA_SIGINFO)
            program_action.sa_sigaction(number, info, context);
        else
            program_action.sa_handler(number);
    }
}

void opencl_allow_division_faults(weft_queue *queue) {
    if (!queue->compiles_late)
        return;
    pthread_mutex_lock(&lock);
    struct sigaction action;
    if (queue->platform == driver.platform && sigaction(SIGFPE, NULL, &action) == 0) {
        routing_queues += !queue->routes_faults;
        queue->routes_faults = true;
        if (action.sa_sigaction != route_fault) {
            program_action = action;
            action.sa_sigaction = route_fault;
            action.sa_flags = (action.sa_flags | SA_SIGINFO) & (int)~SA_RESETHAND;
            sigaction(SIGFPE, &action, NULL);
        }
    }
    pthread_mutex_unlock(&lock);
}

void opencl_note_idle(weft_queue *queue) {
    if (!queue->routes_faults)
        return;
    queue->routes_faults = false;
    pthread_mutex_lock(&lock);
    struct sigaction action;
    if (--routing_queues == 0 && sigaction(SIGFPE, NULL, &action) == 0 && action.sa_sigaction == route_fault)
        weft_signals_put_back(SIGFPE, &program_action);
    pthread_mutex_unlock(&lock);
}
