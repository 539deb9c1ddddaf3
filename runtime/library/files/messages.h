/* Saying where a failure happened.
 *
 * Reading and writing call the program's own callbacks, which must not find themselves inside an operation. So no frame
 * of weft_begin is open while one may run. The code here raises an error with only the cause, and on the way out the
 * member, the file and the function are put in front: "archive_read: a.npz: member 'x': it is truncated". */
#ifndef WEFT_LIBRARY_FILES_MESSAGES_H
#define WEFT_LIBRARY_FILES_MESSAGES_H

#include <weft/types.h>

/* These add to the last error, and return its status. `file` is NULL for a stream. */
weft_status weft_fail_in_file(const char *function, const char *file);
weft_status weft_fail_in_member(const char *name);

/* Raises the error for an errno value. */
weft_status weft_fail_system(int error);

/* Text from a file or a caller, made safe for a message: weft_printable(name).text. Long text is cut short, and control
 * characters and bytes that are not UTF-8 become '?'. */
typedef struct weft_printable_text {
    char text[256];
} weft_printable_text;
weft_printable_text weft_printable(const char *text);

bool weft_is_utf8(const char *text);

#endif
