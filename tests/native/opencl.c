/* What weft_lock gives and weft_borrow takes are OpenCL's own objects. */
#include "tests/support/testing.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static void assert_buffer_holds(const weft_native *native, cl_mem buffer, size_t offset, float first, float second) {
    float values[2];
    assert_int_equal(clEnqueueReadBuffer(native->queue, buffer, CL_TRUE, offset, sizeof values, values, 0, NULL, NULL),
                     CL_SUCCESS);
    assert_true(values[0] == first && values[1] == second);
}

static void a_lock_gives_the_cl_mem_itself(void **state) {
    (void)state;
    weft_array *array = weft_mul(VECTOR(WEFT_F32, 1, 2), weft_scalar(2));
    weft_native native;
    assert_ok(weft_lock(array, &native));
    cl_context context;
    assert_int_equal(clGetMemObjectInfo(native.handle, CL_MEM_CONTEXT, sizeof context, &context, NULL), CL_SUCCESS);
    assert_ptr_equal(context, native.context);
    assert_buffer_holds(&native, native.handle, native.offset, 2, 4);
    assert_ok(weft_unlock(array));
}

static void a_callers_cl_mem_is_doubled_in_place_and_stays_the_callers(void **state) {
    (void)state;
    weft_array *any = VECTOR(WEFT_F32, 0);
    weft_native native;
    assert_ok(weft_lock(any, &native));
    float values[] = {1, 2};
    cl_mem mine = clCreateBuffer(native.context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);

    weft_scope scope = weft_scope_begin();
    weft_array *array = weft_borrow(&(weft_loan){.handle = mine}, WEFT_F32, WEFT_DIMS(2));
    assert_ok(weft_assign(array, WEFT_WHOLE, weft_mul(array, weft_scalar(2))));
    weft_scope_end(scope);
    assert_ok(weft_trim(weft_current_device()));

    assert_buffer_holds(&native, mine, 0, 2, 4);
    assert_int_equal(clReleaseMemObject(mine), CL_SUCCESS);
    assert_ok(weft_unlock(any));
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_lock_gives_the_cl_mem_itself),
        SCOPED_TEST(a_callers_cl_mem_is_doubled_in_place_and_stays_the_callers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
