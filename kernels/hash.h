/* A quick hash of words in memory. It is not for anything that is stored, nor proof against chosen keys. */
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

/* A hash of a long key, in four strands whose multiplications overlap. */
static inline uint64_t weft_hash_long(uint64_t hash, const void *data, size_t bytes) {
    uint64_t strands[4] = {hash, 1, 2, 3};
    const char *next = data;
    for (; bytes >= sizeof strands; bytes -= sizeof strands, next += sizeof strands)
        for (size_t i = 0; i < 4; i++)
            strands[i] = weft_hash_words(strands[i], next + 8 * i, 8);
    return weft_hash_words(next == data ? hash : weft_hash_words(0, strands, sizeof strands), next, bytes);
}

#endif
