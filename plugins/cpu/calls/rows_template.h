/* Template for rows.c: its loops on the floating type T. */

static void FN(recur)(const weft_call *call, int64_t row, int64_t end) {
    int64_t length = call->inputs->extents[1], order = call->inputs[1].extents[0];
    const T *x = (const T *)cpu_view_data(call->inputs) + row * length, *a = (const T *)cpu_view_data(call->inputs + 1);
    T *y = (T *)cpu_view_data(call->outputs) + row * length;
    for (; row < end; row++, x += length, y += length) {
        T last = y[0] = x[0];
        for (int64_t n = 1; n < length; n++) {
            T value = x[n];
            for (int64_t k = weft_least(n, order); k > 1; k--)
                value = FN(sub)(value, FN(mul)(a[k - 1], y[n - k]));
            y[n] = last = FN(sub)(value, FN(mul)(a[0], last));
        }
    }
}

WEFT_INLINE void FN(multiply_by)(const weft_call *call, int64_t row, int64_t end, bool wide) {
    const void *offsets = cpu_view_data(call->inputs), *columns = cpu_view_data(call->inputs + 1);
    const T *values = (const T *)cpu_view_data(call->inputs + 2), *dense = (const T *)cpu_view_data(call->inputs + 3);
    T *output = (T *)cpu_view_data(call->outputs);
    int64_t width = call->outputs->extents[1], entry = index_at(offsets, row, wide);
    for (; width == 1 && row < end; row++) {
        /* Two sums, so that each addition need not wait for the last. */
        T even = FN(identity_sum)(), odd = even;
        int64_t stop = index_at(offsets, row + 1, wide);
        while (entry < stop) {
            even = FN(add)(even, FN(mul)(values[entry], dense[index_at(columns, entry, wide)]));
            if (++entry == stop)
                break;
            odd = FN(add)(odd, FN(mul)(values[entry], dense[index_at(columns, entry, wide)]));
            entry++;
        }
        output[row] = FN(add)(even, odd);
    }
    for (; row < end; row++) {
        T *restrict sums = memset(output + row * width, 0, (size_t)width * sizeof(T));
        for (int64_t stop = index_at(offsets, row + 1, wide); entry < stop; entry++) {
            const T *restrict line = dense + index_at(columns, entry, wide) * width, value = values[entry];
            for (int64_t column = 0; column < width; column++)
                sums[column] = FN(add)(sums[column], FN(mul)(value, line[column]));
        }
    }
}

static void FN(multiply)(const weft_call *call, int64_t row, int64_t end) {
    if (call->inputs->dtype == WEFT_I64)
        FN(multiply_by)(call, row, end, true);
    else
        FN(multiply_by)(call, row, end, false);
}

#undef T
