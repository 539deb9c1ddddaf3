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
        weft_find_name(entry->key, declared) >= 0 || weft_takes_any_key(backend))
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

typedef struct search {
    weft_device_request request;
    weft_selection *selection;
    char seen[WEFT_MESSAGE_BYTES / 2]; /* the devices that did not match */
    char refusals[WEFT_MESSAGE_BYTES]; /* why each that did cannot be used */
} search;

static weft_status examine(const search *s) {
    const weft_selection *selection = s->selection;
    if (s->request.gpu_only && selection->info.type != WEFT_DEVICE_GPU)
        return weft_fail(WEFT_ERROR_NO_DEVICE, "backend '%s': auto takes only a GPU, and %s is none",
                         selection->backend->name, selection->info.name);
    return s->request.index < 0 || s->request.thorough ? weft_backend_check(selection, s->request.thorough) : WEFT_OK;
}

/* Looks for a usable device with the wished index, or else among those that match `wanted` or, with `others`, those
 * that do not. Fails only if the search cannot go on. */
static weft_status search_devices(search *s, const char *wanted, bool others, bool *found) {
    weft_selection *selection = s->selection;
    const weft_device_info *info = &selection->info;
    for (int i = 0; i < WEFT_MOST_DEVICES; i++) {
        selection->index = i;
        weft_status status = weft_backend_describe(selection->backend, i, &selection->info);
        if (status != WEFT_OK)
            return status == WEFT_ERROR_NO_DEVICE && i > 0 ? WEFT_OK : status;
        if (s->request.index >= 0 ? i != s->request.index : matches(wanted, i, info) == others) {
            weft_append(s->seen, sizeof s->seen, "%s%d: %s (%s)", s->seen[0] ? ", " : "", i, info->name,
                        info->type >= WEFT_DEVICE_CPU && info->type <= WEFT_DEVICE_ACCELERATOR ? types[info->type]
                                                                                               : "other");
            continue;
        }
        status = examine(s);
        *found = status == WEFT_OK;
        if (status != WEFT_ERROR_NO_DEVICE)
            return status;
        weft_append(s->refusals, sizeof s->refusals, "%s%s", s->refusals[0] ? "\n  " : "", weft_last_error());
    }
    return WEFT_OK;
}

static weft_status pick_device(weft_device_request request, const weft_entry *setting, weft_selection *selection) {
    const char *name = selection->backend->name, *wanted = setting ? setting->value : "gpu";
    search s = {.request = request, .selection = selection};
    bool found = false, any_serves = request.index < 0 && (!setting || weft_same_name(wanted, "default"));
    weft_status status = search_devices(&s, wanted, false, &found);
    if (status == WEFT_OK && !found && any_serves)
        status = search_devices(&s, wanted, true, &found);
    if (status != WEFT_OK || found)
        return status;
    if (s.refusals[0])
        return weft_fail(WEFT_ERROR_NO_DEVICE, "%s", s.refusals);
    if (request.index >= 0 || !setting)
        return weft_fail(WEFT_ERROR_NO_DEVICE, "backend '%s' has no device %d; it has %s", name, request.index, s.seen);
    return weft_fail(WEFT_ERROR_NO_DEVICE, "backend '%s' has no device that matches '%s' (from %s); it has %s", name,
                     wanted, setting->where, s.seen);
}

weft_status weft_backend_pick(const weft_backend *backend, weft_device_request request, weft_selection *selection) {
    *selection = (weft_selection){.backend = backend};
    const weft_entry *setting;
    weft_status status = weft_backend_entry(backend->name, "device", &setting);
    if (status == WEFT_OK)
        status = weft_config_each(weft_config_files(), check_key, selection);
    return status == WEFT_OK ? pick_device(request, setting, selection) : status;
}
