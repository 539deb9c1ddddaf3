/* write_text FILE: writes the text of the interpreter kernel for CUDA. */
#include "kernels/gpu/interpreter.h"
#include "plugins/cuda/compiler.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    static const weft_gpu_driver driver = {.prelude = weft_source_cuda};
    static const weft_gpu gpu = {
        .driver = &driver, .group_size = CUDA_GROUP_SIZE, .parameter_bytes = CUDA_PARAMETER_BYTES, .has_f64 = true};
    char *text = weft_gpu_interpreter_text(&gpu);
    FILE *out = text && argc == 2 ? fopen(argv[1], "w") : NULL;
    bool is_written = out && fputs(text, out) >= 0;
    free(text);
    return out && fclose(out) == 0 && is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
