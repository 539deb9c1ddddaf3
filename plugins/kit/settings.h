/* Reading a plugin's settings. */
#ifndef WEFT_KIT_SETTINGS_H
#define WEFT_KIT_SETTINGS_H

#include <strings.h>
#include <weft/plugin.h>

/* Reads a setting that is `on`, as it is by default, or `off`. */
static inline weft_status weft_read_switch(const weft_host *host, const char *key, bool *is_on) {
    const char *value = host->setting(host, key);
    *is_on = !value || strcasecmp(value, "on") == 0;
    return *is_on || strcasecmp(value, "off") == 0 ? WEFT_OK : host->reject_setting(host, key, "on or off");
}

#endif
