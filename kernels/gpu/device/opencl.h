/* The prelude for OpenCL C 1.2. HAS_F64 is defined before it. */
#pragma OPENCL FP_CONTRACT OFF

typedef char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef float f32;

#define SCALAR static inline
#define UNROLL _Pragma("unroll")
#define MATH_f32(name) name
#define MATH_f64(name) name
#define PLAIN_LGAMMA lgamma
#define bits_of_f32 as_uint
#define f32_of_bits as_float

#ifdef __NV_CL_C_VERSION
/* Optional. Every NaN that an f32 sum or product gives has the bits 0x7fffffff. */
#define ARITHMETIC_IS_CANONICAL
#endif

#if HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#define bits_of_f64 as_ulong
#define f64_of_bits as_double
#endif

#define KERNEL(group_size) __kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) void weft_main
#define GLOBAL __global
#define RESTRICT restrict
#define SHARED __local
#define SHARED_POINTER __local
#define THREAD ((u32)get_local_id(0))
#define GROUP ((u32)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
/* A barrier that also orders the group's accesses to global memory. With one call in place of these two, PoCL 3.1
 * miscompiles some loops that end in it. */
#define GLOBAL_BARRIER() (barrier(CLK_GLOBAL_MEM_FENCE), barrier(CLK_LOCAL_MEM_FENCE))
#define MUL_HIGH(a, b) mul_hi((u32)(a), (u32)(b))
/* Sets a global i32 flag, and is true for the one thread that found it clear. */
#define CLAIM(flag) (atomic_xchg((volatile __global int *)(flag), 1) == 0)
/* Adds 1 to a shared u32, atomically. */
#define COUNT_ONE(counter) atomic_inc((volatile __local u32 *)(counter))
/* A function that takes shared memory. PoCL 3.1 crashes while it compiles one that is left out of line. */
#define GROUP_FUNCTION static inline __attribute__((always_inline))
/* Optional, but needed for the interpreter. A function that is better called than inlined. */
#define OUTLINED static __attribute__((noinline))
/* A KERNEL that should spare registers, so that `groups` can share a compute unit. */
#define LEAN_KERNEL(group_size, groups) KERNEL(group_size)

/* Optional. Atomics on a u32 in shared or global memory, which give what it held. */
#define SHARED_ADD(word, value) atomic_add((volatile __local u32 *)(word), value)
#define SHARED_MAX(word, value) atomic_max((volatile __local u32 *)(word), value)
#define SHARED_SWAP_IF(word, expected, value) atomic_cmpxchg((volatile __local u32 *)(word), expected, value)
#define GLOBAL_ADD(word, value) atomic_add((volatile __global u32 *)(word), value)
#define GLOBAL_MAX(word, value) atomic_max((volatile __global u32 *)(word), value)
