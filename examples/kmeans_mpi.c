/* kmeans.c over MPI. Each rank holds some of the points and all of the centres:
 *
 *     mpirun -n 4 kmeans_mpi points.npy -k 10 --labels labels.npy
 *
 * A collective call fails on every rank or on none, so all ranks leave together and one of them says why.
 */
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <weft/mpi.h>

enum { MOST_ROUNDS = 300 };

static const char usage[] =
    "usage: mpirun -n RANKS kmeans_mpi FILE.npy [-k K] [--labels OUT.npy]\n"
    "Finds K clusters (8 by default) among the points of a file, whose last axis holds the\n"
    "features and whose first is divided among the ranks. --labels saves each point's cluster.\n";

static int rank, ranks;

static _Noreturn void leave(int status) {
    MPI_Finalize();
    exit(status);
}

#define FAIL(...) \
    ((void)(rank == 0 && fprintf(stderr, "kmeans_mpi: " __VA_ARGS__) && fputc('\n', stderr)), leave(EXIT_FAILURE))

static void check(weft_status status) {
    if (weft_mpi_agree(status, MPI_COMM_WORLD) != WEFT_OK)
        FAIL("%s", weft_last_error());
}

static weft_array *collective(weft_array *result) {
    if (!result)
        FAIL("%s", weft_last_error());
    return result;
}

static weft_array *total(const weft_array *own) {
    return collective(weft_mpi_allreduce(own, WEFT_COMBINE_SUM, MPI_COMM_WORLD));
}

static bool anywhere(const weft_array *flags) {
    bool found = false;
    check(weft_item_bool(total(weft_any(flags, WEFT_ALL_AXES, false)), &found));
    return found;
}

static weft_array *new_axis(const weft_array *array, int axis) { return weft_expand_dims(array, WEFT_DIMS(axis)); }

static weft_array *distances(const weft_array *x, const weft_array *centres) {
    weft_array *d = weft_sub(new_axis(x, 1), new_axis(centres, 0));
    return weft_sum(weft_mul(d, d), WEFT_DIMS(2), false);
}

static weft_array *nearest(const weft_array *x, const weft_array *centres) {
    return weft_argmin(distances(x, centres), WEFT_DIMS(1), false);
}

/* The mean of each cluster's points on all ranks. An empty cluster keeps its centre. */
static weft_array *means(const weft_array *x, const weft_array *labels, const weft_array *centres) {
    weft_array *clusters = weft_arange(0, weft_extent(centres, 0), 1, WEFT_I64);
    weft_array *member = weft_astype(weft_equal(new_axis(labels, 1), clusters), weft_dtype_of(x));
    weft_array *sums = total(weft_sum(weft_mul(new_axis(member, 2), new_axis(x, 1)), WEFT_DIMS(0), false));
    weft_array *sizes = new_axis(total(weft_sum(member, WEFT_DIMS(0), false)), 1);
    return weft_where(weft_greater(sizes, weft_scalar(0)), weft_div(sums, sizes), centres);
}

static int cluster(const weft_array *x, weft_array *centres) {
    weft_array *labels = weft_full(weft_scalar(-1), WEFT_I64, WEFT_DIMS(weft_extent(x, 0)));
    int rounds = 0;
    for (bool changed = true; changed && rounds < MOST_ROUNDS; rounds++) {
        weft_scope scope = weft_scope_begin();
        weft_array *next = nearest(x, centres);
        check(weft_eval(next));
        changed = anywhere(weft_not_equal(next, labels));
        if (changed) {
            check(weft_set(labels, next));
            check(weft_set(centres, means(x, labels, centres)));
            check(weft_eval(centres));
        }
        weft_scope_end(scope);
    }
    return rounds;
}

/* Centre i starts at point floor(i n / k). This rank has the points from `first` on. */
static weft_array *first_centres(const weft_array *x, int64_t first, int64_t n, int64_t k) {
    int64_t low = 0, high = 0;
    for (int i = 0; i < k; i++) {
        int64_t point = weft_mpi_share_start(n, i, (int)k);
        low += point < first;
        high += point < first + weft_extent(x, 0);
    }
    weft_array *points = weft_floor_divide(weft_arange(low * n, high * n, n, WEFT_I64), weft_scalar(k));
    return collective(weft_mpi_allgather(weft_take(x, weft_sub(points, weft_scalar(first)), 0), 0, MPI_COMM_WORLD));
}

