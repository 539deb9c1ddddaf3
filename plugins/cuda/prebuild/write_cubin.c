/* write_cubin NVRTC ARCHITECTURE TEXT FILE: compiles a kernel just as the plugin would, and writes a C file that
 * defines it as cuda_prebuilt_ARCHITECTURE. That is empty if the library cannot be used, or does not know the
 * architecture. */
#include "platform/shared_library.h"
#include "plugins/cuda/compiler.h"
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *nvrtc_file;
static char failure[4096];

__attribute__((format(printf, 3, 4))) static weft_status fail(const weft_host *host, weft_status status,
                                                              const char *format, ...) {
    (void)host;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure, sizeof failure, format, arguments);
    va_end(arguments);
    return status;
}

static void ignore(const weft_host *host, weft_log_level level, const char *format, ...) {
    (void)host, (void)level, (void)format;
}

static const char *setting(const weft_host *host, const char *key) {
    (void)host, (void)key;
    return nvrtc_file;
}

/* From malloc, or NULL. */
static char *read_text(const char *file) {
    FILE *in = fopen(file, "r");
    char *text = NULL;
    size_t room = 0;
    bool is_read = in && getdelim(&text, &room, '\0', in) > 0;
    if (in)
        fclose(in);
    if (!is_read)
        free(text);
    return is_read ? text : NULL;
}

static bool write_definition(const char *file, int architecture, const char *compiler, const unsigned char *cubin,
                             size_t bytes) {
    FILE *out = fopen(file, "w");
    if (!out)
        return false;
    fputs("#include \"plugins/cuda/prebuilt.h\"\nstatic _Alignas(16) const char cubin[] = \"", out);
    for (size_t i = 0; i < bytes; i++)
        fprintf(out, "\\%o%s", cubin[i], i % 32 == 31 ? "\"\n\"" : "");
    fprintf(out, "\";\nconst cuda_prebuilt cuda_prebuilt_%d = {%d, \"%s\", cubin, %zu};\n", architecture, architecture,
            compiler, bytes);
    bool is_written = !ferror(out);
    return fclose(out) == 0 && is_written;
}

int main(int argc, char **argv) {
    static const weft_host host = {WEFT_TABLE_HEADER(weft_host), .fail = fail, .log = ignore, .setting = setting};
    char *text = argc == 5 ? read_text(argv[3]) : NULL;
    if (!text)
        return EXIT_FAILURE;
    nvrtc_file = argv[1];
    int architecture = (int)strtol(argv[2], NULL, 10);
    char compiler[WEFT_BUILD_ID_BYTES] = "";
    void *cubin = NULL;
    size_t bytes = 0;
    cuda_target target;
    if (cuda_choose_target(&host, architecture, INT_MAX, &target) == WEFT_OK && !target.is_ptx) {
        weft_shared_build_id((const void *)target.compiler->call.nvrtcVersion, compiler);
        weft_gpu_source source = {.text = text, .entry = "weft_main", .exact = true};
        if (cuda_compile(&host, &target, &source, &cubin, &bytes) != WEFT_OK)
            fprintf(stderr, "warning: the interpreter kernel for sm_%d is left out: %s\n", architecture, failure);
    }
    bool is_written = write_definition(argv[4], architecture, compiler, cubin, cubin ? bytes : 0);
    free(cubin);
    free(text);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
