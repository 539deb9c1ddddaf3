/* The plugin ABI. A backend is a shared library weft-NAME.so that exports weft_plugin_entry and does not link libweft.
 *
 * Every table starts with a weft_table_header and grows only at its end, which raises the minor version. Each side uses
 * only the slots that the other's `size` covers. Another major version is refused. All is since 1.0 unless noted.
 *
 * A struct that starts with `size` grows in the same way, and only by fields that a plugin may ignore. No other struct
 * changes. Work with a new meaning gets a new code, opcode or call number, which a plugin that does not know it
 * declines.
 */
#ifndef WEFT_PLUGIN_H
#define WEFT_PLUGIN_H

#include <weft/program.h>

#define WEFT_ABI_MAJOR 1
#define WEFT_ABI_MINOR 1

/* The version of the ABI that a table was built for. */
typedef struct weft_table_header {
    uint16_t major;
    uint16_t minor;
    uint32_t size; /* of the whole table, in bytes */
} weft_table_header;

/* The header of a table of type `table`, as this file defines it. */
#define WEFT_TABLE_HEADER(table) \
    { WEFT_ABI_MAJOR, WEFT_ABI_MINOR, sizeof(table) }

/* What the runtime offers a plugin. Pass the table itself as `host`. Call it only from inside a call to the plugin, on
 * that thread. The table given to `open` lasts until `close` returns. */
typedef struct weft_host weft_host;
struct weft_host {
    weft_table_header header;

    /* Records why the current call fails, and returns `status` for the plugin to return. */
    weft_status (*fail)(const weft_host *host, weft_status status, const char *format, ...)
        __attribute__((format(printf, 3, 4)));

    void (*log)(const weft_host *host, weft_log_level level, const char *format, ...)
        __attribute__((format(printf, 3, 4)));

    /* The value of `key` in the backend's section, or NULL. The text lasts until the process ends. */
    const char *(*setting)(const weft_host *host, const char *key);

    /* Fails with WEFT_ERROR_CONFIG, naming the value of `key`, the place that it came from, and what was `expected`. */
    weft_status (*reject_setting)(const weft_host *host, const char *key, const char *expected);

    /* Lends a buffer from the device's pool to the work that the current `run` or `call` queues. */
    weft_status (*scratch)(const weft_host *host, size_t bytes, weft_buffer **buffer);

    /* The disk cache, for compiled code. `key` is text that holds all that the code depends on, and is compared whole.
     * Loading gives NULL on a miss; the plugin frees a hit with free(). Storing counts as one compile, and cannot fail:
     * a cache that is off or unusable only costs time. Since 1.1 an exit handler may store too, if the queue is open.
     */
    void *(*cache_load)(const weft_host *host, const char *key, size_t *bytes);
    void (*cache_store)(const weft_host *host, const char *key, const void *data, size_t bytes);

    /* Tells of a failure that the driver reports outside a call. Any thread may call it until the process ends. */
    void (*report)(const char *message);

    /* Call it once after loading a library that has fork handlers of its own, if the device survives a fork. A fork
     * then waits for the device's work before it runs those handlers. */
    void (*library_loaded)(void);

    /* Since 1.1, and only inside `run` and `call`: whether the program wants the work given up. It is cheap enough to
     * ask thousands of times a second. If so, the plugin may stop and return WEFT_ERROR_INTERRUPTED, which needs no
     * message, and leave any values in the outputs. */
    bool (*is_interrupted)(const weft_host *host);

    /* Since 1.1: whether `cache_store` would keep its data, so that it is worth fetching from the driver. */
    bool (*cache_is_writable)(void);

    /* Since 1.1: a thread calls it with true before it loads or searches libraries, and with false afterwards.
     * Meanwhile a fork by another thread waits, for ten seconds at most, since its child could not load a library
     * again. Holds may nest, and any thread may take one until the process ends. The runtime itself has one during
     * `describe`, and during `open` unless the device survives a fork. */
    void (*hold_forks)(bool is_held);
};

/* An opened device and a prepared program, as the plugin defines them. */
typedef struct weft_queue weft_queue;
typedef struct weft_executable weft_executable;

/* Work that is not a program. No view is empty, and no output overlaps an input. Views are contiguous and row-major
 * unless the call says otherwise. <weft/call_blas.h> has the numbers 16 to 31, <weft/call_linalg.h> 32 to 63,
 * <weft/call_fft.h> 64 to 79 and <weft/call_signal.h> 80 to 95. */
