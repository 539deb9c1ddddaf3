/* What `weft check` prints. */
#ifndef WEFT_CHECK_REPORT_H
#define WEFT_CHECK_REPORT_H

#include "cli/check/runner.h"

typedef struct report {
    const worker *child;
    const findings *results;
    bool accuracy; /* give ulp errors in place of verdicts */
    bool passed;
} report;

void report_text(const report *all);
void report_json(const report *all);

#endif
