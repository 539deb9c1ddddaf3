/* libweft_mpi on three ranks. Each can make the whole array, so it knows what it should get. */
#include "tests/support/testing.h"
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <weft/mpi.h>

#define WORLD MPI_COMM_WORLD
enum { RANKS = 3 };
static int rank;
static bool thorough; /* Other backends than cpu compile a kernel for each type and form. */

static void assert_same(const weft_array *found, const weft_array *wanted) {
    char a[8192], b[sizeof a];
    assert_ok(weft_to_host(found, a, sizeof a));
    assert_ok(weft_to_host(wanted, b, sizeof b));
    assert_int_equal(weft_dtype_of(found), weft_dtype_of(wanted));
    assert_shape(found, weft_shape(wanted));
    assert_memory_equal(a, b, weft_size(wanted) * weft_dtype_size(weft_dtype_of(wanted)));
}

/* Expected values are made on the cpu backend. */
static weft_array *numbered(weft_dtype dtype, int64_t rows, int64_t columns) {
    weft_device *earlier = weft_set_thread_device(weft_device_get("cpu", 0));
    weft_array *array =
        weft_astype(weft_reshape(weft_arange(0, rows * columns, 1, WEFT_I32), WEFT_DIMS(rows, columns)), dtype);
    weft_set_thread_device(earlier);
    return array;
}

static weft_array *here(const weft_array *array) { return weft_to_device(array, weft_current_device()); }

static weft_array *span(const weft_array *array, int axis, int64_t start, int64_t stop) {
    return weft_slice(array,
                      axis ? WEFT_INDEX(WEFT_ALL, WEFT_RANGE(start, stop)) : WEFT_INDEX(WEFT_RANGE(start, stop)));
}

static weft_array *share(const weft_array *array, int axis, int64_t more) {
    int64_t extent = weft_extent(array, axis) - more;
    return span(array, axis, extent * rank / RANKS, extent * (rank + 1) / RANKS + more);
}

static void assert_moves(const weft_array *whole, const weft_array *wanted, int axis) {
    assert_same(weft_mpi_broadcast(rank == 1 ? whole : NULL, 1, WORLD), wanted);
    assert_same(weft_mpi_scatter(rank == 2 ? whole : NULL, axis - 2, 2, WORLD), share(wanted, axis, 0));
    assert_same(weft_mpi_allgather(share(whole, axis, 0), axis, WORLD), wanted);
    assert_same(weft_mpi_gather(share(whole, axis, 0), axis, 1, WORLD), rank == 1 ? wanted : span(wanted, axis, 0, 0));
}

static void every_type_moves(void **state) {
    (void)state;
    for (weft_dtype dtype = WEFT_BOOL; dtype < WEFT_DTYPE_END; dtype++)
        assert_moves(here(numbered(dtype, 7, 5)), numbered(dtype, 7, 5), 0);
}

static void views_and_empty_shares_move(void **state) {
    (void)state;
    weft_array *wanted = numbered(WEFT_F32, 7, 2), *x = here(wanted);
    for (int axis = 0; axis < 2; axis++) {
        assert_moves(weft_flip(x, WEFT_ALL_AXES), weft_flip(wanted, WEFT_ALL_AXES), axis);
        assert_moves(weft_matrix_transpose(x), weft_matrix_transpose(wanted), axis);
        assert_moves(span(x, 0, 0, 0), span(wanted, 0, 0, 0), axis);
    }
    assert_moves(weft_add(x, x), weft_add(wanted, wanted), 0);
    assert_moves(weft_broadcast_to(span(x, 0, 3, 4), WEFT_DIMS(4, 2)),
                 weft_broadcast_to(span(wanted, 0, 3, 4), WEFT_DIMS(4, 2)), 0);
    assert_values(weft_mpi_broadcast(weft_scalar(rank + 5), 2, WORLD), 7);
}

