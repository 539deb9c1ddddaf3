/* Draws from a stream of random numbers. */
#include "entries.h"

typedef weft_array *drawer(weft_random *stream, const void *arguments);

/* The GIL guards a stream. If it was released during a draw and another thread drew meanwhile, this one draws again, so
 * that no two get the same numbers. */
static weft_array *draw(py_call *call, py_bytes state, drawer *function, const void *arguments) {
    if (state.size != sizeof(weft_random) || (uintptr_t)state.data % _Alignof(weft_random))
        return py_refuse(call, WEFT_ERROR_ARGUMENT, "a stream is two aligned 64-bit words");
    weft_random *shared = state.data;
    for (;;) {
        weft_random stream = *shared;
        uint64_t start = stream.position;
        py_detach_on_wait(call);
        weft_array *values = function(&stream, arguments);
        py_attach(call);
        if (!values || shared->position == start) {
            shared->position += stream.position - start;
            return values;
        }
    }
}

#define DRAW(name, function, ...) \
    static weft_array *draw_##name(weft_random *stream, const void *arguments) { \
        const py_##name##_arguments *in = arguments; \
        return function(stream, __VA_ARGS__); \
    } \
    weft_array *py_##name(const py_##name##_arguments *in) { return draw(in->call, in->stream, draw_##name, in); }
DRAW(uniform, weft_random_uniform, in->dtype, in->shape)
DRAW(normal, weft_random_normal, in->dtype, in->shape)
DRAW(integers, weft_random_integers_inclusive, in->low, in->high, in->dtype, in->shape)
DRAW(permutation, weft_random_permutation, in->count)
DRAW(choice, weft_random_choice, in->count, in->shape, in->replace, in->weights)
