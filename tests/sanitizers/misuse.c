/* misuse FAULT hands Weft something that makes its own code, or a kernel, go wrong in a way that only a tool sees. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

static void overflow(void) {
    int64_t *extents = calloc(1, sizeof *extents);
    weft_zeros(WEFT_F32, (weft_dims){2, extents});
    free(extents);
}

static void short_loan(void) {
    weft_loan loan = {sizeof loan, calloc(100, sizeof(int32_t)), .constant = true};
    weft_eval(weft_negative(weft_borrow(&loan, WEFT_I32, WEFT_DIMS(101))));
    free(loan.handle);
}

static void leak(void) {
    for (int i = 0; i < 100; i++)
        weft_keep(weft_scalar(i));
}

static void misalignment(void) {
    static const int64_t extents[2];
    weft_zeros(WEFT_F32, (weft_dims){1, (const int64_t *)((const char *)extents + 1)});
}

static void *read_extent(void *extent) {
    weft_release(weft_keep(weft_zeros(WEFT_F32, (weft_dims){1, extent})));
    return NULL;
}

static void race(void) {
    static int64_t extent;
    pthread_t reader;
    pthread_create(&reader, NULL, read_extent, &extent);
    extent = 1;
    pthread_join(reader, NULL);
}

static void launch(const char *text) {
    weft_kernel_source source = {sizeof source, WEFT_LANGUAGE_PORTABLE, text, "faulty", NULL};
    weft_kernel *kernel = weft_kernel_build(weft_current_device(), &source);
    weft_argument output = {WEFT_ARGUMENT_OUTPUT, weft_zeros(WEFT_I32, WEFT_DIMS(64)), NULL, 0};
    if (weft_kernel_launch(kernel, &(weft_geometry){sizeof(weft_geometry), 1, {1}, {64}}, &output, 1) != WEFT_OK ||
        weft_sync(weft_current_device()) != WEFT_OK)
        fprintf(stderr, "%s\n", weft_last_error());
    weft_kernel_release(kernel);
}

static void stray_read(void) { launch("KERNEL faulty(GLOBAL i32 *a) { a[LOCAL_ID(0)] = a[LOCAL_ID(0) + 64]; }"); }

static void missing_barrier(void) {
    launch("KERNEL faulty(GLOBAL i32 *a) { SHARED i32 s[64]; u32 i = LOCAL_ID(0); s[i] = i; a[i] = s[63 - i]; }");
}

int main(int argc, char **argv) {
#define FAULT(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*commit)(void);
    } faults[] = {FAULT(overflow), FAULT(short_loan), FAULT(leak),           FAULT(misalignment),
                  FAULT(race),     FAULT(stray_read), FAULT(missing_barrier)};
    for (size_t i = 0; argc == 2 && i < sizeof faults / sizeof *faults; i++)
        if (strcmp(argv[1], faults[i].name) == 0) {
            weft_scope scope = weft_scope_begin();
            faults[i].commit();
            weft_scope_end(scope);
            return 0;
        }
    return 2;
}