static void every_type_reduces(void **state) {
    (void)state;
    static const double wanted[][2] = {{6, 12}, {6, 48}, {1, 2}, {3, 6}};
    for (weft_dtype dtype = WEFT_I8; dtype < WEFT_DTYPE_END; dtype++) {
        if (!thorough && dtype != WEFT_F32 && dtype != WEFT_F16)
            continue;
        weft_array *own = weft_astype(VECTOR(WEFT_F32, rank + 1, 6 - 2 * rank), dtype);
        for (weft_combiner op = WEFT_COMBINE_SUM; op <= WEFT_COMBINE_MAX; op++) {
            weft_array *result = weft_mpi_allreduce(own, op, WORLD);
            if (op >= WEFT_COMBINE_MIN && dtype >= WEFT_C64)
                assert_error(!result, WEFT_ERROR_TYPE, "has no m");
            else
                assert_same(result, weft_astype(VECTOR(WEFT_F32, wanted[op][0], wanted[op][1]), dtype));
        }
    }
}

static void reductions_keep_the_rules_of_arrays(void **state) {
    (void)state;
    weft_array *holes = VECTOR(WEFT_F64, rank == 0 ? NAN : 1, rank == 1 ? NAN : 1, rank == 2 ? NAN : 1, rank);
    assert_values(weft_mpi_allreduce(holes, WEFT_COMBINE_MIN, WORLD), NAN, NAN, NAN, 0);
    assert_values(weft_mpi_allreduce(holes, WEFT_COMBINE_MAX, WORLD), NAN, NAN, NAN, 2);
    assert_values(weft_mpi_allreduce(VECTOR(WEFT_U64, rank ? 1 : 0x1p63), WEFT_COMBINE_MAX, WORLD), 0x1p63);
    if (!thorough)
        return;
    weft_array *flags = VECTOR(WEFT_BOOL, 0, rank == 1, 1);
    assert_values(weft_mpi_allreduce(flags, WEFT_COMBINE_SUM, WORLD), 0, 1, 1);
    assert_values(weft_mpi_allreduce(flags, WEFT_COMBINE_MIN, WORLD), 0, 0, 1);
    assert_same(weft_mpi_allreduce(weft_full(weft_scalar(200), WEFT_U8, WEFT_DIMS(300)), WEFT_COMBINE_SUM, WORLD),
                weft_full(weft_scalar(600 % 256), WEFT_U8, WEFT_DIMS(300)));
}

static void a_halo_is_a_share_of_the_padded_whole(void **state) {
    (void)state;
    weft_array *whole = numbered(WEFT_F32, 10, 11), *value = weft_scalar(-4);
    for (int axis = 0; axis < 2; axis++)
        for (weft_pad_mode mode = thorough ? WEFT_PAD_CONSTANT : WEFT_PAD_WRAP; mode <= WEFT_PAD_WRAP; mode++)
            for (int64_t width = thorough ? 0 : 2; width <= 2; width++) {
                const int64_t widths[] = {axis ? 0 : width, axis ? width : 0};
                weft_array *padded = weft_pad(whole, (weft_dims){2, widths}, (weft_dims){2, widths}, mode, value);
                assert_same(weft_mpi_halo(share(here(whole), axis, 0), axis, width, mode, value, WORLD),
                            share(padded, axis, 2 * width));
            }
    assert_values(weft_mpi_halo(VECTOR(WEFT_F32, 1, 2, 3), 0, 1, WEFT_PAD_WRAP, value, MPI_COMM_SELF), 3, 1, 2, 3, 1);
}

