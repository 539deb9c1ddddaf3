/* k-means clustering by Lloyd's algorithm. The same binary runs on every backend:
 *
 *     WEFT_BACKEND=opencl kmeans points.npy -k 10 --labels labels.npy
 *
 * A failed call returns NULL and later calls pass that on, so a formula needs one check, where its value is used.
 */
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <weft/weft.h>

enum { MOST_ROUNDS = 300 };

static const char usage[] = "usage: kmeans [FILE.npy] [-k K] [--labels OUT.npy]\n"
                            "Finds K clusters (8 by default) among the points of a file, whose last axis holds the\n"
                            "features, or among generated points. --labels saves the cluster of each point.\n";

#define FAIL(...) (fprintf(stderr, "kmeans: " __VA_ARGS__), fputc('\n', stderr), exit(EXIT_FAILURE))

static void check(weft_status status) {
    if (status != WEFT_OK)
        FAIL("%s", weft_last_error());
}

static weft_array *new_axis(const weft_array *array, int axis) { return weft_expand_dims(array, WEFT_DIMS(axis)); }

/* The n x k squared distances. Arrays are lazy: the n x k x d differences fuse into whatever reads the result, and are
 * never stored. */
static weft_array *distances(const weft_array *x, const weft_array *centres) {
    weft_array *d = weft_sub(new_axis(x, 1), new_axis(centres, 0));
    return weft_sum(weft_mul(d, d), WEFT_DIMS(2), false);
}

static weft_array *nearest(const weft_array *x, const weft_array *centres) {
    return weft_argmin(distances(x, centres), WEFT_DIMS(1), false);
}

/* The mean of each cluster's points. An empty cluster keeps its centre. */
static weft_array *means(const weft_array *x, const weft_array *labels, const weft_array *centres) {
    weft_array *clusters = weft_arange(0, weft_extent(centres, 0), 1, WEFT_I64);
    weft_array *member = weft_astype(weft_equal(new_axis(labels, 1), clusters), weft_dtype_of(x));
    weft_array *sums = weft_sum(weft_mul(new_axis(member, 2), new_axis(x, 1)), WEFT_DIMS(0), false);
    weft_array *sizes = new_axis(weft_sum(member, WEFT_DIMS(0), false), 1);
    return weft_where(weft_greater(sizes, weft_scalar(0)), weft_div(sums, sizes), centres);
}

/* Moves `centres` until no label changes, and returns the number of rounds. */
static int cluster(const weft_array *x, weft_array *centres) {
    weft_array *labels = weft_full(weft_scalar(-1), WEFT_I64, WEFT_DIMS(weft_extent(x, 0)));
    int rounds = 0;
    for (bool changed = true; changed && rounds < MOST_ROUNDS; rounds++) {
        weft_scope scope = weft_scope_begin(); /* owns this round's handles */
        weft_array *next = nearest(x, centres);
        check(weft_eval(next)); /* It is read three times, so store it. */
        check(weft_item_bool(weft_any(weft_not_equal(next, labels), WEFT_ALL_AXES, false), &changed));
        if (changed) {
            check(weft_set(labels, next)); /* The outer handles take the new values, which outlive the scope. */
            check(weft_set(centres, means(x, labels, centres)));
            check(weft_eval(centres));
        }
        weft_scope_end(scope);
    }
    return rounds;
}

/* Summed in the widest type and rounded once, so that the order of the sum does not show. */
static weft_array *inertia_of(const weft_array *x, const weft_array *centres) {
    weft_array *least = weft_min(distances(x, centres), WEFT_DIMS(1), false);
    weft_array *wide = weft_astype(least, weft_default_dtype(weft_device_of(x), WEFT_KIND_REAL));
    return weft_astype(weft_sum(wide, WEFT_DIMS(0), false), weft_dtype_of(x));
}

