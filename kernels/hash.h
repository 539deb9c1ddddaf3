/* The hash of the in-memory caches. It only picks a bucket: keys are always compared whole. */
#ifndef WEFT_KERNELS_HASH_H
#define WEFT_KERNELS_HASH_H

#include <stdint.h>
#include <string.h>

/* Continues `hash` over `bytes`, a multiple of 8. The high bits of the result are the well mixed ones. */
static inline uint64_t weft_hash_words(uint64_t hash, const void *data, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 8) {
        uint64_t word;
        memcpy(&word, (const char *)data + at, sizeof word);
        hash = ((hash << 29 | hash >> 35) ^ word) * 0x9E3779B97F4A7C15U;
    }
    return hash;
}

#endif
