/* Memory for an oracle's values, which all end together. */
#ifndef WEFT_CHECK_ORACLE_SCRATCH_H
#define WEFT_CHECK_ORACLE_SCRATCH_H

#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that lasts until scratch_clear. Ends the process if there is none. */
void *scratch(int64_t count, size_t size) __attribute__((returns_nonnull));
void scratch_clear(void);

#endif
