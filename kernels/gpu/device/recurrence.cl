/* Each thread walks along one row. It keeps the last KEPT results, and their coefficients, in registers. */

typedef struct Words {
    i64 x_offset, a_offset, y_offset, rows, length, order;
} Words;

#define KEPT 8

KERNEL(GROUP_SIZE)(GLOBAL const T *RESTRICT x, GLOBAL const T *RESTRICT a, GLOBAL T *RESTRICT y, Words words) {
    i64 row = (i64)GROUP * GROUP_SIZE + THREAD;
    if (row >= words.rows)
        return;
    x += words.x_offset + row * words.length;
    y += words.y_offset + row * words.length;
    a += words.a_offset;
    T factors[KEPT], earlier[KEPT];
    UNROLL
    for (int k = 0; k < KEPT; k++)
        earlier[k] = factors[k] = a[k < words.order ? k : 0];
    T next = x[0];
    for (i64 n = 0; n < words.length; n++) {
        T value = next;
        next = x[n + 1 < words.length ? n + 1 : n];
        i64 known = n < words.order ? n : words.order;
        for (i64 k = known; k > KEPT; k--)
            value = FN(sub)(value, FN(mul)(a[k - 1], y[n - k]));
        int terms = (int)(known < KEPT ? known : KEPT);
        UNROLL
        for (int k = KEPT - 1; k >= 0; k--) {
            if (k < terms)
                value = FN(sub)(value, FN(mul)(factors[k], earlier[k]));
            earlier[k] = k > 0 ? earlier[k > 0 ? k - 1 : 0] : value;
        }
        y[n] = value;
    }
}
