#include "tests/faults/faults.h"

flaky_plugin flaky;

static _Thread_local const fault *planted;
static _Thread_local long steps_left;
static _Thread_local unsigned failed;

void fault_plant(const fault *kind, long number) {
    planted = kind;
    steps_left = number;
    failed = 0;
}

unsigned fault_remove(void) {
    planted = NULL;
    return failed;
}

weft_status fault_at(unsigned step) {
    if (!planted || !(planted->steps & step) || steps_left-- > 0 || (failed && !planted->lasting))
        return WEFT_OK;
    failed |= step;
    return planted->status;
}
