/* The OpenCL plugin's queue. A weft_buffer is a cl_mem, and a weft_gpu_function a cl_kernel. */
#ifndef WEFT_OPENCL_OPENCL_H
#define WEFT_OPENCL_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include "kernels/gpu/routines.h"
#include "platform/signals.h"
#include "plugins/kit/state.h"
#include "plugins/kit/vendor.h"
#include <CL/cl.h>

typedef struct opencl_grid {
    const weft_gpu_function *function;
    uint32_t groups, group_size;
} opencl_grid;

enum { OPENCL_KNOWN_GRIDS = 251 };

struct weft_queue {
    const weft_host *host;
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    struct shared_context *shared; /* NULL if the context is a caller's */
    cl_command_queue commands;
    cl_command_queue clock;  /* for timing events; made on first use */
    weft_gpu_function *tick; /* what runs there */
    cl_int failure;          /* of work that was already queued; see opencl_submit */
    cl_ulong largest_buffer, local_bytes;
    const char *options;        /* for the compiler, in a build that is exact */
    const char *driver_options; /* in every build */
    bool suits_libraries;       /* its limits are high enough for CLBlast and VkFFT */
    bool uses_vkfft, is_pocl;
    weft_gpu gpu;
    weft_state states[WEFT_FAMILY_COUNT];
    /* A processor's driver, PoCL above all, compiles a kernel for each new grid on a thread of its own, which crashes
     * if the process exits meanwhile. So there the plugin waits for any work that may need compiling. */
    bool compiles_late;
    cl_sampler samplers[WEFT_GPU_SAMPLERS];      /* each is made on first use */
    opencl_grid known_grids[OPENCL_KNOWN_GRIDS]; /* those that have run, by hash */
    bool routes_faults;                          /* see signals.c */
};

static inline cl_mem opencl_memory(const weft_buffer *buffer) { return (cl_mem)buffer; }

/* WEFT_OK for CL_SUCCESS; otherwise fails, naming `action` and the code. */
weft_status opencl_check(const weft_host *host, cl_int code, const char *action);
const char *opencl_error_name(cl_int code);

weft_status opencl_find(const weft_host *host, int index, cl_device_id *device);
weft_status opencl_describe(const weft_host *host, int index, weft_device_info *info);
weft_status opencl_properties(const weft_host *host, int index, weft_property_sink *sink, void *context);

/* A property that is text, from malloc. NULL if the device does not tell it. */
char *opencl_device_text(cl_device_id device, cl_device_info what);

/* Describes a device, and finds the index that it has, or that the device has which it is a part of. */
weft_status opencl_identify(const weft_host *host, cl_device_id device, int *index, weft_device_info *info);

/* Fails with WEFT_ERROR_NO_DEVICE if what the driver says of a device rules it out. */
weft_status opencl_require_abilities(const weft_host *host, cl_device_id device);

/* Call it before anything is compiled. `*options` are for every build. */
weft_status opencl_avoid_pocl_fault(const weft_host *host, const char *platform_version, const char **options);

/* Fills in what the queue knows of its device. */
weft_status opencl_study_device(weft_queue *queue);

/* Ends a call that may have started the drivers of `platforms`, and gives the program its `saved` signals back. */
void opencl_finish_start(const weft_signals *saved, const cl_platform_id *platforms, cl_uint count);

/* Call the first before a caller's kernel is launched, and the second whenever all of the queue's work has ended. */
void opencl_allow_division_faults(weft_queue *queue);
void opencl_note_idle(weft_queue *queue);

weft_status opencl_open(const weft_host *host, int index, weft_queue **queue);
void opencl_close(weft_queue *queue);

/* Retains the handles that are given, and makes the context and the queue if they are not. */
weft_status opencl_open_on(const weft_host *host, const weft_native_device *native, weft_queue **opened);

/* clCreateContext, with the driver's errors passed on to the program. */
cl_context opencl_create_context(const weft_host *host, cl_device_id device, const cl_context_properties *properties,
                                 cl_int *code);

extern const weft_libraries_extension opencl_libraries;
extern const weft_hardware_extension opencl_hardware;
extern const weft_order_extension opencl_order;
extern const weft_kernels_extension opencl_routines;
extern const weft_opengl_extension opencl_opengl;

/* textures.c */
struct weft_device_texture {
    cl_mem image;
    uint32_t rank;
    size_t region[3];
};
weft_status opencl_create_texture(weft_queue *queue, const weft_texture_format *format, weft_device_texture **made);
weft_status opencl_write_texture(weft_queue *queue, weft_device_texture *texture, weft_buffer *source, size_t offset);
weft_status opencl_read_texture(weft_queue *queue, weft_device_texture *texture, weft_buffer *target);
void opencl_discard_texture(weft_queue *queue, weft_device_texture *texture);

/* The queue keeps it. NULL, with the cause in `code`, if there is none. */
cl_sampler opencl_sampler(weft_queue *queue, const weft_sampler *sampler, cl_int *code);

/* From malloc, or NULL. A zero byte follows the binary, so that it can be searched as text. */
void *opencl_binary_of(cl_program program, size_t *bytes);
extern const weft_device_check_extension opencl_device_check;
extern const weft_gpu_driver opencl_driver;
extern const weft_gpu_driver opencl_mesa_driver; /* also repairs math functions */
/* Also compiles on other threads. It does not ask for a kernel's limits, since that compiler fits a kernel to its
 * group. */
extern const weft_gpu_driver opencl_nvidia_driver;

/* Sends what is queued to the device, and waits for it if asked to. A driver may tell of a failure only once, so it is
 * kept for every later wait. */
cl_int opencl_submit(weft_queue *queue, bool wait);

weft_status opencl_upload(weft_queue *queue, weft_buffer *buffer, size_t offset, const void *data, size_t bytes);
weft_status opencl_download(weft_queue *queue, weft_buffer *buffer, size_t offset, void *data, size_t bytes);

/* WEFT_CALL_GEMM and WEFT_CALL_TRSM. */
weft_status opencl_blas(weft_queue *queue, const weft_call *call);
bool opencl_supports_blas(weft_queue *queue, const weft_call *call);
extern const weft_vendor opencl_clblast;

/* Reads the setting `vkfft`. */
weft_status opencl_wants_vkfft(const weft_host *host, bool *wanted);

/* WEFT_CALL_FFT; built only with VkFFT. */
weft_status opencl_fft(weft_queue *queue, const weft_call *call);

#endif
