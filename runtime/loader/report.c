/* weft_inspect: the facts behind `weft devices` and `weft doctor`. */
#include "runtime/base/sized.h"
#include "runtime/loader/backend.h"

#include "platform/environment.h"
#include "platform/files.h"
#include "platform/fork.h"
#include "runtime/base/error.h"
#include "runtime/loader/disk_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/device.h>

typedef struct block {
    struct block *next;
    max_align_t data[];
} block;

/* A report and its memory. The lists are const only to the caller. */
typedef struct builder {
    weft_report report;
    block *blocks;
    bool out_of_memory;
    const weft_files *files;
    weft_runtime_settings settings;
} builder;

static void *copy(builder *b, const void *data, size_t bytes) {
    block *fresh = malloc(sizeof *fresh + bytes);
    if (!fresh) {
        b->out_of_memory = true;
        return NULL;
    }
    fresh->next = b->blocks;
    b->blocks = fresh;
    return memcpy(fresh->data, data, bytes);
}

static const char *copy_text(builder *b, const char *text) {
    const char *kept = copy(b, text, strlen(text) + 1);
    return kept ? kept : "";
}

/* Links a copy of `item` into the list at `head`, before the first element `at` that fails `precedes`. */
#define INSERT(b, type, head, item, precedes) \
    do { \
        const type **link = &(head); \
        for (const type *at; (at = *link) && (precedes);) \
            link = &((type *)at)->next; \
        (item).next = *link; \
        const type *kept = copy(b, &(item), sizeof(item)); \
        *link = kept ? kept : *link; \
    } while (0)

