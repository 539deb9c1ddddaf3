/* Entries that only pass their arguments on to the C function of the same name. Room for a few results is always there,
 * inside the call's frame. */
#ifndef WEFT_PYTHON_FORWARD_H
#define WEFT_PYTHON_FORWARD_H

#include "entries.h"

#define ARRAY(name, ...) \
    weft_array *py_##name(const py_##name##_arguments *in) { return weft_##name(__VA_ARGS__); }
#define RESULTS(count, name, ...) \
    weft_status py_##name(const py_##name##_arguments *in) { \
        weft_array **out = py_results(in->call, count); \
        return weft_##name(__VA_ARGS__); \
    }

#endif
