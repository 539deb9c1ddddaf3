/* Loading shared libraries, and finding things in them. Whether a file is safe to load is the matter of trust.h. */
#ifndef WEFT_PLATFORM_SHARED_LIBRARY_H
#define WEFT_PLATFORM_SHARED_LIBRARY_H

#include "platform/fork.h"
#include <stdbool.h>

/* From now on, the functions here call `hold` around each load, search and unload. A plugin has its own copy of them,
 * and passes the function from its host's table. */
void weft_shared_hold_forks_by(weft_fork_holder *hold);

/* Loads `file` and binds all its symbols, which other libraries do not see. A bare name is left to the system's search.
 * NULL if that fails; errno is then ENOMEM if memory was short. */
void *weft_shared_open(const char *file);

/* The same, but only if the process has loaded `file` already. Otherwise it returns NULL, and sets `*is_unfit` if
 * loading it is known to be in vain. */
void *weft_shared_open_if_loaded(const char *file, bool *is_unfit);

/* Why this thread's last load failed, or NULL. It is told once, and starts with the name of the file at fault. The text
 * lasts until the next call of a function here. */
const char *weft_shared_failure(void);

/* The address of `name` in the library or, on Linux, in one that it needs; or NULL. */
void *weft_shared_symbol(void *library, const char *name);

void weft_shared_close(void *library);

/* The name by which the library that holds `address` was loaded, which may be relative. NULL if none holds it. */
const char *weft_shared_file_of(const void *address);

/* How many libraries were loaded before the one that holds `address`. If none does, as for NULL, that is all of them.
 */
int weft_shared_count_before(const void *address);

/* Writes the build ID of the library that holds `address`, in hexadecimal. It is empty if the linker left none. */
enum { WEFT_BUILD_ID_BYTES = 65 };
void weft_shared_build_id(const void *address, char id[WEFT_BUILD_ID_BYTES]);

/* Whether the file is shorter than its header says. The system maps a library without looking at its length, so one
 * that was only partly copied would raise SIGBUS. */
bool weft_shared_is_cut_short(const char *path);

#endif