/* Eight overlapping clouds of 20,000 points with four features. */
static weft_array *generate(void) {
    weft_random stream = {.seed = 1};
    weft_array *clouds = weft_mul(weft_random_uniform(&stream, WEFT_F32, WEFT_DIMS(8, 4)), weft_scalar(8));
    return weft_add(clouds, weft_random_normal(&stream, WEFT_F32, WEFT_DIMS(20000, 8, 4)));
}

/* `data` as n x d finite values in the type that is computed in. */
static weft_array *as_points(const weft_array *data, const char *name, int64_t k) {
    check(weft_eval(data));
    if (weft_rank(data) == 0 || weft_size(data) == 0)
        FAIL("%s has no points: it is %s", name, weft_size(data) ? "a single number" : "an empty array");
    if (weft_dtype_kind(weft_dtype_of(data)) == WEFT_KIND_COMPLEX)
        FAIL("%s holds complex numbers; save their two parts as separate features", name);
    weft_array *x = weft_reshape(data, WEFT_DIMS(-1, weft_extent(data, -1)));
    x = weft_astype(x, weft_dtype_of(data) == WEFT_F64 ? WEFT_F64 : WEFT_F32);
    check(weft_eval(x));
    if (k > weft_extent(x, 0))
        FAIL("K is %" PRId64 ", but the number of points in %s is %" PRId64 " (its last axis holds the features)", k,
             name, weft_extent(x, 0));
    bool finite = false;
    check(weft_item_bool(weft_all(weft_isfinite(x), WEFT_ALL_AXES, false), &finite));
    if (!finite)
        FAIL("%s holds NaN or infinite values; drop or fill them first", name);
    return x;
}

typedef struct options {
    const char *input, *labels;
    int64_t k;
} options;

static options parse(int argc, char **argv) {
    static const struct option names[] = {{"labels", required_argument, NULL, 'l'}, {"help", 0, NULL, 'h'}, {0}};
    options chosen = {.k = 8};
    for (int letter; (letter = getopt_long(argc, argv, "k:h", names, NULL)) != -1;) {
        if (letter == 'k') {
            char *end;
            chosen.k = strtoll(optarg, &end, 10);
            if (*end || chosen.k < 1 || chosen.k > INT32_MAX)
                FAIL("K must be a whole number from 1 to %d, not \"%s\"", INT32_MAX, optarg);
        } else if (letter == 'l') {
            chosen.labels = optarg;
        } else {
            fputs(usage, letter == 'h' ? stdout : stderr);
            exit(letter == 'h' ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
    if (argc - optind > 1)
        FAIL("give one file, not both \"%s\" and \"%s\"", argv[optind], argv[optind + 1]);
    chosen.input = argv[optind];
    return chosen;
}

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv) {
    options chosen = parse(argc, argv);
    weft_scope scope = weft_scope_begin();
    weft_array *data = chosen.input ? weft_load_npy(chosen.input) : generate();
    weft_array *x = as_points(data, chosen.input ? chosen.input : "the generated data", chosen.k);

    double start = now(), inertia = 0;
    int64_t n = weft_extent(x, 0);
    weft_array *rows = weft_floor_divide(weft_arange(0, chosen.k * n, n, WEFT_I64), weft_scalar(chosen.k));
    weft_array *centres = weft_take(x, rows, 0);
    check(weft_eval(centres));
    int rounds = cluster(x, centres);
    check(weft_item_real(inertia_of(x, centres), &inertia));
    double seconds = now() - start;

    weft_device *device = weft_device_of(x);
    printf("backend: %s\ndevice: %s\n", weft_device_backend(device), weft_device_describe(device)->name);
    printf("iterations: %d\ninertia: %.9g\nseconds: %.4f\n", rounds, inertia, seconds);
    if (chosen.labels) {
        weft_dims without_features = {weft_rank(data) - 1, weft_shape(data).values};
        check(weft_save_npy(chosen.labels, weft_reshape(nearest(x, centres), without_features)));
    }
    weft_scope_end(scope);
    return EXIT_SUCCESS;
}
