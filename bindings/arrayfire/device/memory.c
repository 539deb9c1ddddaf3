/* Memory for the program's own use, on the device and on the host, and the counts of what is in use. */
#include "bindings/arrayfire/core/pending.h"
#include "bindings/arrayfire/device/blocks.h"
#include "bindings/arrayfire/device/manager.h"

#include <stdlib.h>

static atomic_size_t step_bytes = 1024;

static bool check_request(void **out, dim_t bytes) {
    return PUT(out, NULL) && REQUIRE(bytes >= 0, AF_ERR_ARG, "the size is %lld bytes", bytes);
}

static size_t rounded_to_step(dim_t bytes) {
    size_t step = step_bytes;
    return ((size_t)bytes + step - 1) / step * step;
}

static bool allocate(void **out, dim_t bytes) {
    return check_request(out, bytes) &&
           REQUIRE(bytes < INT64_MAX / 2, AF_ERR_NO_MEM, "no device has %lld bytes", bytes) &&
           (!bytes || (*out = allocate_block(device_manager() ? (size_t)bytes : rounded_to_step(bytes))));
}

/* Queued work may still use the memory, which only Weft's own pool allows for. */
static bool release(void *memory) {
    bool succeeded = !memory || !device_manager() || ok(weft_sync(active_device()));
    unlock_block(memory);
    return succeeded;
}

AF_API af_err af_alloc_device_v2(void **out, dim_t bytes) { RETURN_STATUS(allocate(out, bytes)); }
AF_API af_err af_free_device_v2(void *memory) { RETURN_STATUS(release(memory)); }

/* On OpenCL the older two give and take a pointer to a cl::Buffer, which is an object that holds only a cl_mem. */
static bool is_boxed(const void *memory) { return memory && this_library.backend == AF_BACKEND_OPENCL; }

static bool box(void **out) {
    void *memory = *out, **holder = malloc(sizeof *holder);
    *out = holder;
    if (holder)
        *holder = memory;
    else
        unlock_block(memory);
    return REQUIRE(holder, AF_ERR_NO_MEM, "there is no memory for a buffer object");
}

AF_API af_err af_alloc_device(void **out, dim_t bytes) {
    RETURN_STATUS(allocate(out, bytes) && (!is_boxed(*out) || box(out)));
}

AF_API af_err af_free_device(void *memory) {
    if (!is_boxed(memory))
        return af_free_device_v2(memory);
    af_err code = af_free_device_v2(*(void **)memory);
    free(memory);
    return code;
}

AF_API af_err af_alloc_host(void **out, dim_t bytes) {
    RETURN_CHECK(check_request(out, bytes) && REQUIRE(*out = malloc((size_t)bytes + !bytes), AF_ERR_NO_MEM,
                                                      "there is no memory for %lld bytes", bytes));
}

AF_API af_err af_free_host(void *memory) {
    free(memory);
    return AF_SUCCESS;
}

AF_API af_err af_alloc_pinned(void **out, dim_t bytes) {
    RETURN_STATUS(check_request(out, bytes) && (!bytes || (*out = allocate_pinned((size_t)bytes))));
}

AF_API af_err af_free_pinned(void *memory) { RETURN_STATUS(!memory || free_pinned(memory)); }

AF_API af_err af_device_gc(void) {
    RETURN_STATUS(compute_due(active_device(), false) && ok(weft_trim(active_device())) && signal_cleanup());
}

static bool check_no_manager(void) {
    return REQUIRE(!device_manager(), AF_ERR_NOT_SUPPORTED, "only the program's own memory manager knows this");
}

AF_API af_err af_get_mem_step_size(size_t *bytes) { RETURN_CHECK(check_no_manager() && PUT(bytes, step_bytes)); }

AF_API af_err af_set_mem_step_size(size_t bytes) {
    RETURN_CHECK(check_no_manager() &&
                 REQUIRE(bytes && bytes < INT64_MAX / 2, AF_ERR_ARG, "the step cannot be %zu", bytes) &&
                 (atomic_store(&step_bytes, bytes), true));
}

/* ArrayFire's "locked" memory is all that is in use, and its "allocated" memory includes what is idle. */
static bool read_usage(size_t *bytes, size_t *buffers, size_t *used_bytes, size_t *used_buffers) {
    weft_stats stats = {.size = sizeof stats};

    if (!ok(weft_device_stats(active_device(), &stats)))
        return false;
    size_t *const places[] = {bytes, buffers, used_bytes, used_buffers};
    const size_t counts[] = {stats.bytes_in_use + stats.bytes_cached, stats.buffers_in_use + stats.buffers_cached,
                             stats.bytes_in_use, stats.buffers_in_use};
    for (int i = 0; i < 4; i++)
        if (places[i])
            *places[i] = counts[i];
    return true;
}

AF_API af_err af_device_mem_info(size_t *bytes, size_t *buffers, size_t *used_bytes, size_t *used_buffers) {
    RETURN_STATUS(check_no_manager() && read_usage(bytes, buffers, used_bytes, used_buffers));
}

static bool print_usage(const char *message, int device) {
    int active = active_device_id();
    size_t bytes, buffers, used_bytes, used_buffers;
    if (device_manager())
        return print_managed(message, device);
    bool succeeded = activate_device(device) && read_usage(&bytes, &buffers, &used_bytes, &used_buffers);
    activate_device(active);
    if (succeeded)
        printf("%s\n%zu bytes in %zu buffers are in use, of %zu bytes in %zu buffers\n", message, used_bytes,
               used_buffers, bytes, buffers);
    return succeeded;
}

AF_API af_err af_print_mem_info(const char *message, int device) {
    RETURN_STATUS(print_usage(message ? message : "", device == -1 ? active_device_id() : device));
}
