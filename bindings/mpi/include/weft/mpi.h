/* Arrays over MPI. Link libweft_mpi, and initialise MPI yourself.
 *
 * Every function that takes a communicator is collective, and succeeds on all of its ranks or fails on all of them with
 * one code and message. So a rank whose formula failed should still make the call, with the NULL that it got. Ranks
 * that disagree on the call, the type or the shape fail too. One thread at a time may use a communicator.
 *
 * The conventions of <weft/weft.h> hold, but the communicator comes last, as in MPI. Results are on the operand's
 * device. Each rank may use any backend.
 */
#ifndef WEFT_MPI_H
#define WEFT_MPI_H

#include <mpi.h>
#include <weft/weft.h>

/* Deals the devices of each host out to its ranks, divides its cores among them, and makes this rank's device the
 * default. Settings that name a device or a number of threads are kept. It sets environment variables, so call it
 * before any other use of Weft and before starting threads. The device is borrowed. */
WEFT_API weft_device *weft_mpi_select_device(MPI_Comm comm);

/* Makes a status common: WEFT_OK if every rank passes that, else the last error of the lowest rank that does not. */
WEFT_API weft_status weft_mpi_agree(weft_status status, MPI_Comm comm);

/* Where the share of `rank` starts when `extent` is divided among `ranks`: floor(rank extent / ranks). It ends where
 * the next starts. -1, with an error, unless 0 <= rank <= ranks, ranks > 0 and extent >= 0. */
WEFT_API int64_t weft_mpi_share_start(int64_t extent, int rank, int ranks);

/* Combines the ranks' arrays element by element, and keeps their type. Integers wrap, 16-bit floats accumulate in f32,
 * min and max propagate NaN and refuse complex types. For bool, sum and max are "any", and prod and min are "all". */
WEFT_API weft_array *weft_mpi_allreduce(const weft_array *array, weft_combiner combine, MPI_Comm comm);

/* The array of `root`, or each rank's share of it along `axis`. Other ranks' `array` is not read, and may be NULL;
 * their results are on the current device. */
WEFT_API weft_array *weft_mpi_broadcast(const weft_array *array, int root, MPI_Comm comm);
WEFT_API weft_array *weft_mpi_scatter(const weft_array *array, int axis, int root, MPI_Comm comm);

/* The ranks' arrays joined in order along `axis`, on which their extents may differ. From weft_mpi_gather, ranks other
 * than `root` get an array whose extent there is 0. */
WEFT_API weft_array *weft_mpi_gather(const weft_array *array, int axis, int root, MPI_Comm comm);
WEFT_API weft_array *weft_mpi_allgather(const weft_array *array, int axis, MPI_Comm comm);

/* `array` with `width` more elements at both ends of `axis`, from the ranks before and after. Beyond the first and last
 * rank lies what weft_pad would put around the joined array; only WEFT_PAD_CONSTANT reads `value`. Each rank must hold
 * at least `width` along the axis, and the outer two one more for WEFT_PAD_REFLECT. */
WEFT_API weft_array *weft_mpi_halo(const weft_array *array, int axis, int64_t width, weft_pad_mode mode,
                                   const weft_array *value, MPI_Comm comm);

/* Reads this rank's share of the first axis of a .npy file onto the current device, and writes the file's extent on
 * that axis to `rows`. */
WEFT_API weft_array *weft_mpi_load_npy(const char *path, int64_t *rows, MPI_Comm comm);

/* Saves the ranks' arrays, joined along the first axis, as weft_save_npy would. Each rank writes its own rows, so all
 * must see the folder of rank 0's `path`, which is the only one read. */
WEFT_API weft_status weft_mpi_save_npy(const char *path, const weft_array *array, MPI_Comm comm);

#endif
