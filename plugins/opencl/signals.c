/* At its first compile PoCL's LLVM takes over the program's signal handlers, and at the next signal it deletes the
 * files that it is writing. A JVM raises such signals as a matter of course. LLVM installs its handlers only once, so
 * this has it do that early, and puts the program's back. */
#include "plugins/opencl/opencl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

static void keep_handlers(void) {
    void *pocl = dlopen("libpocl.so.2", RTLD_LAZY | RTLD_NOLOAD);
    if (!pocl)
        return;
    void (*install)(void);
    *(void **)&install = dlsym(pocl, "LLVMEnablePrettyStackTrace");
    if (install) {
        struct sigaction own[SIGSYS + 1];
        for (int number = 1; number <= SIGSYS; number++)
            sigaction(number, NULL, &own[number]);
        install();
        for (int number = 1; number <= SIGSYS; number++)
            sigaction(number, &own[number], NULL);
    }
    dlclose(pocl);
}

void opencl_keep_signal_handlers(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, keep_handlers);
}
