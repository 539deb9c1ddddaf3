/* Locked and borrowed memory, as another library sees it through the backend's own driver. */
#include "tests/support/drivers.h"

static void transfer_by_opencl(const weft_native *native, void *data, size_t bytes, bool write) {
    enum { CL_MEM_CONTEXT = 0x1106, BLOCKING = 1 };
    DRIVER_FUNCTION(clGetMemObjectInfo, OPENCL, void *, unsigned, size_t, void *, size_t *);
    DRIVER_FUNCTION(clEnqueueReadBuffer, OPENCL, void *, void *, unsigned, size_t, size_t, void *, unsigned, void *,
                    void *);
    DRIVER_FUNCTION(clEnqueueWriteBuffer, OPENCL, void *, void *, unsigned, size_t, size_t, void *, unsigned, void *,
                    void *);
    void *context = NULL;
    assert_int_equal(clGetMemObjectInfo(native->handle, CL_MEM_CONTEXT, sizeof context, &context, NULL), 0);
    assert_ptr_equal(context, native->context);
    assert_int_equal((write ? clEnqueueWriteBuffer : clEnqueueReadBuffer)(native->queue, native->handle, BLOCKING,
                                                                          native->offset, bytes, data, 0, NULL, NULL),
                     0);
}

static void transfer_by_cuda(const weft_native *native, void *data, size_t bytes, bool write) {
    DRIVER_FUNCTION(cuCtxSetCurrent, CUDA, void *);
    DRIVER_FUNCTION(cuMemcpyAsync, CUDA, void *, void *, size_t, void *);
    DRIVER_FUNCTION(cuStreamSynchronize, CUDA, void *);
    char *memory = (char *)native->handle + native->offset;
    assert_int_equal(cuCtxSetCurrent(native->context), 0);
    assert_int_equal(cuMemcpyAsync(write ? memory : data, write ? data : memory, bytes, native->queue), 0);
    assert_int_equal(cuStreamSynchronize(native->queue), 0);
}

static void transfer(const weft_native *native, float *data, size_t count, bool write) {
    if (backend_is("opencl"))
        transfer_by_opencl(native, data, count * sizeof *data, write);
    else if (backend_is("cuda"))
        transfer_by_cuda(native, data, count * sizeof *data, write);
    else if (write)
        memcpy((char *)native->handle + native->offset, data, count * sizeof *data);
    else
        memcpy(data, (char *)native->handle + native->offset, count * sizeof *data);
}

#define FLOATS(...) (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float)
#define write_natively(native, ...) transfer(&(native), FLOATS(__VA_ARGS__), true)
#define assert_natively(native, ...) \
    do { \
        float wanted[] = {__VA_ARGS__}, found[sizeof wanted / sizeof *wanted]; \
        transfer(&(native), found, sizeof found / sizeof *found, false); \
        assert_memory_equal(found, wanted, sizeof found); \
    } while (0)

static weft_native lock(weft_array *array) {
    weft_native native;
    assert_ok(weft_lock(array, &native));
    return native;
}

static void a_lock_shows_a_lazy_view_in_row_major_order(void **state) {
    (void)state;
    weft_array *a = weft_matrix_transpose(weft_add(test_counting(WEFT_F32, WEFT_DIMS(2, 3)), weft_scalar(1)));
    weft_native native = lock(a);
    assert_natively(native, 1, 4, 2, 5, 3, 6);
    write_natively(native, 9, 8);
    assert_ok(weft_unlock(a));
    assert_values(a, 9, 8, 2, 5, 3, 6);
}

static void writing_through_a_lock_changes_no_other_array(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 2, 3), *copy = weft_copy(a), *pending = weft_negative(a);
    weft_native native = lock(a);
    weft_array *later_copy = weft_copy(a), *later_slice = weft_slice(a, WEFT_INDEX(WEFT_RANGE(1, 3)));
    weft_array *later_formula = weft_sum(a, WEFT_ALL_AXES, false), *later_reshape = weft_reshape(a, WEFT_DIMS(3, 1));
    weft_array *later_cast = weft_astype(a, WEFT_F32), *later_gather = weft_take(a, VECTOR(WEFT_I64, 2, 0), 0);
    write_natively(native, 7, 8, 9);
    assert_values(a, 7, 8, 9);
    assert_values(copy, 1, 2, 3);
    assert_values(pending, -1, -2, -3);
    assert_values(later_copy, 1, 2, 3);
    assert_values(later_slice, 2, 3);
    assert_values(later_formula, 6);
    assert_values(later_reshape, 1, 2, 3);
    assert_values(later_cast, 1, 2, 3);
    assert_values(later_gather, 3, 1);
    assert_ok(weft_unlock(a));
}

static void locks_nest_and_outlast_a_trim(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 2);
    weft_native first = lock(a);
    assert_values(weft_add(a, a), 2, 4);
    weft_native second = lock(a);
    assert_ptr_equal(first.handle, second.handle);
    assert_ok(weft_unlock(a));
    assert_ok(weft_trim(weft_current_device()));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(0)), weft_scalar(5)));
    assert_natively(first, 5, 2);
    assert_ok(weft_unlock(a));
    assert_error(weft_unlock(a) != WEFT_OK, WEFT_ERROR_ARGUMENT, "not locked");
}

static void locked_memory_outlives_its_handle(void **state) {
    (void)state;
    test_use_queue("runtime", "memory_limit", "1M");
    weft_array *a = VECTOR(WEFT_F32, 1, 2);
    weft_native native = lock(a);
    weft_array *alias = weft_alias(a);
    weft_release(a);
    weft_release(VECTOR(WEFT_F32, 8, 9));
    assert_natively(native, 1, 2);
    assert_ok(weft_unlock(alias));
    weft_release(alias);
    assert_int_equal(test_stats().bytes_in_use, 0);
}

