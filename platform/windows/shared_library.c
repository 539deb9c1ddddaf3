/* Windows would look for a DLL in the working folder too, where anyone may have put one. So each load here names the
 * places to look in. */
#include "platform/shared_library.h"

#include "platform/environment.h"
#include "platform/files.h"
#include "platform/system.h"
#include "platform/windows/wide.h"
#include <errno.h>
#include <psapi.h>

static _Thread_local char failure[PATH_MAX + 256];
static _Thread_local bool has_failed;

static HMODULE load(const char *file) {
    wchar_t wide[PATH_MAX];
    bool is_bare = !strpbrk(file, WEFT_SLASHES);
    if (!(is_bare ? weft_to_wide(wide, PATH_MAX, file) : weft_to_wide_path(wide, file)))
        return NULL;
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* or a damaged file would open a dialog */
    HMODULE library =
        LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (is_bare ? 0 : LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR));
    DWORD error = GetLastError();
    SetThreadErrorMode(mode, NULL);
    SetLastError(error);
    return library;
}

/* Writes the first file of that name in a folder of PATH. Folders that depend on the working one do not count. */
static bool find_in_path(char *path, const char *name) {
    for (const char *next = weft_environment("PATH"); next && *next; next += strspn(next, ";\"")) {
        int length = (int)strcspn(next, ";\"");
        if (weft_is_absolute_path(next) && snprintf(path, PATH_MAX, "%.*s/%s", length, next, name) < PATH_MAX &&
            weft_path_exists(path))
            return true;
        next += length;
    }
    return false;
}

static void note_failure(const char *file, DWORD error) {
    wchar_t wide[200] = L"";
    char words[600] = "";
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, NULL,
                   error, 0, wide, sizeof wide / sizeof *wide, NULL);
    weft_from_wide(words, sizeof words, wide);
    if (error == ERROR_MOD_NOT_FOUND && strpbrk(file, WEFT_SLASHES) && weft_path_exists(file))
        snprintf(failure, sizeof failure, "a DLL that %s needs was not found", file);
    else
        snprintf(failure, sizeof failure, "%s: %.200s(Windows error %lu)", file, words, error);
    has_failed = true;
    SetLastError(error);
    weft_last_errno();
}

void weft_shared_hold_forks_by(weft_fork_holder *hold) { (void)hold; }

void *weft_shared_open(const char *file) {
    char path[PATH_MAX];
    HMODULE library = load(file);
    DWORD error = GetLastError();
    if (!library && error == ERROR_MOD_NOT_FOUND && !strpbrk(file, WEFT_SLASHES) && find_in_path(path, file)) {
        library = load(file = path);
        error = GetLastError();
    }
    if (!library)
        note_failure(file, error);
    return library;
}

void *weft_shared_open_if_loaded(const char *file, bool *is_unfit) {
    wchar_t wide[PATH_MAX];
    HMODULE library = NULL;
    *is_unfit = false;
    if (strpbrk(file, WEFT_SLASHES) ? weft_to_wide_path(wide, file) : weft_to_wide(wide, PATH_MAX, file))
        GetModuleHandleExW(0, wide, &library);
    return library;
}

const char *weft_shared_failure(void) {
    bool is_new = has_failed;
    has_failed = false;
    return is_new ? failure : NULL;
}

void *weft_shared_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

void weft_shared_close(void *library) { FreeLibrary(library); }

static HMODULE library_at(const void *address) {
    HMODULE library = NULL;
    if (address)
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                           address, &library);
    return library;
}

const char *weft_shared_file_of(const void *address) {
    HMODULE library = library_at(address);
    wchar_t wide[PATH_MAX];
    char path[PATH_MAX];
    DWORD length = library ? GetModuleFileNameW(library, wide, PATH_MAX) : 0;
    return length > 0 && length < PATH_MAX && weft_from_wide_path(path, wide) ? weft_intern(path) : NULL;
}

int weft_shared_count_before(const void *address) {
    HMODULE all[2048], library = library_at(address);
    DWORD bytes = 0;
    K32EnumProcessModules(GetCurrentProcess(), all, sizeof all, &bytes);
    int count = 0;
    while ((count + 1) * sizeof *all <= (bytes < sizeof all ? bytes : sizeof all) && all[count] != library)
        count++;
    return count;
}

void weft_shared_build_id(const void *address, char id[WEFT_BUILD_ID_BYTES]) { (void)address, id[0] = '\0'; }

/* The loader checks that itself. */
bool weft_shared_is_cut_short(const char *path) { return (void)path, false; }
