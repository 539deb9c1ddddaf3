/* Runs a sequence: its rounds in a loop kernel, and the steps before and after those as usual. Everything is compiled
 * and all scratch memory is taken before the first launch. */
#include "kernels/gpu/batch.h"
#include "kernels/gpu/loop.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* This is less than any list of compiled kernels keeps, so binding one step never unloads the kernel of another. */
enum { MOST_OTHER_STEPS = 32 };

weft_status weft_gpu_read_sequence_mode(weft_gpu *gpu) {
    static const char *const names[] = {"auto", "off", "always", "tiled"};
    const char *wanted = gpu->host->setting(gpu->host, "sequences");
    for (size_t mode = 0; mode < sizeof names / sizeof *names; mode++)
        if (!wanted || strcasecmp(wanted, names[mode]) == 0) {
            gpu->sequence_mode = (weft_gpu_sequence_mode)mode;
            return WEFT_OK;
        }
    return gpu->host->reject_setting(gpu->host, "sequences", "auto, off, always or tiled");
}

weft_status weft_gpu_launch_rounds(weft_gpu *gpu, const weft_gpu_loop *loop, const weft_rounds *rounds, int first,
                                   int count, weft_buffer *const *buffers, int buffer_count) {
    uint64_t words[WEFT_GPU_MAX_WORDS], *word = words;
    weft_gpu_layout layout;
    *word++ = (uint64_t)count;
    for (int round = 0; round < count; round++)
        for (int i = 0; i < loop->word_count; i++) {
            layout.launch = weft_round_launch(rounds, first + round, &rounds->pieces[loop->words[i].piece]);
            *word++ = weft_gpu_word_value(&layout, loop->words[i]);
        }
    /* The words past the last round repeat it, since a kernel may still load at those offsets. Each memcpy doubles the
     * run of repeated rounds. */
    const uint64_t *last_round = word - loop->word_count, *end = words + 1 + (ptrdiff_t)loop->depth * loop->word_count;
    while (word < end) {
        size_t copied = (size_t)weft_least(word - last_round, end - word);
        memcpy(word, last_round, copied * sizeof *word);
        word += copied;
    }
    gpu->host->log(gpu->host, WEFT_LOG_TRACE, "a %s kernel runs %d rounds of %d steps",
                   loop->kind == WEFT_GPU_TILED ? "tiled" : "persistent", count, rounds->period);
    weft_gpu_launch launch = {loop->groups, loop->group_size, (uint32_t)buffer_count, (uint32_t)(word - words), buffers,
                              words};
    return gpu->driver->launch(gpu->queue, loop->build.function, &launch);
}

static const weft_outline *outline_of(const weft_executable *executable) { return executable->outline; }

static int other_steps(const weft_rounds *rounds) {
    return (int)rounds->sequence->step_count - rounds->count * rounds->period;
}

static bool choose_rounds(const weft_gpu *gpu, const weft_sequence *sequence, weft_rounds *rounds,
                          weft_gpu_loop_kind *kind) {
    if (gpu->sequence_mode != WEFT_GPU_SEQUENCES_TILED &&
        weft_find_rounds(sequence, outline_of, WEFT_ROUNDS_SLIDING, rounds) &&
        other_steps(rounds) <= MOST_OTHER_STEPS && weft_gpu_may_persist(gpu, rounds, kind))
        return true;
    *kind = WEFT_GPU_TILED;
    return weft_find_rounds(sequence, outline_of, WEFT_ROUNDS_SWAPPING, rounds) &&
           other_steps(rounds) <= MOST_OTHER_STEPS;
}

static weft_status build_loop(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop *loop) {
    return loop->kind == WEFT_GPU_TILED ? weft_gpu_build_tiled(gpu, rounds, loop)
                                        : weft_gpu_build_persistent(gpu, rounds, loop);
}

/* Leaves `*loop` NULL if the rounds are not worth a kernel yet. */
static weft_status begin_loop(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop_kind kind, weft_gpu_loop **loop) {
    int usual_count = weft_gpu_loop_is_due(gpu);
    if (usual_count == 0)
        return WEFT_OK;
    weft_gpu_loop begun = {.kind = kind, .usual_count = usual_count};
    weft_status status = build_loop(gpu, rounds, &begun);
    if (status != WEFT_OK && status != WEFT_ERROR_UNSUPPORTED)
        return status;
    if (!(*loop = weft_gpu_keep_loop(gpu, &begun)))
        weft_gpu_drop_build(gpu, &begun.build);
    return WEFT_OK;
}

/* Leaves the build empty if no kernel fits the device. */
static weft_status fit_loop(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop *loop) {
    weft_gpu_limits usual = weft_gpu_begin_fitting(gpu);
    weft_status status;
    do {
        status = loop->build.job ? WEFT_OK : build_loop(gpu, rounds, loop);
        if (status == WEFT_OK)
            status = weft_gpu_end_build(gpu, &loop->build);
        if (status == WEFT_OK && (status = weft_gpu_require_fit(gpu, &loop->build, loop->group_size)) != WEFT_OK)
            weft_gpu_drop_build(gpu, &loop->build);
    } while (weft_gpu_refits(gpu, &usual));
    return status;
}

