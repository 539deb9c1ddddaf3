/* Writing to the log. */
#ifndef WEFT_CONFIG_LOG_H
#define WEFT_CONFIG_LOG_H

#include <stdarg.h>
#include <weft/error.h>

/* Whether a message of `level` would go anywhere. Cheap enough to ask before every launch. */
bool weft_log_enabled(weft_log_level level);

void weft_note(weft_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Reports work that runs on the host. With `warn` it is a warning, and reaches standard error if the log is off. */
void weft_log_fallback(bool warn, const char *backend, const char *work);

/* Follows the `log` setting, which applies while there is no callback. */
void weft_log_configure(weft_log_level level);

/* Calls what weft_set_driver_error_callback was given. */
void weft_report_driver_error(const char *message);

#endif
