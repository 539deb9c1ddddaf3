/* Settings, and the backends that they make available. */
#ifndef WEFT_SETTINGS_H
#define WEFT_SETTINGS_H

#include <weft/types.h>

/* Sets a key, overriding the environment and every file; a NULL value removes the override. A device reads its
 * settings when it is opened, so call this first. An unknown [runtime] key or an invalid value is an error. */
WEFT_API weft_status weft_configure(const char *section, const char *key, const char *value);

#endif