/* A kernel that the compiler refuses is only an optimisation lost, unless the settings ask for it. */
static weft_status end_loop(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop *loop) {
    weft_status status = fit_loop(gpu, rounds, loop);
    if (status != WEFT_ERROR_DEVICE || gpu->sequence_mode != WEFT_GPU_SEQUENCES_AUTO)
        return status;
    gpu->host->log(gpu->host, WEFT_LOG_INFO, "a kernel for several steps did not build, so they run one by one");
    weft_gpu_drop_build(gpu, &loop->build);
    return WEFT_OK;
}

static weft_status find_loop(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop_kind kind,
                             const weft_gpu_loop **found) {
    weft_gpu_loop *loop = weft_gpu_recall_loop(gpu, rounds, kind);
    weft_status status = loop ? WEFT_OK : begin_loop(gpu, rounds, kind, &loop);
    if (loop && loop->build.job && (weft_gpu_loop_should_wait(gpu) || !weft_gpu_queue_job(loop->build.job)))
        status = end_loop(gpu, rounds, loop);
    *found = loop;
    return status != WEFT_OK || (loop && loop->build.function) ? status : WEFT_ERROR_UNSUPPORTED;
}

static weft_status bind_other_steps(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_bound *bound, int count) {
    weft_status status = WEFT_OK;
    for (int i = 0; status == WEFT_OK && i < count; i++) {
        const weft_sequence_step *step =
            &rounds->sequence->steps[i < rounds->first ? i : i + rounds->count * rounds->period];
        status = step->count > 1 ? weft_gpu_bind_batch(gpu, step->count, step->executables, step->launches, &bound[i])
                                 : weft_gpu_bind_loop_free(gpu, step->executables[0], step->launches[0], &bound[i]);
    }
    return status;
}

static weft_status launch_persistent(weft_gpu *gpu, const weft_gpu_loop *loop, const weft_rounds *rounds) {
    weft_status status = WEFT_OK;
    for (int first = 0; status == WEFT_OK && first < rounds->count; first += loop->depth)
        status = weft_gpu_launch_rounds(gpu, loop, rounds, first, (int)weft_least(loop->depth, rounds->count - first),
                                        rounds->buffers[0], rounds->role_count);
    return status;
}

/* Some drivers allocate as late as the launch. Earlier launches may have written by then, so the runtime must not try
 * the steps again. */
static weft_status launch_all(weft_gpu *gpu, const weft_gpu_loop *loop, const weft_rounds *rounds,
                              const weft_gpu_passes *passes, const weft_gpu_bound *others, int other_count) {
    weft_status status = WEFT_OK;
    for (int i = 0; status == WEFT_OK && i <= other_count; i++) {
        if (i == rounds->first)
            status = loop->kind == WEFT_GPU_TILED ? weft_gpu_launch_passes(gpu, loop, rounds, passes)
                                                  : launch_persistent(gpu, loop, rounds);
        if (status == WEFT_OK && i < other_count)
            status = weft_gpu_launch_bound(gpu, &others[i]);
    }
    if (status == WEFT_ERROR_MEMORY || status == WEFT_ERROR_UNSUPPORTED)
        return gpu->host->fail(gpu->host, WEFT_ERROR_DEVICE, "the device refused a launch in the middle of a loop");
    return status;
}

static weft_status run_rounds(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop_kind kind) {
    const weft_gpu_loop *loop;
    weft_gpu_passes passes;
    weft_status status = find_loop(gpu, rounds, kind, &loop);
    if (status == WEFT_OK && kind == WEFT_GPU_TILED)
        status = weft_gpu_plan_passes(gpu, loop, rounds, &passes);
    if (status != WEFT_OK)
        return status;
    int other_count = other_steps(rounds);
    weft_gpu_bound *others = malloc((size_t)other_count * sizeof *others + 1);
    status = others ? bind_other_steps(gpu, rounds, others, other_count) : weft_gpu_no_memory_for_kernel(gpu);
    if (status == WEFT_OK)
        status = launch_all(gpu, loop, rounds, &passes, others, other_count);
    free(others);
    return status;
}

weft_status weft_gpu_run_sequence(weft_gpu *gpu, const weft_sequence *sequence) {
    if (gpu->is_processor || gpu->sequence_mode == WEFT_GPU_SEQUENCES_OFF)
        return WEFT_ERROR_UNSUPPORTED;
    weft_rounds *rounds = weft_gpu_open_loops(gpu) ? malloc(sizeof *rounds) : NULL;
    if (!rounds)
        return weft_gpu_no_memory_for_kernel(gpu);
    weft_gpu_loop_kind kind;
    weft_status status =
        choose_rounds(gpu, sequence, rounds, &kind) ? run_rounds(gpu, rounds, kind) : WEFT_ERROR_UNSUPPORTED;
    free(rounds);
    return status;
}
