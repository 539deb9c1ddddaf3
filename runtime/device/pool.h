/* Device memory: buffers kept for reuse, and buffers that belong to the caller. */
#ifndef WEFT_DEVICE_POOL_H
#define WEFT_DEVICE_POOL_H

#include <pthread.h>
#include <stdatomic.h>
#include <weft/native.h>
#include <weft/plugin.h>

/* A buffer and what the runtime knows of its contents. It has one owner. */
typedef struct weft_storage {
    weft_buffer *buffer;
    char *address; /* of its first element, on a direct device; otherwise NULL */
    size_t bytes;
    int size_class; /* -1 for a caller's memory */
    int locks, pins;
    bool read_only;            /* it is a loan that Weft may not write */
    bool foreign;              /* others have written it, so a true bool in it may be any byte but 0 */
    bool aged;                 /* it was idle when weft_pool_age last ran, and has been since */
    atomic_bool is_busy;       /* an unfinished sequence uses it; this may be read without a lock */
    struct weft_storage *next; /* in a list of idle, scratch or retired storage */

    void (*release)(void *context);
    void *context;

    /* Where the pool got the buffer, if from a caller's allocator. */
    weft_allocator allocator;
    void *allocation;

    /* See faults.h. */
    atomic_bool in_doubt; /* it is suspect or faulty; of these, only this may be read without a lock */
    uint64_t suspect_slots;
    struct weft_storage *next_suspect, **suspect_link;
    weft_fault fault;
    const char *fault_operation;
} weft_storage;

enum { WEFT_SIZE_CLASSES = 64 * 16 };

/* Arrays are released on any thread, without the device's lock, so the pool has one of its own. */
typedef struct weft_pool {
    pthread_mutex_t lock;
    uint64_t limit;          /* on bytes in use plus cached */
    _Atomic uint64_t in_use; /* may be read without the lock */
    uint64_t cached, peak;
    uint64_t buffers_in_use, buffers_cached;
    uint64_t locked;          /* under the device's lock */
    weft_allocator allocator; /* changed under both locks */
    weft_storage *idle[WEFT_SIZE_CLASSES];
    weft_storage *_Atomic retired; /* loans, and an earlier allocator's buffers, that queued work may still use */
} weft_pool;

/* These need the device's lock. */
weft_storage *weft_storage_acquire(weft_device *device, size_t bytes);
weft_storage *weft_storage_borrow(weft_device *device, void *handle, size_t bytes);
void weft_storage_free_buffer(weft_device *device, const weft_storage *storage);
void weft_pool_trim(weft_device *device);

/* Frees the host memory that has been idle since the last call, and tells whether another call would find more. */
bool weft_pool_age(weft_device *device);

/* Adds to the storage's counts of locks and pins, and keeps the statistics. */
void weft_storage_hold(weft_device *device, weft_storage *storage, int locks, int pins);

/* Needs no lock. NULL is ignored. */
void weft_storage_release(weft_device *device, weft_storage *storage);

/* Whether its values may have come from a bad index. Needs the device's lock. */
static inline bool weft_storage_is_suspect(const weft_storage *storage) {
    return storage->suspect_slots || storage->fault.raised;
}

static inline bool weft_storage_is_borrowed(const weft_storage *storage) { return storage->size_class < 0; }

#endif
