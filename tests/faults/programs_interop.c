/* Programs that hold more than arrays, and give it all back whether they succeed or not. */
#include "runtime/interop/dlpack_layout.h"
#include "tests/faults/programs.h"
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

static weft_array *if_ok(weft_status status, weft_array *result) { return status == WEFT_OK ? result : NULL; }

static weft_array *from_text(char *text) {
    weft_array *bytes = text ? weft_from_host(text, WEFT_U8, WEFT_DIMS((int64_t)strlen(text))) : NULL;
    free(text);
    return bytes;
}

static weft_array *refuse_unless_in_host_memory(weft_array *array) {
    bool in_host_memory = weft_device_describe(weft_current_device())->features & WEFT_FEATURE_HOST_MEMORY;
    return in_host_memory ? array : if_ok(weft_set_error(WEFT_ERROR_UNSUPPORTED, "it needs host memory"), NULL);
}

static weft_device *another_queue(void) { return weft_device_open(weft_setting("runtime", "backend"), 0); }

weft_array *through_a_sparse_matrix(operands *given) {
    weft_sparse *matrix = weft_sparse_from_coo(given->v, given->places, given->places, WEFT_DIMS(4, 4));
    weft_sparse *copy = weft_sparse_from_csr(weft_sparse_values(matrix), weft_sparse_columns(matrix),
                                             weft_sparse_offsets(matrix), weft_sparse_shape(matrix));
    weft_sparse *dense = weft_sparse_from_dense(weft_sparse_to_dense(copy));
    weft_array *product = weft_sparse_matmul(dense, given->m);
    weft_sparse_release(matrix);
    weft_sparse_release(copy);
    weft_sparse_release(dense);
    return product;
}

weft_array *through_a_file(operands *given) {
    int64_t rows;
    if (weft_save_npy("faults.npy", weft_mul(given->m, given->lazy)) != WEFT_OK)
        return NULL;
    return weft_add(weft_load_npy("faults.npy"), weft_load_npy_part("faults.npy", 1, 4, &rows));
}

/* The text is longer than the C library's first buffer. */
weft_array *through_text(operands *given) {
    return from_text(weft_format(weft_broadcast_to(given->lazy, WEFT_DIMS(200, 4))));
}

weft_array *through_a_lock(operands *given) {
    weft_native native;
    weft_array *own = weft_copy(given->lazy);
    if (weft_lock(own, &native) != WEFT_OK)
        return NULL;
    weft_status status = weft_assign(own, WEFT_INDEX(WEFT_BY(given->places)), weft_add(own, given->v));
    return if_ok(weft_unlock(own), if_ok(status, own));
}

weft_array *through_a_pin(operands *given) {
    weft_native native;
    int64_t stride;
    weft_pin *pin = weft_pin_view(weft_flip(given->lazy, WEFT_ALL_AXES), &native, &stride);
    weft_loan loan = {sizeof loan, native.handle, native.offset, &stride, .constant = true};
    weft_array *borrowed = pin ? weft_borrow(&loan, WEFT_F64, WEFT_DIMS(4)) : NULL;
    weft_pin_release(pin);
    return weft_negative(borrowed);
}

/* The memory comes from Weft, so that a loan which is never returned is a leak. */
static void return_loan(void *text) { free(text); }

weft_array *through_a_loan(operands *given) {
    char *text = refuse_unless_in_host_memory(given->v) ? weft_format(given->v) : NULL;
    weft_loan loan = {sizeof loan, text, 1, (int64_t[]){2}, .release = return_loan, .context = text};
    weft_array *borrowed = text ? weft_borrow(&loan, WEFT_U8, WEFT_DIMS(4)) : NULL;
    if (!borrowed)
        free(text);
    weft_array *result = if_ok(weft_assign(borrowed, WEFT_WHOLE, weft_add(borrowed, given->places)), borrowed);
    result = weft_copy(result);
    weft_release(borrowed);
    return result;
}

weft_array *through_dlpack(operands *given) {
    dlpack_versioned *tensor = (dlpack_versioned *)weft_to_dlpack(weft_copy(given->lazy));
    weft_array *back = weft_from_dlpack((struct DLManagedTensorVersioned *)tensor);
    if (tensor && !back)
        tensor->deleter(tensor);
    return weft_negative(back);
}

