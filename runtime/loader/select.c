/* Names, lists and `auto`. */
#include "runtime/loader/backend.h"

#include "runtime/base/error.h"
#include "runtime/config/log.h"

#include <string.h>
#include <weft/device.h>

typedef struct search {
    int index;
    weft_status (*accept)(const weft_selection *, void *context);
    void *context;
    bool has_alternative; /* to the backend that is being tried */
    int tried;
    weft_status status; /* what the failures so far have in common */
    char causes[WEFT_MESSAGE_BYTES];
} search;

static weft_status try_backend(const search *s, const char *request, bool gpu_only) {
    weft_attempt attempt;
    weft_selection selection;
    const weft_backend *backend = weft_backend_load(request, &attempt);
    weft_device_request wanted = {s->index, gpu_only, .thorough = s->has_alternative};
    weft_status status = backend ? weft_backend_pick(backend, wanted, &selection) : weft_last_status();
    return backend && status == WEFT_OK ? s->accept(&selection, s->context) : status;
}

/* Returns whether the search is over. Moving on from an invalid setting would hide it for good. */
static bool settles(search *s, const char *request, bool gpu_only) {
    weft_status status = try_backend(s, request, gpu_only);
    bool over = status == WEFT_OK || status == WEFT_ERROR_CONFIG;
    s->status = over || s->tried == 0 || status == s->status ? status : WEFT_ERROR_NO_DEVICE;
    if (over) {
        s->tried = 0;
        s->causes[0] = '\0';
    }
    if (status != WEFT_OK)
        weft_append(s->causes, sizeof s->causes, "%s%s", s->tried ? "\n  " : "", weft_last_error());
    if (!over)
        weft_note(WEFT_LOG_INFO, "skipped: %s", weft_last_error());
    s->tried++;
    return over;
}

static bool settles_automatically(search *s) {
    for (const char *const *name = weft_own_backends; *name; name++)
        if (settles(s, *name, weft_same_name(*name, "opencl")))
            return true;
    return false;
}

static void search_list(search *s, const char *backends) {
    char name[WEFT_NAME_BYTES + 1];
    while (weft_next_item(&backends, WEFT_NAME_SEPARATORS, name, sizeof name)) {
        bool is_auto = weft_same_name(name, "auto");
        s->has_alternative = is_auto || backends[strspn(backends, WEFT_NAME_SEPARATORS)] != '\0';
        if (is_auto ? settles_automatically(s) : settles(s, name, false))
            return;
    }
}

weft_status weft_select(const char *backends, int index, weft_status (*accept)(const weft_selection *, void *context),
                        void *context) {
    if (!backends)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the backend's name is NULL");
    if (index < WEFT_CONFIGURED_DEVICE)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the device index %d is negative", index);
    weft_runtime_settings settings;
    weft_status status = weft_config_runtime(&settings);
    if (status != WEFT_OK)
        return status;

    weft_saved_error saved;
    weft_error_save(&saved);
    /* The operation's name goes before the final message, not before each cause. */
    const char *operation = weft_operation_name;
    weft_operation_name = NULL;
    search s = {.index = index, .accept = accept, .context = context};
    if (weft_is_plugin_path(backends))
        settles(&s, backends, false);
    else
        search_list(&s, backends);
    weft_operation_name = operation;

    if (s.tried == 0)
        return weft_fail(WEFT_ERROR_ARGUMENT, "'%s' names no backend", backends);
    if (s.status == WEFT_OK)
        weft_error_restore(&saved);
    else if (s.tried == 1)
        weft_fail(s.status, "%s", s.causes);
    else
        weft_fail(s.status, "no backend of '%s' can be used:\n  %s", backends, s.causes);
    return s.status;
}
