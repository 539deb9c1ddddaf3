/* The extension weft.call_support. */
#include "tests/extensions/harness.h"

#include <weft/call_blas.h>
#include <weft/call_fft.h>

enum { MOST_VIEWS = 3 };

/* A call on contiguous views, of which the last is the output. Extents end at the first 0. */
typedef struct request {
    uint32_t op;
    int64_t params[2];
    struct {
        weft_dtype dtype;
        int64_t extents[3];
    } views[MOST_VIEWS];
} request;

/* Asks about the call, and then makes it. A yes must be followed by success. Asking must compile nothing. */
static bool is_supported(request wanted, weft_status *outcome) {
    const weft_call_support_extension *extension =
        (const weft_call_support_extension *)plugin->extension(WEFT_EXTENSION_CALL_SUPPORT);
    weft_view views[MOST_VIEWS];
    int64_t strides[MOST_VIEWS][3], sizes[MOST_VIEWS];
    uint32_t count = 0;
    for (; count < MOST_VIEWS && wanted.views[count].dtype; count++) {
        const int64_t *extents = wanted.views[count].extents;
        views[count] = (weft_view){
            NULL, 0, wanted.views[count].dtype, extents[2] ? 3 : extents[1] ? 2 : 1, extents, strides[count]};
        sizes[count] = 1;
        for (int axis = (int)views[count].rank - 1; axis >= 0; axis--) {
            strides[count][axis] = sizes[count];
            sizes[count] *= extents[axis];
        }
    }
    weft_call call = {sizeof call, wanted.op, count - 1, 1, views, &views[count - 1], wanted.params};
    int before = compiles;
    bool supported = extension->supports(queue, &call);
    assert_int_equal(compiles, before);

    /* No element has more than 8 bytes. Zeros are valid as positions too. */
    for (uint32_t i = 0; i < count; i++) {
        array room = make_array(WEFT_F64, sizes[i]);
        for (int64_t at = 0; at < sizes[i]; at++)
            room.expected[at] = 0;
        assert_done(plugin->upload(queue, room.buffer, 0, room.expected, (size_t)sizes[i] * sizeof(double)));
        views[i].buffer = room.buffer;
    }
    *outcome = plugin->call(queue, &call);
    if (supported)
        assert_done(*outcome);
    assert_done(plugin->sync(queue));
    return supported;
}

static void calls_that_need_no_library_are_supported(void **state) {
    (void)state;
    const request requests[] = {
        {WEFT_CALL_SCAN, {WEFT_FOLD_SUM}, {{WEFT_F32, {2, 5001, 1}}, {WEFT_F32, {2, 5001, 1}}}},
        {WEFT_CALL_SORT, {0}, {{WEFT_F32, {3, 21}}, {WEFT_F32, {3, 21}}}},
        {WEFT_CALL_SCATTER, {1}, {{WEFT_I64, {9}}, {WEFT_F32, {1, 9, 3}}, {WEFT_F32, {1, 4, 3}}}}};
    weft_status outcome;
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        assert_true(is_supported(requests[i], &outcome));
}

static void an_unknown_call_is_not_supported(void **state) {
    (void)state;
    weft_status outcome;
    assert_false(is_supported((request){1000, {0}, {{WEFT_F32, {4}}, {WEFT_F32, {4}}}}, &outcome));
    assert_int_equal(outcome, WEFT_ERROR_UNSUPPORTED);
}

static void products_and_real_transforms_are_supported_just_where_they_are_taken(void **state) {
    (void)state;
    const request requests[] = {
        {WEFT_CALL_GEMM, {0}, {{WEFT_F32, {1, 200, 170}}, {WEFT_F32, {1, 170, 190}}, {WEFT_F32, {1, 200, 190}}}},
        {WEFT_CALL_GEMM, {0}, {{WEFT_F32, {2, 3, 4}}, {WEFT_F32, {2, 4, 5}}, {WEFT_F32, {2, 3, 5}}}},
        {WEFT_CALL_TRSM, {0, 1}, {{WEFT_F64, {1, 6, 6}}, {WEFT_F64, {1, 6, 2}}}},
        {WEFT_CALL_RFFT, {0}, {{WEFT_F32, {2, 16}}, {WEFT_C64, {2, 9}}}},
        {WEFT_CALL_IRFFT, {0}, {{WEFT_C64, {2, 8}}, {WEFT_F32, {2, 15}}}}};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        weft_status outcome;
        bool supported = is_supported(requests[i], &outcome);
        assert_int_equal(outcome, supported ? WEFT_OK : WEFT_ERROR_UNSUPPORTED);
    }
}

/* Whether these are taken depends on the device and its libraries, so only a yes is held to account. */
static void a_supported_transform_or_half_precision_product_is_taken(void **state) {
    (void)state;
    weft_status outcome;
    is_supported((request){WEFT_CALL_FFT, {0}, {{WEFT_C64, {2, 16, 1}}, {WEFT_C64, {2, 16, 1}}}}, &outcome);
    is_supported(
        (request){WEFT_CALL_GEMM, {0}, {{WEFT_BF16, {1, 9, 7}}, {WEFT_BF16, {1, 7, 5}}, {WEFT_F32, {1, 9, 5}}}},
        &outcome);
}

int run_call_support_tests(void) {
    const struct CMUnitTest tests[] = {
        PLUGIN_TEST(calls_that_need_no_library_are_supported),
        PLUGIN_TEST(an_unknown_call_is_not_supported),
        PLUGIN_TEST(products_and_real_transforms_are_supported_just_where_they_are_taken),
        PLUGIN_TEST(a_supported_transform_or_half_precision_product_is_taken),
    };
    return cmocka_run_group_tests_name("call support", tests, NULL, NULL);
}
