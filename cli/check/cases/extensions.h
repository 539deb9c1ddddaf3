/* The cases behind a plugin's extensions. Each runs only if the plugin offers the extension that it is listed under. */
#ifndef WEFT_CHECK_CASES_EXTENSIONS_H
#define WEFT_CHECK_CASES_EXTENSIONS_H

#include "cli/check/cases/formulas.h"

typedef void extension_case(trial *run, const check_case *test);

/* In extension_memory.c, extension_device.c, extension_order.c, extension_kernels.c and extension_opengl.c. */
extension_case lock_and_borrow;
extension_case list_libraries, try_a_kernel, read_properties, split_the_device, adopt_the_queue;
extension_case hold_the_queue, time_events, copy_without_waiting, copy_between_queues;
extension_case launch_own_kernel, launch_saved_program, sample_a_texture, share_a_range;
extension_case share_with_opengl;

/* In loops.c. */
extension_case long_sweep;

/* These also run without their extensions, in the families `steps` and `loops`. */
extension_case stencil_with_edges, deferred_calls, stencil_loop;

/* Whether a call succeeded. If not, the trial fails. */
static inline bool succeeds(trial *run, bool has_succeeded) {
    if (!has_succeeded)
        trial_fail_call(run);
    return has_succeeded;
}

/* The same for a call that needs an optional slot. If the plugin declines it, the trial is skipped. */
static inline bool is_taken(trial *run, bool has_succeeded) {
    if (has_succeeded || weft_last_status() != WEFT_ERROR_UNSUPPORTED)
        return succeeds(run, has_succeeded);
    trial_skip(run, "%s", weft_last_error());
    return false;
}

/* Checks a result at once, since those that wait for the end of the trial must all be on its own device. */
static inline void expect_now(checked_array *result) { trial_adopt(result, result->array); }

/* The one formula of these cases, so that they share a kernel. */
static inline checked_array *tripled(const checked_array *source) { return checked_with(WEFT_OP_MUL, source, 3); }

/* All but the first element of a stored array, so that a copy has an offset. */
static inline checked_array *stored_tail(trial *run, const checked_array *source) {
    succeeds(run, weft_eval(source->array) == WEFT_OK);
    int64_t start = source->want.size > 1;
    return checked_slice(source, &(range){start, source->want.size - start, 1});
}

/* The size of an f32 operand's elements, and their values as the device stores them. */
static inline size_t bytes_of(const checked_array *array) { return (size_t)array->want.size * sizeof(float); }

static inline void write_floats(float *floats, const tensor *values) {
    for (int64_t i = 0; i < values->size; i++)
        floats[i] = (float)values->at[i].re;
}

/* Fails unless the host's memory holds the elements of `want`. */
static inline void expect_floats(trial *run, const char *place, const float *floats, const tensor *want) {
    for (int64_t i = 0; !run->failed && i < want->size; i++)
        if (floats[i] != (float)want->at[i].re)
            trial_fail(run, "element %d %s is %g, expected %g", (int)i, place, floats[i], (double)want->at[i].re);
}

#endif
