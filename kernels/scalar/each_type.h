/* Includes the file that EACH_TYPE_TEMPLATE names once for each element type, with T defined as its C type, then
 * undefines EACH_TYPE_TEMPLATE. The template may use DTYPE_OF and the T_IS_ tests. Real types come before complex ones.
 */
#ifndef T_IS_BOOL
#define T_IS_BOOL (T_CLASS == 0)
#define T_IS_INTEGER (T_CLASS == 1)
#define T_IS_HALF (T_CLASS == 2)
#define T_IS_REAL (T_CLASS == 3)
#define T_IS_COMPLEX (T_CLASS == 4)

/* The weft_dtype of a C type, as a constant expression. */
#define DTYPE_OF(type) PASTE(DTYPE_OF_, type)
#define DTYPE_OF_b8 WEFT_BOOL
#define DTYPE_OF_i8 WEFT_I8
#define DTYPE_OF_i16 WEFT_I16
#define DTYPE_OF_i32 WEFT_I32
#define DTYPE_OF_i64 WEFT_I64
#define DTYPE_OF_u8 WEFT_U8
#define DTYPE_OF_u16 WEFT_U16
#define DTYPE_OF_u32 WEFT_U32
#define DTYPE_OF_u64 WEFT_U64
#define DTYPE_OF_f16 WEFT_F16
#define DTYPE_OF_bf16 WEFT_BF16
#define DTYPE_OF_f32 WEFT_F32
#define DTYPE_OF_f64 WEFT_F64
#define DTYPE_OF_c64 WEFT_C64
#define DTYPE_OF_c128 WEFT_C128
#endif

#define T_CLASS 0
#define T b8
#include EACH_TYPE_TEMPLATE
#undef T
#undef T_CLASS

#define T_CLASS 1
#define T i8
#include EACH_TYPE_TEMPLATE
#undef T
#define T i16
#include EACH_TYPE_TEMPLATE
#undef T
#define T i32
#include EACH_TYPE_TEMPLATE
#undef T
#define T i64
#include EACH_TYPE_TEMPLATE
#undef T
#define T u8
#include EACH_TYPE_TEMPLATE
#undef T
#define T u16
#include EACH_TYPE_TEMPLATE
#undef T
#define T u32
#include EACH_TYPE_TEMPLATE
#undef T
#define T u64
#include EACH_TYPE_TEMPLATE
#undef T
#undef T_CLASS

#define T_CLASS 2
#define T f16
#include EACH_TYPE_TEMPLATE
#undef T
#define T bf16
#include EACH_TYPE_TEMPLATE
#undef T
#undef T_CLASS

#define T_CLASS 3
#define T f32
#include EACH_TYPE_TEMPLATE
#undef T
#define T f64
#include EACH_TYPE_TEMPLATE
#undef T
#undef T_CLASS

#define T_CLASS 4
#define T c64
#include EACH_TYPE_TEMPLATE
#undef T
#define T c128
#include EACH_TYPE_TEMPLATE
#undef T
#undef T_CLASS

#undef EACH_TYPE_TEMPLATE
