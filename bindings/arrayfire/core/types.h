/* ArrayFire's element types, and its rules for promoting and converting them.
 *
 * A b8 may hold any byte, and has arithmetic. Its value is a Weft bool while it is known to hold only 0 and 1, and an
 * i8 otherwise. So only a handle can tell a b8 from an s8. */
#ifndef WEFT_ARRAYFIRE_TYPES_H
#define WEFT_ARRAYFIRE_TYPES_H

#include "bindings/arrayfire/core/dims.h"

/* Sets of types, with a bit for each. */
#define TYPE_BIT(type) (1U << (type))
enum {
    COMPLEX_TYPES = TYPE_BIT(AF_C32) | TYPE_BIT(AF_C64),
    REAL_FLOATS = TYPE_BIT(AF_F32) | TYPE_BIT(AF_F64), /* without f16, which few functions take */
    FLOATING_TYPES = REAL_FLOATS | COMPLEX_TYPES,
    ALL_TYPES = TYPE_BIT(AF_DTYPE_END) - 1,
    REAL_TYPES = ALL_TYPES & ~COMPLEX_TYPES,
    PIXEL_TYPES = REAL_TYPES & ~(TYPE_BIT(AF_S64) | TYPE_BIT(AF_U64) | TYPE_BIT(AF_F16)),
    WHOLE_TYPES = ALL_TYPES & ~FLOATING_TYPES & ~TYPE_BIT(AF_F16) /* the integers and b8 */
};

static inline bool is_among(af_dtype type, unsigned types) {
    return (unsigned)type < AF_DTYPE_END && (types & TYPE_BIT(type));
}

/* Whether `type` is among `types` and the active device has it; AF_ERR_TYPE or AF_ERR_NO_DBL if not. */
bool check_type(af_dtype type, unsigned types);

/* Reads the dimensions of a new array that has elements, and checks its type. */
bool read_shape(unsigned ndims, const dim_t *extents, af_dtype type, unsigned types, dim4 *dims);

const char *type_name(af_dtype type);

/* The Weft type of a valid type, which for b8 is bool; and the reverse, which for i8 is s8. */
weft_dtype weft_type(af_dtype type);
af_dtype type_of_value(const weft_array *array);

static inline size_t type_size(af_dtype type) { return weft_dtype_size(weft_type(type)); }
static inline weft_kind kind_of(const weft_array *array) { return weft_dtype_kind(weft_dtype_of(array)); }
static inline bool is_complex(const weft_array *array) { return kind_of(array) == WEFT_KIND_COMPLEX; }

/* The type of an element-wise result. A floating type wins over any integer, and otherwise the wider, then the
 * unsigned. */
af_dtype promoted_type(af_dtype a, af_dtype b);

/* A floating type itself, and f32 for the others. */
af_dtype floating_type(af_dtype type);

/* af_cast. Whatever is not 0 is a true b8, and a complex value converts to an integer by its magnitude. */
weft_array *converted(const weft_array *array, af_dtype type);

/* An array of one element, converted to `type` as C converts a number. */
weft_array *constant_of(double value, af_dtype type);

/* Reads an array of one element. `imaginary` may be NULL. */
bool read_number(const weft_array *array, double *real, double *imaginary);

/* Column-major elements from the host's memory. */
weft_array *uploaded(const void *data, af_dtype type, dim4 dims);

#endif