/* Summed in the widest type, so that the number of ranks does not show in the digits that the points' type has. */
static double inertia_of(const weft_array *x, const weft_array *centres) {
    weft_array *least = weft_min(distances(x, centres), WEFT_DIMS(1), false);
    weft_dtype widest = weft_default_dtype(weft_device_of(x), WEFT_KIND_REAL);
    double sum = 0;
    check(weft_item_real(weft_sum(weft_astype(least, widest), WEFT_DIMS(0), false), &sum));
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return weft_dtype_of(x) == WEFT_F32 ? (float)sum : sum;
}

typedef struct options {
    const char *input, *labels;
    int64_t k;
} options;

static options parse(int argc, char **argv) {
    static const struct option names[] = {{"labels", required_argument, NULL, 'l'}, {"help", 0, NULL, 'h'}, {0}};
    options chosen = {.k = 8};
    opterr = rank == 0;
    int letter;
    while ((letter = getopt_long(argc, argv, "k:h", names, NULL)) == 'k' || letter == 'l') {
        char *end = "";
        if (letter == 'l')
            chosen.labels = optarg;
        else
            chosen.k = strtoll(optarg, &end, 10);
        if (*end || chosen.k < 1 || chosen.k > INT32_MAX)
            FAIL("K must be a whole number from 1 to %d, not \"%s\"", INT32_MAX, optarg);
    }
    if (letter != -1 || argc - optind != 1) {
        if (rank == 0)
            fputs(usage, letter == 'h' ? stdout : stderr);
        leave(letter == 'h' ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    chosen.input = argv[optind];
    return chosen;
}

static void print_devices(const weft_device *device) {
    char own[64], (*all)[sizeof own] = calloc(ranks, sizeof own);
    check(all ? WEFT_OK : WEFT_ERROR_MEMORY);
    snprintf(own, sizeof own, "%s", weft_device_backend(device));
    MPI_Gather(own, sizeof own, MPI_CHAR, all, sizeof own, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < ranks; i++)
        printf("%s%s", i ? ", " : "backend: ", all[i]);
    if (rank == 0)
        printf("\ndevice: %s\nranks: %d\n", weft_device_describe(device)->name, ranks);
    free(all);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    options chosen = parse(argc, argv);
    weft_device *device = weft_mpi_select_device(MPI_COMM_WORLD);
    if (!device)
        FAIL("%s", weft_last_error());

    weft_scope scope = weft_scope_begin();
    int64_t rows = 0, points_per_row = 1;
    weft_array *data = collective(weft_mpi_load_npy(chosen.input, &rows, MPI_COMM_WORLD));
    for (int axis = 1; axis < weft_rank(data) - 1; axis++)
        points_per_row *= weft_extent(data, axis);
    int64_t n = rows * points_per_row, features = weft_extent(data, -1);
    if (weft_rank(data) < 2 || features == 0 || weft_dtype_kind(weft_dtype_of(data)) == WEFT_KIND_COMPLEX)
        FAIL("%s must hold real numbers, with an axis of points and a last one of features", chosen.input);
    if (chosen.k > n)
        FAIL("K is %" PRId64 ", but the number of points in %s is %" PRId64, chosen.k, chosen.input, n);
    weft_array *x = weft_reshape(data, WEFT_DIMS(weft_size(data) / features, features));
    x = weft_astype(x, weft_dtype_of(data) == WEFT_F64 ? WEFT_F64 : WEFT_F32);
    check(weft_eval(x));
    if (anywhere(weft_logical_not(weft_isfinite(x))))
        FAIL("%s holds NaN or infinite values; drop or fill them first", chosen.input);

    double start = MPI_Wtime();
    weft_array *centres = first_centres(x, weft_mpi_share_start(rows, rank, ranks) * points_per_row, n, chosen.k);
    int rounds = cluster(x, centres);
    double inertia = inertia_of(x, centres), seconds = MPI_Wtime() - start;

    print_devices(device);
    if (rank == 0)
        printf("iterations: %d\ninertia: %.9g\nseconds: %.4f\n", rounds, inertia, seconds);
    weft_dims without_features = {weft_rank(data) - 1, weft_shape(data).values};
    if (chosen.labels && weft_mpi_save_npy(chosen.labels, weft_reshape(nearest(x, centres), without_features),
                                           MPI_COMM_WORLD) != WEFT_OK)
        FAIL("%s", weft_last_error());
    weft_scope_end(scope);
    leave(EXIT_SUCCESS);
}
