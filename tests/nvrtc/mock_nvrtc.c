/* An NVRTC of version MAJOR.6 that knows the ARCHITECTURES, and makes empty modules. It writes a line to standard error
 * for each compile with a target. With MOCK_NO_BUILTINS every compile fails. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <nvrtc.h>
#pragma GCC diagnostic ignored "-Wunused-parameter"

static const int known[] = {ARCHITECTURES};

nvrtcResult nvrtcVersion(int *major, int *minor) {
    *major = MAJOR;
    *minor = 6;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    *count = sizeof known / sizeof *known;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *architectures) {
    memcpy(architectures, known, sizeof known);
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult code) { return "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE"; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *text, const char *name, int count,
                               const char *const *headers, const char *const *header_names) {
    *program = (nvrtcProgram)text;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) { return NVRTC_SUCCESS; }

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    if (count > 0)
        fprintf(stderr, "mock: NVRTC %d %s\n", MAJOR, options[0]);
    return getenv("MOCK_NO_BUILTINS") ? NVRTC_ERROR_BUILTIN_OPERATION_FAILURE : NVRTC_SUCCESS;
}

#define GIVES(What, text) \
    nvrtcResult nvrtcGet##What##Size(nvrtcProgram program, size_t *bytes) { \
        *bytes = sizeof text; \
        return NVRTC_SUCCESS; \
    } \
    nvrtcResult nvrtcGet##What(nvrtcProgram program, char *room) { \
        memcpy(room, text, sizeof text); \
        return NVRTC_SUCCESS; \
    }
GIVES(ProgramLog, "failed to open libnvrtc-builtins.so")
GIVES(CUBIN, "\177ELF")
GIVES(PTX, ".target mock\n")
