/* Which of a plugin's extensions count. */
#include "runtime/loader/loader.h"

#include "runtime/config/text.h"
#include <weft/plugin_native.h>

void weft_backend_list_extensions(const weft_backend *backend, char *names, size_t room) {
    static const struct {
        const char *name;
        size_t size;
        const void *(*find)(const weft_backend *backend, const char *name, size_t size);
    } known[] = {
        {WEFT_EXTENSION_MEMORY, sizeof(weft_memory_extension), weft_backend_extension},
        {WEFT_EXTENSION_LIBRARIES, sizeof(weft_libraries_extension), weft_backend_extension},
        {WEFT_EXTENSION_DEVICE_CHECK, sizeof(weft_device_check_extension), weft_backend_extension},
        {WEFT_EXTENSION_HARDWARE, sizeof(weft_hardware_extension), weft_backend_extension},
        {WEFT_EXTENSION_ORDER, sizeof(weft_order_extension), weft_backend_extension},
        {WEFT_EXTENSION_KERNELS, sizeof(weft_kernels_extension), weft_backend_extension},
        {WEFT_EXTENSION_OPENGL, sizeof(weft_opengl_extension), weft_backend_own_extension},
        {WEFT_EXTENSION_BATCH, sizeof(weft_batch_extension), weft_backend_own_extension},
        {WEFT_EXTENSION_SEQUENCE, sizeof(weft_sequence_extension), weft_backend_own_extension},
        {WEFT_EXTENSION_BACKGROUND, sizeof(weft_background_extension), weft_backend_own_extension},
        {WEFT_EXTENSION_LOOKAHEAD, sizeof(weft_lookahead_extension), weft_backend_own_extension},
        {WEFT_EXTENSION_REPLAY, sizeof(weft_replay_extension), weft_backend_own_extension},
        {WEFT_EXTENSION_CALL_SUPPORT, sizeof(weft_call_support_extension), weft_backend_own_extension},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].find(backend, known[i].name, known[i].size))
            weft_append(names, room, "%s%s", names[0] ? " " : "", known[i].name);
}