static void *allocate(size_t bytes, void *context) { return (void)context, aligned_alloc(256, (bytes + 255) & ~255UL); }
static void release(void *handle, size_t bytes, void *context) { (void)bytes, (void)context, free(handle); }

weft_array *through_an_allocator(operands *given) {
    weft_device *device = weft_device_of(refuse_unless_in_host_memory(given->v));
    if (weft_set_allocator(device, &(weft_allocator){sizeof(weft_allocator), allocate, release, NULL}) != WEFT_OK)
        return NULL;
    weft_array *sum = weft_add(given->m, given->lazy);
    weft_status status = weft_eval(sum);
    return if_ok(weft_set_allocator(device, &(weft_allocator){.size = sizeof(weft_allocator)}), if_ok(status, sum));
}

weft_array *through_other_devices(operands *given) {
    weft_device *queue = another_queue(), *host = queue ? weft_device_open("cpu", 0) : NULL;
    weft_array *back = weft_to_device(weft_to_device(weft_to_device(given->v, queue), host), weft_current_device());
    weft_device_close(queue);
    weft_device_close(host);
    return back;
}

weft_array *through_parts(operands *given) {
    weft_device *parts[2];
    if (weft_device_split(weft_current_device(), parts, 2) != WEFT_OK)
        return NULL;
    weft_array *back = weft_to_device(weft_to_device(given->v, parts[1]), weft_current_device());
    weft_device_close(parts[0]);
    weft_device_close(parts[1]);
    return back;
}

weft_array *through_pinned_memory(operands *given) {
    weft_device *device = weft_current_device();
    double *data = weft_pinned_alloc(device, 4 * sizeof *data);
    bool queued = data && weft_to_host_async(given->v, data, 4 * sizeof *data) == WEFT_OK;
    weft_array *back = queued ? weft_from_host_async(data, WEFT_F64, WEFT_DIMS(4)) : NULL;
    return if_ok(weft_pinned_free(device, data), back);
}

weft_array *through_events(operands *given) {
    weft_device *device = weft_current_device();
    weft_event *start = weft_event_record(device), *end = start ? weft_event_record(device) : NULL;
    double seconds;
    bool done = weft_device_wait(device, end) == WEFT_OK && weft_event_elapsed(start, end, &seconds) == WEFT_OK;
    weft_event_release(start);
    weft_event_release(end);
    return done ? given->v : NULL;
}

static void post(weft_status status, void *semaphore) { (void)status, sem_post(semaphore); }

weft_array *through_a_callback(operands *given) {
    static _Thread_local sem_t called;
    sem_init(&called, 0, 0);
    weft_event *event = weft_event_create();
    weft_status status = weft_event_on_complete(event, post, &called);
    weft_event_release(event);
    if (status == WEFT_OK)
        sem_wait(&called);
    return if_ok(status, given->v);
}

weft_array *through_a_kernel(operands *given) {
    static const weft_kernel_source source = {
        sizeof source, WEFT_LANGUAGE_PORTABLE,
        "KERNEL twice(GLOBAL i64 *y, GLOBAL const i64 *x) { y[GLOBAL_ID(0)] += *x; }", "twice", "-DUNUSED"};
    weft_kernel *kernel = weft_kernel_build(weft_current_device(), &source);
    weft_argument arguments[] = {{.kind = WEFT_ARGUMENT_OUTPUT, .array = kernel ? weft_copy(given->places) : NULL},
                                 {.kind = WEFT_ARGUMENT_INPUT, .array = given->places}};
    weft_status status = weft_kernel_launch(kernel, &(weft_geometry){sizeof(weft_geometry), 1, {1}, {4}}, arguments, 2);
    weft_kernel_release(kernel);
    return if_ok(status, arguments[0].array);
}

static void count_up(int64_t begin, int64_t end, void *numbers) {
    for (int64_t i = begin; i < end; i++)
        ((int64_t *)numbers)[i] = i;
}

weft_array *through_the_cpu_threads(operands *given) {
    int64_t numbers[64] = {0};
    weft_status status = weft_parallel_for(weft_device_of(given->v), 64, 1, count_up, numbers);
    return status == WEFT_OK ? weft_from_host(numbers, WEFT_I64, WEFT_DIMS(64)) : NULL;
}

weft_array *through_a_survey(operands *given) {
    (void)given;
    return from_text(weft_device_property(weft_setting("runtime", "backend"), 0, "properties"));
}
