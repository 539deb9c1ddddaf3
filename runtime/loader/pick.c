/* What the runtime does with a backend's section: it checks the keys, and turns `device` into an index. */
#include "runtime/loader/backend.h"

#include "runtime/base/error.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SUGGESTIONS = 64 };

static bool names_a_backend(const char *name) {
    const weft_entry *library;
    weft_attempt attempt = {0};
    stpcpy(attempt.name, name);
    return weft_find_name(name, weft_own_backends) >= 0 ||
           (weft_backend_entry(name, "library", &library) == WEFT_OK && library) ||
           weft_find_plugin(&attempt) == WEFT_OK;
}

/* One file may serve machines with different plugins, so an unknown section is an error only if it is a plain slip. */
static weft_status check_key(const weft_entry *entry, void *context) {
    const weft_backend *backend = ((const weft_selection *)context)->backend;
    if (weft_is_slip(entry->section, backend->name) && !names_a_backend(entry->section))
        return weft_fail_at(entry->origin, "'%s' is in the section [%s], which no backend has; did you mean [%s]?",
                            entry->key, entry->section, backend->name);
    const char *const *declared = backend->plugin.settings;
    const char *keys[MOST_SUGGESTIONS + 3] = {"library", "device"};
    if (!weft_same_name(entry->section, backend->name) || weft_find_name(entry->key, keys) >= 0 ||
        weft_find_name(entry->key, declared) >= 0)
        return WEFT_OK;
    for (int i = 0; declared && declared[i] && i < MOST_SUGGESTIONS; i++)
        keys[2 + i] = declared[i];
    return weft_refuse_key(entry, keys);
}

/* A number too long to be an index, such as 4090, is part of a name. */
static bool is_index(const char *text) { return strlen(text) <= 2 && strspn(text, "0123456789") == strlen(text); }

/* In the order of weft_device_type. */
static const char *const types[] = {"default", "cpu", "gpu", "accelerator", NULL};

static bool matches(const char *wanted, int index, const weft_device_info *info) {
    int type = weft_find_name(wanted, types);
    if (type >= 0)
        return type == 0 ? (info->features & WEFT_FEATURE_DEFAULT) != 0 : info->type == (uint32_t)type;
    return is_index(wanted) ? strtol(wanted, NULL, 10) == index : weft_contains_name(info->name, wanted);
}

/* Takes device `index` if that is not negative, else the first that matches `setting`. */
static weft_status search_devices(int index, const weft_entry *setting, weft_selection *selection) {
    const weft_backend *backend = selection->backend;
    const char *wanted = setting ? setting->value : "gpu";
    char seen[WEFT_MESSAGE_BYTES / 2] = "";
    for (int i = 0; i < WEFT_MOST_DEVICES; i++) {
        weft_device_info info;
        weft_status status = weft_backend_describe(backend, i, &info);
        if (status == WEFT_ERROR_NO_DEVICE && i > 0)
            break;
        if (status != WEFT_OK)
            return status;
        bool found = index >= 0 ? i == index : matches(wanted, i, &info);
        if (found || i == 0)
            *selection = (weft_selection){backend, i, info};
        if (found)
            return WEFT_OK;
        weft_append(seen, sizeof seen, "%s%d: %s (%s)", i ? ", " : "", i, info.name,
                    info.type >= WEFT_DEVICE_CPU && info.type <= WEFT_DEVICE_ACCELERATOR ? types[info.type] : "other");
    }
    if (index >= 0)
        return weft_fail(WEFT_ERROR_NO_DEVICE, "backend '%s' has no device %d; it has %s", backend->name, index, seen);
    if (!setting || weft_same_name(wanted, "default"))
        return WEFT_OK;
    return weft_fail(WEFT_ERROR_NO_DEVICE, "backend '%s' has no device that matches '%s' (from %s); it has %s",
                     backend->name, wanted, setting->where, seen);
}

weft_status weft_backend_pick(const weft_backend *backend, int index, weft_selection *selection) {
    *selection = (weft_selection){.backend = backend};
    const weft_entry *setting;
    weft_status status = weft_backend_entry(backend->name, "device", &setting);
    if (status == WEFT_OK)
        status = weft_config_each(weft_config_files(), check_key, selection);
    return status == WEFT_OK ? search_devices(index, setting, selection) : status;
}