typedef enum weft_call_op {
    /* Inclusive scan along axis 1. Input and output: (outer, length, inner), of one type, never f16 or bf16.
     * params[0]: a weft_fold from SUM to MAX. */
    WEFT_CALL_SCAN = 1,

    /* Stable sort of each row, with NaN as the largest value and -0 equal to +0. Input: (rows, length), not complex.
     * Output 0: the sorted elements, bit for bit. Output 1, if there is one: the i64 positions that they had in their
     * row. params[0]: 1 for descending, which is stable too. */
    WEFT_CALL_SORT = 2,

    /* Writes input 1, (outer, count, inner), into output 0, (outer, length, inner), which keeps its other elements:
     * slice i goes to slice positions[i]. Input 0: `count` i64 positions from 0 to length - 1, in ascending order.
     * params[0]: 0 if the last of equal positions wins; 1 if all are added to what is there, in a fixed order, and then
     * the type is never f16 or bf16. */
    WEFT_CALL_SCATTER = 3,

    /* Since 1.1. WEFT_CALL_SCATTER with the positions in any order. Sums must have the same bits on every run, and each
     * must be as accurate as if its element were the only one. It is sent only if WEFT_EXTENSION_CALL_SUPPORT
     * says that it is supported. Otherwise the runtime sorts the positions and sends WEFT_CALL_SCATTER. So say no where
     * that is faster, such as where your time would follow `length` and not `count`. Many positions may first be
     * offered as i32; if you do not support that, they are offered as i64. */
    WEFT_CALL_SCATTER_UNSORTED = 4,

    /* Since 1.1, and only if WEFT_EXTENSION_CALL_SUPPORT says that it is supported. Output 0, (count), becomes the i64
     * positions at which input 0, a bool vector, is true, in ascending order. There are just `count` of them. Only a
     * device with WEFT_FEATURE_HOST_MEMORY is offered it. */
    WEFT_CALL_NONZERO = 5
} weft_call_op;

/* An input or output of a call. */
typedef struct weft_view {
    weft_buffer *buffer;
    int64_t offset; /* in elements */
    uint32_t dtype;
    uint32_t rank;
    const int64_t *extents;
    const int64_t *strides; /* in elements */
} weft_view;

/* Valid only during `call`. */
typedef struct weft_call {
    uint32_t size; /* of this struct, which grows only at its end */
    uint32_t op;   /* a weft_call_op, or a number from one of those headers */
    uint32_t input_count;
    uint32_t output_count;
    const weft_view *inputs;
    const weft_view *outputs;
    const int64_t *params;
} weft_call;

/* A backend. Calls on one queue never overlap, though they may come from different threads; calls on different queues
 * may. Work on a queue happens in the order given, and may finish after the call returns.
 *
 * A function that fails returns host->fail(...). WEFT_ERROR_MEMORY and WEFT_ERROR_UNSUPPORTED must come before any
 * output is written: after the first the runtime frees its cache and tries again; after the second, which needs no
 * message, it splits the work or runs it on the host. */
typedef struct weft_plugin {
    weft_table_header header;

    /* The section's keys besides `library` and `device`, ending in NULL. May be NULL. Since 1.1, "*" admits any. */
    const char *const *settings;

    /* Fills `info`, which is zeroed apart from its size. Past the last device it fails with WEFT_ERROR_NO_DEVICE, and
     * for index 0 the message says why there is none. May be called from any thread at any time. */
    weft_status (*describe)(const weft_host *host, int index, weft_device_info *info);

    /* Opens a new queue on a device. `close` waits for it; by then its buffers and executables are gone. */
    weft_status (*open)(const weft_host *host, int index, weft_queue **queue);
    void (*close)(weft_queue *queue);

    /* `bytes` is never 0. The runtime pools buffers, so these may be slow. Queued work may still use a freed buffer. */
    weft_status (*alloc)(weft_queue *queue, size_t bytes, weft_buffer **buffer);
    void (*free)(weft_queue *queue, weft_buffer *buffer);

    /* Copy in queue order. On return `data` is no longer needed, or is filled. `offset` is in bytes. */
    weft_status (*upload)(weft_queue *queue, weft_buffer *buffer, size_t offset, const void *data, size_t bytes);
    weft_status (*download)(weft_queue *queue, weft_buffer *buffer, size_t offset, void *data, size_t bytes);

    /* Makes a program executable, or declines it. The runtime caches the result. Queued work may still use one that is
     * discarded. */
    weft_status (*prepare)(weft_queue *queue, const weft_program *program, weft_executable **executable);
    weft_status (*run)(weft_queue *queue, weft_executable *executable, const weft_launch *launch);
    void (*discard)(weft_queue *queue, weft_executable *executable);

    /* Waits for everything queued. */
    weft_status (*sync)(weft_queue *queue);

    /* The slots from here on are optional: they may be NULL, or lie beyond header.size. */

    /* Runs a call, or declines it. */
    weft_status (*call)(weft_queue *queue, const weft_call *call);

    /* A further static table by name, or NULL. */
    const weft_table_header *(*extension)(const char *name);
} weft_plugin;

