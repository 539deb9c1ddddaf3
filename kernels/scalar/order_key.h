/* Template for sorts, for any type but the complex ones. A sort handles elements as their bits, of type KEY, and orders
 * them by an unsigned key of the same width. */

/* X(the unsigned type of that width, whether there is a sign, the bits of infinity or 0) */
#define ORDER_b8(X) X(u8, 0, 0)
#define ORDER_i8(X) X(u8, 1, 0)
#define ORDER_i16(X) X(u16, 1, 0)
#define ORDER_i32(X) X(u32, 1, 0)
#define ORDER_i64(X) X(u64, 1, 0)
#define ORDER_u8(X) X(u8, 0, 0)
#define ORDER_u16(X) X(u16, 0, 0)
#define ORDER_u32(X) X(u32, 0, 0)
#define ORDER_u64(X) X(u64, 0, 0)
#define ORDER_f16(X) X(u16, 1, 0x7c00)
#define ORDER_bf16(X) X(u16, 1, 0x7f80)
#define ORDER_f32(X) X(u32, 1, 0x7f800000)
#define ORDER_f64(X) X(u64, 1, 0x7ff0000000000000)

#define ORDER_TYPE(Key, has_sign, infinity) Key
#define ORDER_SIGN(Key, has_sign, infinity) ((Key)((Key)(has_sign) << (sizeof(Key) * 8 - 1)))
#define ORDER_INFINITY(Key, has_sign, infinity) ((Key)(infinity))
#define KEY PASTE(ORDER_, T)(ORDER_TYPE)
#define KEY_SIGN PASTE(ORDER_, T)(ORDER_SIGN)
#define KEY_INFINITY PASTE(ORDER_, T)(ORDER_INFINITY)
#define KEY_NAN ((KEY)(KEY_INFINITY | KEY_INFINITY >> 1))

/* Both zeros have one key, and so have all NaNs: the largest. */
SCALAR KEY FN(order_key)(KEY bits) {
    if (KEY_INFINITY == 0)
        return bits ^ KEY_SIGN;
    KEY size = bits & (KEY)~KEY_SIGN;
    KEY key = (KEY)(bits & KEY_SIGN ? 0 - bits : bits | KEY_SIGN);
    return size > KEY_INFINITY ? KEY_SIGN | KEY_NAN : key;
}

/* The inverse, with +0 and the usual NaN for the keys that are shared. */
SCALAR KEY FN(of_order_key)(KEY key) { return (KEY)(KEY_INFINITY == 0 || key & KEY_SIGN ? key ^ KEY_SIGN : 0 - key); }
