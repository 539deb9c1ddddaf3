/* What this process may use of the machine. */
#ifndef WEFT_PLATFORM_MACHINE_H
#define WEFT_PLATFORM_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct weft_machine_limits {
    int threads;
    uint64_t memory_bytes;
} weft_machine_limits;

/* The processors in the affinity mask and the physical memory, lowered to what the process's cgroups or job allow. */
weft_machine_limits weft_usable_machine(void);

/* How many processors the machine has, counting those that are offline or not allowed. At least 1. */
int weft_all_processors(void);

/* How many processors are in the affinity mask, whatever the cgroups allow; 0 if that is unknown. */
int weft_allowed_processors(void);

/* Writes the model of the processor, or "host processor" if that is unknown. */
void weft_processor_name(char *name, size_t size);

/* The number of the processor that the calling thread is on just now; or -1 where threads cannot be moved. */
int weft_current_processor(void);

/* Moves the calling thread to a processor that it may use and that `is_taken` denies, if there is one. The search
 * starts at the current one. The thread's affinity is afterwards as it was, so the system may move it again. Under
 * a seccomp filter the thread stays where it is. */
void weft_move_to_free_processor(bool (*is_taken)(const void *context, int processor), const void *context);

#endif
