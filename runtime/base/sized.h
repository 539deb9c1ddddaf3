/* The structs that callers allocate and that may grow. Each starts with its size, which is smaller in a program that
 * was built against an earlier release. */
#ifndef WEFT_BASE_SIZED_H
#define WEFT_BASE_SIZED_H

#include <weft/types.h>

/* The size that the caller's struct states; 0, with an error, if it is NULL or no release up to this one has that size.
 */
size_t weft_sized_check(const void *given, size_t whole_size, const char *type);

/* Copies the caller's struct to `whole`, where the fields that it lacks become 0. Fails as weft_sized_check does. */
bool weft_sized_read(void *whole, size_t whole_size, const void *given, const char *type);
#define WEFT_SIZED_READ(type, whole, given) weft_sized_read(whole, sizeof(type), given, #type)

/* Fills a caller's struct of `size` bytes from the library's own. */
void weft_sized_write(void *target, size_t size, const void *whole);

#endif
