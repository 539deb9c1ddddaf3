/* weft.order: events, gates, and copies that are only queued. */
#include "cli/check/cases/extensions.h"

#include <math.h>

static void expect_completion(trial *run, weft_event *event) {
    bool done = false;
    if (succeeds(run, weft_event_wait(event) == WEFT_OK && weft_event_query(event, &done) == WEFT_OK) && !done)
        trial_fail(run, "an event is not complete after a wait for it");
}

/* While the queue is held, nothing here allocates or loads a kernel, since a driver may wait for the queue to do so. */
void hold_the_queue(trial *run, const check_case *test) {
    (void)test;
    weft_device *device = weft_current_device();
    weft_event *go = weft_event_create(), *behind = NULL;
    if (succeeds(run, go != NULL) && is_taken(run, weft_device_wait(device, go) == WEFT_OK)) {
        bool done = false;
        behind = weft_event_mark(device);
        if (succeeds(run, weft_event_query(behind, &done) == WEFT_OK) && done)
            trial_fail(run, "an event is complete while its queue waits for a user event");
    }
    weft_event_release(go);
    if (behind)
        expect_completion(run, behind);
    weft_event_release(behind);
}

void time_events(trial *run, const check_case *test) {
    weft_device *device = weft_current_device();
    checked_array *result = tripled(rounded(run, test, 1));
    weft_event *start = weft_event_record(device);
    succeeds(run, weft_eval(result->array) == WEFT_OK);
    weft_event *end = weft_event_record(device);
    double seconds = NAN;
    if (succeeds(run, weft_event_elapsed(start, end, &seconds) == WEFT_OK) && !(isfinite(seconds) && seconds >= 0))
        trial_fail(run, "the time from an event to a later one is %g s", seconds);
    expect_completion(run, end);
    void *handle = run->failed ? NULL : weft_event_native(end);
    weft_event *adopted = handle ? weft_event_adopt(device, handle) : NULL;
    if (handle)
        expect_completion(run, adopted);
    weft_event_release(adopted);
    weft_event_release(end);
    weft_event_release(start);
    expect(result);
}

void copy_without_waiting(trial *run, const check_case *test) {
    weft_device *device = weft_current_device();
    const checked_array *values = rounded(run, test, 1);
    float *in = weft_pinned_alloc(device, 2 * bytes_of(values));
    if (!succeeds(run, in != NULL))
        return;
    float *out = in + values->want.size;
    write_floats(in, &values->want);
    write_floats(out, &values->want);
    checked_array *sent =
        checked_new(run, weft_from_host_async(in, test->dtype, shape_dims(&test->shape)), values->want);
    const checked_array *result = stored_tail(run, tripled(sent));
    if (succeeds(run, weft_to_host_async(result->array, out, bytes_of(result)) == WEFT_OK)) {
        weft_event *copied = weft_event_mark(device);
        expect_completion(run, copied);
        weft_event_release(copied);
        expect_floats(run, "of the pinned memory", out, &result->want);
    }
    succeeds(run, weft_pinned_free(device, in) == WEFT_OK);
}

void copy_between_queues(trial *run, const check_case *test) {
    weft_device *other = weft_device_open(run->backend, weft_device_index(weft_current_device()));
    if (!succeeds(run, other != NULL))
        return;
    checked_array *result = stored_tail(run, tripled(rounded(run, test, 1)));
    weft_array *moved = weft_to_device(result->array, other);
    trial_adopt(result, moved);
    weft_release(moved);
    weft_device_close(other);
}
