/* Runs the suite batch by batch, and narrows down whatever is not native. */
#ifndef WEFT_CHECK_RUNNER_H
#define WEFT_CHECK_RUNNER_H

#include "cli/check/worker.h"

typedef struct finding {
    verdict verdict;
    double ulps;

    /* For a failure: */
    char message[TRIAL_MESSAGE_SIZE];
    shape shape;     /* the smallest at which it was seen */
    int last_needed; /* the case itself; or, if each passes alone, the last of those that fail together */
} finding;

typedef struct findings {
    finding *of;    /* one for each case */
    outcome ending; /* of closing the device */
    bool gave_up;   /* after too many crashes */
    uint64_t programs;
    double seconds;
} findings;

/* `child` has started, and `results->of` is zeroed. Progress goes to standard error. */
void run_suite(worker *child, findings *results);

/* The failing case of `operation` with the fewest elements, or of any operation for NULL; -1 if none fails. */
int smallest_failure(const suite *list, const findings *results, const char *operation);

#endif
