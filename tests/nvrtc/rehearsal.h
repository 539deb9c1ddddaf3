/* What a test can see of the rehearsal backend, and steer in it. */
#ifndef WEFT_TESTS_NVRTC_REHEARSAL_H
#define WEFT_TESTS_NVRTC_REHEARSAL_H

#include <stdatomic.h>
#include <time.h>

/* The plugin exports one, as `rehearsal`. */
typedef struct rehearsal_state {
    atomic_int compiles_ahead; /* that other threads have begun */
    atomic_int interpreted;    /* launches of the interpreter kernel */
    atomic_bool has_interpreter;
    atomic_bool has_other_compiler; /* than the one that built the interpreter */
    _Atomic time_t held_until;      /* no compile on another thread gets going before this time */
} rehearsal_state;

#endif
