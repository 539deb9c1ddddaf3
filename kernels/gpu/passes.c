/* The launches of a tiled kernel, and the buffers that they pass the fields through. */
#include "kernels/gpu/loop.h"

/* Where the last pass puts a carried field. */
static weft_buffer *result_of(const weft_rounds *rounds, int role) {
    return rounds->buffers[rounds->count - 1][rounds->roles[role].source];
}

static bool overwrites_an_input(const weft_rounds *rounds) {
    for (int result = 0; result < rounds->role_count; result++)
        for (int input = 0; weft_role_is_carried(&rounds->roles[result]) && input < rounds->role_count; input++)
            if (rounds->roles[input].is_input && rounds->buffers[0][input] == result_of(rounds, result))
                return true;
    return false;
}

weft_status weft_gpu_plan_passes(weft_gpu *gpu, const weft_gpu_loop *loop, const weft_rounds *rounds,
                                 weft_gpu_passes *passes) {
    passes->count = (int)weft_most(weft_divide_up(rounds->count, loop->depth), 1 + overwrites_an_input(rounds));
    if (!weft_gpu_tiling_pays(gpu, &loop->tiling, rounds->count, passes->count))
        return WEFT_ERROR_UNSUPPORTED;
    weft_status status = WEFT_OK;
    for (int i = 0; status == WEFT_OK && i < rounds->role_count; i++) {
        const weft_role *role = &rounds->roles[i];
        if (loop->tiling.is_packed &&
            !(gpu->driver->aligned(rounds->buffers[0][i]) && gpu->driver->aligned(result_of(rounds, i))))
            return WEFT_ERROR_UNSUPPORTED;
        if (!weft_role_is_carried(role))
            continue;
        for (int set = 0; status == WEFT_OK && set < weft_least(passes->count - 1, 2); set++)
            status = gpu->host->scratch(gpu->host, (size_t)(role->length * role->bytes), &passes->scratch[set][i]);
    }
    return status;
}

weft_status weft_gpu_launch_passes(weft_gpu *gpu, const weft_gpu_loop *loop, const weft_rounds *rounds,
                                   const weft_gpu_passes *passes) {
    weft_status status = WEFT_OK;
    for (int pass = 0; status == WEFT_OK && pass < passes->count; pass++) {
        weft_buffer *buffers[2 * WEFT_ROUND_ROLES];
        int count = 0;
        for (int i = 0; i < rounds->role_count; i++) {
            bool is_carried = weft_role_is_carried(&rounds->roles[i]);
            if (rounds->roles[i].is_input)
                buffers[count++] = is_carried && pass > 0 ? passes->scratch[(pass - 1) % 2][i] : rounds->buffers[0][i];
            if (is_carried)
                buffers[count++] = pass + 1 < passes->count ? passes->scratch[pass % 2][i] : result_of(rounds, i);
        }
        int first = rounds->count * pass / passes->count, end = rounds->count * (pass + 1) / passes->count;
        status = weft_gpu_launch_rounds(gpu, loop, rounds, first, end - first, buffers, count);
    }
    return status;
}
