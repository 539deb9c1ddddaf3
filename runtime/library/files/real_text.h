/* Real numbers as text, the same in every locale. */
#ifndef WEFT_LIBRARY_FILES_REAL_TEXT_H
#define WEFT_LIBRARY_FILES_REAL_TEXT_H

#include <weft/types.h>

typedef struct weft_real_text {
    char text[48];
} weft_real_text;

/* `value`, which is one of the real type `dtype`, with the fewest digits that read back as it in that type: "2.",
 * "0.1", "-1.5e-07", "inf" or "nan". */
weft_real_text weft_format_real(double value, weft_dtype dtype);

#endif
