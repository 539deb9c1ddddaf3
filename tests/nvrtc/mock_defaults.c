/* Each function that the plugin needs and mock_driver.c leaves out does nothing, and succeeds. */
#include "plugins/cuda/cuda.h"

#define SUCCEEDS(function) \
    __attribute__((weak, visibility("default"))) int default_##function(void) __asm__(WEFT_VENDOR_QUOTE(function)); \
    int default_##function(void) { return 0; }

CUDA_DRIVER_FUNCTIONS(SUCCEEDS)