static void disagreement_is_an_error_on_every_rank(void **state) {
    (void)state;
    weft_array *x = here(numbered(WEFT_F32, 2, 3)), *odd = rank == 2 ? here(numbered(WEFT_F32, 3, 2)) : x;
    assert_error(!weft_mpi_allreduce(odd, WEFT_COMBINE_SUM, WORLD), WEFT_ERROR_SHAPE,
                 "rank 2: it has shape (3, 2), but rank 0 has (2, 3)");
    assert_error(!weft_mpi_allgather(odd, 0, WORLD), WEFT_ERROR_SHAPE, "(*, 2)");
    assert_error(!weft_mpi_halo(odd, 0, 1, WEFT_PAD_WRAP, x, WORLD), WEFT_ERROR_SHAPE, "rank 2");
    assert_error(!weft_mpi_gather(rank == 1 ? here(numbered(WEFT_I32, 2, 3)) : x, 0, 0, WORLD), WEFT_ERROR_TYPE,
                 "rank 1: it has type i32");
    assert_error(!weft_mpi_broadcast(x, rank, WORLD), WEFT_ERROR_ARGUMENT, "broadcast(root 1)");
    assert_error(!weft_mpi_broadcast(x, RANKS, WORLD), WEFT_ERROR_ARGUMENT, "the root is 3");
    assert_error(!weft_mpi_scatter(x, 2, 1, WORLD), WEFT_ERROR_AXIS, "rank 1");
    assert_error(!(rank ? weft_mpi_allgather(x, 0, WORLD) : weft_mpi_allreduce(x, WEFT_COMBINE_MAX, WORLD)),
                 WEFT_ERROR_ARGUMENT, "but rank 0 calls allreduce(max)");
    assert_error(!weft_mpi_halo(odd, 1, 3, WEFT_PAD_WRAP, x, WORLD), WEFT_ERROR_SHAPE, "rank 2: an extent of 2");
    assert_error(!weft_mpi_allgather(x, 0, MPI_COMM_NULL), WEFT_ERROR_ARGUMENT, "MPI_COMM_NULL");
}

static void one_failure_is_an_error_on_every_rank(void **state) {
    (void)state;
    weft_array *x = VECTOR(WEFT_F32, 1, 2, 3), *stray = weft_take(x, VECTOR(WEFT_I64, rank == 1 ? 9 : 0), 0);
    assert_error(!weft_mpi_allreduce(stray, WEFT_COMBINE_SUM, WORLD), WEFT_ERROR_INDEX, "rank 1");
    assert_error(!weft_mpi_broadcast(stray, 1, WORLD), WEFT_ERROR_INDEX, "rank 1");
    assert_error(!weft_mpi_allgather(weft_reshape(x, WEFT_DIMS(rank == 2 ? 4 : 3)), 0, WORLD), WEFT_ERROR_SHAPE,
                 "rank 2: reshape");
    assert_values(weft_mpi_allreduce(x, WEFT_COMBINE_SUM, WORLD), 3, 6, 9);
    weft_array *large = weft_from_host((float[1 << 17]){0}, WEFT_F32, WEFT_DIMS(1 << 17));
    if (rank == 2)
        test_use_queue("runtime", "memory_limit", "64KiB");
    assert_error(!weft_mpi_broadcast(large, 0, WORLD), WEFT_ERROR_MEMORY, "rank 2");
}

static void ranks_share_a_file(void **state) {
    (void)state;
    int64_t rows = 0;
    for (int64_t count = 2; count <= 7; count += 5) {
        weft_array *whole = numbered(WEFT_I16, count, 5);
        assert_ok(weft_mpi_save_npy("shared.npy", share(here(whole), 0, 0), WORLD));
        assert_same(weft_load_npy("shared.npy"), whole);
        assert_same(weft_mpi_load_npy("shared.npy", &rows, WORLD), share(whole, 0, 0));
        assert_int_equal(rows, count);
    }
    weft_array *x = numbered(WEFT_I16, 1, 2);
    assert_error(weft_mpi_save_npy("shared.npy", rank ? x : numbered(WEFT_I16, 1, 3), WORLD), WEFT_ERROR_SHAPE,
                 "rank 1");
    assert_same(weft_load_npy("shared.npy"), numbered(WEFT_I16, 7, 5));
    assert_error(weft_mpi_save_npy("absent/x.npy", x, WORLD), WEFT_ERROR_FILE, "absent/x.npy");
    assert_error(!weft_mpi_load_npy(rank == 1 ? "absent.npy" : "shared.npy", &rows, WORLD), WEFT_ERROR_FILE, "rank 1");
    assert_same(weft_mpi_load_npy("fortran.npy", &rows, WORLD), share(numbered(WEFT_I16, 7, 5), 0, 0));
}

