/* What `weft doctor` says of CLBlast, which is loaded on first use, and of VkFFT, which is compiled in or left out. */
#include "platform/shared_library.h"
#include "plugins/kit/settings.h"
#include "plugins/opencl/opencl.h"
#include <stdio.h>

weft_status opencl_wants_vkfft(const weft_host *host, bool *wanted) { return weft_read_switch(host, "vkfft", wanted); }

static void describe_vkfft(const weft_host *host, weft_library_info *info) {
    snprintf(info->name, sizeof info->name, "VkFFT");
    snprintf(info->without, sizeof info->without, "Fourier transforms are slower");
    bool wanted;
    weft_status status = opencl_wants_vkfft(host, &wanted);
    if (!wanted) {
        info->status = status == WEFT_OK ? WEFT_ERROR_UNSUPPORTED : status;
        snprintf(info->detail, sizeof info->detail, "%s",
                 status == WEFT_OK ? "VkFFT is not used, since vkfft = off" : "vkfft must be on or off");
        return;
    }
#ifdef OPENCL_HAS_VKFFT
    const char *plugin = weft_shared_file_of(&opencl_libraries);
    snprintf(info->detail, sizeof info->detail, "%s", plugin ? plugin : "");
#else
    info->status = WEFT_ERROR_UNSUPPORTED;
    snprintf(info->detail, sizeof info->detail, "the plugin was built without VkFFT (Debian: libvkfft-dev)");
#endif
}

static bool probe(const weft_host *host, int index, weft_library_info *info) {
    static const weft_vendor *const vendors[] = {&opencl_clblast, NULL};
    if (index != 1)
        return weft_vendor_probe(host, vendors, index, info);
    describe_vkfft(host, info);
    return true;
}

const weft_libraries_extension opencl_libraries = {WEFT_TABLE_HEADER(weft_libraries_extension), probe};
