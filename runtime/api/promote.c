#include "runtime/api/promote.h"

#include "kernels/tables.h"
#include "runtime/api/operation.h"
#include "runtime/graph/convert.h"

weft_device *weft_common_device(const weft_array *const *arrays, size_t count) {
    weft_device *device = NULL;
    for (size_t i = 0; i < count; i++)
        if (!arrays[i])
            return weft_failed(), NULL;
    for (size_t i = 0; i < count; i++) {
        weft_device *own = arrays[i]->node->device;
        if (own && device && own != device)
            return weft_fail_mixed(device, own), NULL;
        device = own ? own : device;
    }
    return device ? device : weft_current_device();
}

static weft_dtype join(weft_dtype so_far, weft_dtype next) {
    return so_far == WEFT_AUTO || so_far == next ? next : weft_promote_types(so_far, next);
}

static bool is_floating(weft_dtype dtype) { return weft_dtypes[dtype].kind >= WEFT_KIND_REAL; }

/* Bool, integer, real or complex: a weak scalar changes the type only if it is higher in this order. */
static int level_of(weft_dtype dtype) {
    int kind = weft_dtypes[dtype].kind;
    return kind == WEFT_KIND_UNSIGNED ? WEFT_KIND_SIGNED : kind;
}

weft_dtype weft_common_dtype(const weft_device *device, const weft_array *const *arrays, size_t count) {
    weft_dtype strong = WEFT_AUTO, weak = WEFT_BOOL;
    bool has_exact = false;
    /* Floating types go first: i8, u8 and f16 give f16, though i8 and u8 alone give i16. */
    for (size_t i = 0; i < count; i++) {
        weft_dtype own = arrays[i]->node->dtype;
        if (weft_node_is_weak(arrays[i]->node))
            weak = level_of(own) > level_of(weak) || (own == WEFT_U64 && weak == WEFT_I64) ? own : weak;
        else if (is_floating(own))
            strong = join(strong, own);
        else
            has_exact = true;
    }
    for (size_t i = 0; has_exact && i < count; i++)
        if (!weft_node_is_weak(arrays[i]->node) && !is_floating(arrays[i]->node->dtype))
            strong = join(strong, arrays[i]->node->dtype);
    if (strong == WEFT_AUTO || level_of(weak) > level_of(strong))
        strong = weft_dtypes[strong].kind == WEFT_KIND_REAL ? weft_promote_types(strong, WEFT_C64) : weak;
    return weft_device_fit(device, strong);
}

weft_dtype weft_result_type(const weft_array *const *arrays, size_t count) {
    weft_operation operation = weft_begin("result_type");
    const weft_device *device = arrays && count > 0 ? weft_common_device(arrays, count)
                                                    : weft_fail_null(WEFT_ERROR_ARGUMENT, "there are no arrays");
    weft_end_status(operation, WEFT_OK);
    return device ? weft_common_dtype(device, arrays, count) : WEFT_AUTO;
}
