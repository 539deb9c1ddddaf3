#include "runtime/config/log.h"

#include "runtime/base/error.h"

#include "platform/fork.h"
#include "platform/process.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <weft/hardware.h>

typedef struct sink {
    weft_log_callback *callback;
    void *context;
} sink;

/* Guards the sinks. It is not held while a callback runs, which may need a lock of its own, such as Python's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sink current;
static weft_driver_error_callback *error_callback;
static void *error_context;

static _Atomic int configured_level;
static _Atomic int callback_level = -1; /* negative while there is no callback */

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

/* Registered before any other handler of the library's, so that a fork takes this innermost lock last. */
__attribute__((constructor(101))) static void guard_fork(void) {
    weft_process_guard(
        (weft_process_handlers){.before_fork = take_lock, .in_parent = drop_lock, .in_child = drop_lock});
}

void weft_set_log_callback(weft_log_level level, weft_log_callback *callback, void *context) {
    take_lock();
    current = (sink){callback, context};
    callback_level = callback ? (int)level : -1;
    drop_lock();
}

void weft_set_driver_error_callback(weft_driver_error_callback *callback, void *context) {
    take_lock();
    error_callback = callback;
    error_context = context;
    drop_lock();
}

void weft_report_driver_error(const char *message) {
    take_lock();
    weft_driver_error_callback *callback = error_callback;
    void *context = error_context;
    drop_lock();
    unsigned holds = weft_suspend_fork_holds();
    if (callback)
        callback(message, context);
    weft_resume_fork_holds(holds);
}

void weft_log_configure(weft_log_level level) { configured_level = (int)level; }

bool weft_log_enabled(weft_log_level level) {
    int wanted = callback_level;
    return level != WEFT_LOG_OFF && (int)level <= (wanted >= 0 ? wanted : configured_level);
}

static void print(weft_log_level level, const char *message) {
    fprintf(stderr, "weft: %s%s\n", level == WEFT_LOG_WARN ? "warning: " : "", message);
}

void weft_note(weft_log_level level, const char *format, ...) {
    if (!weft_log_enabled(level))
        return;
    char message[WEFT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *c = message; *c; c++)
        *c = (char)(*c == '\n' ? ' ' : *c);
    take_lock();
    sink to = current;
    drop_lock();
    unsigned holds = weft_suspend_fork_holds();
    if (to.callback)
        to.callback(level, message, to.context);
    else
        print(level, message);
    weft_resume_fork_holds(holds);
}

void weft_log_fallback(bool warn, const char *backend, const char *work) {
    weft_log_level level = warn ? WEFT_LOG_WARN : WEFT_LOG_INFO;
    char message[512];
    snprintf(message, sizeof message, "%s: fallback: %s runs on the host", backend, work);
    if (weft_log_enabled(level))
        weft_note(level, "%s", message);
    else if (warn && callback_level < 0)
        print(level, message);
}
