#include "tests/fuzz/arguments.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#define PICK(list) (list)[draw_byte() % (sizeof(list) / sizeof *(list))]

enum { ARRAYS = 8, LISTS = 8, RARE = 240 /* a byte of this or more picks something unusual */ };

static const uint8_t *next, *end;
static weft_array *arrays[ARRAYS], *large;
static unsigned newest;
static bool tracing;

void trace(const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (tracing)
        vfprintf(stderr, format, values);
    va_end(values);
}

void arguments_begin(const uint8_t *data, size_t size) {
    static const float reals[] = {4, 1, 2, 1, 5, 0, 2, 0, 6, -1, 0.5F, 3, NAN, 7, INFINITY, 2, 8, 1, 1, 3, 9, 4, 0, 2};
    static const int32_t integers[] = {0, 2, 1, 1, -1, 3};
    next = data;
    end = data + size;
    tracing = getenv("WEFT_FUZZ_TRACE");
    newest = 0;
    large = arrays[0] = weft_from_host(reals, WEFT_F32, WEFT_DIMS(3, 3));
    arrays[1] = weft_from_host(reals, WEFT_F32, WEFT_DIMS(3));
    arrays[2] = weft_from_host(integers, WEFT_I32, WEFT_DIMS(3));
    arrays[3] = weft_scalar(2);
    arrays[4] = weft_from_host(reals, WEFT_F32, WEFT_DIMS(1, 2, 4, 3));
    arrays[5] = weft_from_host(integers, WEFT_I32, WEFT_DIMS(2, 3));
    arrays[6] = weft_from_host(integers, WEFT_BOOL, WEFT_DIMS(3));
    arrays[7] = weft_from_host(reals, WEFT_C64, WEFT_DIMS(3, 0));
}

bool arguments_remain(void) { return next < end; }

void arguments_offer(weft_array *array) {
    if (weft_size(array) > SMALL_SIZE)
        large = array;
    else
        arrays[--newest % ARRAYS] = array;
}

weft_array *arguments_recent(unsigned age) { return arrays[(newest + age) % ARRAYS]; }

uint8_t draw_byte(void) { return next < end ? *next++ : 0; }

/* Nothing between small and absurd, which would only be slow. */
int64_t draw_integer(void) {
    static const int64_t usual[] = {0, 1, 2, 3, -1, 4, 5, -2, 6, 8, 9, -3, 17, 33, 1};
    static const int64_t extreme[] = {INT32_MAX,        INT32_MIN,        INT64_C(1) << 32, INT64_C(1) << 40,
                                      INT64_C(1) << 55, INT64_C(1) << 62, INT64_MAX - 1,    INT64_MAX,
                                      INT64_MIN + 1,    INT64_MIN};
    uint8_t byte = draw_byte();
    int64_t value = byte < RARE ? usual[byte % (sizeof usual / sizeof *usual)] : PICK(extreme);
    trace(" %" PRId64, value);
    return value;
}

double draw_real(void) {
    static const double values[] = {1,      0,    2,     0.5,    -1,       3,         -0.0, 90,
                                    1e-300, 1e18, 1e300, -1e300, INFINITY, -INFINITY, NAN};
    double value = PICK(values);
    trace(" %g", value);
    return value;
}

int draw_axis(void) {
    int64_t value = draw_integer();
    return value < INT32_MIN ? WEFT_FLAT : value > INT32_MAX ? INT32_MAX : (int)value;
}

int draw_choice(void) {
    uint8_t byte = draw_byte();
    int value = byte < RARE ? byte % 6 : (byte - RARE) * 3 - 8;
    trace(" %d", value);
    return value;
}

weft_dtype draw_dtype(void) {
    weft_dtype dtype = (weft_dtype)(draw_byte() % (WEFT_DTYPE_END + 1));
    trace(" %s", weft_dtype_name(dtype));
    return dtype;
}

static weft_array *traced(weft_array *array) {
    trace(" %s[", weft_dtype_name(weft_dtype_of(array)));
    for (int axis = 0; array && axis < weft_rank(array); axis++)
        trace("%s%" PRId64, axis ? "," : "", weft_extent(array, axis));
    trace("]");
    return array;
}

weft_array *draw_array(void) {
    uint8_t byte = draw_byte();
    return traced(byte == UINT8_MAX ? NULL : arguments_recent(byte));
}

weft_array *draw_any_array(void) { return draw_byte() % 4 == 3 ? traced(large) : draw_array(); }

weft_dims draw_dims(void) {
    static int64_t lists[LISTS][WEFT_MAX_RANK + 1];
    static const int unusual[] = {-1, -1, -2, 12, WEFT_MAX_RANK - 1, WEFT_MAX_RANK, WEFT_MAX_RANK + 1};
    static unsigned turn;
    int64_t *values = lists[turn++ % LISTS];
    uint8_t byte = draw_byte();
    int count = byte < RARE ? (byte + 1) % 5 : PICK(unusual);
    trace(" (%d:", count);
    for (int i = 0; i < count; i++)
        values[i] = i < 4 ? draw_integer() : 1;
    trace(")");
    return (weft_dims){count, count > 0 ? values : NULL};
}

weft_subscript draw_subscript(void) {
    static weft_index items[4];
    int count = (draw_byte() + 1) % 5;
    for (weft_index *item = items; item < items + count; item++) {
        trace(" {");
        *item = (weft_index){.kind = (weft_index_kind)draw_choice()};
        item->start = item->kind <= WEFT_INDEX_AT ? draw_integer() : 0;
        item->stop = item->kind == WEFT_INDEX_RANGE ? draw_integer() : 0;
        item->step = item->kind == WEFT_INDEX_RANGE ? draw_integer() : 0;
        item->array = item->kind == WEFT_INDEX_ARRAY ? draw_array() : NULL;
        trace("}");
    }
    return (weft_subscript){count, items};
}
