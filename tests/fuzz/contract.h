/* The rules of <weft/program.h>, which plugins rely on without checking. */
#ifndef WEFT_TESTS_FUZZ_CONTRACT_H
#define WEFT_TESTS_FUZZ_CONTRACT_H

#include <weft/array.h>

/* From now on, the process aborts at a program or launch for `device` that breaks them. For one device only. */
void enforce_contract(weft_device *device);

#endif