/* The extension behind weft_lock and weft_borrow. */
#define WEFT_EXTENSION_MEMORY "weft.memory"
typedef struct weft_memory_extension {
    weft_table_header header;

    /* The driver's own handles for a buffer and its queue: the fields of weft_native. */
    void (*unwrap)(weft_queue *queue, weft_buffer *buffer, void **handle, void **native_queue, void **context);

    /* A buffer over the first `bytes` of a caller's memory. `free` ends it and leaves the memory alone. */
    weft_status (*wrap)(weft_queue *queue, void *handle, size_t bytes, weft_buffer **buffer);
} weft_memory_extension;

/* The extension by which `weft doctor` learns of a plugin's vendor libraries. */
#define WEFT_EXTENSION_LIBRARIES "weft.libraries"
typedef struct weft_libraries_extension {
    weft_table_header header;

    /* Tries to load a library, and fills `info`, which is zeroed apart from its size. False past the last one. */
    bool (*probe)(const weft_host *host, int index, weft_library_info *info);
} weft_libraries_extension;

/* Since 1.1: the extension by which a plugin tells that a device which it lists cannot run kernels. `auto` then moves
 * on, and `weft doctor` shows the reason. Without it, every device is taken to work. */
#define WEFT_EXTENSION_DEVICE_CHECK "weft.device_check"
typedef struct weft_device_check_extension {
    weft_table_header header;

    /* Fails with the reason if the device cannot be used. Without `try_kernel` it goes only by what the driver says of
     * the device. May be called from any thread at any time. */
    weft_status (*check)(const weft_host *host, int index, bool try_kernel);
} weft_device_check_extension;

/* The next five tables count only if they lie in the plugin's own file. So a plugin that wraps another, and passes on
 * the names that it does not know, is still called through its own slots. */

/* Since 1.1: the extension by which several programs share one launch, such as the interior of a grid and its edges.
 * A plugin that has it is also given reductions whose loop stores as well, and should share that loop among its
 * threads as it does any other. Without it, the runtime plans one program for each launch and no such loops. */
#define WEFT_EXTENSION_BATCH "weft.batch"
enum { WEFT_MAX_BATCH = 32 };
typedef struct weft_batch_extension {
    weft_table_header header;

    /* Runs from 2 to WEFT_MAX_BATCH programs, in any order or all at once. None has an INDEX, or any loop but loop 0,
     * and together they have at most 80 operands. No element that one stores is read or stored by another. It fails
     * as `run` does, so memory runs short, or the work is declined, before any of the programs has written. */
    weft_status (*run)(weft_queue *queue, uint32_t count, weft_executable *const *executables,
                       const weft_launch *const *launches);
} weft_batch_extension;

/* Since 1.1: the extension by which a plugin sees many launches before it must run one, such as the steps of a loop. It
 * can then run several steps on one part of the arrays while that is in a cache. It needs WEFT_EXTENSION_BATCH too. */
#define WEFT_EXTENSION_SEQUENCE "weft.sequence"
enum { WEFT_MAX_SEQUENCE = 256, WEFT_MAX_SEQUENCE_BUFFERS = 64 };

/* One program, or a batch of them. None has an INDEX, or any loop but loop 0. */
typedef struct weft_sequence_step {
    uint32_t count;
    weft_executable *const *executables;
    const weft_launch *const *launches;
} weft_sequence_step;

