/* Any bytes as a configuration file, and as the value of each key in a variable or a call. */
#include "runtime/config/files.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void check_refusal(const char *origin) {
    REQUIRE(weft_last_status() == WEFT_ERROR_CONFIG && weft_starts_with(weft_last_error(), origin));
}

/* Nothing that picks the code to load may depend on the working directory later, or spell a path as a name. */
static void check_entry(const weft_entry *entry) {
    bool runtime = strcmp(entry->section, WEFT_RUNTIME_SECTION) == 0;
    REQUIRE(!strpbrk(entry->section, "/.") && !strpbrk(entry->key, "/."));
    if (runtime && weft_same_name(entry->key, "backend"))
        REQUIRE(!strpbrk(entry->value, "/."));
    if (weft_same_name(entry->key, runtime ? "plugin_path" : "library"))
        for (const char *path = entry->value; *path; path += strcspn(path, "\n"), path += *path != '\0')
            REQUIRE(*path == '/');
}

static void try_value(const char *section, const char *key, const char *value) {
    weft_entry *entry = weft_entry_make(section, key, value, (weft_origin){WEFT_SOURCE_API, "the fuzzer", 0});
    if (entry)
        check_entry(entry);
    else
        check_refusal("the fuzzer");
    free(entry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    weft_files files = {0};
    if (weft_ini_read(path, &files.entries) != WEFT_OK)
        check_refusal(path);
    for (const weft_entry *entry = files.entries; entry; entry = entry->next)
        check_entry(entry);
    weft_files_release(&files);

    char *text = calloc(size + 1, 1);
    memcpy(text, data, size);
    for (const char *const *key = weft_runtime_keys; *key; key++)
        try_value(WEFT_RUNTIME_SECTION, *key, text);
    try_value("acme", "library", text);
    try_value("acme", text, text);
    try_value(text, "device", "0");
    free(text);
    return 0;
}
