#include "kernels/scalar/host.h"
#include "plugins/cpu/calls/sort.h"

#define EACH_TYPE_TEMPLATE "plugins/cpu/calls/sort_codec_template.h"
#include "kernels/scalar/each_type.h"

#include "kernels/scalar/each_op.h"
#define CODEC_ROW(type) [DTYPE_OF(type)] = &codec_##type,

const cpu_sort_codec *cpu_sort_codec_for(weft_dtype dtype) {
    static const cpu_sort_codec *const codecs[WEFT_DTYPE_END] = { CAST_SOURCES(CODEC_ROW) };
    return weft_is_dtype(dtype) ? codecs[dtype] : NULL;
}