/* Valid only during the extension's `run`. */
typedef struct weft_sequence {
    uint32_t size;       /* of this struct, which grows only at its end */
    uint32_t step_count; /* from 2 to WEFT_MAX_SEQUENCE */
    const weft_sequence_step *steps;
    /* Every buffer that a launch uses, once. Each is always used with one element size and one `length`. Those that
     * are written come first. Of them, only the first `kept_count` are read afterwards; the others may be left with any
     * values. */
    uint32_t buffer_count, written_count, kept_count;
    weft_buffer *const *buffers;
} weft_sequence;

typedef struct weft_sequence_extension {
    weft_table_header header;

    /* Gives the kept buffers the bits that running the steps in order would. Or declines, where that gains nothing, and
     * the runtime runs them one by one. Like any failure but that of the device, this must come before anything is
     * written. Every long loop comes here, so declining should be quick. */
    weft_status (*run)(weft_queue *queue, const weft_sequence *sequence);
} weft_sequence_extension;

/* Since 1.1: the extension by which a plugin runs a sequence on another thread, even if it has
 * WEFT_FEATURE_SYNCHRONOUS, while the program builds the next rounds of its loop. It needs WEFT_EXTENSION_SEQUENCE too.
 */
#define WEFT_EXTENSION_BACKGROUND "weft.background"
typedef struct weft_background_extension {
    weft_table_header header;

    /* Takes the place of that extension's `run` where nobody waits for the results. It may return WEFT_OK before the
     * steps have run, if they cannot fail and use no scratch memory. The runtime calls `sync` before it gives the queue
     * other work, frees anything or touches the sequence's buffers, and the sequence stays valid until then. The `end`
     * of WEFT_EXTENSION_LOOKAHEAD or WEFT_EXTENSION_REPLAY may come in between. */
    weft_status (*start)(weft_queue *queue, const weft_sequence *sequence);
} weft_background_extension;

/* Since 1.1: the extension by which a plugin hears of a new plan's work before the first of it runs, so that it can
 * compile the kernels side by side. The work is described as it will be, except that its buffers are only tokens, which
 * are equal where the buffers will be, and its scalars are missing. Some of it may never come. Nothing here can fail.
 */
#define WEFT_EXTENSION_LOOKAHEAD "weft.lookahead"
typedef struct weft_lookahead_extension {
    weft_table_header header;

    /* One program, or a batch. */
    void (*expect_programs)(weft_queue *queue, uint32_t count, weft_executable *const *executables,
                            const weft_launch *const *launches);
    void (*expect_call)(weft_queue *queue, const weft_call *call);

    /* The plan has run, or has failed. A compile may go on afterwards, but must not use what `expect_programs` and
     * `expect_call` were given. */
    void (*end)(weft_queue *queue);
} weft_lookahead_extension;

/* Since 1.1: the extension by which a plugin hears that the next launches and calls are those of a plan that has run
 * before. Their buffers, offsets and scalars may be others than last time. The plugin may hold them back, to queue them
 * together at less cost. Any slot may be called meanwhile, and all work must still happen in the order given. */
#define WEFT_EXTENSION_REPLAY "weft.replay"
typedef struct weft_replay_extension {
    weft_table_header header;

    void (*begin)(weft_queue *queue);

    /* Follows each `begin`, even if a step has failed, and queues whatever is still held back. The runtime has counted
     * that work as done, so if this fails the device is lost. Hold back only what will need no further memory. */
    weft_status (*end)(weft_queue *queue);
} weft_replay_extension;

/* Since 1.1: the extension by which the runtime learns beforehand that a call will not be declined, so that it can
 * put the call off and plan it with the work around it. Any other call runs as soon as the program asks for it. */
#define WEFT_EXTENSION_CALL_SUPPORT "weft.call_support"
typedef struct weft_call_support_extension {
    weft_table_header header;

    /* Whether the plugin's `call` is sure to take this, at any offsets, and also with contiguous inputs in place of
     * strided ones. The views have no buffers. It is asked for every call, so it should be quick. */
    bool (*supports)(weft_queue *queue, const weft_call *call);
} weft_call_support_extension;

/* The one export of a plugin. Returns a static table and does nothing else. */
WEFT_API const weft_plugin *weft_plugin_entry(void);

#endif