__attribute__((format(printf, 2, 3))) static void add_warning(builder *b, const char *format, ...) {
    char message[WEFT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    weft_warning_report warning = {.message = copy_text(b, message)};
    INSERT(b, weft_warning_report, b->report.warnings, warning, true);
}

static void add_place(builder *b, weft_place_kind kind, const char *path, bool found) {
    weft_place_report place = {.kind = kind, .path = copy_text(b, path), .found = found};
    INSERT(b, weft_place_report, b->report.places, place, true);
}

static bool stands_before(const char *section, const char *other) {
    if (strcmp(section, WEFT_RUNTIME_SECTION) == 0)
        return true;
    return strcmp(other, WEFT_RUNTIME_SECTION) != 0 && strcmp(section, other) <= 0;
}

static void add_setting(builder *b, const char *section, const char *key) {
    const weft_entry *entry;
    if (weft_config_find(b->files, section, key, &entry) != WEFT_OK || !entry)
        return;
    for (const weft_setting_report *old = b->report.settings; old; old = old->next)
        if (weft_entry_is(entry, old->section, old->key))
            return;
    weft_setting_report setting = {.section = copy_text(b, entry->section),
                                   .key = copy_text(b, entry->key),
                                   .value = copy_text(b, entry->value),
                                   .source = entry->origin.source,
                                   .origin = copy_text(b, entry->origin.name),
                                   .line = entry->origin.line};
    INSERT(b, weft_setting_report, b->report.settings, setting, stands_before(at->section, entry->section));
}

static weft_status add_entry(const weft_entry *entry, void *context) {
    add_setting(context, entry->section, entry->key);
    return WEFT_OK;
}

static const char *advise(const weft_backend_report *backend, const weft_attempt *attempt) {
    if (backend->status == WEFT_OK)
        return "";
    if (attempt->advice)
        return attempt->advice;
    if (backend->status == WEFT_ERROR_CONFIG)
        return "Correct that setting.";
    if (strstr(backend->error, WEFT_CANNOT_RUN))
        return strcmp(backend->name, "cuda") == 0
                   ? "Install a CUDA toolkit that suits the GPU and its driver, or set nvrtc to its libnvrtc."
                   : "Update or reinstall the device's driver.";
    if (backend->devices && backend->status == WEFT_ERROR_NO_DEVICE)
        return "Set device to one of those listed, or remove the setting.";
    if (strcmp(backend->name, "cuda") == 0)
        return "With an NVIDIA GPU, install its driver until nvidia-smi lists it, and check CUDA_VISIBLE_DEVICES.";
    if (strcmp(backend->name, "opencl") == 0)
        return "Install the OpenCL driver of your GPU, or PoCL for the processor, until clinfo lists it.";
    return "Check that the device is present, that its driver is installed, and that this user may use it.";
}

/* A device that cannot run kernels is left out, with a warning unless the backend's error tells of it. */
static void add_devices(builder *b, weft_backend_report *report, const weft_backend *backend, bool thorough) {
    weft_selection one = {.backend = backend};
    for (; one.index < WEFT_MOST_DEVICES && weft_backend_describe(backend, one.index, &one.info) == WEFT_OK;
         one.index++) {
        if (weft_backend_check(&one, thorough) == WEFT_ERROR_NO_DEVICE) {
            if (!strstr(report->error, weft_last_error()))
                add_warning(b, "%s", weft_last_error());
            continue;
        }
        weft_device_report device = {.index = one.index, .info = copy(b, &one.info, sizeof one.info)};
        INSERT(b, weft_device_report, report->devices, device, true);
    }
}

static bool is_asked_for(const builder *b, const char *backend) {
    char name[WEFT_NAME_BYTES];
    for (const char *cursor = b->settings.backend; weft_next_item(&cursor, WEFT_NAME_SEPARATORS, name, sizeof name);)
        if (weft_same_name(name, backend))
            return true;
    return false;
}

static const weft_backend_report *find_backend(const builder *b, const char *name) {
    const weft_backend_report *found = b->report.backends;
    while (found && strcmp(found->name, name) != 0)
        found = found->next;
    return found;
}

static void add_backend(const char *name, void *context) {
    builder *b = context;
    if (find_backend(b, name) || strcmp(name, WEFT_RUNTIME_SECTION) == 0 || strcmp(name, "auto") == 0)
        return;
    weft_attempt attempt;
    weft_selection selection = {.index = -1};
    const weft_backend *backend = weft_backend_load(name, &attempt);
    weft_device_request request = {WEFT_CONFIGURED_DEVICE, .thorough = is_asked_for(b, name)};
    weft_status status = backend ? weft_backend_pick(backend, request, &selection) : weft_last_status();
    weft_backend_report report = {.name = copy_text(b, name),
                                  .path = copy_text(b, attempt.path),
                                  .abi_major = attempt.header.major,
                                  .abi_minor = attempt.header.minor,
                                  .configured_device = status == WEFT_OK ? selection.index : -1,
                                  .status = status,
                                  .error = status == WEFT_OK ? "" : copy_text(b, weft_last_error())};
    add_setting(b, name, "library");
    add_setting(b, name, "device");
    if (backend) {
        add_devices(b, &report, backend, request.thorough);
        for (const char *const *key = backend->plugin.settings; key && *key; key++)
            add_setting(b, name, *key);
    }
    report.advice = advise(&report, &attempt);
    INSERT(b, weft_backend_report, b->report.backends, report, strcmp(at->name, name) < 0);
}

static weft_status add_section(const weft_entry *entry, void *context) {
    add_backend(entry->section, context);
    return WEFT_OK;
}

static void add_backends(builder *b) {
    for (const char *const *name = weft_own_backends; *name; name++)
        add_backend(*name, b);
    weft_each_plugin_name(&b->settings, add_backend, b);
    weft_config_each(b->files, add_section, b);
    char name[WEFT_NAME_BYTES];
    for (const char *cursor = b->settings.backend; weft_next_item(&cursor, WEFT_NAME_SEPARATORS, name, sizeof name);)
        add_backend(name, b);
}

static void add_folders(builder *b) {
    char folder[PATH_MAX];
    for (const char *cursor = b->settings.plugin_path; weft_next_plugin_folder(&cursor, folder);)
        add_place(b, WEFT_PLACE_PLUGINS, folder, weft_can_enter_folder(folder));
    const char *cache = b->settings.cache_dir;
    if (!cache)
        return;
    add_place(b, WEFT_PLACE_CACHE, cache, weft_path_exists(cache));
    const char *obstacle = weft_disk_cache_obstacle(cache);
    if (obstacle)
        add_warning(b, "kernels are not stored in the cache %s: %s", cache, obstacle);
}

/* Whether `variable` sets this key. If it only nearly does, the key's own variable goes into `meant`. */
static bool sets_key(const char *variable, const char *section, const char *key, char *meant) {
    char name[WEFT_VARIABLE_BYTES];
    weft_variable_name(section, key, name);
    size_t prefix = strlen("WEFT_");
    if (weft_same_name(variable, name) || weft_misspells(variable + prefix, name + prefix) ||
        weft_same_name(variable + prefix, key) ||
        (weft_starts_with(variable, "WEFT_RUNTIME_") && weft_same_name(variable + strlen("WEFT_RUNTIME_"), key)))
        memcpy(meant, name, sizeof name);
    return strcmp(variable, name) == 0;
}

static bool sets_one_of(const char *variable, const char *section, const char *const *keys, char *meant) {
    for (; keys && *keys; keys++)
        if (sets_key(variable, section, *keys, meant))
            return true;
    return false;
}

/* Adds the setting, if `variable` belongs to the section of a plugin that takes any key. */
static bool adds_passed_setting(builder *b, const char *variable, const weft_backend *backend) {
    char prefix[WEFT_VARIABLE_BYTES], key[WEFT_NAME_BYTES];
    weft_variable_name(backend->name, "", prefix);
    if (!weft_takes_any_key(backend) || !weft_starts_with(variable, prefix) ||
        !weft_read_name(variable + strlen(prefix), key))
        return false;
    add_setting(b, backend->name, key);
    return true;
}

/* A misspelt variable cannot be an error, because other programs may have variables that start with WEFT_. */
static void check_variable(builder *b, const char *variable) {
    char meant[WEFT_VARIABLE_BYTES] = "";
    if (sets_key(variable, WEFT_RUNTIME_SECTION, "config", meant) ||
        sets_one_of(variable, WEFT_RUNTIME_SECTION, weft_runtime_keys, meant))
        return;
    for (const weft_backend_report *report = b->report.backends; report; report = report->next) {
        weft_attempt attempt;
        const weft_backend *backend = report->abi_major ? weft_backend_load(report->name, &attempt) : NULL;
        if (sets_one_of(variable, report->name, (const char *const[]){"library", "device", NULL}, meant) ||
            (backend && (sets_one_of(variable, report->name, backend->plugin.settings, meant) ||
                         adds_passed_setting(b, variable, backend))))
            return;
    }
    if (meant[0])
        add_warning(b, "the variable %s has no effect; did you mean %s?", variable, meant);
}

typedef struct variable_visitor {
    builder *b;
    void (*visit)(builder *b, const char *variable);
} variable_visitor;

static void visit_if_ours(const char *pair, void *context) {
    const variable_visitor *v = context;
    char variable[WEFT_VARIABLE_BYTES];
    snprintf(variable, sizeof variable, "%.*s", (int)strcspn(pair, "="), pair);
    if (weft_starts_with(variable, "WEFT_") && weft_environment(variable))
        v->visit(v->b, variable);
}

static void each_variable(builder *b, void (*visit)(builder *b, const char *variable)) {
    weft_each_variable(visit_if_ours, &(variable_visitor){b, visit});
}

/* WEFT_NAME_LIBRARY alone is enough to make a backend. */
static void add_backend_of_variable(builder *b, const char *variable) {
    int length = (int)strlen(variable) - (int)strlen("WEFT__LIBRARY");
    if (length <= 0 || !weft_ends_with(variable, "_LIBRARY"))
        return;
    char section[WEFT_VARIABLE_BYTES], name[WEFT_NAME_BYTES];
    snprintf(section, sizeof section, "%.*s", length, variable + strlen("WEFT_"));
    if (weft_read_name(section, name))
        add_backend(name, b);
}

static weft_status note_choice(const weft_selection *selection, void *context) {
    builder *b = context;
    weft_status status = weft_backend_check(selection, true);
    if (status != WEFT_OK)
        return status;
    b->report.backend = selection->backend->name;
    b->report.device = selection->index;
    return WEFT_OK;
}

static void fill(builder *b) {
    weft_files partial = {0};
    b->report = (weft_report){.error = "", .backend = "", .device = -1};
    b->files = weft_config_files();
    bool valid = b->files && weft_config_runtime(&b->settings) == WEFT_OK;
    b->report.status =
        valid ? weft_select(b->settings.backend, WEFT_CONFIGURED_DEVICE, note_choice, b) : weft_last_status();
    if (b->report.status != WEFT_OK)
        b->report.error = copy_text(b, weft_last_error());
    if (!b->files) {
        weft_files_read(&partial);
        b->files = &partial;
    }

    for (const weft_searched *place = b->files->searched; place; place = place->next) {
        add_place(b, place->kind, place->path, place->found);
        if (place->refusal[0])
            add_warning(b, "%s is ignored: %s", place->path, place->refusal);
    }
    for (const char *const *key = weft_runtime_keys; *key; key++)
        add_setting(b, WEFT_RUNTIME_SECTION, *key);
    weft_config_each(b->files, add_entry, b);
    if (valid) {
        add_folders(b);
        add_backends(b);
        each_variable(b, add_backend_of_variable);
    }
    each_variable(b, check_variable);
    if (weft_has_raised_privileges())
        add_warning(b, "this process has raised privileges, so it ignores the environment and the user's file");
    b->files = NULL;
    weft_files_release(&partial);
}

weft_report *weft_inspect(void) {
    builder *b = weft_allocate(sizeof *b);
    if (!b)
        return NULL;
    weft_saved_error saved;
    weft_error_save(&saved);
    fill(b);
    weft_error_restore(&saved);
    if (!b->out_of_memory)
        return &b->report;
    weft_report_release(&b->report);
    return weft_fail_null(WEFT_ERROR_MEMORY, "weft_inspect: out of host memory");
}

bool weft_inspect_library(const char *name, int index, weft_library_info *info) {
    if (!name || index < 0)
        return weft_fail(WEFT_ERROR_ARGUMENT, "inspect_library: the backend is NULL, or the index is negative"), false;
    size_t size = weft_sized_check(info, sizeof *info, "weft_library_info");
    if (size == 0)
        return false;
    weft_saved_error saved;
    weft_error_save(&saved);
    weft_attempt attempt;
    const weft_backend *backend = weft_backend_load(name, &attempt);
    const weft_libraries_extension *libraries =
        backend ? weft_backend_extension(backend, WEFT_EXTENSION_LIBRARIES, sizeof *libraries) : NULL;
    weft_host_context host;
    weft_host_init(&host, backend);
    weft_library_info whole = {.size = sizeof whole};
    weft_hold_forks(true);
    bool exists = libraries && libraries->probe(&host.table, index, &whole);
    weft_hold_forks(false);
    if (exists)
        weft_sized_write(info, size, &whole);
    weft_error_restore(&saved);
    return exists;
}

void weft_report_release(weft_report *report) {
    if (!report)
        return;
    builder *b = (builder *)report;
    for (block *next; b->blocks; b->blocks = next) {
        next = b->blocks->next;
        free(b->blocks);
    }
    free(b);
}
