/* Device memory: buffers kept for reuse, and buffers that belong to the caller. */
#ifndef WEFT_DEVICE_POOL_H
#define WEFT_DEVICE_POOL_H

#include <pthread.h>
#include <weft/array.h>
#include <weft/plugin.h>

/* A buffer and what the runtime knows of its contents. It has one owner. */
typedef struct weft_storage {
    weft_buffer *buffer;
    size_t bytes;
    int size_class; /* -1 for a caller's memory */
    int locks;
    struct weft_storage *next; /* in a list of idle, scratch or retired storage */

    void (*release)(void *context);
    void *context;

    /* See faults.h. */
    uint64_t suspect_slots;
    struct weft_storage *next_suspect, **suspect_link;
    weft_fault fault;
    const char *fault_operation;
} weft_storage;

enum { WEFT_SIZE_CLASSES = 64 * 16 };

/* Arrays are released on any thread, without the device's lock, so the pool has one of its own. */
typedef struct weft_pool {
    pthread_mutex_t lock;
    uint64_t limit; /* on bytes in use plus cached */
    uint64_t in_use, cached, peak;
    weft_storage *idle[WEFT_SIZE_CLASSES];
    weft_storage *_Atomic retired; /* callers' memory that queued work may still use */
} weft_pool;

/* These need the device's lock. */
weft_storage *weft_storage_acquire(weft_device *device, size_t bytes);
weft_storage *weft_storage_borrow(weft_device *device, void *handle, size_t bytes);
void weft_pool_trim(weft_device *device);

/* Needs no lock. NULL is ignored. */
void weft_storage_release(weft_device *device, weft_storage *storage);

static inline bool weft_storage_is_borrowed(const weft_storage *storage) { return storage->size_class < 0; }

#endif
