/* weft.kernels: kernels from source and from saved programs, textures, and a C function on the device's threads. */
#include "cli/check/cases/extensions.h"

#include <stdatomic.h>
#include <stdlib.h>

/* It has an output, an input, values and local memory, and groups on two axes. Each thread takes its element from its
 * mirror in the group.
 */
static const char source_text[] =
    "KERNEL scale(GLOBAL f32 *out, GLOBAL const f32 *in, f32 factor, i64 count, LOCAL(f32) tile) {\n"
    "    i64 first = ((i64)GROUP_ID(1) * GROUP_COUNT(0) + GROUP_ID(0)) * GROUP_SIZE(0);\n"
    "    u32 own = LOCAL_ID(0), mirror = GROUP_SIZE(0) - 1 - own;\n"
    "    tile[mirror] = first + mirror < count ? in[first + mirror] : 0;\n"
    "    BARRIER();\n"
    "    if (first + own < count)\n"
    "        out[first + own] = factor * tile[own];\n"
    "}\n";

/* The groups are small enough for any device. */
enum { GROUP_SIZE = 2, GROUP_ROWS = 3 };

void launch_own_kernel(trial *run, const check_case *test) {
    weft_kernel_source source = {
        .size = sizeof source, .language = WEFT_LANGUAGE_PORTABLE, .text = source_text, .entry = "scale"};
    weft_kernel *kernel = weft_kernel_build(weft_current_device(), &source);
    if (!is_taken(run, kernel != NULL))
        return;
    checked_array *in = rounded(run, test, 1), *out = rounded(run, test, 2);
    float factor = 3;
    int64_t count = in->want.size;
    weft_geometry geometry = {.size = sizeof geometry,
                              .rank = 2,
                              .groups = {(uint32_t)(count / GROUP_SIZE / GROUP_ROWS + 1), GROUP_ROWS},
                              .group_size = {GROUP_SIZE, 1}};
    weft_argument arguments[] = {{.kind = WEFT_ARGUMENT_OUTPUT, .array = out->array},
                                 {.kind = WEFT_ARGUMENT_INPUT, .array = in->array},
                                 {.kind = WEFT_ARGUMENT_VALUE, .value = &factor, .bytes = sizeof factor},
                                 {.kind = WEFT_ARGUMENT_VALUE, .value = &count, .bytes = sizeof count},
                                 {.kind = WEFT_ARGUMENT_LOCAL, .bytes = GROUP_SIZE * sizeof(float)}};
    succeeds(run, weft_kernel_launch(kernel, &geometry, arguments, COUNT_OF(arguments)) == WEFT_OK);
    weft_kernel_release(kernel);
    trial_adopt(tripled(in), out->array);
}

static const char program_text[] =
    "KERNEL clear(GLOBAL f32 *out) { out[GLOBAL_ID(0)] = 0; }\n"
    "KERNEL triple(GLOBAL f32 *out, GLOBAL const f32 *in) { out[GLOBAL_ID(0) - 5] = 3 * in[GLOBAL_ID(0) - 5]; }\n";

/* A kernel of a program that has been saved and loaded, under another entry than either step named. */
static weft_kernel *saved_sibling(void) {
    weft_kernel_source source = {
        .size = sizeof source, .language = WEFT_LANGUAGE_PORTABLE, .text = program_text, .entry = "clear"};
    size_t bytes = 0;
    weft_kernel *built = weft_kernel_build(weft_current_device(), &source);
    void *saved = built ? weft_kernel_save(built, &bytes) : NULL;
    weft_kernel *loaded = saved ? weft_kernel_load(weft_current_device(), saved, bytes, "clear") : NULL;
    weft_kernel *sibling = loaded ? weft_kernel_sibling(loaded, "triple") : NULL;
    free(saved);
    weft_kernel_release(built);
    weft_kernel_release(loaded);
    return sibling;
}

void launch_saved_program(trial *run, const check_case *test) {
    weft_kernel *kernel = saved_sibling();
    if (!is_taken(run, kernel != NULL))
        return;
    checked_array *in = rounded(run, test, 1), *out = rounded(run, test, 2);
    weft_kernel_limits limits = {.size = sizeof limits};
    if (weft_kernel_describe(kernel, &limits) == WEFT_OK &&
        (limits.most_group_size == 0 || limits.group_size_multiple == 0))
        trial_fail(run, "the kernel's limits allow no group");
    weft_ndrange threads = {.size = sizeof threads, .rank = 1, .threads = {(uint64_t)in->want.size}, .offset = {5}};
    weft_argument arguments[] = {{.kind = WEFT_ARGUMENT_OUTPUT, .array = out->array},
                                 {.kind = WEFT_ARGUMENT_INPUT, .array = in->array}};
    if (is_taken(run, weft_kernel_launch_range(kernel, &threads, arguments, COUNT_OF(arguments)) == WEFT_OK))
        trial_adopt(tripled(in), out->array);
    weft_kernel_release(kernel);
}