static void ranks_share_the_cores(void **state) {
    (void)state;
    cpu_set_t cores;
    assert_int_equal(sched_getaffinity(0, sizeof cores, &cores), 0);
    assert_in_range(weft_device_describe(weft_device_get("cpu", 0))->compute_units, 1,
                    CPU_COUNT(&cores) < RANKS ? 1 : CPU_COUNT(&cores) / RANKS);
}

/* Rank 0 is on cpu, so the other two are the first of their backend. */
static void ranks_take_devices_in_turn(void **state) {
    (void)state;
    weft_device *device = weft_current_device();
    weft_needs any = {.size = sizeof any, .backend = weft_device_backend(device)}, alike = any;
    alike.type = weft_device_describe(device)->type;
    int count = weft_find_devices(&alike, NULL, 0);
    if (count != weft_find_devices(&any, NULL, 0))
        skip();
    assert_int_equal(weft_device_index(device), rank ? (rank - 1) % count : 0);
}

static void the_callers_messages_and_communicators_are_its_own(void **state) {
    (void)state;
    MPI_Comm pair;
    MPI_Request request;
    int received = -1, other = rank == 2 ? 0 : 1 - rank;
    MPI_Comm_split(WORLD, rank / 2, rank, &pair);
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, pair, &request);
    weft_array *ring = weft_mpi_halo(VECTOR(WEFT_F32, rank), 0, 1, WEFT_PAD_WRAP, NULL, pair);
    MPI_Send(&rank, 1, MPI_INT, other, 0, pair);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&pair);
    assert_int_equal(received, rank == 2 ? 2 : other);
    assert_values(ring, received, rank, received);
}

/* Bytes that depend on their place, so that a piece in the wrong place shows. */
static weft_array *pattern(int64_t start, int64_t stop) {
    enum { ROW = 1000003 };
    weft_array *row = weft_astype(weft_arange(0, ROW, 1, WEFT_I32), WEFT_U8);
    assert_ok(weft_eval(row));
    return weft_add(weft_expand_dims(weft_astype(weft_arange(start, stop, 1, WEFT_I32), WEFT_U8), WEFT_DIMS(1)), row);
}

static void assert_pattern(weft_array *found, int64_t start, int64_t stop) {
    bool same = false;
    assert_ok(weft_item_bool(weft_all(weft_equal(found, pattern(start, stop)), WEFT_ALL_AXES, false), &same));
    assert_true(same);
}

static void counts_pass_two_to_the_31(void **state) {
    (void)state;
    enum { ROWS = 2150 };
    int64_t start = ROWS * rank / RANKS, stop = ROWS * (rank + 1) / RANKS;
    weft_array *part = pattern(start, stop), *whole = weft_mpi_gather(part, 0, 1, WORLD);
    weft_release(part);
    assert_pattern(whole, 0, rank == 1 ? ROWS : 0);
    assert_pattern(weft_mpi_scatter(whole, 0, 1, WORLD), start, stop);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    assert_ok(weft_mpi_select_device(WORLD) ? WEFT_OK : weft_last_status());
    thorough = strcmp(weft_device_backend(weft_current_device()), "opencl") != 0;
    MPI_Allreduce(MPI_IN_PLACE, &thorough, 1, MPI_C_BOOL, MPI_LAND, WORLD);
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(every_type_moves),
        SCOPED_TEST(views_and_empty_shares_move),
        SCOPED_TEST(every_type_reduces),
        SCOPED_TEST(reductions_keep_the_rules_of_arrays),
        SCOPED_TEST(a_halo_is_a_share_of_the_padded_whole),
        SCOPED_TEST(disagreement_is_an_error_on_every_rank),
        SCOPED_TEST(one_failure_is_an_error_on_every_rank),
        SCOPED_TEST(ranks_share_a_file),
        SCOPED_TEST(ranks_share_the_cores),
        SCOPED_TEST(ranks_take_devices_in_turn),
        SCOPED_TEST(the_callers_messages_and_communicators_are_its_own),
    };
    const struct CMUnitTest large[] = {SCOPED_TEST(counts_pass_two_to_the_31)};
    int failures = argc > 1 ? cmocka_run_group_tests(large, NULL, NULL) : cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
