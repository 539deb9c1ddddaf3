#include "tests/support/loops.h"

#include <stdlib.h>

typedef struct outcome {
    double *values;
    size_t count;
    uint64_t launches;
} outcome;

static void record(outcome *seen, const weft_array *array) {
    size_t count = (size_t)weft_size(array);
    double *values = test_read(array), *all = realloc(seen->values, (seen->count + count) * sizeof *values);
    assert_non_null(all);
    memcpy(all + seen->count, values, count * sizeof *values);
    seen->values = all;
    seen->count += count;
    free(values);
}

static weft_array *scrambled(const loop *own, int index) {
    const int64_t *shape = own->shapes[own->shapes[index][0] ? index : 0];
    size_t count = 1;
    for (int axis = 0; axis < own->rank; axis++)
        count *= (size_t)shape[axis];
    double *values = malloc((count + 1) * sizeof *values);
    assert_non_null(values);
    test_scramble(values, count, 251 - 10 * (unsigned)index);
    for (size_t i = 0; own->dtype != WEFT_I32 && i < count; i++)
        values[i] /= 257;
    weft_array *array = test_array(own->dtype, (weft_dims){own->rank, shape}, values, count);
    free(values);
    return array;
}

static outcome run(const loop *own, const char *key, const char *value) {
    test_use_queue(weft_device_backend(weft_current_device()), key, value);
    outcome seen = {0};
    weft_array *arrays[MOST_ARRAYS];
    for (int i = 0; i < MOST_ARRAYS; i++)
        arrays[i] = scrambled(own, i);
    for (int64_t t = 0; t < own->steps; t++) {
        weft_scope scope = weft_scope_begin();
        own->step(arrays, t);
        weft_scope_end(scope);
        if (own->read_every && (t + 1) % own->read_every == 0)
            record(&seen, arrays[0]);
    }
    assert_ok(weft_eval_many((const weft_array *const *)arrays, MOST_ARRAYS));
    seen.launches = test_stats().launches;
    for (int i = 0; i < MOST_ARRAYS; i++)
        record(&seen, arrays[i]);
    return seen;
}

uint64_t compare_loop(const char *key, const char *value, const loop *own) {
    outcome plain = run(own, key, "off"), shared = run(own, key, value);
    assert_int_equal(shared.count, plain.count);
    assert_true(memcmp(shared.values, plain.values, plain.count * sizeof *plain.values) == 0);
    free(plain.values);
    free(shared.values);
    return 100 * shared.launches / plain.launches;
}
