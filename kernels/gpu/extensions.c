#include "kernels/gpu/gpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void weft_gpu_number_property(weft_property_sink *sink, void *context, const char *name, uint64_t number) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    sink(name, text, context);
}

const weft_table_header *weft_gpu_extension(const weft_gpu_tables *tables, const char *name) {
    if (tables->batch && strcmp(name, WEFT_EXTENSION_BATCH) == 0)
        return &tables->batch->header;
    if (tables->sequence && strcmp(name, WEFT_EXTENSION_SEQUENCE) == 0)
        return &tables->sequence->header;
    if (tables->lookahead && strcmp(name, WEFT_EXTENSION_LOOKAHEAD) == 0)
        return &tables->lookahead->header;
    if (tables->call_support && strcmp(name, WEFT_EXTENSION_CALL_SUPPORT) == 0)
        return &tables->call_support->header;
    return strcmp(name, WEFT_EXTENSION_MEMORY) == 0      ? &tables->memory->header
           : strcmp(name, WEFT_EXTENSION_LIBRARIES) == 0 ? &tables->libraries->header
           : strcmp(name, WEFT_EXTENSION_HARDWARE) == 0  ? &tables->hardware->header
           : strcmp(name, WEFT_EXTENSION_ORDER) == 0     ? &tables->order->header
           : strcmp(name, WEFT_EXTENSION_KERNELS) == 0   ? &tables->kernels->header
                                                         : NULL;
}
