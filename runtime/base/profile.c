/* Recording. profile_text.c turns the record into text. */
#include "runtime/base/profile.h"

#include "platform/process.h"
#include "runtime/base/error.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
weft_profile *_Atomic weft_recording_profiles;
static int thread_count;
static _Thread_local int thread_number;
static _Thread_local char source[96];

void weft_profile_lock(void) { pthread_mutex_lock(&lock); }
void weft_profile_unlock(void) { pthread_mutex_unlock(&lock); }

bool weft_is_profiling(void) { return weft_profile_is_on(); }

/* The end of a long path says more than its start. The cut must not fall inside a character of UTF-8. */
void weft_profile_set_source(const char *text) {
    text = text ? text : "";
    size_t length = strlen(text);
    text += length < sizeof source ? 0 : length - (sizeof source - 1);
    while ((*text & 0xc0) == 0x80)
        text++;
    snprintf(source, sizeof source, "%s", text);
}

uint64_t weft_profile_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A forked child does not add to its parent's profiles. */
static void stop_all(void) {
    pthread_mutex_init(&lock, NULL);
    weft_recording_profiles = NULL;
}

__attribute__((constructor)) static void guard_fork(void) {
    weft_process_guard((weft_process_handlers){.in_child = stop_all});
}

weft_profile *weft_profile_start(void) {
    weft_profile *profile = weft_allocate(sizeof *profile);
    if (!profile)
        return NULL;
    profile->start = weft_profile_clock();
    weft_profile_lock();
    profile->next = weft_recording_profiles;
    weft_recording_profiles = profile;
    weft_profile_unlock();
    return profile;
}

weft_status weft_profile_stop(weft_profile *profile) {
    if (!profile)
        return weft_failed();
    weft_profile_lock();
    weft_profile *first = weft_recording_profiles, **link = &first;
    while (*link && *link != profile)
        link = &(*link)->next;
    if (*link)
        *link = profile->next;
    weft_recording_profiles = first;
    weft_profile_unlock();
    return WEFT_OK;
}

void weft_profile_release(weft_profile *profile) {
    if (!profile)
        return;
    weft_profile_stop(profile);
    for (int bucket = 0; bucket < WEFT_PROFILE_BUCKETS; bucket++)
        for (weft_profile_row *row = profile->buckets[bucket], *next = NULL; row; row = next) {
            next = row->next;
            free(row);
        }
    free(profile->events);
    free(profile);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; *text; text++)
        hash = hash * 31 + (unsigned char)*text;
    return hash;
}

static weft_profile_row *row_for(weft_profile *profile, const weft_work *work) {
    weft_profile_row **bucket = &profile->buckets[hash_text(hash_text(0, work->name), source) % WEFT_PROFILE_BUCKETS];
    for (weft_profile_row *row = *bucket; row; row = row->next)
        if (strcmp(row->total.kind, work->kind) == 0 && strcmp(row->total.name, work->name) == 0 &&
            strcmp(row->total.device, work->device) == 0 && strcmp(row->source, source) == 0)
            return row;
    weft_profile_row *row = malloc(sizeof *row + strlen(work->name) + strlen(work->device) + strlen(source) + 3);
    if (!row)
        return NULL;
    char *device = stpcpy(row->texts, work->name) + 1, *place = stpcpy(device, work->device) + 1;
    stpcpy(place, source);
    row->total = (weft_work){work->kind, row->texts, device, .peak_bandwidth = work->peak_bandwidth};
    row->source = place;
    row->count = 0;
    row->next = *bucket;
    profile->row_count++;
    return *bucket = row;
}

static void add_event(weft_profile *profile, weft_profile_event event) {
    if (profile->event_count == profile->event_room && profile->event_count < WEFT_MOST_PROFILE_EVENTS) {
        size_t room = 2 * profile->event_room + 256;
        room = room < WEFT_MOST_PROFILE_EVENTS ? room : WEFT_MOST_PROFILE_EVENTS;
        weft_profile_event *events = realloc(profile->events, room * sizeof *events);
        if (events) {
            profile->events = events;
            profile->event_room = room;
        }
    }
    if (profile->event_count < profile->event_room)
        profile->events[profile->event_count++] = event;
}

void weft_profile_add(const weft_work *work) {
    weft_profile_lock();
    if (!thread_number)
        thread_number = ++thread_count;
    for (weft_profile *profile = weft_recording_profiles; profile; profile = profile->next) {
        if (work->start < profile->start)
            continue;
        weft_profile_row *row = row_for(profile, work);
        profile->dropped += !row;
        if (!row)
            continue;
        row->count++;
        row->total.duration += work->duration;
        row->total.bytes += work->bytes;
        add_event(profile,
                  (weft_profile_event){row, work->start - profile->start, work->duration, work->bytes, thread_number});
    }
    weft_profile_unlock();
}
