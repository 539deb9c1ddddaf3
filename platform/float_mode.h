/* Results must not depend on the caller's rounding direction, flush-to-zero or unmasked exceptions. So the library
 * works in the default floating-point mode, which the threads that it starts inherit, and puts the caller's back
 * afterwards. */
#ifndef WEFT_PLATFORM_FLOAT_MODE_H
#define WEFT_PLATFORM_FLOAT_MODE_H

#include <stdbool.h>
#include <stdint.h>

/* The control registers of the floating-point units. */
typedef uint32_t weft_float_mode;

#if defined(__x86_64__)
/* The x87 control word in the high half, and MXCSR without its exception flags in the low one. */
enum { WEFT_DEFAULT_FLOAT_MODE = 0x037f1f80, WEFT_MXCSR_FLAGS = 0x3f };

static inline weft_float_mode weft_get_float_mode(void) {
    uint16_t x87;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (uint32_t)x87 << 16 | (__builtin_ia32_stmxcsr() & 0xffff & ~WEFT_MXCSR_FLAGS);
}

/* An x87 exception that is flagged would trap as soon as it is unmasked, so the flags are cleared. */
static inline void weft_set_float_mode(weft_float_mode mode) {
    uint16_t x87 = (uint16_t)(mode >> 16);
    __asm__ volatile("fnclex; fldcw %0" : : "m"(x87) : "memory");
    __builtin_ia32_ldmxcsr((mode & 0xffff) | (__builtin_ia32_stmxcsr() & WEFT_MXCSR_FLAGS));
}
#elif defined(__aarch64__)
enum { WEFT_DEFAULT_FLOAT_MODE = 0 };

static inline weft_float_mode weft_get_float_mode(void) {
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return (weft_float_mode)control;
}

static inline void weft_set_float_mode(weft_float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
}
#else
#include <fenv.h>

/* Standard C knows only the rounding direction. */
enum { WEFT_DEFAULT_FLOAT_MODE = FE_TONEAREST };

static inline weft_float_mode weft_get_float_mode(void) { return (weft_float_mode)fegetround(); }
static inline void weft_set_float_mode(weft_float_mode mode) { fesetround((int)mode); }
#endif

/* Changes to the default mode, and returns the one to give to weft_restore_float_mode. */
static inline weft_float_mode weft_enter_float_mode(void) {
    weft_float_mode callers = weft_get_float_mode();
    if (callers != WEFT_DEFAULT_FLOAT_MODE)
        weft_set_float_mode(WEFT_DEFAULT_FLOAT_MODE);
    return callers;
}

static inline void weft_restore_float_mode(weft_float_mode callers) {
    if (callers != WEFT_DEFAULT_FLOAT_MODE)
        weft_set_float_mode(callers);
}

#endif
