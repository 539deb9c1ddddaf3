/* Advice to the system about large blocks from the C library. `start` lies on a page boundary. The advice may be
 * ignored. */
#ifndef WEFT_PLATFORM_PAGES_H
#define WEFT_PLATFORM_PAGES_H

#include <stddef.h>

/* Asks for huge pages, which spare a pass through the block most of its address translations. */
void weft_pages_prefer_huge(void *start, size_t bytes);

/* Gives the memory back to the system. The addresses stay valid, and their contents are lost. */
void weft_pages_discard(void *start, size_t bytes);

#endif
