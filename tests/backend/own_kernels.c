/* Callers' kernels, and on the CPU their functions. */
#include "tests/support/drivers.h"

#include <semaphore.h>
#include <stdlib.h>

#define SOURCE(...) #__VA_ARGS__
#define INPUT(array) \
    { WEFT_ARGUMENT_INPUT, array, NULL, 0 }
#define OUTPUT(array) \
    { WEFT_ARGUMENT_OUTPUT, array, NULL, 0 }
#define VALUE(type, value) \
    { WEFT_ARGUMENT_VALUE, NULL, &(type){value}, sizeof(type) }
#define LOCAL_BYTES(bytes) \
    { WEFT_ARGUMENT_LOCAL, NULL, NULL, bytes }
#define LAUNCH(kernel, geometry, ...) \
    weft_kernel_launch(kernel, geometry, (weft_argument[]){__VA_ARGS__}, \
                       sizeof((weft_argument[]){__VA_ARGS__}) / sizeof(weft_argument))

/* clang-format off */
static const weft_kernel_source axpy = {sizeof axpy, WEFT_LANGUAGE_PORTABLE, SOURCE(
    KERNEL axpy(GLOBAL f32 *y, GLOBAL const f32 *x, f32 a, i64 count) {
        i64 i = GLOBAL_ID(0);
        if (i < count)
            y[i] += a * x[i];
    }), "axpy", NULL};

static const weft_kernel_source flip_tiles = {sizeof flip_tiles, WEFT_LANGUAGE_PORTABLE, SOURCE(
    FUNCTION f32 mirrored(SHARED_POINTER f32 *tile, u32 own) { return tile[GROUP_SIZE(0) * GROUP_SIZE(1) - 1 - own]; }
    KERNEL flip_tiles(GLOBAL f32 *a, LOCAL(u8) marks, LOCAL(f32) tile, GLOBAL i32 *threads) {
        i64 place = GLOBAL_ID(1) * GROUP_COUNT(0) * GROUP_SIZE(0) + GLOBAL_ID(0);
        u32 own = LOCAL_ID(1) * GROUP_SIZE(0) + LOCAL_ID(0);
        tile[own] = sqrt(a[place] * a[place]);
        marks[own] = (u8)(100 * GROUP_ID(0));
        BARRIER();
        a[place] = mirrored(tile, own) + marks[0];
        ATOMIC_ADD(threads, 1);
    }), "flip_tiles", NULL};

