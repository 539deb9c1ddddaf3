/* All of a GPU backend but its driver calls. A plugin fills in a weft_gpu, and passes `prepare`, `run`, `discard` and
 * `call` on to the functions here. */
#ifndef WEFT_KERNELS_GPU_GPU_H
#define WEFT_KERNELS_GPU_GPU_H

#include <weft/plugin_native.h>

/* A compiled and loaded kernel, as the plugin defines it. */
typedef struct weft_gpu_function weft_gpu_function;

/* The signature of a kernel: one pointer for each buffer, then one struct of 64-bit words, by value. */
typedef struct weft_gpu_parameters {
    uint32_t buffer_count, word_count;
} weft_gpu_parameters;

typedef struct weft_gpu_source {
    const char *text;
    const char *entry;
    const char *options; /* a caller's, separated by spaces; NULL for a kernel of Weft's own */
    bool exact;          /* with the options under which arithmetic gives Weft's results */
    bool will_be_stored; /* set by weft_gpu_obtain. If not, `build` need not give the binary */
    /* Each launch of the kernel has these counts. Both are 0 for a caller's kernel, whose parameters are its own. */
    weft_gpu_parameters parameters;
} weft_gpu_source;

/* The arguments of a kernel, for the parameters that its source gave. */
typedef struct weft_gpu_launch {
    uint32_t groups;
    uint32_t group_size;
    uint32_t buffer_count;
    uint32_t word_count; /* at least 1 */
    weft_buffer *const *buffers;
    const uint64_t *words;
} weft_gpu_launch;

enum { WEFT_GPU_MAX_BUFFERS = 120 };

typedef struct weft_gpu_driver {
    /* The dialect: weft_source_opencl, weft_source_cuda, or text that defines the names in docs/plugins.md. */
    const char *prelude;

    /* Compiles and loads `source`. `binary`, from malloc, is what `load` will be given next time; it may be left NULL.
     */
    weft_status (*build)(weft_queue *queue, const weft_gpu_source *source, weft_gpu_function **function, void **binary,
                         size_t *bytes);

    /* NULL, with no error, if the driver does not take the binary. */
    weft_gpu_function *(*load)(weft_queue *queue, const weft_gpu_source *source, const void *binary, size_t bytes);

    /* Queued work may still use the function. */
    void (*unload)(weft_queue *queue, weft_gpu_function *function);

    weft_status (*launch)(weft_queue *queue, weft_gpu_function *function, const weft_gpu_launch *launch);
    weft_status (*upload)(weft_queue *queue, weft_buffer *buffer, size_t offset, const void *data, size_t bytes);

    /* Whether the buffer starts at a multiple of 16 bytes. */
    bool (*aligned)(const weft_buffer *buffer);

    /* May be NULL. Makes the binary that `build` would, on any thread and without the host. NULL if that fails. */
    void *(*compile)(weft_queue *queue, const weft_gpu_source *source, size_t *bytes);

    /* May be NULL. Takes the place of `compile` for a driver in which `load` repeats much of the work. */
    weft_gpu_function *(*compile_and_load)(weft_queue *queue, const weft_gpu_source *source, void **binary,
                                           size_t *bytes);

    /* May be NULL. The kernel of kernels/gpu/interpreter.h as machine code that `load` takes, or NULL if none fits the
     * device. It is static. `has_same_math` tells whether it came from the very compiler that `build` uses. */
    const void *(*prebuilt)(weft_queue *queue, size_t *bytes, bool *has_same_math);

    /* May be NULL if the compiler fits every kernel to its group. The largest group that the function can be launched
     * with, or 0 if it takes more shared memory than the device has. Such work is planned again with lower limits. */
    uint32_t (*most_threads)(weft_queue *queue, weft_gpu_function *function);

    /* May be NULL. Text that follows the prelude, to repair what one driver gets wrong. */
    const char *repairs;
} weft_gpu_driver;

/* When the steps of a loop share a kernel: where that should pay, never, or wherever it is possible. The last does
 * so too, but with tiled kernels alone. */
typedef enum weft_gpu_sequence_mode {
    WEFT_GPU_SEQUENCES_AUTO,
    WEFT_GPU_SEQUENCES_OFF,
    WEFT_GPU_SEQUENCES_ALWAYS,
    WEFT_GPU_SEQUENCES_TILED
} weft_gpu_sequence_mode;

/* When the interpreter kernel runs a program: while the program's own kernel compiles, never, or wherever it can. */
typedef enum weft_gpu_interpreter_mode {
    WEFT_GPU_INTERPRETER_AUTO,
    WEFT_GPU_INTERPRETER_OFF,
    WEFT_GPU_INTERPRETER_ALWAYS
} weft_gpu_interpreter_mode;

typedef struct weft_gpu_interpreter {
    weft_gpu_interpreter_mode mode;
    bool has_been_sought, has_same_math;
    weft_gpu_function *function;
    uint32_t group_size; /* that it was compiled for */
} weft_gpu_interpreter;

/* The fields of a weft_gpu that kernels/gpu/fitting.h lowers for work that does not fit. */
typedef struct weft_gpu_limits {
    uint32_t group_size, shared_bytes, largest_group;
} weft_gpu_limits;

