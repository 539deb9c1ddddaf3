/* Short dot products, which the host does at once. Element loops such as Cholesky's have one in each round, and a plan
 * and a launch would take longer than the sum. */
#include "kernels/tables.h"
#include "platform/float_mode.h"
#include "runtime/graph/build.h"
#include "runtime/graph/handle.h"
#include <string.h>

enum { LONGEST = 4096, LANES = 8 };

typedef struct vector {
    const void *data;
    int64_t stride;
} vector;

/* Needs the device's lock, which keeps a view from being stored meanwhile. */
static bool find_vector(const weft_node *node, vector *found) {
    bool is_view = weft_node_kind(node) == WEFT_TERM_VIEW;
    const weft_node *holder = is_view ? node->operands[0] : node;
    if (weft_node_kind(holder) != WEFT_TERM_STORED || !holder->storage->address || weft_node_is_in_doubt(holder))
        return false;
    int64_t offset = is_view ? weft_node_window(node).offset : 0;
    *found = (vector){holder->storage->address + offset * weft_dtypes[node->dtype].bytes,
                      is_view ? weft_node_window(node).strides[0] : 1};
    return true;
}

/* Term i goes to total i mod LANES, whatever the strides. The totals are f64, so f32 loses nothing on the way. */
#define DEFINE_DOT(name, T) \
    WEFT_INLINE double name##_with(const T *a, int64_t a_stride, const T *b, int64_t b_stride, int64_t count) { \
        double totals[LANES] = {0}, sum = 0; \
        int64_t i = 0; \
        for (; i + LANES <= count; i += LANES) \
            for (int lane = 0; lane < LANES; lane++) \
                totals[lane] += (double)a[(i + lane) * a_stride] * b[(i + lane) * b_stride]; \
        for (; i < count; i++) \
            sum += (double)a[i * a_stride] * b[i * b_stride]; \
        for (int lane = 0; lane < LANES; lane++) \
            sum += totals[lane]; \
        return sum; \
    } \
    static T name(vector a, vector b, int64_t count) { \
        return (T)(a.stride == 1 && b.stride == 1 ? name##_with(a.data, 1, b.data, 1, count) \
                                                  : name##_with(a.data, a.stride, b.data, b.stride, count)); \
    }
DEFINE_DOT(dot_f32, float)
DEFINE_DOT(dot_f64, double)

__attribute__((noinline)) static void compute(weft_dtype dtype, vector a, vector b, int64_t count, weft_value *value) {
    if (dtype == WEFT_F32)
        memcpy(value, &(float){dot_f32(a, b, count)}, sizeof(float));
    else
        memcpy(value, &(double){dot_f64(a, b, count)}, sizeof(double));
}

weft_array *weft_known_dot(const weft_array *a, const weft_array *b) {
    const weft_node *x = a->node, *y = b->node;
    if (x->rank != 1 || y->rank != 1 || x->size != y->size || x->size == 0 || x->size > LONGEST ||
        x->device != y->device || !x->device->is_direct || x->dtype != y->dtype ||
        (x->dtype != WEFT_F32 && x->dtype != WEFT_F64) || weft_device_enter_briefly(x->device) != WEFT_OK)
        return NULL;
    vector first, second;
    weft_value value = {{0, 0}};
    bool is_known = find_vector(x, &first) && find_vector(y, &second);
    if (is_known) {
        weft_float_mode callers = weft_enter_float_mode();
        compute(x->dtype, first, second, x->size, &value);
        weft_restore_float_mode(callers);
    }
    weft_device_leave(x->device);
    return is_known ? weft_handle(weft_node_constant(x->device, x->dtype, WEFT_NO_DIMS, value)) : NULL;
}
