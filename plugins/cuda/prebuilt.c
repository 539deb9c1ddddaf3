#include "plugins/cuda/prebuilt.h"

#include "platform/shared_library.h"
#include <string.h>

/* Machine code runs on the later GPUs of its major version. Math functions may change with any release of NVRTC, which
 * tells only its first two numbers, so releases are told apart by their build IDs. */
const void *cuda_find_prebuilt(const cuda_target *target, size_t *bytes, bool *has_same_math) {
    const cuda_prebuilt *best = NULL;
    for (const cuda_prebuilt *const *each = cuda_all_prebuilt; *each; each++) {
        int architecture = (*each)->architecture;
        if ((*each)->bytes > 0 && architecture / 10 == target->architecture / 10 &&
            architecture <= target->architecture && (!best || architecture > best->architecture))
            best = *each;
    }
    if (!best || target->is_ptx)
        return NULL;
    char compiler[WEFT_BUILD_ID_BYTES];
    weft_shared_build_id((const void *)target->compiler->call.nvrtcVersion, compiler);
    *has_same_math = compiler[0] && strcmp(compiler, best->compiler) == 0;
    *bytes = best->bytes;
    return best->cubin;
}
