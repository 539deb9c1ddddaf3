/* What depends on the kind of processor that the program finds itself on. */
#ifndef WEFT_PLATFORM_PROCESSOR_H
#define WEFT_PLATFORM_PROCESSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Whether it runs the instruction set of that name: baseline, avx2 or avx512. */
static inline bool weft_processor_has(const char *instruction_set) {
#ifdef __x86_64__
    /* F16C is older than these, and not every compiler can ask for it. */
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    if (strcmp(instruction_set, "avx2") == 0)
        return has_avx2;
    if (strcmp(instruction_set, "avx512") == 0)
        return has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#endif
    return strcmp(instruction_set, "baseline") == 0;
}

enum { WEFT_LINE_BYTES = 64 }; /* of a cache */

/* For a step of an inner loop, which must see its caller's constants. */
#define WEFT_INLINE static inline __attribute__((always_inline))

/* The bytes by which a plain pass through memory should fetch ahead. Intel's cores gain a fifth by it; AMD's lose. */
static inline int64_t weft_prefetch_lead(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("intel") ? 2048 : 0;
#else
    return 0;
#endif
}

/* Marks a function whose loops gain from wider vectors than every processor has. Only glibc's loader can choose between
 * its versions. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define WEFT_WIDER_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WEFT_WIDER_VECTORS
#endif

#endif
