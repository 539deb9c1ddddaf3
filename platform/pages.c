#include "platform/pages.h"

#include <sys/mman.h>

void weft_pages_prefer_huge(void *start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

void weft_pages_discard(void *start, size_t bytes) { madvise(start, bytes, MADV_DONTNEED); }
