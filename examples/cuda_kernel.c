/* Runs a hand-written CUDA kernel between Weft calls. Weft compiles and caches it, so building this needs no CUDA. */
#include <stdio.h>
#include <weft/weft.h>

enum { COUNT = 10000, GROUP_SIZE = 256, NO_DEVICE = 2 };

/* Each warp votes, and writes one word with a bit for each of its numbers that is prime. */
static const weft_kernel_source source = {
    .size = sizeof source,
    .language = WEFT_LANGUAGE_CUDA,
    .entry = "mark_primes",
    .text = "extern \"C\" __global__ void mark_primes(unsigned *words, const int *numbers, int count) {\n"
            "    int i = blockIdx.x * blockDim.x + threadIdx.x, n = i < count ? numbers[i] : 0;\n"
            "    bool prime = n > 1;\n"
            "    for (int divisor = 2; prime && divisor * divisor <= n; divisor++)\n"
            "        prime = n % divisor != 0;\n"
            "    unsigned votes = __ballot_sync(~0u, prime);\n"
            "    if (i < count && i % 32 == 0)\n"
            "        words[i / 32] = votes;\n"
            "}\n"};

static int fail(int status) {
    fprintf(stderr, "%s\n", weft_last_error());
    return status;
}

int main(void) {
    weft_device *device = weft_device_get("cuda", WEFT_CONFIGURED_DEVICE);
    if (weft_set_default_device(device) != WEFT_OK)
        return fail(NO_DEVICE);

    weft_scope scope = weft_scope_begin();
    weft_array *numbers = weft_arange(0, COUNT, 1, WEFT_I32);
    weft_array *words = weft_zeros(WEFT_U32, WEFT_DIMS((COUNT + 31) / 32, 1));
    weft_kernel *kernel = weft_kernel_build(device, &source);
    weft_geometry geometry = {sizeof geometry, 1, {(COUNT + GROUP_SIZE - 1) / GROUP_SIZE}, {GROUP_SIZE}};
    weft_argument arguments[] = {{.kind = WEFT_ARGUMENT_OUTPUT, .array = words},
                                 {.kind = WEFT_ARGUMENT_INPUT, .array = numbers},
                                 {.kind = WEFT_ARGUMENT_VALUE, .value = &(int){COUNT}, .bytes = sizeof(int)}};
    if (weft_kernel_launch(kernel, &geometry, arguments, 3) != WEFT_OK)
        return fail(1);

    weft_array *bits =
        weft_bitwise_and(weft_bitwise_right_shift(words, weft_arange(0, 32, 1, WEFT_U32)), weft_scalar(1));
    int64_t primes;
    if (weft_item_int(weft_sum(bits, WEFT_ALL_AXES, false), &primes) != WEFT_OK)
        return fail(1);
    printf("there are %lld primes below %d\n", (long long)primes, COUNT);
    weft_kernel_release(kernel);
    weft_scope_end(scope);
    return 0;
}
