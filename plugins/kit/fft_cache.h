/* The FFT plans that a queue keeps: the most recently used ones, bounded in number and in memory. */
#ifndef WEFT_KIT_FFT_CACHE_H
#define WEFT_KIT_FFT_CACHE_H

#include <stddef.h>
#include <stdint.h>

enum { WEFT_FFT_CACHE_PLANS = 32, WEFT_FFT_CACHE_BYTES = 256 << 20 };

/* All that a plan depends on, in a layout of the plugin's choice. */
typedef struct weft_fft_key {
    int64_t words[8];
} weft_fft_key;

/* The first member of a plugin's plan. A cache is a pointer to one, and starts as NULL. */
typedef struct weft_fft_entry {
    struct weft_fft_entry *next;
    weft_fft_key key;
    size_t bytes;
    void (*destroy)(struct weft_fft_entry *entry);
} weft_fft_entry;

/* The plan for `key`, which becomes the most recent, or NULL. */
weft_fft_entry *weft_fft_cache_find(weft_fft_entry **cache, const weft_fft_key *key);

/* Takes over `entry`, and destroys the oldest others until the bounds hold or none is left. */
void weft_fft_cache_add(weft_fft_entry **cache, weft_fft_entry *entry);

void weft_fft_cache_clear(weft_fft_entry **cache);

#endif
