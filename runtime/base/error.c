#include "runtime/base/error.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Thread_local const char *weft_operation_name;

/* The message is on the heap so that the library's thread-local block stays small enough for the fast TLS model even
 * when the library is loaded with dlopen. */
static _Thread_local weft_status last_status;
static pthread_key_t message_key;
static pthread_once_t message_once = PTHREAD_ONCE_INIT;

static void create_message_key(void) { pthread_key_create(&message_key, free); }

static void record(weft_status status, const char *text) {
    pthread_once(&message_once, create_message_key);
    char *message = pthread_getspecific(message_key);
    if (!message) {
        message = malloc(WEFT_MESSAGE_BYTES);
        pthread_setspecific(message_key, message);
    }
    if (message)
        snprintf(message, WEFT_MESSAGE_BYTES, "%s", text);
    last_status = status;
}

weft_status weft_vfail(weft_status status, const char *format, va_list arguments) {
    char text[WEFT_MESSAGE_BYTES];
    int used = weft_operation_name ? snprintf(text, sizeof text, "%s: ", weft_operation_name) : 0;
    vsnprintf(text + used, sizeof text - (size_t)used, format, arguments);
    record(status, text);
    return status;
}

weft_status(weft_fail)(weft_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    weft_vfail(status, format, arguments);
    va_end(arguments);
    return status;
}

weft_status(weft_failed)(void) {
    return last_status != WEFT_OK ? last_status : weft_fail(WEFT_ERROR_ARGUMENT, "an argument is NULL");
}

void *weft_allocate(size_t bytes) {
    void *memory = calloc(1, bytes ? bytes : 1);
    return memory ? memory : weft_fail_null(WEFT_ERROR_MEMORY, "out of host memory for %zu bytes", bytes);
}

void weft_error_save(weft_saved_error *saved) {
    saved->status = last_status;
    saved->message[0] = '\0';
    if (last_status != WEFT_OK)
        stpcpy(saved->message, weft_last_error());
}

void weft_error_restore(const weft_saved_error *saved) { record(saved->status, saved->message); }

const char *weft_last_error(void) {
    if (last_status == WEFT_OK)
        return "";
    const char *message = pthread_getspecific(message_key);
    return message ? message : weft_status_name(last_status);
}

const char *weft_last_cause(void) {
    const char *message = weft_last_error(), *name = weft_operation_name ? weft_operation_name : "";
    size_t length = strlen(name);
    return strncmp(message, name, length) == 0 && message[length] == ':' ? message + length + 2 : message;
}

weft_status weft_set_error(weft_status status, const char *message) {
    if (status == WEFT_OK || !message)
        return weft_fail(WEFT_ERROR_ARGUMENT, "set_error: an error needs a status other than WEFT_OK, and a message");
    return weft_fail(status, "%s", message);
}

weft_status weft_last_status(void) { return last_status; }

const char *weft_status_name(weft_status status) {
    switch (status) {
#define NAME_CASE(number, NAME, meaning) \
    case WEFT_##NAME: return "WEFT_" #NAME;
        WEFT_STATUS_TABLE(NAME_CASE)
    }
    return "an unknown status";
}

#define VERSION_TEXT(major, minor, patch) #major "." #minor "." #patch
#define EXPANDED_VERSION_TEXT(...) VERSION_TEXT(__VA_ARGS__)
const char *weft_version(void) {
    return EXPANDED_VERSION_TEXT(WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH);
}

weft_text weft_dims_text(weft_dims dims) {
    weft_text result = {"("};
    size_t used = 1;
    for (int i = 0; i < dims.count && i < WEFT_MAX_RANK; i++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64, i ? ", " : "",
                                 dims.values[i]);
    snprintf(result.text + used, sizeof result.text - used, dims.count == 1 ? ",)" : ")");
    return result;
}
