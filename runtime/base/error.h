/* Raising errors inside the library. */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <errno.h>
#include <stdarg.h>
#include <weft/array.h>
#include <weft/error.h>

enum { WEFT_MESSAGE_BYTES = 4096 };

/* Sets the thread's last error and returns `status`. The message starts with the name of the operation in progress, if
 * there is one. An argument may be weft_last_error(). */
weft_status weft_fail(weft_status status, const char *format, ...) __attribute__((cold, format(printf, 2, 3)));
weft_status weft_vfail(weft_status status, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

/* The same, as a null pointer to return. */
#define weft_fail_null(...) (weft_fail(__VA_ARGS__), NULL)

/* For a call that was given NULL: the code of the error that made it, which is kept; or a new error if there was none.
 */
weft_status weft_failed(void) __attribute__((cold));

#ifdef __clang_analyzer__
/* The analyser sees one file at a time, so it must be told that neither function returns WEFT_OK. */
static inline weft_status weft_never_ok(weft_status status) {
    if (status == WEFT_OK)
        __builtin_unreachable();
    return status;
}
#define weft_fail(...) weft_never_ok(weft_fail(__VA_ARGS__))
#define weft_failed() weft_never_ok(weft_failed())
#endif

/* The status for a failure of the system's with this errno: `usual`, unless memory ran out. */
static inline weft_status weft_system_status(int error, weft_status usual) {
    return error == ENOMEM ? WEFT_ERROR_MEMORY : usual;
}

/* calloc for one block, with the error set if it fails. */
void *weft_allocate(size_t bytes);

/* The public function that this thread is in, for messages; NULL outside one. */
extern _Thread_local const char *weft_operation_name;

/* The last error without that name, for quoting in a later operation. */
const char *weft_last_cause(void);

/* A failure that the library recovers from must not replace the caller's last error: save it first, restore it after.
 */
typedef struct weft_saved_error {
    weft_status status;
    char message[WEFT_MESSAGE_BYTES];
} weft_saved_error;
void weft_error_save(weft_saved_error *saved);
void weft_error_restore(const weft_saved_error *saved);

/* "(2, 3)", for messages: weft_dims_text(shape).text. */
typedef struct weft_text {
    char text[WEFT_MAX_RANK * 22 + 4];
} weft_text;
weft_text weft_dims_text(weft_dims dims) __attribute__((cold, noinline));

#endif
