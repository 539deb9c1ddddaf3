/* Heat spreads over a square plate with insulated edges, whose rows are divided among the ranks:
 *
 *     mpirun -n 4 heat_mpi 2048 500 plate.npy
 *
 * Every cell takes the same additions in the same order wherever it lives, so the file has the same bits for any number
 * of ranks and any mix of backends.
 */
#include <stdlib.h>
#include <weft/mpi.h>

static const char usage[] = "usage: mpirun -n RANKS heat_mpi SIDE STEPS [OUT.npy]\n"
                            "Runs the heat equation on SIDE x SIDE cells. SIDE is from RANKS to 1000000.\n";

/* Rows `first` up to `stop` of a plate with a pattern of temperatures. */
static weft_array *initial(int64_t first, int64_t stop, int64_t side) {
    weft_array *row = weft_expand_dims(weft_arange(first, stop, 1, WEFT_I64), WEFT_DIMS(1));
    weft_array *product = weft_mul(row, weft_arange(0, side, 1, WEFT_I64));
    return weft_astype(weft_remainder(product, weft_scalar(101)), WEFT_F64);
}

/* The next temperatures, from this rank's rows with one more on either side. */
static weft_array *step(const weft_array *rows) {
    weft_array *u = weft_pad(rows, WEFT_DIMS(0, 1), WEFT_DIMS(0, 1), WEFT_PAD_EDGE, weft_scalar(0));
    weft_index before = WEFT_RANGE(0, -2), inner = WEFT_RANGE(1, -1), after = WEFT_RANGE(2, WEFT_OPEN);
    weft_array *vertical = weft_add(weft_slice(u, WEFT_INDEX(before, inner)), weft_slice(u, WEFT_INDEX(after, inner)));
    weft_array *lateral = weft_add(weft_slice(u, WEFT_INDEX(inner, before)), weft_slice(u, WEFT_INDEX(inner, after)));
    return weft_mul(weft_add(weft_add(vertical, lateral), weft_slice(u, WEFT_INDEX(inner, inner))), weft_scalar(0.2));
}

/* Every rank returns the same status. */
static weft_status simulate(int64_t side, int64_t steps, const char *path, int rank, int ranks) {
    if (!weft_mpi_select_device(MPI_COMM_WORLD))
        return weft_last_status();
    weft_array *plate =
        initial(weft_mpi_share_start(side, rank, ranks), weft_mpi_share_start(side, rank + 1, ranks), side);
    weft_status status = weft_mpi_agree(weft_eval(plate), MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int64_t i = 0; i < steps && status == WEFT_OK; i++) {
        weft_scope scope = weft_scope_begin();
        weft_array *rows = weft_mpi_halo(plate, 0, 1, WEFT_PAD_EDGE, weft_scalar(0), MPI_COMM_WORLD);
        status = rows ? weft_mpi_agree(weft_set(plate, step(rows)), MPI_COMM_WORLD) : weft_last_status();
        weft_scope_end(scope);
    }
    double heat = 0;
    if (status == WEFT_OK) {
        weft_array *sum = weft_mpi_allreduce(weft_sum(plate, WEFT_ALL_AXES, false), WEFT_COMBINE_SUM, MPI_COMM_WORLD);
        status = sum ? weft_mpi_agree(weft_item_real(sum, &heat), MPI_COMM_WORLD) : weft_last_status();
    }
    if (status == WEFT_OK && rank == 0)
        printf("ranks: %d\nheat: %.9g\nseconds: %.4f\n", ranks, heat, MPI_Wtime() - start);
    return status == WEFT_OK && path ? weft_mpi_save_npy(path, plate, MPI_COMM_WORLD) : status;
}

static int64_t whole_number(const char *text) {
    char *end;
    int64_t value = strtoll(text, &end, 10);
    return *end || end == text ? -1 : value;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int64_t side = argc > 2 ? whole_number(argv[1]) : -1, steps = argc > 2 ? whole_number(argv[2]) : -1;
    bool valid = argc <= 4 && side >= ranks && side <= 1000000 && steps >= 0;
    weft_scope scope = weft_scope_begin();
    bool done = valid && simulate(side, steps, argv[3], rank, ranks) == WEFT_OK;
    if (!done && rank == 0)
        fprintf(stderr, valid ? "heat_mpi: %s\n" : "%s", valid ? weft_last_error() : usage);
    weft_scope_end(scope);
    MPI_Finalize();
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
