/* The list of the cases for extensions, and the cases of those that only hear of a plan. */
#include "cli/check/cases/extensions.h"

#include <weft/plugin_native.h>

/* Programs around a call. The two reductions need a launch each, so the plan has several steps even where the call runs
 * at once. Its buffers, offsets and scalars are others in each round. */
static void run_rounds(trial *run, const check_case *test, int rounds) {
    checked_array *field = formula_field(run, test, 0, rounds);
    range window[SHAPE_MAX_RANK];
    ranges_whole(window, &test->shape);
    for (int round = 0; round < rounds && !run->failed; round++) {
        window[0].start = round;
        const checked_array *shifted = checked_with(WEFT_OP_SUB, checked_slice(field, window), round + 2);
        const checked_array *peaks = checked_scan(shifted, FOLD_MAX, 1, WEFT_SCAN_INCLUSIVE);
        expect_now(minus(checked_fold(peaks, FOLD_MAX, 0, true), checked_fold(peaks, FOLD_MIN, 1, true)));
    }
}

static void run_a_new_plan(trial *run, const check_case *test) { run_rounds(run, test, 1); }
static void repeat_a_plan(trial *run, const check_case *test) { run_rounds(run, test, 8); }

void add_extension_cases(suite *list) {
    static const struct {
        const char *extension, *variant;
        extension_case *build;
        shape shape;
    } rows[] = {
        {WEFT_EXTENSION_MEMORY, "borrow", lock_and_borrow, SHAPE_OF(1031)},
        {WEFT_EXTENSION_ORDER, "gate", hold_the_queue, SHAPE_OF(1)},
        {WEFT_EXTENSION_ORDER, "events", time_events, SHAPE_OF(1031)},
        {WEFT_EXTENSION_ORDER, "pinned", copy_without_waiting, SHAPE_OF(1031)},
        {WEFT_EXTENSION_ORDER, "queues", copy_between_queues, SHAPE_OF(1031)},
        {WEFT_EXTENSION_LIBRARIES, "probe", list_libraries, SHAPE_OF(1)},
        {WEFT_EXTENSION_DEVICE_CHECK, "trial", try_a_kernel, SHAPE_OF(1031)},
        {WEFT_EXTENSION_HARDWARE, "properties", read_properties, SHAPE_OF(1)},
        {WEFT_EXTENSION_HARDWARE, "parts", split_the_device, SHAPE_OF(1031)},
        {WEFT_EXTENSION_HARDWARE, "adopt", adopt_the_queue, SHAPE_OF(1031)},
        {WEFT_EXTENSION_KERNELS, "source", launch_own_kernel, SHAPE_OF(1031)},
        {WEFT_EXTENSION_KERNELS, "saved", launch_saved_program, SHAPE_OF(1031)},
        {WEFT_EXTENSION_KERNELS, "texture", sample_a_texture, SHAPE_OF(1031)},
        {WEFT_EXTENSION_KERNELS, "parallel_for", share_a_range, SHAPE_OF(1031)},
        {WEFT_EXTENSION_OPENGL, "buffer", share_with_opengl, SHAPE_OF(1031)},
        {WEFT_EXTENSION_BATCH, "edges", stencil_with_edges, SHAPE_OF(33, 130)},
        {WEFT_EXTENSION_SEQUENCE, "smoothing", stencil_loop, SHAPE_OF(70001)},
        {WEFT_EXTENSION_BACKGROUND, "sweep", long_sweep, SHAPE_OF(129, 1031)},
        {WEFT_EXTENSION_CALL_SUPPORT, "deferred", deferred_calls, SHAPE_OF(5, 257)},
        {WEFT_EXTENSION_LOOKAHEAD, "new_plan", run_a_new_plan, SHAPE_OF(5, 257)},
        {WEFT_EXTENSION_REPLAY, "same_plan", repeat_a_plan, SHAPE_OF(5, 257)},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        check_case test = {.family = "extensions",
                           .operation = rows[i].extension,
                           .dtype = WEFT_F32,
                           .shape = rows[i].shape,
                           .build = rows[i].build,
                           .axis = rows[i].shape.rank - 1,
                           .needs_extension = true};
        suite_add(list, test, "%s", rows[i].variant);
    }
}
