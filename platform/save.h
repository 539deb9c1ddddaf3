/* Writing a whole file, so that a failure leaves the old one as it was. */
#ifndef WEFT_PLATFORM_SAVE_H
#define WEFT_PLATFORM_SAVE_H

#include <stdbool.h>
#include <stdio.h>

/* The new file, which takes the place of the old one once it is complete. Only one that is delegated must have a name.
 */
typedef struct weft_file_draft weft_file_draft;
const char *weft_file_draft_name(const weft_file_draft *draft);

/* Whether a signal is waiting to end the process, so that writing should stop. */
bool weft_file_draft_is_interrupted(const weft_file_draft *draft);

typedef struct weft_file_content {
    /* Returns 0, an errno value, or -1 for a failure that it has reported itself. `draft` is NULL for a pipe or a
     * device. It may be called again, to write everything to another draft. */
    int (*write)(FILE *file, const weft_file_draft *draft, const void *context);
    const void *context;
    /* `write` hands the draft's name to the program's own code, and processes on other hosts may open it. So the draft
     * always has a name, no signal is deferred meanwhile, and a pipe or a device is refused. */
    bool is_delegated;
} weft_file_content;

/* Creates or replaces the file at `path` through a draft, or writes straight to the pipe or device there. Returns 0, an
 * errno value, or the failure of `write`. */
int weft_save_file(const char *path, const weft_file_content *content);

#endif
