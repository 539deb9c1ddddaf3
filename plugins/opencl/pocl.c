/* A fault of PoCL 7, and the switch that avoids it.
 *
 * To save storing a value across a barrier, its compiler may compute the value again, and in doing so repeats loads
 * from memory that has changed meanwhile. That breaks any kernel which reads, waits at a barrier and overwrites: Weft's
 * sorts, VkFFT, CLBlast or a caller's. The only switch is a variable of the environment, which PoCL reads at each
 * compile. */
#include "plugins/opencl/opencl.h"

#include "platform/environment.h"
#include <pthread.h>
#include <string.h>

#define SWITCH "POCL_PREGION_VALUE_REMAT"

weft_status opencl_avoid_pocl_fault(const weft_host *host, const char *platform_version, const char **options) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char off[] = SWITCH "=0";
    *options = "";
    if (!strstr(platform_version, " PoCL 7."))
        return WEFT_OK;
    pthread_mutex_lock(&lock);
    const char *value = getenv(SWITCH);
    bool is_set = value || weft_add_variable(off);
    pthread_mutex_unlock(&lock);
    /* PoCL's own cache ignores the variable, and may hold wrong code from a run without it. It does heed options. */
    if (!value || strcmp(value, "0") == 0)
        *options = "-DWEFT_NO_REMATERIALIZATION";
    return opencl_check(host, is_set ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "set " SWITCH);
}
