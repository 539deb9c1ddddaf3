#include "runtime/base/waits.h"

#include "platform/thread.h"
#include "runtime/base/error.h"
#include "runtime/base/sized.h"

static weft_wait_hooks hooks;

weft_status weft_set_wait_hooks(const weft_wait_hooks *given) {
    weft_wait_hooks copy;
    if (!WEFT_SIZED_READ(weft_wait_hooks, &copy, given))
        return weft_failed();
    hooks = copy;
    return WEFT_OK;
}

void weft_before_wait(void) {
    if (hooks.before_wait)
        hooks.before_wait(hooks.context);
}

weft_status weft_check_interrupt(void) {
    return hooks.is_interrupted && hooks.is_interrupted(hooks.context)
               ? weft_fail(WEFT_ERROR_INTERRUPTED, "the program interrupted the call")
               : WEFT_OK;
}

weft_status weft_lock_unless_interrupted(pthread_mutex_t *mutex) {
    enum { MILLISECONDS_BETWEEN_CHECKS = 50 };
    if (pthread_mutex_trylock(mutex) == 0)
        return WEFT_OK;
    weft_before_wait();
    weft_status status = WEFT_OK;
    while (status == WEFT_OK && !weft_lock_within(mutex, MILLISECONDS_BETWEEN_CHECKS))
        status = weft_check_interrupt();
    return status;
}
