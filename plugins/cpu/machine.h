/* Tuning that depends on the maker of the processor. */
#ifndef WEFT_CPU_MACHINE_H
#define WEFT_CPU_MACHINE_H

#include <stdint.h>

/* The bytes by which a plain pass through memory should fetch ahead. Intel's cores gain a fifth by it; AMD's lose. */
static inline int64_t cpu_plain_lead(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("intel") ? 2048 : 0;
#else
    return 0;
#endif
}

#endif
