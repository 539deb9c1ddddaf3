/* What OpenCL drivers need besides platform/signals.h to do without signal handlers of their own.
 *
 * LLVM installs handlers when it first opens a file, which PoCL may do on a thread of its own at any time. It does so
 * only once, so it is made to do it while the driver starts, and they are removed with the driver's.
 *
 * OpenCL C allows an integer division by zero, and on x86 that raises SIGFPE. PoCL has a handler that skips the
 * instruction. Weft's own kernels never divide so, but a caller's may. From the launch of a caller's kernel until the
 * next wait for its queue, faults on the driver's threads are therefore routed to the driver's handler. */
#include "plugins/opencl/opencl.h"

#include "platform/division_faults.h"

/* An OpenCL object starts with a pointer to a table in its driver. */
static const void *address_in_driver(cl_platform_id platform) { return *(void **)platform; }

/* LLVM replaces a driver's handler for SIGFPE, so that is looked for first. */
void opencl_finish_start(const weft_signals *saved, const cl_platform_id *platforms, cl_uint count) {
    for (cl_uint i = 0; i < count; i++)
        weft_division_note_driver(saved, platforms[i], address_in_driver(platforms[i]));
    for (cl_uint i = 0; i < count; i++)
        weft_signals_start_llvm(address_in_driver(platforms[i]));
    weft_signals_restore(saved);
}

void opencl_allow_division_faults(weft_queue *queue) {
    if (queue->compiles_late)
        weft_division_begin_routing(queue->platform, &queue->routes_faults);
}

void opencl_note_idle(weft_queue *queue) { weft_division_end_routing(&queue->routes_faults); }
