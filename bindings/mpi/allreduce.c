#include "bindings/mpi/call.h"

#include <math.h>
#include <pthread.h>

/* The type that MPI computes in. It has no 16-bit floats, and Open MPI's vector sums of narrow integers saturate. */
static weft_dtype working_type(weft_dtype dtype) {
    if (weft_dtype_size(dtype) >= 4)
        return dtype;
    return weft_dtype_kind(dtype) == WEFT_KIND_REAL ? WEFT_F32 : WEFT_I32;
}

static MPI_Datatype mpi_type(weft_dtype dtype) {
    switch (dtype) {
    case WEFT_I32: return MPI_INT32_T;
    case WEFT_I64: return MPI_INT64_T;
    case WEFT_U32: return MPI_UINT32_T;
    case WEFT_U64: return MPI_UINT64_T;
    case WEFT_F32: return MPI_FLOAT;
    case WEFT_F64: return MPI_DOUBLE;
    case WEFT_C64: return MPI_C_FLOAT_COMPLEX;
    default: return MPI_C_DOUBLE_COMPLEX;
    }
}

/* MPI_MIN and MPI_MAX may drop a NaN, so real types use these user-defined operations. They are created as
 * non-commutative, which makes MPI apply them in rank order. So where 0 and -0 tie, all ranks get the same one. */
#define MIN_MAX_LOOP(type, compare) \
    for (int i = 0; i < *count; i++) { \
        type value = ((const type *)in)[i]; \
        if (isnan(value) || value compare((type *)inout)[i]) \
            ((type *)inout)[i] = value; \
    }
#define MIN_MAX_FUNCTION(name, compare) \
    static void name(void *in, void *inout, int *count, MPI_Datatype *type) { \
        if (*type == MPI_FLOAT) { \
            MIN_MAX_LOOP(float, compare) \
        } else { \
            MIN_MAX_LOOP(double, compare) \
        } \
    }
MIN_MAX_FUNCTION(min_with_nan, <=)
MIN_MAX_FUNCTION(max_with_nan, >=)

static MPI_Op real_min, real_max;

static void create_ops(void) {
    MPI_Op_create(min_with_nan, false, &real_min);
    MPI_Op_create(max_with_nan, false, &real_max);
}

static MPI_Op mpi_op(weft_combiner combine, weft_dtype dtype) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_ops);
    bool real = weft_dtype_kind(dtype) == WEFT_KIND_REAL;
    switch (combine) {
    case WEFT_COMBINE_SUM: return MPI_SUM;
    case WEFT_COMBINE_PROD: return MPI_PROD;
    case WEFT_COMBINE_MIN: return real ? real_min : MPI_MIN;
    default: return real ? real_max : MPI_MAX;
    }
}

weft_array *weft_mpi_allreduce(const weft_array *array, weft_combiner combine, MPI_Comm comm) {
    static const char *const names[] = {"sum", "prod", "min", "max"};
    call c;
    if (!begin_call(&c, "allreduce", comm))
        return NULL;
    array = operand(&c, array);
    weft_dtype dtype = weft_dtype_of(array), working = array ? working_type(dtype) : WEFT_AUTO;
    bool known = (unsigned)combine <= WEFT_COMBINE_MAX;
    if (!known)
        fail(&c, WEFT_ERROR_ARGUMENT, "%d is not a way to combine", (int)combine);
    else if (array && combine >= WEFT_COMBINE_MIN && weft_dtype_kind(dtype) == WEFT_KIND_COMPLEX)
        fail(&c, WEFT_ERROR_TYPE, "%s has no %s", weft_dtype_name(dtype), names[combine]);
    weft_array *wide = weft_astype(array, working);
    prepare_send(&c, wide);
    prepare_receive(&c, spec_of(wide));
    if (!check_ranks_match(&c, array, -1, "(%s)", known ? names[combine] : ""))
        return end_with_array(&c, NULL);
    for (size_t done = 0; done < c.send.bytes; done += CHUNK_BYTES)
        check_mpi(&c, MPI_Allreduce(c.send.data + done, c.receive.data + done,
                                    chunk_bytes(c.send.bytes - done) / (int)weft_dtype_size(working), mpi_type(working),
                                    mpi_op(combine, working), c.comm));
    return end_with_array(&c, weft_astype(received_array(&c), dtype));
}
