/* Why a plan is as it is, and where the time goes. The layout of the texts may change between releases. */
#ifndef WEFT_PROFILE_H
#define WEFT_PROFILE_H

#include <weft/array.h>

/* The plan by which weft_eval_many would compute `arrays`, which are on one device: each kernel, what is fused into it,
 * the bytes that it moves, and why each of its results is stored. Nothing runs. */
WEFT_API char *weft_explain(const weft_array *const *arrays, size_t count);

/* A record of the kernels, library calls, compiles, transfers and host fallbacks of all threads and devices. */
typedef struct weft_profile weft_profile;

/* Begins to record. Meanwhile each piece of work waits for its queue before and after, so that it can be timed. Several
 * profiles may record at once. */
WEFT_API weft_profile *weft_profile_start(void);

/* Ends the recording. Releasing a profile does too. */
WEFT_API weft_status weft_profile_stop(weft_profile *profile);
WEFT_API void weft_profile_release(weft_profile *profile);

/* A table of what has been recorded, the longest first: time, count, bytes and share of the device's peak bandwidth. */
WEFT_API char *weft_profile_report(const weft_profile *profile);

/* The first million events as JSON in the Trace Event Format, which Perfetto opens. */
WEFT_API char *weft_profile_trace(const weft_profile *profile);

/* For a binding: whether any profile is recording, and the place in the program, such as "model.py:12", that this
 * thread's work is put down to from now on. NULL stands for no place. */
WEFT_API bool weft_is_profiling(void);
WEFT_API void weft_profile_set_source(const char *source);

#endif
