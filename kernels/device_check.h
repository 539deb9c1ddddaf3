/* How Weft's own plugins tell the loader that a device which they list cannot run kernels. It is not part of the plugin
 * ABI: a device of a plugin without it is taken to work. */
#ifndef WEFT_KERNELS_DEVICE_CHECK_H
#define WEFT_KERNELS_DEVICE_CHECK_H

#include <weft/plugin.h>

#define WEFT_EXTENSION_DEVICE_CHECK "weft.private.device_check"
typedef struct weft_device_check_extension {
    weft_table_header header;

    /* Fails with the reason if a device that `describe` has listed cannot be used. Without `try_kernel` it goes only by
     * what the driver says of the device. May be called from any thread at any time. */
    weft_status (*check)(const weft_host *host, int index, bool try_kernel);
} weft_device_check_extension;

#endif
