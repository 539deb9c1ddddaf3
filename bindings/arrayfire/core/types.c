#include "bindings/arrayfire/core/types.h"

#include <math.h>

/* Of two types, the one with the higher rank is the promoted one. */
static const struct {
    const char *name;
    weft_dtype dtype;
    int rank;
} types_table[AF_DTYPE_END] = {
    [AF_B8] = {"b8", WEFT_BOOL, 0},   [AF_S8] = {"s8", WEFT_I8, 1},     [AF_U8] = {"u8", WEFT_U8, 2},
    [AF_S16] = {"s16", WEFT_I16, 3},  [AF_U16] = {"u16", WEFT_U16, 4},  [AF_S32] = {"s32", WEFT_I32, 5},
    [AF_U32] = {"u32", WEFT_U32, 6},  [AF_S64] = {"s64", WEFT_I64, 7},  [AF_U64] = {"u64", WEFT_U64, 8},
    [AF_F16] = {"f16", WEFT_F16, 9},  [AF_F32] = {"f32", WEFT_F32, 10}, [AF_F64] = {"f64", WEFT_F64, 11},
    [AF_C32] = {"c32", WEFT_C64, 12}, [AF_C64] = {"c64", WEFT_C128, 13}};

const char *type_name(af_dtype type) { return is_among(type, ALL_TYPES) ? types_table[type].name : "an unknown type"; }

bool check_type(af_dtype type, unsigned types) {
    return REQUIRE(is_among(type, types), AF_ERR_TYPE, "it does not take %s", type_name(type)) &&
           REQUIRE((type != AF_F64 && type != AF_C64) ||
                       (weft_device_describe(weft_current_device())->features & WEFT_FEATURE_F64),
                   AF_ERR_NO_DBL, "the device does not compute in %s", type_name(type));
}

bool read_shape(unsigned ndims, const dim_t *extents, af_dtype type, unsigned types, dim4 *dims) {
    return REQUIRE(ndims, AF_ERR_SIZE, "an array needs a dimension") && read_dims(ndims, extents, true, dims) &&
           check_type(type, types);
}

weft_dtype weft_type(af_dtype type) { return types_table[type].dtype; }

af_dtype type_of_value(const weft_array *array) {
    weft_dtype dtype = weft_dtype_of(array);
    for (af_dtype type = AF_F32; type < AF_DTYPE_END; type++)
        if (types_table[type].dtype == dtype)
            return type;
    return AF_F32;
}

af_dtype promoted_type(af_dtype a, af_dtype b) {
    if ((TYPE_BIT(a) | TYPE_BIT(b)) == (TYPE_BIT(AF_C32) | TYPE_BIT(AF_F64)))
        return AF_C64;
    return types_table[a].rank > types_table[b].rank ? a : b;
}

af_dtype floating_type(af_dtype type) { return is_among(type, WHOLE_TYPES) ? AF_F32 : type; }

weft_array *converted(const weft_array *array, af_dtype type) {
    if (!array || !is_among(type, WHOLE_TYPES) || type == AF_B8)
        return weft_astype(array, weft_type(type));
    if (is_complex(array))
        array = weft_abs(array);
    /* Weft saturates, but programs expect a value that is a little out of range to wrap, as it does on x86. */
    if (kind_of(array) == WEFT_KIND_REAL && (type_size(type) < 4 || type == AF_U32))
        array = weft_astype(array, type == AF_U32 ? WEFT_I64 : WEFT_I32);
    return weft_astype(array, weft_type(type));
}

weft_array *constant_of(double value, af_dtype type) {
    weft_dims shape = WEFT_DIMS(1, 1, 1, 1);
    if (!is_among(type, WHOLE_TYPES))
        return weft_full(weft_scalar(value), weft_type(type), shape);
    if (type == AF_B8 && (value == 0 || value == 1))
        return weft_full(weft_scalar_bool(value != 0), WEFT_BOOL, shape);
    uint64_t bits = value >= 0x1p64    ? UINT64_MAX
                    : value >= 0       ? (uint64_t)value
                    : value >= -0x1p63 ? (uint64_t)(int64_t)value
                    : isnan(value)     ? 0
                                       : (uint64_t)INT64_MIN;
    weft_dtype dtype = type == AF_B8 ? WEFT_I8 : weft_type(type);
    int unused = 64 - 8 * (int)type_size(type);
    return weft_full(weft_dtype_kind(dtype) == WEFT_KIND_SIGNED ? weft_scalar_int((int64_t)(bits << unused) >> unused)
                                                                : weft_scalar_uint(bits << unused >> unused),
                     dtype, shape);
}

bool read_number(const weft_array *array, double *real, double *imaginary) {
    if (!array || !REQUIRE_POINTER(real))
        return false;
    if (imaginary)
        *imaginary = 0;
    if (!is_complex(array))
        return ok(weft_item_real(array, real));
    return ok(weft_eval(array)) && ok(weft_item_real(weft_real(array), real)) &&
           (!imaginary || ok(weft_item_real(weft_imag(array), imaginary)));
}

weft_array *uploaded(const void *data, af_dtype type, dim4 dims) {
    if (!elements(dims))
        return weft_zeros(weft_type(type), SHAPE(dims));
    if (!REQUIRE_POINTER(data))
        return NULL;
    unsigned char bits = 0;
    for (int64_t i = 0, count = type == AF_B8 ? elements(dims) : 0; i < count; i++)
        bits |= ((const unsigned char *)data)[i];
    return weft_from_host(data, bits > 1 ? WEFT_I8 : weft_type(type), SHAPE(dims));
}
