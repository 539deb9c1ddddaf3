/* A loop that CUDA replays as graphs gives the bits of one launch at a time. Each loop runs on a queue with
 * `replay = off` and on one without that, and the log shows whether graphs were used. */
#include "tests/support/loops.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long graphs, replayed;

static void count_replays(weft_log_level level, const char *message, void *context) {
    (void)level, (void)context;
    static const char words[] = "a graph replays ";
    const char *found = strstr(message, words);
    if (found) {
        graphs++;
        replayed += strtol(found + strlen(words), NULL, 10);
    }
}

/* Returns the mean number of launches in a graph. */
static long replay(const loop *own) {
    graphs = replayed = 0;
    compare_loop("replay", "on", own);
    return graphs ? replayed / graphs : 0;
}

#define REPLAY(...) replay(&(loop){.step = __VA_ARGS__})

static weft_array *normalised(const weft_array *array) {
    return weft_div(array, weft_max(weft_abs(array), WEFT_ALL_AXES, false));
}

/* Floyd and Warshall's shortest paths, with a toll that changes at each step. */
static void relax(weft_array **arrays, int64_t t) {
    weft_array *d = arrays[0];
    int64_t k = t % weft_shape(d).values[0];
    weft_array *through = weft_add(PART(d, WEFT_ALL, WEFT_RANGE(k, k + 1)), PART(d, WEFT_RANGE(k, k + 1)));
    replace(d, weft_minimum(scaled(d, 1.01), weft_add(through, weft_scalar(0.001 * (double)t))));
}

static void offsets_and_scalars_may_change(void **state) {
    (void)state;
    assert_true(REPLAY(relax, WEFT_F32, 2, {{500, 500}}, 333) > 8);
    assert_true(REPLAY(relax, WEFT_F64, 2, {{301, 301}}, 333) > 8);
}

static void a_loop_may_be_read_at_any_step(void **state) {
    (void)state;
    assert_true(REPLAY(relax, WEFT_F32, 2, {{400, 400}}, 150, 7) > 2);
    assert_true(REPLAY(relax, WEFT_F32, 2, {{400, 400}}, 300, 53) > 8);
}

static void multiply(weft_array **arrays, int64_t t) {
    weft_array *hidden = weft_tanh(weft_sub(weft_matmul(arrays[0], arrays[1]), weft_scalar(20 + 0.01 * (double)t)));
    replace(arrays[0], normalised(weft_matmul(hidden, weft_matrix_transpose(arrays[1]))));
    replace(arrays[1], weft_add(arrays[1], scaled(weft_matmul(weft_matrix_transpose(arrays[0]), hidden), 1e-4)));
}

static void multiply_in_halves(weft_array **arrays, int64_t t) {
    weft_array *product = weft_matmul(weft_astype(arrays[0], WEFT_BF16), weft_astype(arrays[1], WEFT_BF16));
    replace(arrays[0], weft_sin(weft_add(weft_astype(product, WEFT_F32), weft_scalar((double)t))));
}

/* Each product is at an address that none has had before, and not all are aligned alike. */
static void multiply_a_window(weft_array **arrays, int64_t t) {
    weft_array *window = PART(arrays[1], WEFT_RANGE(t, t + 99));
    replace(arrays[0], normalised(weft_sub(weft_matmul(arrays[0], window), weft_scalar(1))));
}

static void products_join_the_graph(void **state) {
    (void)state;
    assert_true(REPLAY(multiply, WEFT_F32, 2, {{128, 784}, {784, 96}}, 150) > 16);
    assert_true(REPLAY(multiply_in_halves, WEFT_F32, 2, {{1024, 512}, {512, 512}}, 150) > 16);
    assert_true(REPLAY(multiply, WEFT_F64, 2, {{67, 131}, {131, 45}}, 150, 11) > 16);
    assert_true(REPLAY(multiply_a_window, WEFT_F32, 2, {{70, 99}, {2600, 99}}, 2500) > 16);
}

static void filter(weft_array **arrays, int64_t t) {
    weft_array *spectrum =
        weft_fft(weft_sin(scaled(arrays[0], 3 + 0.01 * (double)t)), WEFT_FFT_WHOLE, -1, WEFT_FFT_ORTHO);
    replace(arrays[0], weft_real(weft_ifft(weft_mul(spectrum, arrays[1]), WEFT_FFT_WHOLE, -1, WEFT_FFT_ORTHO)));
}

/* There are more lengths than the plugin keeps plans, so plans end while graphs still name them. */
static void filter_many_lengths(weft_array **arrays, int64_t t) {
    int64_t length = 64 + 2 * (t / 3 % 40);
    weft_array *half = weft_rfft(weft_cos(arrays[0]), length, -1, WEFT_FFT_ORTHO);
    ASSIGN(arrays[0], weft_irfft(scaled(half, 2), length, -1, WEFT_FFT_ORTHO), WEFT_ALL, UNTIL(length));
    filter(arrays, t);
}

static void transforms_join_the_graph(void **state) {
    (void)state;
    assert_true(REPLAY(filter, WEFT_F32, 2, {{16, 1000}}, 150) > 16);
    assert_true(REPLAY(filter_many_lengths, WEFT_F64, 2, {{5, 256}}, 250, 1) > 0);
}

