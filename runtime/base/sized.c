#include "runtime/base/sized.h"

#include "runtime/base/error.h"
#include <string.h>

size_t weft_sized_check(const void *given, size_t whole_size, const char *type) {
    if (!given)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the %s is NULL", type), 0;
    uint32_t size;
    memcpy(&size, given, sizeof size);
    /* No field is cut in two, since every such struct grows by multiples of 8 bytes. */
    if (size > 0 && size <= whole_size && (whole_size - size) % 8 == 0)
        return size;
    weft_fail(WEFT_ERROR_ARGUMENT, "the %s has size = %u; set that to sizeof(%s), which is %zu in Weft %s", type, size,
              type, whole_size, weft_version());
    return 0;
}

bool weft_sized_read(void *whole, size_t whole_size, const void *given, const char *type) {
    size_t size = weft_sized_check(given, whole_size, type);
    if (size == 0)
        return false;
    memset(whole, 0, whole_size);
    memcpy(whole, given, size);
    memcpy(whole, &(uint32_t){(uint32_t)whole_size}, sizeof(uint32_t));
    return true;
}

void weft_sized_write(void *target, size_t size, const void *whole) {
    memcpy(target, whole, size);
    memcpy(target, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
}
