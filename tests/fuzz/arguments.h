/* Arguments drawn from a fuzzer's input: mostly plausible, sometimes wrong, sometimes at the end of their type's range.
 * With WEFT_FUZZ_TRACE set, each is printed. */
#ifndef WEFT_TESTS_FUZZ_ARGUMENTS_H
#define WEFT_TESTS_FUZZ_ARGUMENTS_H

#include <weft/weft.h>

/* Work on an array costs time for each element, so most calls get none with more. */
enum { SMALL_SIZE = 512 };

/* Starts on an input, with a few arrays in the current scope. Past its end, every byte is 0. */
void arguments_begin(const uint8_t *data, size_t size);
bool arguments_remain(void);

/* Makes a result the newest of the arrays to draw from. */
void arguments_offer(weft_array *array);
weft_array *arguments_recent(unsigned age);

void trace(const char *format, ...) __attribute__((format(printf, 1, 2)));

uint8_t draw_byte(void);
int64_t draw_integer(void);
double draw_real(void);
int draw_axis(void);
int draw_choice(void); /* for an enumeration */
weft_dtype draw_dtype(void);
weft_array *draw_array(void);
weft_array *draw_any_array(void); /* of any size, for a call that does no work */

/* These last for the next few draws. */
weft_dims draw_dims(void);
weft_subscript draw_subscript(void);

#endif
