/* Compiled code, kept between runs in cache_dir. Safe from any thread and process. Trouble with it only costs time. */
#ifndef WEFT_LOADER_DISK_CACHE_H
#define WEFT_LOADER_DISK_CACHE_H

#include <stdbool.h>
#include <stddef.h>

/* What was stored under exactly this key, for the caller to free, or NULL. */
void *weft_disk_cache_load(const char *backend, const char *key, size_t *bytes);

void weft_disk_cache_store(const char *backend, const char *key, const void *data, size_t bytes);

bool weft_disk_cache_is_writable(void);

/* Why kernels could not be stored in `folder`, or NULL if they could. Creates nothing. */
const char *weft_disk_cache_obstacle(const char *folder);

#endif
