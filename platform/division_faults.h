/* Shares SIGFPE between the program and one driver, whose handler skips an integer division by zero. While faults are
 * routed, those on the driver's threads go to its handler, and all others to the program's. Any thread may call these
 * functions. */
#ifndef WEFT_PLATFORM_DIVISION_FAULTS_H
#define WEFT_PLATFORM_DIVISION_FAULTS_H

#include "platform/signals.h"

/* Call it on the thread that started a driver, before weft_signals_restore. If the library that holds `address` has
 * taken SIGFPE since `saved`, and is the first to do so, its handler is remembered under `identity`. */
void weft_division_note_driver(const weft_signals *saved, const void *identity, const void *address);

/* Routes faults if `identity` is that driver's. Each user has a flag `*is_routing`, which starts false, and routing
 * lasts until all who began it have ended it. Either call may be repeated. */
void weft_division_begin_routing(const void *identity, bool *is_routing);
void weft_division_end_routing(bool *is_routing);

#endif
