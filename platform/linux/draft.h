/* A new file that takes the place of another in one step, once it is complete.
 *
 * Where it can, a draft has no name while it is written, so a process that is killed leaves nothing. But Linux cannot
 * link such a file over an existing one, so it has a hidden name for a moment before the rename; and some file systems
 * need a name from the start. The hidden name follows from the target's, and the writer holds a lock on the file. So
 * the next draft for that target can tell one whose writer has died, and removes it.
 *
 * The functions return 0 or an errno value. */
#ifndef WEFT_PLATFORM_LINUX_DRAFT_H
#define WEFT_PLATFORM_LINUX_DRAFT_H

#include "platform/save.h"
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>

struct weft_file_draft {
    int descriptor;
    char target[PATH_MAX];
    char name[PATH_MAX]; /* empty while it has none */
    sigset_t deferred;
};

/* Opens a draft for `path`, or for the file behind a symbolic link there. It gets the owner and permissions of `old`,
 * unless that is NULL. It has a name if `named`, or if the file system needs one. weft_file_draft_close must follow. */
int weft_file_draft_open(weft_file_draft *draft, const char *path, const struct stat *old, bool named);

/* Blocks the signals that ask a process to end, in the calling thread, until the draft is closed. Those that the
 * program handles are left alone. */
void weft_file_draft_defer_signals(weft_file_draft *draft);

/* WEFT_FILE_DRAFT_NEEDS_NAME if it has no name and cannot be given one. A named draft may still succeed. */
enum { WEFT_FILE_DRAFT_NEEDS_NAME = -2 };
int weft_file_draft_commit(weft_file_draft *draft);

/* Removes the draft, unless it has been committed. */
void weft_file_draft_close(weft_file_draft *draft);

#endif
