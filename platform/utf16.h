/* Windows editors and shells save "Unicode" text as UTF-16 with a byte order mark. */
#ifndef WEFT_PLATFORM_UTF16_H
#define WEFT_PLATFORM_UTF16_H

#include <stdbool.h>
#include <stddef.h>

/* Writes it as UTF-8 to `text`, which has room for twice `raw_bytes`, and its length to `*bytes`. False if it cannot be
 * decoded. */
bool weft_decode_utf16(char *raw, size_t raw_bytes, char *text, size_t *bytes);

#endif
