/* The profiles of <weft/profile.h>: what they hold, and how work is added to those that are recording. */
#ifndef WEFT_BASE_PROFILE_H
#define WEFT_BASE_PROFILE_H

#include <stdatomic.h>
#include <weft/profile.h>

/* One piece of work that has ended. The times are in nanoseconds of weft_profile_clock. */
typedef struct weft_work {
    const char *kind; /* static text, such as "kernel" */
    const char *name, *device;
    uint64_t start, duration, bytes;
    double peak_bandwidth; /* of the device, in bytes a nanosecond; 0 where it means nothing or is unknown */
} weft_work;

/* All the work of one kind and name that one place in the program caused on one device. */
typedef struct weft_profile_row {
    struct weft_profile_row *next; /* in its bucket */
    weft_work total;               /* without a start */
    const char *source;
    uint64_t count;
    char texts[];
} weft_profile_row;

typedef struct weft_profile_event {
    const weft_profile_row *row;
    uint64_t start, duration, bytes;
    int thread;
} weft_profile_event;

enum { WEFT_PROFILE_BUCKETS = 1024, WEFT_MOST_PROFILE_EVENTS = 1000000 };

struct weft_profile {
    weft_profile *next; /* among those that are recording */
    uint64_t start;
    size_t row_count, event_count, event_room;
    uint64_t dropped; /* work that is not in the rows, for want of memory */
    weft_profile_event *events;
    weft_profile_row *buckets[WEFT_PROFILE_BUCKETS];
};

/* Those that are recording. Only whether it is NULL may be read without the lock. */
extern weft_profile *_Atomic weft_recording_profiles;

static inline bool weft_profile_is_on(void) {
    return atomic_load_explicit(&weft_recording_profiles, memory_order_relaxed) != NULL;
}

uint64_t weft_profile_clock(void);

/* Adds work of this thread to each profile that is recording. It cannot fail. */
void weft_profile_add(const weft_work *work);

/* Reading a profile needs this lock, since it may still be recording. */
void weft_profile_lock(void);
void weft_profile_unlock(void);

/* Starts the profile that the setting `profile` asks for, unless that has been done. It is reported when the process
 * exits. `setting` is "on", or the path for its trace, and lasts. */
weft_status weft_profile_process(const char *setting);

#endif
