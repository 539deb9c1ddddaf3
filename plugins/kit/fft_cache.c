#include "plugins/kit/fft_cache.h"

#include <string.h>

weft_fft_entry *weft_fft_cache_find(weft_fft_entry **cache, const weft_fft_key *key) {
    weft_fft_entry **link = cache;
    while (*link && memcmp(&(*link)->key, key, sizeof *key) != 0)
        link = &(*link)->next;
    weft_fft_entry *found = *link;
    if (found) {
        *link = found->next;
        found->next = *cache;
        *cache = found;
    }
    return found;
}

void weft_fft_cache_add(weft_fft_entry **cache, weft_fft_entry *entry) {
    entry->next = *cache;
    *cache = entry;
    size_t bytes = entry->bytes;
    for (int count = 1; entry->next && count < WEFT_FFT_CACHE_PLANS; count++, entry = entry->next)
        if ((bytes += entry->next->bytes) > WEFT_FFT_CACHE_BYTES)
            break;
    weft_fft_cache_clear(&entry->next);
}

void weft_fft_cache_clear(weft_fft_entry **cache) {
    while (*cache) {
        weft_fft_entry *entry = *cache;
        *cache = entry->next;
        entry->destroy(entry);
    }
}
