// Uses each macro that has a C++ form of its own.
#include <weft/weft.h>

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
    weft_scope_end(scope);
}
