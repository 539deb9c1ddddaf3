/* A struct that starts with its size serves a program built when it was shorter, and an unset size is refused. */
#include "tests/support/testing.h"

#include <string.h>

static void only_the_callers_part_of_a_result_is_written(void **state) {
    (void)state;
    assert_ok(weft_eval(weft_add(VECTOR(WEFT_F32, 1, 2), weft_scalar(1))));
    weft_stats stats = {.size = offsetof(weft_stats, fallbacks), .fallbacks = 77};
    assert_ok(weft_device_stats(weft_current_device(), &stats));
    assert_int_equal(stats.size, offsetof(weft_stats, fallbacks));
    assert_int_equal(stats.launches, test_stats().launches);
    assert_int_equal(stats.fallbacks, 77);

    weft_library_info library = {.size = offsetof(weft_library_info, detail), .detail = "untouched"};
    assert_true(weft_inspect_library("cpu", 0, &library));
    assert_true(strlen(library.name) > 0);
    assert_string_equal(library.detail, "untouched");
}

static void a_list_has_the_stride_of_its_first_size(void **state) {
    (void)state;
    enum { SHORT = offsetof(weft_candidate, name), ROOM = 2 };
    weft_needs any = {.size = sizeof any};
    weft_candidate whole[ROOM] = {{.size = sizeof *whole}}, packed[ROOM] = {{.size = SHORT}};
    int count = weft_find_devices(&any, whole, ROOM);
    assert_int_equal(weft_find_devices(&any, packed, ROOM), count);
    assert_true(count > 0);
    for (size_t i = 0; i < ROOM && i < (size_t)count; i++)
        assert_string_equal((char *)packed + i * SHORT + offsetof(weft_candidate, backend), whole[i].backend);
}

static void never(void *context) { fail_msg("a field past the size was read: %p", context); }

static void fields_past_the_size_count_as_zero(void **state) {
    (void)state;
    weft_needs needs = {.size = offsetof(weft_needs, memory_bytes), .backend = "cpu", .memory_bytes = UINT64_MAX};
    assert_int_equal(weft_find_devices(&needs, NULL, 0), 1);

    float data[] = {1, 2};
    weft_loan loan = {.size = offsetof(weft_loan, release), .handle = data, .release = never};
    weft_array *borrowed = weft_borrow(&loan, WEFT_F32, WEFT_DIMS(2));
    assert_values(borrowed, 1, 2);
    weft_release(borrowed);
}

static void a_size_that_no_release_has_is_refused(void **state) {
    (void)state;
    weft_device *device = weft_current_device();
    const uint32_t sizes[] = {0, 12, 1 << 20};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
#define REFUSED(type, failed) \
    do { \
        type given = {.size = sizes[i]}; \
        assert_error(failed, WEFT_ERROR_ARGUMENT, "set that to sizeof(" #type ")"); \
    } while (0)
        REFUSED(weft_stats, weft_device_stats(device, &given) != WEFT_OK);
        REFUSED(weft_library_info, !weft_inspect_library("cpu", 0, &given));
        REFUSED(weft_needs, !weft_best_device(&given));
        REFUSED(weft_candidate, weft_find_devices(&(weft_needs){.size = sizeof(weft_needs)}, &given, 1) == -1);
        REFUSED(weft_loan, !weft_borrow(&given, WEFT_F32, WEFT_DIMS(1)));
        REFUSED(weft_allocator, weft_set_allocator(device, &given) != WEFT_OK);
        REFUSED(weft_kernel_source, !weft_kernel_build(device, &given));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(only_the_callers_part_of_a_result_is_written),
        SCOPED_TEST(a_list_has_the_stride_of_its_first_size),
        SCOPED_TEST(fields_past_the_size_count_as_zero),
        SCOPED_TEST(a_size_that_no_release_has_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
