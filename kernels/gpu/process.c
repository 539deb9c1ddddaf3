#include "kernels/gpu/gpu.h"

#include <stdatomic.h>
#include <unistd.h>

weft_status weft_gpu_claim_process(const weft_host *host) {
    static _Atomic pid_t first;
    pid_t known = 0, own = getpid();
    if (atomic_compare_exchange_strong(&first, &known, own) || known == own)
        return WEFT_OK;
    return host->fail(host, WEFT_ERROR_DEVICE,
                      "its driver was started before a fork and cannot be used in the child; fork first, or use cpu");
}
