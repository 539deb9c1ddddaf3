/* Idle buffers in the host's memory go back to the system, since the rest of the program may want that memory and a
 * library gets no word when it does. A thread sees to it, and lives only while there is something to give back. */
#ifndef WEFT_DEVICE_IDLE_H
#define WEFT_DEVICE_IDLE_H

/* Starts that thread, unless it is running. */
void weft_watch_idle_memory(void);

#endif
