/* Weft: lazy arrays that run as fused kernels on a backend chosen at run time. This header brings the whole API.
 *
 * Rules that hold for every function unless its comment says otherwise:
 *
 * - A returned weft_array is a new handle. The thread's innermost scope owns it; outside a scope the caller does.
 *   Operands are only read, and may be released as soon as the call returns.
 * - A function that fails returns NULL, or a status other than WEFT_OK, and sets the thread's last error.
 * - A NULL operand makes the call fail and keeps the earlier error, so one check ends a formula. NULL never means
 *   "omitted".
 * - Results follow the Python array API standard 2025.12, and NumPy 2 where it is silent. Negative axes and indices
 *   count from the end.
 * - Shape and type errors come at the call. The work happens when a value is needed, or at weft_eval.
 */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/array.h>
#include <weft/blas.h>
#include <weft/create.h>
#include <weft/cuda.h>
#include <weft/device.h>
#include <weft/dlpack.h>
#include <weft/elementwise.h>
#include <weft/error.h>
#include <weft/event.h>
#include <weft/fft.h>
#include <weft/hardware.h>
#include <weft/image.h>
#include <weft/index.h>
#include <weft/io.h>
#include <weft/kernel.h>
#include <weft/linalg.h>
#include <weft/native.h>
#include <weft/opencl.h>
#include <weft/random.h>
#include <weft/reduce.h>
#include <weft/settings.h>
#include <weft/shape.h>
#include <weft/signal.h>
#include <weft/sort.h>
#include <weft/sparse.h>
#include <weft/statistics.h>

#endif
