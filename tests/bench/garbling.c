/* The example backend, with one bit flipped at the end of every download but the first. */
#include <weft/plugin.h>

const weft_plugin *sound_plugin(void);
#define weft_plugin_entry sound_plugin
#include "examples/plugin/device.c" /* NOLINT(bugprone-suspicious-include): its entry has to be renamed */
#undef weft_plugin_entry

static weft_status garble(weft_queue *queue, weft_buffer *buffer, size_t offset, void *data, size_t bytes) {
    static int downloads;
    weft_status status = download(queue, buffer, offset, data, bytes);
    if (downloads++)
        ((unsigned char *)data)[bytes - 1] ^= 0x40;
    return status;
}

const weft_plugin *weft_plugin_entry(void) {
    static weft_plugin plugin;
    plugin = *sound_plugin();
    plugin.download = garble;
    return &plugin;
}
