#include "kernels/gpu/gpu.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

weft_status weft_gpu_try_once(const weft_gpu *gpu, int index, weft_status (*trial)(const weft_gpu *gpu, int index)) {
    static _Atomic uint64_t passed; /* a bit for each of the first devices, in case the disk cache is off */
    uint64_t bit = index < 64 ? (uint64_t)1 << index : 0;
    if (passed & bit)
        return WEFT_OK;
    const weft_host *host = gpu->host;
    char key[sizeof gpu->identity + 32];
    snprintf(key, sizeof key, "a trial kernel works on %s", gpu->identity);
    size_t bytes;
    void *record = host->cache_load(host, key, &bytes);
    weft_status status = record ? WEFT_OK : trial(gpu, index);
    if (status == WEFT_OK && !record)
        host->cache_store(host, key, "yes", sizeof "yes");
    if (status == WEFT_OK)
        passed |= bit;
    free(record);
    return status;
}
