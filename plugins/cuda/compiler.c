#include "plugins/cuda/compiler.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
/* clang-format on */

static struct { FUNCTIONS(WEFT_VENDOR_POINTER) } nvrtc;

const weft_vendor cuda_nvrtc = {
    .title = "NVRTC",
    .setting = "nvrtc",
    .sonames = WEFT_VENDOR_LIST("libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so"),
    .symbols = (const char *const[]){FUNCTIONS(WEFT_VENDOR_NAME) NULL},
    .without = "the backend cannot be used"};

/* Contracting a * b + c would let fusion change a result. */
static const char exact[] = "--fmad=false";

static int version(void) {
    int major = 0, minor = 0;
    nvrtc.nvrtcVersion(&major, &minor);
    return major * 100 + minor;
}

weft_status cuda_compiler_open(const weft_host *host, char *identity, size_t room) {
    static weft_library library;
    weft_status status = weft_vendor_load(host, &cuda_nvrtc, &library, &nvrtc);
    if (status == WEFT_OK)
        snprintf(identity, room, "NVRTC %d %s", version(), exact);
    return status == WEFT_ERROR_UNSUPPORTED ? host->fail(host, WEFT_ERROR_PLUGIN, "%s", library.text) : status;
}

static weft_status fail(const weft_host *host, const weft_gpu_source *source, nvrtcProgram program, nvrtcResult code) {
    size_t bytes = 0;
    char *log = program && nvrtc.nvrtcGetProgramLogSize(program, &bytes) == NVRTC_SUCCESS ? calloc(bytes + 1, 1) : NULL;
    if (log)
        nvrtc.nvrtcGetProgramLog(program, log);
    weft_status status = code == NVRTC_ERROR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY
                         : source->options                 ? WEFT_ERROR_BUILD
                                                           : WEFT_ERROR_DEVICE;
    host->fail(host, status, "NVRTC failed to build the kernel %s: %s\n%s", source->entry,
               nvrtc.nvrtcGetErrorString(code), log ? log : "");
    free(log);
    return status;
}

static nvrtcResult compile(nvrtcProgram program, int architecture, const weft_gpu_source *source) {
    char target[32];
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
    char *words = strdup(source->options ? source->options : ""), *rest = NULL;
    const char **options = words ? malloc((strlen(words) + 4) * sizeof *options) : NULL;
    nvrtcResult code = NVRTC_ERROR_OUT_OF_MEMORY;
    if (options) {
        int count = 0;
        options[count++] = target;
        options[count++] = "--disable-warnings";
        if (source->exact)
            options[count++] = exact;
        /* This one, new in 12.4, saves time by leaving out textures and the device runtime. */
        if (!source->options && version() >= 1204)
            options[count++] = "--minimal";
        for (char *word = strtok_r(words, " \t\n", &rest); word; word = strtok_r(NULL, " \t\n", &rest))
            options[count++] = word;
        code = nvrtc.nvrtcCompileProgram(program, count, options);
    }
    free(options);
    free(words);
    return code;
}

weft_status cuda_compile(const weft_host *host, int architecture, const weft_gpu_source *source, void **cubin,
                         size_t *bytes) {
    nvrtcProgram program = NULL;
    *cubin = NULL;
    nvrtcResult code = nvrtc.nvrtcCreateProgram(&program, source->text, "weft.cu", 0, NULL, NULL);
    if (code == NVRTC_SUCCESS)
        code = compile(program, architecture, source);
    if (code == NVRTC_SUCCESS)
        code = nvrtc.nvrtcGetCUBINSize(program, bytes);
    if (code == NVRTC_SUCCESS)
        code = (*cubin = malloc(*bytes)) ? nvrtc.nvrtcGetCUBIN(program, *cubin) : NVRTC_ERROR_OUT_OF_MEMORY;
    weft_status status = code == NVRTC_SUCCESS ? WEFT_OK : fail(host, source, program, code);
    if (program)
        nvrtc.nvrtcDestroyProgram(&program);
    if (status != WEFT_OK) {
        free(*cubin);
        *cubin = NULL;
    }
    return status;
}