/* Between the kernels come calls that go straight to the stream. */
static void mix(weft_array **arrays, int64_t t) {
    weft_array *a = weft_add(arrays[1], scaled(weft_eye(48, 48, 0, WEFT_F32), 48 + (double)t));
    weft_array *sorted = weft_cumulative_sum(weft_sort(normalised(arrays[0]), -1, false), -1, WEFT_SCAN_INCLUSIVE);
    weft_array *order = weft_argsort(weft_sum(sorted, WEFT_DIMS(0), false), -1, true);
    weft_array *added = weft_scatter_add(sorted, order, weft_take(weft_matmul(sorted, a), order, 1), 0);
    /* cuSPARSE adds in any order, so it gets whole numbers. */
    weft_sparse *sparse = weft_sparse_from_dense(weft_floor(scaled(arrays[2], 3)));
    weft_array *product = weft_sparse_matmul(sparse, weft_floor(scaled(normalised(added), 100)));
    replace(arrays[0], weft_sin(weft_solve(a, product)));
    weft_sparse_release(sparse);
}

static void other_calls_keep_their_order(void **state) {
    (void)state;
    assert_true(REPLAY(mix, WEFT_F32, 2, {{48, 48}}, 40) > 0);
}

static void shrink(weft_array **arrays, int64_t t) {
    weft_array *part = PART(arrays[0], UNTIL(40000 - t / 9 * 1001));
    ASSIGN(arrays[0], weft_cos(normalised(weft_add(part, weft_sum(part, WEFT_ALL_AXES, false)))),
           UNTIL(weft_size(part)));
    if (t % 50 == 49)
        assert_ok(weft_trim(weft_current_device()));
}

static void shapes_may_change_and_memory_may_go(void **state) {
    (void)state;
    assert_true(REPLAY(shrink, WEFT_F32, 1, {{40000}}, 200, 3) > 2);
}

static void a_bad_index_spoils_only_its_own_result(void **state) {
    (void)state;
    test_use_queue("cuda", "replay", "on");
    graphs = 0;
    weft_array *table = VECTOR(WEFT_F32, 1, 2, 3, 4);
    for (int round = 0; round < 200; round++) {
        bool is_bad = round % 70 == 69;
        weft_array *taken = weft_take(table, weft_abs(VECTOR(WEFT_I64, is_bad ? 4 : 3, 1)), 0);
        weft_array *sorted = weft_sort(scaled(taken, round), 0, false);
        if (is_bad)
            assert_error(weft_to_host(sorted, (float[2]){0}, 2 * sizeof(float)) != WEFT_OK, WEFT_ERROR_INDEX, "4");
        else
            assert_values(sorted, 2 * round, 4 * round);
    }
    assert_true(graphs > 100);
}

typedef struct waiter {
    void *context;
    int (*set_context)(void *);
    int (*wait)(void);
    atomic_bool is_done;
    int refusals;
} waiter;

static void *wait_again_and_again(void *argument) {
    waiter *own = argument;
    own->set_context(own->context);
    while (!own->is_done)
        own->refusals += own->wait() != 0;
    return NULL;
}

/* This is what another library does that calls cudaDeviceSynchronize on a thread of its own. */
static void another_thread_may_wait_for_the_device_during_a_capture(void **state) {
    (void)state;
    DRIVER_FUNCTION(cuCtxSetCurrent, CUDA, void *);
    DRIVER_FUNCTION(cuCtxSynchronize, CUDA, void);
    weft_native_device native;
    assert_ok(weft_device_native(weft_current_device(), &native));
    waiter other = {native.context, cuCtxSetCurrent, cuCtxSynchronize, false, 0};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, wait_again_and_again, &other), 0);
    long launches = REPLAY(multiply_a_window, WEFT_F32, 2, {{70, 99}, {1100, 99}}, 1000);
    other.is_done = true;
    pthread_join(thread, NULL);
    assert_true(launches > 16);
    assert_int_equal(other.refusals, 0);
}

static void an_unknown_setting_is_refused(void **state) {
    (void)state;
    assert_ok(weft_configure("cuda", "replay", "often"));
    assert_error(!weft_device_open("cuda", 0), WEFT_ERROR_CONFIG, "on or off");
    assert_ok(weft_configure("cuda", "replay", NULL));
}

int main(void) {
    require_backend();
    if (!backend_is("cuda")) {
        puts("skipped: only the cuda backend has graphs");
        return 77;
    }
    weft_configure("cuda", "sequences", "off");
    weft_set_log_callback(WEFT_LOG_TRACE, count_replays, NULL);
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(offsets_and_scalars_may_change),
        SCOPED_TEST(a_loop_may_be_read_at_any_step),
        SCOPED_TEST(products_join_the_graph),
        SCOPED_TEST(transforms_join_the_graph),
        SCOPED_TEST(other_calls_keep_their_order),
        SCOPED_TEST(shapes_may_change_and_memory_may_go),
        SCOPED_TEST(a_bad_index_spoils_only_its_own_result),
        SCOPED_TEST(another_thread_may_wait_for_the_device_during_a_capture),
        SCOPED_TEST(an_unknown_setting_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
