/* Any bytes as the choices of a random whole program, which must agree with the oracle. */
#include "tests/fuzz/fuzz.h"
#include "tests/programs/program.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_use_cpu();
    REQUIRE(weft_configure("runtime", "memory_limit", "1G") == WEFT_OK);
    weft_set_thread_device(weft_device_open("cpu", WEFT_CONFIGURED_DEVICE));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *listed = NULL;
    size_t length = 0;
    FILE *listing = open_memstream(&listed, &length);
    bool agrees = program_run((choices){.bytes = data, .count = size}, SIZE_TINY, listing);
    fclose(listing);
    if (!agrees)
        fputs(listed, stderr);
    free(listed);
    REQUIRE(agrees);
    return 0;
}