static void an_empty_array_can_be_locked(void **state) {
    (void)state;
    weft_array *empty = weft_zeros(WEFT_F32, WEFT_DIMS(3, 0));
    lock(empty);
    assert_shape(weft_add(empty, empty), WEFT_DIMS(3, 0));
    assert_ok(weft_unlock(empty));
}

static void count_return(void *returns) { ++*(int *)returns; }

/* The memory of a locked array stands for the caller's own, which every backend allocates differently. */
static void borrowed_memory_is_changed_in_place_and_given_back_once(void **state) {
    (void)state;
    weft_array *owner = VECTOR(WEFT_F32, 1, 2);
    weft_native native = lock(owner);
    static int returns;
    weft_scope scope = weft_scope_begin();
    weft_loan loan = {.size = sizeof loan, .handle = native.handle, .release = count_return, .context = &returns};
    weft_array *a = weft_borrow(&loan, WEFT_F32, WEFT_DIMS(2)), *before = weft_copy(a);
    assert_ok(weft_assign(a, WEFT_WHOLE, weft_mul(a, weft_scalar(2))));
    assert_int_equal(returns, 0);
    weft_release(a);
    assert_int_equal(returns, 1);
    assert_natively(native, 2, 4);
    assert_values(before, 1, 2);
    weft_scope_end(scope);
    assert_ok(weft_trim(weft_current_device()));
    assert_int_equal(returns, 1);
    assert_values(owner, 2, 4);
    assert_ok(weft_unlock(owner));
}

static void a_loan_may_have_an_offset_and_strides(void **state) {
    (void)state;
    weft_array *owner = test_counting(WEFT_F32, WEFT_DIMS(8));
    weft_native native = lock(owner);
    weft_loan loan = {
        .size = sizeof loan, .handle = native.handle, .offset = 5 * sizeof(float), .strides = (int64_t[]){1, -2}};
    weft_array *a = weft_borrow(&loan, WEFT_F32, WEFT_DIMS(2, 3));
    assert_values(a, 5, 3, 1, 6, 4, 2);
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(1)), weft_scalar(-1)));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(0), WEFT_BY(VECTOR(WEFT_I64, 2))), weft_scalar(-7)));
    assert_natively(native, 0, -7, -1, 3, -1, 5, -1, 7);
    assert_error(weft_lock(a, &native) != WEFT_OK, WEFT_ERROR_UNSUPPORTED, "not contiguous");
    assert_error(!weft_borrow(&loan, WEFT_F32, WEFT_DIMS(2, 4)), WEFT_ERROR_ARGUMENT, "reach outside");
    weft_release(a);
    assert_ok(weft_unlock(owner));
}

/* Kernels that read several elements at once must not count on the alignment of Weft's own buffers. */
static void a_loan_need_only_be_aligned_for_its_elements(void **state) {
    (void)state;
    if (backend_is("opencl")) /* a cl_mem has no address to add to */
        skip();
    weft_array *owner = test_filled(1, WEFT_F32, WEFT_DIMS(8193));
    weft_loan loan = {.size = sizeof loan, .handle = (float *)lock(owner).handle + 1};
    weft_array *a = weft_borrow(&loan, WEFT_F32, WEFT_DIMS(8192));
    assert_ok(weft_assign(a, WEFT_WHOLE, weft_add(a, a)));
    assert_values(weft_sum(a, WEFT_ALL_AXES, false), 16384);
    assert_values(weft_max(weft_cumulative_sum(a, 0, WEFT_SCAN_INCLUSIVE), WEFT_ALL_AXES, false), 16384);
    assert_all(weft_sort(a, 0, false), 2);
    weft_release(a);
    assert_values(weft_sum(owner, WEFT_ALL_AXES, false), 16385);
    assert_ok(weft_unlock(owner));
}

static void a_constant_loan_fuses_and_is_never_written(void **state) {
    (void)state;
    weft_array *owner = VECTOR(WEFT_F32, 1, 2);
    weft_native native = lock(owner);
    static int returns;
    weft_loan loan = {
        .size = sizeof loan, .handle = native.handle, .constant = true, .release = count_return, .context = &returns};
    weft_array *a = weft_borrow(&loan, WEFT_F32, WEFT_DIMS(2)), *b = weft_borrow(&loan, WEFT_F32, WEFT_DIMS(2));
    weft_scope scope = weft_scope_begin();
    assert_launches(weft_add(weft_mul(a, a), a), 1);
    weft_scope_end(scope);
    weft_array *doubled = weft_add(b, b);
    weft_release(b);
    assert_int_equal(returns, 0);
    assert_values(doubled, 2, 4);
    assert_int_equal(returns, 1);
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(0)), weft_scalar(9)));
    assert_values(a, 9, 2);
    assert_int_equal(returns, 2);
    assert_natively(native, 1, 2);
    assert_ok(weft_unlock(owner));
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_lock_shows_a_lazy_view_in_row_major_order),
        SCOPED_TEST(writing_through_a_lock_changes_no_other_array),
        SCOPED_TEST(locks_nest_and_outlast_a_trim),
        SCOPED_TEST(locked_memory_outlives_its_handle),
        SCOPED_TEST(an_empty_array_can_be_locked),
        SCOPED_TEST(borrowed_memory_is_changed_in_place_and_given_back_once),
        SCOPED_TEST(a_loan_may_have_an_offset_and_strides),
        SCOPED_TEST(a_loan_need_only_be_aligned_for_its_elements),
        SCOPED_TEST(a_constant_loan_fuses_and_is_never_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
