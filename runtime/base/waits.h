/* The program's hooks of <weft/waits.h>. */
#ifndef WEFT_BASE_WAITS_H
#define WEFT_BASE_WAITS_H

#include <pthread.h>
#include <weft/waits.h>

/* Call it before anything that can take long. */
void weft_before_wait(void);

/* Fails with WEFT_ERROR_INTERRUPTED if the program wants the call to end. */
weft_status weft_check_interrupt(void);

/* Locks `mutex`, or fails if the program interrupts the wait for it. */
weft_status weft_lock_unless_interrupted(pthread_mutex_t *mutex);

#endif
