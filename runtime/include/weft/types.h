/* What programs and plugins both speak of: status codes, element types and device descriptions. */
#ifndef WEFT_TYPES_H
#define WEFT_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The release of these headers. */
#define WEFT_VERSION_MAJOR 2
#define WEFT_VERSION_MINOR 0
#define WEFT_VERSION_PATCH 0

/* The number that ends each library's soname. It stays for as long as built programs keep running. */
#define WEFT_SOVERSION 1

/* Marks a function that a shared library exports, with C linkage. */
#ifdef _WIN32
#define WEFT_EXPORTED __declspec(dllexport)
#else
#define WEFT_EXPORTED __attribute__((visibility("default")))
#endif
#ifdef __cplusplus
#define WEFT_API extern "C" WEFT_EXPORTED
#else
#define WEFT_API WEFT_EXPORTED
#endif

/* The most axes an array can have. */
#define WEFT_MAX_RANK 32

/* The status codes, each as X(number, NAME, meaning). */
#define WEFT_STATUS_TABLE(X) \
    X(0, OK, "success") \
    X(1, ERROR_ARGUMENT, "an argument is invalid") \
    X(2, ERROR_SHAPE, "shapes do not fit together") \
    X(3, ERROR_TYPE, "the operation does not take this element type") \
    X(4, ERROR_AXIS, "an axis is out of range or repeated") \
    X(5, ERROR_INDEX, "an index is out of range or malformed") \
    X(6, ERROR_OVERFLOW, "a scalar does not fit the element type") \
    X(7, ERROR_MIXED_DEVICES, "operands belong to different devices") \
    X(8, ERROR_MEMORY, "host or device memory is exhausted") \
    X(9, ERROR_CONFIG, "a setting or configuration file is invalid") \
    X(10, ERROR_PLUGIN, "a backend is unknown or its plugin cannot be loaded") \
    X(11, ERROR_NO_DEVICE, "the backend has no such device") \
    X(12, ERROR_DEVICE, "the device or its driver failed") \
    X(13, ERROR_UNSUPPORTED, "the backend cannot do this") \
    X(14, ERROR_FALLBACK, "the work would run on the host, and fallback is error") \
    X(15, ERROR_FILE, "a file cannot be read or written") \
    X(16, ERROR_FORMAT, "a file is damaged or in a format that is not supported") \
    X(17, ERROR_LIMIT, "a stated limit is exceeded") \
    X(18, ERROR_SINGULAR, "a matrix is singular") \
    X(19, ERROR_INDEFINITE, "a matrix is not positive definite") \
    X(20, ERROR_CONVERGENCE, "eigenvalues or singular values cannot be found") \
    X(21, ERROR_BUILD, "the source of a caller's kernel does not compile") \
    X(22, ERROR_INTERRUPTED, "the program asked for the call to end early")

/* What a call gives that has no other result. */
typedef enum weft_status {
#define WEFT_STATUS_ENUM(number, NAME, meaning) WEFT_##NAME = (number),
    WEFT_STATUS_TABLE(WEFT_STATUS_ENUM)
#undef WEFT_STATUS_ENUM
} weft_status;

/* The classes of element type, in the order in which they promote. */
typedef enum weft_kind {
    WEFT_KIND_BOOL = 0,
    WEFT_KIND_UNSIGNED = 1,
    WEFT_KIND_SIGNED = 2,
    WEFT_KIND_REAL = 3,
    WEFT_KIND_COMPLEX = 4
} weft_kind;

/* The element types, each as X(number, NAME, name, bytes, KIND). A bool is one byte, which is true unless it is 0, and
 * which Weft writes as 0 or 1. A complex value is its real part, then its imaginary part. */
#define WEFT_DTYPE_TABLE(X) \
    X(1, BOOL, "bool", 1, BOOL) \
    X(2, I8, "i8", 1, SIGNED) \
    X(3, I16, "i16", 2, SIGNED) \
    X(4, I32, "i32", 4, SIGNED) \
    X(5, I64, "i64", 8, SIGNED) \
    X(6, U8, "u8", 1, UNSIGNED) \
    X(7, U16, "u16", 2, UNSIGNED) \
    X(8, U32, "u32", 4, UNSIGNED) \
    X(9, U64, "u64", 8, UNSIGNED) \
    X(10, F16, "f16", 2, REAL) \
    X(11, BF16, "bf16", 2, REAL) \
    X(12, F32, "f32", 4, REAL) \
    X(13, F64, "f64", 8, REAL) \
    X(14, C64, "c64", 8, COMPLEX) \
    X(15, C128, "c128", 16, COMPLEX)

/* An element type. */
typedef enum weft_dtype {
    WEFT_AUTO = 0, /* as an argument: let the function choose. As a result: there is no type, the call failed */
#define WEFT_DTYPE_ENUM(number, NAME, ...) WEFT_##NAME = (number),
    WEFT_DTYPE_TABLE(WEFT_DTYPE_ENUM)
#undef WEFT_DTYPE_ENUM
        WEFT_DTYPE_END /* one past the largest type of this release */
} weft_dtype;

/* What kind of hardware a device is. */
typedef enum weft_device_type {
    WEFT_DEVICE_CPU = 1,
    WEFT_DEVICE_GPU = 2,
    WEFT_DEVICE_ACCELERATOR = 3
} weft_device_type;

/* Bits of weft_device_info.features. */
enum {
    WEFT_FEATURE_F64 = 1,           /* computes in f64 and c128 */
    WEFT_FEATURE_EXACT = 2,         /* keeps subnormals, and rounds division and sqrt correctly */
    WEFT_FEATURE_HOST_MEMORY = 4,   /* its native handles are host pointers */
    WEFT_FEATURE_SURVIVES_FORK = 8, /* keeps working in a forked child */
    WEFT_FEATURE_DEFAULT = 16,      /* the driver's default device */
    WEFT_FEATURE_SYNCHRONOUS = 32   /* finishes all work within the call that gives it; since 2.0 */
};

/* A device as its plugin describes it. */
typedef struct weft_device_info {
    uint32_t size;          /* sizeof(weft_device_info), set by whoever owns the struct; no more than this is written */
    uint32_t type;          /* a weft_device_type */
    uint32_t features;      /* WEFT_FEATURE_ bits */
    uint32_t compute_units; /* threads or multiprocessors; 0 if unknown */
    uint64_t memory_bytes;  /* 0 if unknown */
    char name[128];
    char driver[128]; /* the platform, driver or instruction set, with its version */
} weft_device_info;

/* A vendor library that a backend loads on first use. */
typedef struct weft_library_info {
    uint32_t size;     /* sizeof(weft_library_info) */
    uint32_t status;   /* WEFT_OK if it loads; WEFT_ERROR_CONFIG if a setting names one that does not */
    char name[64];     /* "cuBLAS" */
    char detail[512];  /* its file, or why there is none */
    char without[192]; /* what its absence means */
} weft_library_info;

/* How much is logged. Each level has the messages of those before it. */
typedef enum weft_log_level {
    WEFT_LOG_OFF = 0,
    WEFT_LOG_WARN = 1, /* host fallbacks when fallback is warn; a cache or a driver that cannot be used */
    WEFT_LOG_INFO = 2, /* plugin loads, opened devices, compiles, every host fallback */
    WEFT_LOG_TRACE = 3 /* every launch */
} weft_log_level;

#endif
