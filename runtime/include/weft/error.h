/* Errors and the log. The library never aborts, exits or prints unless a setting asks it to. */
#ifndef WEFT_ERROR_H
#define WEFT_ERROR_H

#include <weft/types.h>

/* The message of this thread's last failure, or "" if there was none. It lasts until the thread's next failure. */
WEFT_API const char *weft_last_error(void);

/* The code of this thread's last failure, or WEFT_OK if there was none. */
WEFT_API weft_status weft_last_status(void);

/* For libraries built on Weft: makes `status` and a copy of `message` this thread's last failure, and returns `status`.
 * WEFT_OK or a NULL message is itself WEFT_ERROR_ARGUMENT. */
WEFT_API weft_status weft_set_error(weft_status status, const char *message);

/* A status as it is spelt in C, such as "WEFT_ERROR_SHAPE". The text is static. */
WEFT_API const char *weft_status_name(weft_status status);

/* The library's version, "MAJOR.MINOR.PATCH". The text is static. */
WEFT_API const char *weft_version(void);

/* Receives one line of the log, without a newline, on the thread that caused it. It must not call Weft. */
typedef void weft_log_callback(weft_log_level level, const char *message, void *context);

/* Sends messages up to `level` to `callback`, in place of what the `log` setting asks for. NULL undoes that. A call
 * that another thread has begun may still reach the earlier callback. */
WEFT_API void weft_set_log_callback(weft_log_level level, weft_log_callback *callback, void *context);

/* Receives a failure of any driver, on any thread, even one that OpenCL reports outside a call. It must not call Weft
 * or the driver. */
typedef void weft_driver_error_callback(const char *message, void *context);

/* Sends each such failure to `callback`, besides failing the call, if there is one. NULL undoes that. */
WEFT_API void weft_set_driver_error_callback(weft_driver_error_callback *callback, void *context);

#endif
