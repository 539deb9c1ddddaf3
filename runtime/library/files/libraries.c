/* Loads libzip, jansson, libpng and libjpeg on first use.
 *
 * Only bare sonames are opened, which the system's own search resolves as it would for a library that libweft linked.
 * No setting, file or working folder can therefore choose the code that runs. */
#include "platform/library_files.h"
#include "platform/shared_library.h"
#include "runtime/api/primitives.h"
#include "runtime/library/files/jpeg_api.h"
#include "runtime/library/files/json_api.h"
#include "runtime/library/files/png_api.h"
#include "runtime/library/files/zip_api.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { CAUSE_BYTES = 512 };

typedef struct library {
    const char *title, *format, *package;
    const char *sonames[3];     /* tried in turn; ends in NULL */
    const char *const *symbols; /* in the order of the table; ends in NULL */
    size_t table_bytes;
    void *_Atomic table; /* NULL until it is loaded */
} library;

/* Fills `table` with the address of each symbol, or writes why that cannot be done. */
static weft_status open_file(const library *wanted, const char *file, void **table, char cause[CAUSE_BYTES]) {
    errno = 0;
    void *handle = weft_shared_open(file);
    if (!handle) {
        weft_status status = weft_system_status(errno, WEFT_ERROR_UNSUPPORTED);
        const char *failure = weft_shared_failure();
        snprintf(cause, CAUSE_BYTES, "%s", failure ? failure : file);
        return status;
    }
    for (size_t i = 0; wanted->symbols[i]; i++) {
        table[i] = weft_shared_symbol(handle, wanted->symbols[i]);
        if (!table[i]) {
            snprintf(cause, CAUSE_BYTES, "%s has no function %s", file, wanted->symbols[i]);
            weft_shared_close(handle);
            return WEFT_ERROR_UNSUPPORTED;
        }
    }
    return WEFT_OK;
}

static weft_status open_any(const library *wanted, void **table) {
    char causes[2 * CAUSE_BYTES + 2] = "", cause[CAUSE_BYTES];
    for (size_t i = 0; wanted->sonames[i]; i++) {
        weft_status status = open_file(wanted, wanted->sonames[i], table, cause);
        if (status == WEFT_OK)
            return WEFT_OK;
        if (status == WEFT_ERROR_MEMORY)
            return weft_fail(status, "out of host memory for loading %s", wanted->title);
        size_t used = strlen(causes);
        snprintf(causes + used, sizeof causes - used, "%s%s", i ? "; " : "", cause);
    }
    return weft_fail(WEFT_ERROR_UNSUPPORTED, "%s files need %s: install the package %s (%s)", wanted->format,
                     wanted->title, wanted->package, causes);
}

/* Threads that race each make a table, and the first to finish publishes its own, so a fork finds no lock held. A
 * failure is not remembered: a program that is running can use the library once it has been installed. */
static const void *load(library *wanted) {
    void *published = atomic_load(&wanted->table);
    if (published)
        return published;
    void **table = weft_allocate(wanted->table_bytes);
    if (table && open_any(wanted, table) == WEFT_OK &&
        atomic_compare_exchange_strong(&wanted->table, &published, table))
        return table;
    free(table);
    return published;
}

const weft_zip_api *weft_load_zip(void) {
#define ZIP_SYMBOL(result, name, parameters) "zip_" #name,
    static const char *const symbols[] = {WEFT_ZIP_FUNCTIONS(ZIP_SYMBOL) NULL};
    static library zip = {.title = "libzip",
                          .format = ".npz",
                          .package = "libzip4, libzip4t64, libzip5 or libzip, whichever the system has",
                          .sonames = {WEFT_ZIP_FILES},
                          .symbols = symbols,
                          .table_bytes = sizeof(weft_zip_api)};
    return load(&zip);
}

const weft_json_api *weft_load_json(void) {
#define JSON_SYMBOL(result, name, parameters) "json_" #name,
    static const char *const symbols[] = {WEFT_JSON_FUNCTIONS(JSON_SYMBOL) NULL};
    static library json = {.title = "jansson",
                           .format = ".safetensors",
                           .package = "libjansson4 or jansson, whichever the system has",
                           .sonames = {WEFT_JANSSON_FILES},
                           .symbols = symbols,
                           .table_bytes = sizeof(weft_json_api)};
    return load(&json);
}

#ifdef WEFT_HAS_PNG
const weft_png_api *weft_load_png(void) {
#define PNG_SYMBOL(name) "png_" #name,
    static const char *const symbols[] = {WEFT_PNG_FUNCTIONS(PNG_SYMBOL) NULL};
    static library png = {.title = "libpng",
                          .format = "PNG",
                          .package = "libpng16-16, libpng16-16t64 or libpng, whichever the system has",
                          .sonames = {WEFT_PNG_FILES},
                          .symbols = symbols,
                          .table_bytes = sizeof(weft_png_api)};
    return load(&png);
}
#endif

#ifdef WEFT_HAS_JPEG
const weft_jpeg_api *weft_load_jpeg(void) {
#define JPEG_SYMBOL(name) "jpeg_" #name,
    static const char *const symbols[] = {WEFT_JPEG_FUNCTIONS(JPEG_SYMBOL) NULL};
    static library jpeg = {.title = "libjpeg",
                           .format = "JPEG",
                           .package = WEFT_JPEG_PACKAGES,
                           .sonames = {WEFT_JPEG_SONAMES},
                           .symbols = symbols,
                           .table_bytes = sizeof(weft_jpeg_api)};
    return load(&jpeg);
}
#endif
