/* Hearing of long calls, and ending them early. An interpreter needs both: to let its other threads run, and to answer
 * Ctrl-C. The library itself handles no signal. */
#ifndef WEFT_WAITS_H
#define WEFT_WAITS_H

#include <weft/types.h>

/* Both functions run on the thread that called Weft, and must not call it. Either may be NULL. */
typedef struct weft_wait_hooks {
    uint32_t size; /* sizeof(weft_wait_hooks) */

    /* The call is about to run work, open a device, or wait for a device or another thread. It may say so many times.
     */
    void (*before_wait)(void *context);

    /* Whether to give up. It is asked before each launch, while the call waits for a device that another thread is
     * using, and many times a second during a kernel on the CPU. The call then fails with WEFT_ERROR_INTERRUPTED, and
     * can be made again. A kernel that works in place, a sort and a vendor's routine run to their end first. */
    bool (*is_interrupted)(void *context);

    void *context;
} weft_wait_hooks;

/* Sets the hooks of the process, which are copied. Do so before other threads use Weft. */
WEFT_API weft_status weft_set_wait_hooks(const weft_wait_hooks *hooks);

#endif
