#include "kernels/gpu/gpu.h"

#include "platform/process.h"
#include "platform/shared_library.h"
#include <stdatomic.h>

weft_status weft_gpu_claim_process(const weft_host *host) {
    static _Atomic int64_t first;
    if (host->header.size > offsetof(weft_host, hold_forks))
        weft_shared_hold_forks_by(host->hold_forks);
    int64_t known = 0, own = weft_process_id();
    if (atomic_compare_exchange_strong(&first, &known, own) || known == own)
        return WEFT_OK;
    return host->fail(host, WEFT_ERROR_DEVICE,
                      "its driver was started before a fork and cannot be used in the child; fork first, or use cpu");
}
