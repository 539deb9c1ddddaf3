/* Matrices are column-major: element (i, j) of one of order n is a[j * n + i]. */
#if T_IS_REAL

WEFT_INLINE void FN(factor_lu)(int n, const T *restrict input, T *restrict a, int *restrict swaps,
                               int *restrict failure) {
    memcpy(a, input, sizeof(T) * (size_t)(n * n));
    *failure = 0;
    for (int k = 0; k < n; k++) {
        T *column = a + k * n, largest = FN(abs)(column[k]);
        int row = k;
        for (int i = k + 1; i < n; i++) {
            T magnitude = FN(abs)(column[i]);
            bool wins = (magnitude > largest) | isnan(magnitude); /* so that a NaN is never taken for a zero */
            row = wins ? i : row;
            largest = wins ? magnitude : largest;
        }
        swaps[k] = row + 1;
        if (largest == 0) {
            *failure = 1;
            continue;
        }
        for (int j = 0; j < n; j++) {
            T displaced = a[j * n + k];
            a[j * n + k] = a[j * n + row];
            a[j * n + row] = displaced;
        }
        for (int i = k + 1; i < n; i++)
            column[i] /= column[k];
        for (int j = k + 1; j < n; j++) {
            T factor = a[j * n + k];
            for (int i = k + 1; i < n; i++)
                a[j * n + i] -= column[i] * factor;
        }
    }
}

/* `value` less the products of a matrix's `row` and `x`, from `first` up to `end`. */
static inline T FN(reduced)(T value, const T *row, int n, const T *x, int first, int end) {
    for (int k = first; k < end; k++)
        value -= row[k * n] * x[k];
    return value;
}

/* Each row is done for every side before the next, since the sides do not wait for each other. */
WEFT_INLINE void FN(substitute)(int n, const T *restrict a, const int *restrict swaps, const T *restrict b,
                                T *restrict solutions, int sides) {
    const T *end = solutions + n * sides;
    memcpy(solutions, b, sizeof(T) * (size_t)(n * sides));
    for (int i = 0; i < n; i++) {
        for (T *x = solutions; x < end; x += n) {
            T displaced = x[i];
            x[i] = x[swaps[i] - 1];
            x[swaps[i] - 1] = displaced;
        }
    }
    for (int i = 1; i < n; i++)
        for (T *x = solutions; x < end; x += n)
            x[i] = FN(reduced)(x[i], a + i, n, x, 0, i);
    for (int i = n - 1; i >= 0; i--)
        for (T *x = solutions; x < end; x += n)
            x[i] = FN(reduced)(x[i], a + i, n, x, i + 1, n) / a[i * n + i];
}

WEFT_INLINE void FN(factor_cholesky)(int n, const T *restrict input, T *restrict a, int *restrict failure) {
    memcpy(a, input, sizeof(T) * (size_t)(n * n));
    *failure = 0;
    for (int j = 0; j < n; j++) {
        for (int i = j; i < n; i++) {
            T sum = a[j * n + i];
            for (int k = 0; k < j; k++)
                sum -= a[k * n + i] * a[k * n + j];
            if (i == j && !(sum > 0)) {
                *failure = 1;
                return;
            }
            a[j * n + i] = i == j ? FN(sqrt)(sum) : sum / a[j * n + j];
        }
    }
}

static void FN(lu)(const cpu_matrices *of, int64_t matrix, const cpu_workspace *room) {
    (void)room;
    const weft_view *out = of->call->outputs;
    FOR_ORDER(of->rows, FN(factor_lu), cpu_entry(of->call->inputs, matrix), cpu_entry(&out[1], matrix),
              cpu_entry(&out[2], matrix), cpu_entry(&out[0], matrix))
}

static void FN(lu_solve)(const cpu_matrices *of, int64_t matrix, const cpu_workspace *room) {
    (void)room;
    const weft_view *in = of->call->inputs;
    FOR_ORDER(of->rows, FN(substitute), cpu_entry(&in[0], matrix), cpu_entry(&in[1], matrix), cpu_entry(&in[2], matrix),
              cpu_entry(of->call->outputs, matrix), (int)in[2].extents[1])
}

static void FN(cholesky)(const cpu_matrices *of, int64_t matrix, const cpu_workspace *room) {
    (void)room;
    const weft_view *out = of->call->outputs;
    FOR_ORDER(of->rows, FN(factor_cholesky), cpu_entry(of->call->inputs, matrix), cpu_entry(&out[1], matrix),
              cpu_entry(&out[0], matrix))
}

static const cpu_routine FN(routines)[] = {{FN(lu), NULL}, {FN(lu_solve), NULL}, {FN(cholesky), NULL}};

#endif
