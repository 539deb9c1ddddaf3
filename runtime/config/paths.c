#include "runtime/config/paths.h"

#include "platform/files.h"
#include "platform/shared_library.h"
#include "runtime/config/text.h"

#include <stdio.h>
#include <string.h>

static char library_folder[PATH_MAX];

/* At load time, because the name that the library was loaded by may be relative to a directory that is later left. */
__attribute__((constructor)) static void find_library(void) {
    const char *file = weft_shared_file_of(library_folder);
    if (file && weft_real_path(library_folder, file))
        *strrchr(library_folder, '/') = '\0';
    else
        library_folder[0] = '\0';
}

bool weft_join_path(char *path, const char *folder, const char *name) {
    const char *slash = *name && !weft_ends_with(folder, "/") ? "/" : "";
    return snprintf(path, PATH_MAX, "%s%s%s", folder, slash, name) < PATH_MAX;
}

bool weft_resolve_path(char *path, const char *text, const char *folder) {
    char working[PATH_MAX];
    if (text[0] == '/') {
        folder = "/";
        text++;
    } else if (strcmp(text, "~") == 0 || weft_starts_with(text, "~/")) {
        folder = weft_environment("HOME");
        text += text[1] ? 2 : 1;
    } else if (!folder) {
        folder = weft_working_folder(working) ? working : NULL;
    }
    while (weft_starts_with(text, "./"))
        text += 2;
    return folder && folder[0] == '/' && weft_join_path(path, folder, text);
}

bool weft_user_path(char *path, const char *variable, const char *usual, const char *name) {
    char folder[PATH_MAX];
    const char *chosen = weft_environment(variable);
    /* XDG has a relative value ignored, which also keeps the working directory out. */
    return weft_resolve_path(folder, chosen && chosen[0] == '/' ? chosen : usual, NULL) &&
           weft_join_path(path, folder, name);
}

const char *weft_library_folder(void) { return library_folder; }

bool weft_installed_plugins(char *path) { return library_folder[0] && weft_join_path(path, library_folder, "weft"); }

bool weft_installed_etc(char *path) {
    char prefix[PATH_MAX];
    memcpy(prefix, library_folder, sizeof prefix);
    for (int level = 0; level < 2 && prefix[0]; level++) {
        char *last = strrchr(prefix, '/');
        bool found = strcmp(last, "/lib") == 0 || strcmp(last, "/lib64") == 0;
        *last = '\0';
        if (found)
            return weft_join_path(path, prefix, "etc");
    }
    return false;
}
