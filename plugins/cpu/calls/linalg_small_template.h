/* Matrices are column-major: element (i, j) of one of order n is a[j * n + i]. */
#if T_IS_REAL

UNROLLED FN(factor_lu)(int n, const T *restrict input, T *restrict a, int *restrict swaps, int *restrict failure) {
    memcpy(a, input, sizeof(T) * (size_t)(n * n));
    *failure = 0;
    for (int k = 0; k < n; k++) {
        T *column = a + k * n, largest = FN(abs)(column[k]);
        int row = k;
        for (int i = k + 1; i < n; i++) {
            T magnitude = FN(abs)(column[i]);
            row = magnitude > largest ? i : row;
            largest = magnitude > largest ? magnitude : largest;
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

UNROLLED FN(substitute)(int n, const T *restrict a, const int *restrict swaps, const T *restrict b, T *restrict x) {
    memcpy(x, b, sizeof(T) * (size_t)n);
    for (int k = 0; k < n; k++) {
        T displaced = x[k];
        x[k] = x[swaps[k] - 1];
        x[swaps[k] - 1] = displaced;
    }
    for (int i = 1; i < n; i++) {
        T sum = x[i];
        for (int k = 0; k < i; k++)
            sum -= a[k * n + i] * x[k];
        x[i] = sum;
    }
    for (int i = n - 1; i >= 0; i--) {
        T sum = x[i];
        for (int k = n - 1; k > i; k--)
            sum -= a[k * n + i] * x[k];
        x[i] = sum / a[i * n + i];
    }
}

UNROLLED FN(factor_cholesky)(int n, const T *restrict input, T *restrict a, int *restrict failure) {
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
    const T *a = cpu_entry(&in[0], matrix), *b = cpu_entry(&in[2], matrix);
    const int *swaps = cpu_entry(&in[1], matrix);
    T *x = cpu_entry(of->call->outputs, matrix);
    for (int64_t side = 0; side < in[2].extents[1]; side++, b += of->rows, x += of->rows)
        FOR_ORDER(of->rows, FN(substitute), a, swaps, b, x)
}

static void FN(cholesky)(const cpu_matrices *of, int64_t matrix, const cpu_workspace *room) {
    (void)room;
    const weft_view *out = of->call->outputs;
    FOR_ORDER(of->rows, FN(factor_cholesky), cpu_entry(of->call->inputs, matrix), cpu_entry(&out[1], matrix),
              cpu_entry(&out[0], matrix))
}

static const cpu_routine FN(routines)[] = {{FN(lu), NULL}, {FN(lu_solve), NULL}, {FN(cholesky), NULL}};

#endif