static const char texture_text[] =
    "KERNEL triple(TEXTURE_2D(in), WRITTEN_TEXTURE_2D(out)) {\n"
    "    float4 p = TEXTURE_SAMPLE_2D(in, GLOBAL_ID(0) + 0.5f, GLOBAL_ID(1) + 0.5f);\n"
    "    TEXTURE_WRITE_2D(out, GLOBAL_ID(0), GLOBAL_ID(1), 3 * p.x, 3 * p.y, 3 * p.z, 3 * p.w);\n"
    "}\n";

/* Each value fills the four channels of a pixel, in the second of two pictures, so that they start at an offset. */
void sample_a_texture(trial *run, const check_case *test) {
    checked_array *in = rounded(run, test, 1);
    int64_t count = in->want.size;
    const weft_array *pixels =
        weft_broadcast_to(weft_reshape(in->array, WEFT_DIMS(1, count, 1)), WEFT_DIMS(1, count, 4));
    const weft_array *both = weft_stack((const weft_array *[]){weft_zeros_like(pixels, WEFT_AUTO), pixels}, 2, 0);
    if (!succeeds(run, weft_eval(both) == WEFT_OK))
        return;
    weft_texture *from = weft_texture_create(weft_slice(both, WEFT_INDEX(WEFT_AT(1))), 2, false);
    if (!is_taken(run, from != NULL))
        return;
    weft_texture *to = weft_texture_create(weft_slice(both, WEFT_INDEX(WEFT_AT(0))), 2, false);
    weft_kernel_source source = {
        .size = sizeof source, .language = WEFT_LANGUAGE_PORTABLE, .text = texture_text, .entry = "triple"};
    weft_kernel *kernel = weft_kernel_build(weft_current_device(), &source);
    weft_geometry geometry = {.size = sizeof geometry, .rank = 1, .groups = {(uint32_t)count}, .group_size = {1}};
    weft_argument arguments[] = {
        {.kind = WEFT_ARGUMENT_TEXTURE, .value = from},
        {.kind = WEFT_ARGUMENT_SAMPLER, .value = &(weft_sampler){.size = sizeof(weft_sampler)}},
        {.kind = WEFT_ARGUMENT_WRITTEN_TEXTURE, .value = to}};
    if (succeeds(run, weft_kernel_launch(kernel, &geometry, arguments, COUNT_OF(arguments)) == WEFT_OK))
        trial_adopt(tripled(in),
                    weft_reshape(weft_slice(weft_texture_read(to), WEFT_INDEX(WEFT_AT(0), WEFT_ALL, WEFT_AT(3))),
                                 weft_shape(in->array)));
    weft_kernel_release(kernel);
    weft_texture_release(from);
    weft_texture_release(to);
}

enum { GRAIN = 100 };

typedef struct tally {
    int64_t count;
    atomic_int *visits;
    atomic_bool has_bad_range;
} tally;

static void visit(int64_t begin, int64_t end, void *context) {
    tally *seen = context;
    if (begin < 0 || end > seen->count || (end < seen->count && end - begin < GRAIN))
        seen->has_bad_range = true;
    else
        for (int64_t i = begin; i < end; i++)
            seen->visits[i]++;
}

void share_a_range(trial *run, const check_case *test) {
    tally seen = {.count = shape_size(&test->shape)};
    seen.visits = scratch(seen.count, sizeof *seen.visits);
    for (int64_t i = 0; i < seen.count; i++)
        atomic_init(&seen.visits[i], 0);
    if (!is_taken(run, weft_parallel_for(weft_current_device(), seen.count, GRAIN, visit, &seen) == WEFT_OK))
        return;
    if (seen.has_bad_range)
        trial_fail(run, "a range is out of bounds, or shorter than the grain");
    for (int64_t i = 0; i < seen.count; i++)
        if (seen.visits[i] != 1)
            trial_fail(run, "item %d was visited %d times", (int)i, (int)seen.visits[i]);
}
