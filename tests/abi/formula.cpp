// Uses each macro that has a C++ form of its own.
#include <weft/weft.h>

static weft_array *nest(int depth) {
    return depth == 0 ? weft_ones(WEFT_I64, WEFT_DIMS(1))
                      : weft_broadcast_to(weft_sum(nest(depth - 1), WEFT_ALL_AXES, false), WEFT_DIMS(1 + depth % 2));
}

// A list that has a name outlives its statement, and so do those that a loop collects or a recursion leaves waiting.
static bool lists_last(const weft_array *x) {
    weft_dims axes = WEFT_DIMS(1);
    weft_subscript row = WEFT_INDEX(WEFT_AT(1));
    weft_dims collected[3];
    for (int i = 0; i < 3; i++)
        collected[i] = WEFT_DIMS(i, 7);
    int64_t total = 0;
    return weft_item_int(weft_slice(weft_sum(x, axes, false), row), &total) == WEFT_OK && total == 12 &&
           collected[0].values[0] == 0 && collected[2].values[0] == 2 && weft_size(nest(1501)) == 2;
}

int main() {
    weft_scope scope = weft_scope_begin();
    const int rows = 2;
    weft_array *x = weft_reshape(weft_arange(0, 6, 1, WEFT_I64), WEFT_DIMS(rows, size_t{3}));
    weft_array *part = weft_slice(x, WEFT_INDEX(WEFT_AT(rows - 1), WEFT_RANGE(WEFT_OPEN, 2)));
    weft_array *total = weft_sum(weft_slice(x, WEFT_WHOLE), WEFT_ALL_AXES, false);
    const weft_array *results[] = {weft_add(part, weft_scalar(0.5)),
                                   weft_where(weft_scalar(true), weft_sub(total, weft_scalar(5U)), weft_scalar(-1)),
                                   weft_full(weft_scalar(std::complex<float>(1, 2)), WEFT_C64, WEFT_NO_DIMS)};
    for (const weft_array *result : results)
        if (weft_print(result, stdout) != WEFT_OK)
            puts(weft_last_error());
    bool lasting = lists_last(x);
    weft_scope_end(scope);
    puts(lasting ? "lists last" : "a list dangles");
}