typedef struct weft_gpu {
    const weft_gpu_driver *driver;
    const weft_host *host;
    weft_queue *queue;
    char identity[512]; /* device, driver, compiler and options: all that a binary depends on but its source */
    uint32_t compute_units;
    uint32_t group_size;      /* a power of two from 1 to 256 that the device allows */
    uint32_t parameter_bytes; /* the most that a kernel's arguments may take */
    bool has_f64;
    /* The prelude has warp functions and atomic counters, and a group may wait for another that has already started. */
    bool has_sync_primitives;
    bool is_processor; /* a CPU behind a GPU interface: few threads, and barriers are dear */
    /* The prelude has SHARED_ADD and the atomics beside it, and the device puts the low half of a 64-bit integer first.
     */
    bool has_atomics;
    /* The most shared memory that a kernel may declare. It is needed with those atomics, and for sequences. If it is 0,
     * other kernels take up to 48 KB. */
    uint32_t shared_bytes;
    uint32_t largest_group; /* a size above `group_size` to which the compiler can fit any kernel, or 0 */
    weft_gpu_sequence_mode sequence_mode;

    struct weft_gpu_template *templates; /* the embedded kernels built so far; starts as NULL */
    struct weft_gpu_batches *batches;    /* likewise, those of batches */
    struct weft_gpu_loops *loops;        /* and those of sequences */
    struct weft_gpu_job *jobs;           /* those that other threads are compiling */
    bool is_looking_ahead;  /* nothing is launched, buffers are tokens, and a kernel that is missing becomes a job */
    int64_t prepared_count; /* of programs, which numbers them */
    int64_t wait_count;     /* see weft_gpu_note_wait */
    weft_gpu_interpreter interpreter;
    weft_gpu_limits next_limits; /* for the next attempt at the current work, if its `group_size` is not 0 */

    /* The most buffers that a kernel may take, or 0 for WEFT_GPU_MAX_BUFFERS. Work that needs more is declined. The
     * kernels of calls take up to 5. */
    uint32_t most_buffers;
} weft_gpu;

weft_status weft_gpu_prepare(weft_gpu *gpu, const weft_program *program, weft_executable **kernel);
weft_status weft_gpu_run(weft_gpu *gpu, weft_executable *kernel, const weft_launch *launch);
void weft_gpu_discard(weft_gpu *gpu, weft_executable *kernel);
weft_status weft_gpu_call(weft_gpu *gpu, const weft_call *call);

/* The `run` of a weft_batch_extension, as one launch; and the `supports` of a weft_call_support_extension, for what
 * weft_gpu_call takes. */
weft_status weft_gpu_run_batch(weft_gpu *gpu, uint32_t count, weft_executable *const *kernels,
                               const weft_launch *const *launches);
bool weft_gpu_supports(weft_gpu *gpu, const weft_call *call);

/* The `run` of a weft_sequence_extension; and what sets `sequence_mode` from the backend's setting `sequences`. */
weft_status weft_gpu_run_sequence(weft_gpu *gpu, const weft_sequence *sequence);
weft_status weft_gpu_read_sequence_mode(weft_gpu *gpu);

/* Sets the interpreter's mode from the backend's setting `interpreter`. */
weft_status weft_gpu_read_interpreter_mode(weft_gpu *gpu);

/* Call it in each `download` and `sync`. Work that comes back after the host has waited for results is taken to be
 * repeated, and waits for its fastest kernel. Without this, it goes on with slower ones until that is ready. */
void weft_gpu_note_wait(weft_gpu *gpu);

/* The slots of a weft_lookahead_extension. They do nothing unless the driver can compile on other threads. */
void weft_gpu_expect_programs(weft_gpu *gpu, uint32_t count, weft_executable *const *kernels,
                              const weft_launch *const *launches);
void weft_gpu_expect_call(weft_gpu *gpu, const weft_call *call);
void weft_gpu_end_lookahead(weft_gpu *gpu);

/* For checking a library's FFT along axis 1 of `extents`, in a complex `array` that starts its buffer. Fills the array
 * with a sample and clears the i32 `differs`; or, if it `compares`, sets that unless the array holds the sample's
 * transform. */
weft_status weft_gpu_fft_sample(weft_gpu *gpu, const weft_view *array, const int64_t extents[3], bool inverse,
                                bool compares, weft_buffer *differs);

/* Runs `trial` for device `index`, unless one has passed under the same identity. The disk cache remembers that, so a
 * machine pays for it once and not at each start. */
weft_status weft_gpu_try_once(const weft_gpu *gpu, int index, weft_status (*trial)(const weft_gpu *gpu, int index));

/* To be called before a driver is first used. Fails in the child of a process that has used it, where drivers hang.
 * From then on a fork waits while the plugin loads a library, such as a vendor's at the first product. */
weft_status weft_gpu_claim_process(const weft_host *host);

/* Passes a number to a weft_property_sink. */
void weft_gpu_number_property(weft_property_sink *sink, void *context, const char *name, uint64_t number);

/* The `extension` slot of a plugin, given its tables. */
typedef struct weft_gpu_tables {
    const weft_memory_extension *memory;
    const weft_libraries_extension *libraries;
    const weft_hardware_extension *hardware;
    const weft_order_extension *order;
    const weft_kernels_extension *kernels;
    const weft_batch_extension *batch;               /* may be NULL */
    const weft_call_support_extension *call_support; /* may be NULL */
    const weft_sequence_extension *sequence;         /* may be NULL */
    const weft_lookahead_extension *lookahead;       /* may be NULL */
} weft_gpu_tables;
const weft_table_header *weft_gpu_extension(const weft_gpu_tables *tables, const char *name);

/* Unloads what calls, batches and sequences have built. */
void weft_gpu_close(weft_gpu *gpu);

/* The files of kernels/gpu/device/ and kernels/scalar/ are embedded as weft_source_NAME. */
extern const char weft_source_opencl[], weft_source_cuda[];

#endif