static const weft_kernel_source reverse_opencl = {sizeof reverse_opencl, WEFT_LANGUAGE_OPENCL, SOURCE(
    __kernel void reverse(__global int *a, __local int *staged) {
        staged[get_local_id(0)] = a[get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        a[get_local_id(0)] = staged[get_local_size(0) - 1 - get_local_id(0)] * FACTOR + ADDEND;
    }), "reverse", "-DFACTOR=10 -DADDEND=0"};

static const weft_kernel_source reverse_cuda = {sizeof reverse_cuda, WEFT_LANGUAGE_CUDA, SOURCE(
    extern "C" __global__ void reverse(int *a) {
        extern __shared__ int staged[];
        staged[threadIdx.x] = a[threadIdx.x];
        __syncthreads();
        a[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] * FACTOR + ADDEND;
    }), "reverse", "-DFACTOR=10 -DADDEND=0"};
/* clang-format on */

static const weft_geometry four = {sizeof four, 1, {1}, {4}};

static weft_kernel *build(const weft_kernel_source *source) {
    weft_kernel *kernel = weft_kernel_build(weft_current_device(), source);
    assert_ok(kernel ? WEFT_OK : weft_last_status());
    return kernel;
}

static void a_kernel_takes_lazy_arrays_and_views_and_changes_one_handle(void **state) {
    (void)state;
    weft_kernel *kernel = build(&axpy);
    weft_array *y = VECTOR(WEFT_F32, 1, 2, 3), *before = weft_copy(y), *x = VECTOR(WEFT_F32, 9, 10, 20, 30);
    weft_array *tail = weft_slice(x, WEFT_INDEX(WEFT_RANGE(1, 4)));
    assert_ok(LAUNCH(kernel, &four, OUTPUT(y), INPUT(tail), VALUE(float, 2), VALUE(int64_t, 3)));
    assert_values(y, 21, 42, 63);
    assert_ok(LAUNCH(kernel, &four, OUTPUT(y), INPUT(weft_flip(y, WEFT_ALL_AXES)), VALUE(float, 1), VALUE(int64_t, 3)));
    assert_ok(LAUNCH(kernel, &four, OUTPUT(y), INPUT(y), VALUE(float, 1), VALUE(int64_t, 2)));
    weft_array *empty = weft_zeros(WEFT_F32, WEFT_DIMS(0));
    assert_ok(LAUNCH(kernel, &four, OUTPUT(empty), INPUT(empty), VALUE(float, 1), VALUE(int64_t, 0)));
    assert_ok(LAUNCH(kernel, (&(weft_geometry){sizeof(weft_geometry), 1, {0}, {4}}), OUTPUT(y), INPUT(y),
                     VALUE(float, 1), VALUE(int64_t, 3)));
    weft_kernel_release(kernel);
    assert_values(y, 168, 168, 84);
    assert_values(before, 1, 2, 3);
}

static void a_kernel_writes_through_to_locked_and_borrowed_memory(void **state) {
    (void)state;
    weft_kernel *kernel = build(&axpy);
    weft_array *owner = VECTOR(WEFT_F32, 1, 2, 3, 4), *x = VECTOR(WEFT_F32, 10, 20);
    weft_native native;
    assert_ok(weft_lock(owner, &native));
    assert_ok(LAUNCH(kernel, &four, OUTPUT(owner), INPUT(x), VALUE(float, 1), VALUE(int64_t, 1)));
    for (int64_t stride = 1; stride <= 2; stride++) {
        weft_loan loan = {.size = sizeof loan, .handle = native.handle, .offset = sizeof(float), .strides = &stride};
        weft_array *part = weft_borrow(&loan, WEFT_F32, WEFT_DIMS(2));
        assert_ok(LAUNCH(kernel, &four, OUTPUT(part), INPUT(x), VALUE(float, 1), VALUE(int64_t, 2)));
        weft_release(part);
    }
    assert_values(owner, 11, 22, 23, 24);
    assert_ok(weft_unlock(owner));
    weft_kernel_release(kernel);
}

static void the_portable_dialect_has_groups_and_local_memory(void **state) {
    (void)state;
    weft_kernel *kernel = build(&flip_tiles);
    weft_array *a = ARRAY(WEFT_F32, WEFT_DIMS(2, 4), 0, 1, 2, 3, 4, 5, 6, 7), *threads = VECTOR(WEFT_I32, 0);
    weft_geometry tiles = {sizeof tiles, 2, {2, 1}, {2, 2}};
    assert_ok(LAUNCH(kernel, &tiles, OUTPUT(a), LOCAL_BYTES(5), LOCAL_BYTES(16), OUTPUT(threads)));
    assert_values(a, 5, 4, 107, 106, 1, 0, 103, 102);
    assert_values(threads, 8);
    assert_error(LAUNCH(kernel, &tiles, OUTPUT(a), LOCAL_BYTES(5), LOCAL_BYTES(1 << 30), OUTPUT(threads)) != WEFT_OK,
                 WEFT_ERROR_LIMIT, "local memory");
    weft_kernel_release(kernel);
}

static void native_source_is_cached_under_its_options(void **state) {
    (void)state;
    weft_kernel_source source = backend_is("cuda") ? reverse_cuda : reverse_opencl;
    weft_kernel_release(build(&source));
    weft_stats before = test_stats();
    weft_kernel *first = build(&source);
    assert_int_equal(test_stats().disk_hits, before.disk_hits + 1);
    assert_int_equal(test_stats().compiles, before.compiles);
    source.options = "-DFACTOR=1 -DADDEND=5";
    weft_kernel *second = build(&source);
    weft_array *a = VECTOR(WEFT_I32, 1, 2, 3, 4);
    assert_ok(LAUNCH(first, &four, OUTPUT(a), LOCAL_BYTES(16)));
    assert_values(a, 40, 30, 20, 10);
    assert_ok(LAUNCH(second, &four, OUTPUT(a), LOCAL_BYTES(backend_is("cuda") ? 60000 : 16)));
    assert_values(a, 15, 25, 35, 45);
    weft_kernel_release(first);
    weft_kernel_release(second);
    assert_error(!weft_kernel_build(weft_current_device(), backend_is("cuda") ? &reverse_opencl : &reverse_cuda),
                 WEFT_ERROR_UNSUPPORTED, "this device takes");
}

typedef struct outcome {
    sem_t arrived;
    weft_kernel *kernel;
    weft_status status;
    char *message;
} outcome;

static void note_outcome(weft_kernel *kernel, void *context) {
    outcome *noted = context;
    noted->kernel = kernel;
    noted->status = weft_last_status();
    noted->message = strdup(weft_last_error());
    sem_post(&noted->arrived);
}

static void build_in_background(const weft_kernel_source *source, outcome *noted) {
    sem_init(&noted->arrived, 0, 0);
    assert_ok(weft_kernel_build_async(weft_current_device(), source, note_outcome, noted));
    sem_wait(&noted->arrived);
}

static void a_background_build_gives_the_kernel_or_the_log(void **state) {
    (void)state;
    outcome good, bad;
    build_in_background(&axpy, &good);
    weft_array *y = VECTOR(WEFT_F32, 1);
    assert_ok(LAUNCH(good.kernel, &four, OUTPUT(y), INPUT(y), VALUE(float, 2), VALUE(int64_t, 1)));
    assert_values(y, 3);
    weft_kernel_release(good.kernel);
    weft_language own = backend_is("cuda") ? WEFT_LANGUAGE_CUDA : WEFT_LANGUAGE_OPENCL;
    build_in_background(&(weft_kernel_source){sizeof(weft_kernel_source), own, "\n\nmisspelt bad() {}", "bad", NULL},
                        &bad);
    assert_null(bad.kernel);
    assert_int_equal(bad.status, WEFT_ERROR_BUILD);
    assert_non_null(strstr(bad.message, "misspelt"));
    assert_true(strstr(bad.message, ":3:") || strstr(bad.message, "(3)"));
    free(good.message);
    free(bad.message);
    assert_error(!weft_kernel_build(
                     weft_current_device(),
                     &(weft_kernel_source){.size = sizeof(weft_kernel_source), .text = axpy.text, .entry = "absent"}),
                 WEFT_ERROR_BUILD, "absent");
}

static void a_launch_that_does_not_fit_is_a_named_error(void **state) {
    (void)state;
    weft_kernel *kernel = build(&axpy);
    weft_array *y = VECTOR(WEFT_F32, 1), *elsewhere = weft_to_device(y, weft_device_get("cpu", 0));
    assert_error(LAUNCH(kernel, &four, OUTPUT(y), INPUT(y)) != WEFT_OK, WEFT_ERROR_ARGUMENT, "has 4 parameters");
    assert_error(LAUNCH(kernel, &four, OUTPUT(y), INPUT(y), VALUE(double, 1), VALUE(int64_t, 1)) != WEFT_OK,
                 WEFT_ERROR_ARGUMENT, "argument 2 does not fit");
    assert_error(LAUNCH(kernel, &four, OUTPUT(y), INPUT(elsewhere), VALUE(float, 1), VALUE(int64_t, 1)) != WEFT_OK,
                 WEFT_ERROR_MIXED_DEVICES, "cpu");
    assert_error(LAUNCH(kernel, (&(weft_geometry){sizeof(weft_geometry), 1, {1}, {1 << 20}}), OUTPUT(y), INPUT(y),
                        VALUE(float, 1), VALUE(int64_t, 1)) != WEFT_OK,
                 WEFT_ERROR_ARGUMENT, backend_is("cuda") ? "CUDA_ERROR_INVALID_VALUE" : "CL_INVALID_WORK_");
    if (backend_is("opencl")) /* in CUDA, an address is a number like any other */
        assert_error(LAUNCH(kernel, &four, OUTPUT(y), VALUE(int64_t, 1), VALUE(float, 1), VALUE(int64_t, 1)) != WEFT_OK,
                     WEFT_ERROR_ARGUMENT, "is a pointer");
    assert_values(y, 1);
    weft_array *bad = weft_take(VECTOR(WEFT_F32, 1, 2), VECTOR(WEFT_I64, 0, 5), 0);
    assert_ok(LAUNCH(kernel, &four, OUTPUT(y), INPUT(bad), VALUE(float, 1), VALUE(int64_t, 1)));
    assert_error(weft_item_real(y, &(double){0}) != WEFT_OK, WEFT_ERROR_INDEX, "index 5");
    weft_kernel_release(kernel);
}

static void count_visits(int64_t begin, int64_t end, void *visits) {
    for (int64_t i = begin; i < end; i++)
        ((int *)visits)[i] += end - begin >= 100 || end == 100003 ? 1 : 2;
}

static void a_c_function_covers_its_range_once(void **state) {
    (void)state;
    weft_array *visits = weft_zeros(WEFT_I32, WEFT_DIMS(100003));
    weft_native native;
    assert_ok(weft_lock(visits, &native));
    assert_ok(weft_parallel_for(weft_current_device(), 100003, 100, count_visits, native.handle));
    assert_ok(weft_parallel_for(weft_current_device(), 0, 1, count_visits, NULL));
    assert_ok(weft_unlock(visits));
    assert_all(visits, 1);
    assert_error(!weft_kernel_build(weft_current_device(), &axpy), WEFT_ERROR_UNSUPPORTED, "builds no kernels");
}

int main(void) {
    require_backend();
    const struct CMUnitTest on_cpu[] = {SCOPED_TEST(a_c_function_covers_its_range_once)};
    const struct CMUnitTest from_source[] = {
        SCOPED_TEST(a_kernel_takes_lazy_arrays_and_views_and_changes_one_handle),
        SCOPED_TEST(a_kernel_writes_through_to_locked_and_borrowed_memory),
        SCOPED_TEST(the_portable_dialect_has_groups_and_local_memory),
        SCOPED_TEST(native_source_is_cached_under_its_options),
        SCOPED_TEST(a_background_build_gives_the_kernel_or_the_log),
        SCOPED_TEST(a_launch_that_does_not_fit_is_a_named_error),
    };
    return backend_is("cpu") ? cmocka_run_group_tests(on_cpu, NULL, NULL)
                             : cmocka_run_group_tests(from_source, NULL, NULL);
}
