/* What the fuzzers share. */
#ifndef WEFT_TESTS_FUZZ_H
#define WEFT_TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <weft/weft.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline _Noreturn void fuzz_fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: %s does not hold; the last error is %s: %s\n", file, line, condition,
            weft_status_name(weft_last_status()), weft_last_error());
    abort();
}
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

static inline void fuzz_use_cpu(void) {
    static const char *const settings[][3] = {{"runtime", "backend", "cpu"},
                                              {"runtime", "plugin_path", PLUGINS},
                                              {"runtime", "memory_limit", "16M"},
                                              {"cpu", "threads", "1"}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        REQUIRE(weft_configure(settings[i][0], settings[i][1], settings[i][2]) == WEFT_OK);
    REQUIRE(weft_current_device());
}

/* The path of a file in memory that holds these bytes until the next call. */
static inline const char *fuzz_file(const void *data, size_t size) {
    static char path[32];
    static int file = -1;
    if (file < 0) {
        file = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/dev/fd/%d", file);
    }
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return path;
}

#endif
