/* A caller's OpenCL sub-device, which PoCL's threads may use after its last queue has finished. */
#include "tests/support/drivers.h"

enum { PARTITION_EQUALLY = 0x1086, REFERENCE_COUNT = 0x1047, MOST_PARTS = 1024 };

static void an_adopted_sub_device_is_retained_once_and_for_good(void **state) {
    (void)state;
    DRIVER_FUNCTION(clCreateSubDevices, OPENCL, void *, intptr_t *, unsigned, void **, unsigned *);
    DRIVER_FUNCTION(clGetDeviceInfo, OPENCL, void *, unsigned, size_t, void *, size_t *);
    DRIVER_POINTER(void *, clCreateContext, OPENCL, void *, unsigned, void *, void *, void *, int *);
    DRIVER_FUNCTION(clReleaseContext, OPENCL, void *);
    weft_opencl_handles whole;
    assert_ok(weft_opencl_device(weft_current_device(), &whole));
    static void *parts[MOST_PARTS];
    unsigned count = 0, references = 0;
    if (clCreateSubDevices(whole.device, (intptr_t[]){PARTITION_EQUALLY, 1, 0}, MOST_PARTS, parts, &count) != 0)
        skip();
    for (int round = 0; round < 3; round++) {
        void *context = clCreateContext(NULL, 1, parts, NULL, NULL, NULL);
        weft_device *part = weft_device_adopt("opencl", &(weft_native_device){.device = parts[0], .context = context});
        assert_ok(part ? WEFT_OK : weft_last_status());
        weft_device_close(part);
        assert_int_equal(clReleaseContext(context), 0);
        assert_int_equal(clGetDeviceInfo(parts[0], REFERENCE_COUNT, sizeof references, &references, NULL), 0);
        assert_int_equal(references, 2);
    }
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {SCOPED_TEST(an_adopted_sub_device_is_retained_once_and_for_good)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
