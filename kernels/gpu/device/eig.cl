/* The eigenvalues and eigenvectors of many small matrices, with one thread for each matrix.
 *
 * A matrix is balanced, brought to Hessenberg form and then to triangular form by Francis's double-shift QR iteration,
 * all by plane rotations. The arithmetic is complex, but a real matrix stays real until its blocks of 2 x 2 are split.
 * So its real eigenvalues are exactly real, and the others are exact conjugates.
 *
 * Defined before this: INPUT, which is T or PART; REAL, which tells which; and EPSILON and TINY, the smallest
 * relative and absolute sizes that count. The runtime has scaled each matrix so that no element is far above 1. */

typedef struct Words {
    i64 input_offset, failures_offset, values_offset, vectors_offset, count, n, rows, per_group;
} Words;

/* H is the matrix so far. If vectors are wanted there are twice as many `rows`, and the others are Z, the product of
 * the transformations. A group's matrices interleave, `step` apart. */
typedef struct Work {
    GLOBAL T *cells;
    int n, rows, step;
} Work;

#ifndef OUTLINED
#define OUTLINED SCALAR
#endif

#define H(i, j) work.cells[((i)*work.n + (j)) * work.step]
#define Z(i, j) H(work.n + (i), j)
#define ADD FN(add)
#define SUB FN(sub)
#define MUL FN(mul)
#define CONJ FN(conj)
#define SCALED FN(scaled)
#define LARGER MATH(fmax)

SCALAR T number(PART re, PART im) { return PART_FN(make_complex)(re, im); }
SCALAR PART size_of(T a) { return MATH(fabs)(a.re) + MATH(fabs)(a.im); }
SCALAR PART norm_of(T a) { return a.re * a.re + a.im * a.im; }
SCALAR T over(T a, PART divisor) { return number(a.re / divisor, a.im / divisor); }

SCALAR void swap(GLOBAL T *a, GLOBAL T *b) {
    T held = *a;
    *a = *b;
    *b = held;
}

SCALAR void exchange(Work work, int p, int q) {
    for (int k = 0; k < work.n; k++)
        swap(&H(p, k), &H(q, k));
    for (int k = 0; k < work.rows; k++)
        swap(&H(k, p), &H(k, q));
}

/* Moves the rows and columns that show an eigenvalue as it is to the ends, and leaves the others from `low` to `high`.
 */
SCALAR void isolate(Work work, int *low, int *high) {
    for (int i = *low; i <= *high; i++) {
        bool has_row = false, has_column = false;
        for (int k = *low; k <= *high; k++) {
            has_row |= k != i && size_of(H(i, k)) != 0;
            has_column |= k != i && size_of(H(k, i)) != 0;
        }
        if (has_row && has_column)
            continue;
        exchange(work, i, has_row ? (*low)++ : (*high)--);
        i = *low - 1;
    }
}

/* Scales rows and columns by powers of two, until each row is about as large as its column. The number of passes and
 * the factor in each are limited, so that Z cannot overflow. */
SCALAR void balance(Work work, int low, int high) {
    bool has_changed = true;
    for (int pass = 0; has_changed && pass < 12; pass++) {
        has_changed = false;
        for (int i = low; i <= high; i++) {
            PART row = 0, column = 0, factor = 1;
            for (int k = low; k <= high; k++) {
                row += size_of(H(i, k));
                column += size_of(H(k, i));
            }
            for (; 4 * column < row && factor < 16; factor *= 2)
                column *= 4;
            for (; 4 * row < column && 16 * factor > 1; factor /= 2)
                row *= 4;
            has_changed |= factor != 1;
            for (int k = 0; factor != 1 && k < work.n; k++)
                H(i, k) = over(H(i, k), factor);
            for (int k = 0; factor != 1 && k < work.rows; k++)
                H(k, i) = SCALED(H(k, i), factor);
        }
    }
}

SCALAR void turn(GLOBAL T *first, GLOBAL T *second, T c, T s) {
    T x = *first, y = *second;
    *first = ADD(MUL(c, x), MUL(s, y));
    *second = SUB(MUL(CONJ(c), y), MUL(CONJ(s), x));
}

/* Applies to rows and columns p and p + 1 the rotation that takes (a, b) to (r, 0), and returns r. Those rows have only
 * zeros before `first_column`, and those columns after `last_row`. */
OUTLINED T rotate_plane(Work work, int p, T a, T b, int first_column, int last_row) {
    if (size_of(b) == 0)
        return a;
    PART scale = size_of(a) + size_of(b), length = MATH(sqrt)(norm_of(over(a, scale)) + norm_of(over(b, scale)));
    T c = over(over(a, scale), length), s = over(over(b, scale), length);
    for (int j = first_column; j < work.n; j++)
        turn(&H(p, j), &H(p + 1, j), CONJ(c), CONJ(s));
    for (int i = 0; i <= last_row; i++)
        turn(&H(i, p), &H(i, p + 1), c, s);
    for (int i = work.n; i < work.rows; i++)
        turn(&H(i, p), &H(i, p + 1), c, s);
    return number(scale * length, 0);
}

/* One step of the iteration on the block from `low` to `high`. Its shifts are the eigenvalues of the last 2 x 2
 * elements, or exceptionally two others, which break a cycle. */
SCALAR void chase_bulge(Work work, int low, int high, bool is_exceptional) {
    T a = H(high - 1, high - 1), b = H(high - 1, high), c = H(high, high - 1), d = H(high, high);
    if (is_exceptional) {
        c = number(size_of(c) + size_of(H(high - 1, high - 2)), 0);
        a = d = ADD(d, SCALED(c, (PART)0.75F));
        b = SCALED(c, (PART)-0.4375F);
    }
    a = SUB(H(low, low), a);
    T below = H(low + 1, low), next = SUB(H(low + 1, low + 1), d);
    PART scale = size_of(a) + size_of(b) + size_of(below);
    T share = over(below, scale);
    T x = ADD(SUB(MUL(over(a, scale), SUB(H(low, low), d)), MUL(over(b, scale), c)), MUL(share, H(low, low + 1)));
    T y = MUL(share, ADD(a, next)), z = MUL(share, H(low + 2, low + 1)), zero = number(0, 0);
    for (int k = low; k < high; k++) {
        int first_column = k > low ? k - 1 : k, last_row = k + 3 < high ? k + 3 : high;
        if (k > low) {
            x = H(k, k - 1);
            y = H(k + 1, k - 1);
            z = k + 2 <= high ? H(k + 2, k - 1) : zero;
        }
        rotate_plane(work, k, x, rotate_plane(work, k + 1, y, z, first_column, last_row), first_column, last_row);
        for (int i = k + 1; k > low && i <= k + 2 && i <= high; i++)
            H(i, k - 1) = zero;
    }
}

/* Makes the block of rows and columns p and p + 1 triangular, by rotating one of its eigenvectors onto the first axis.
 */
SCALAR void split_block(Work work, int p) {
    T gap = over(SUB(H(p, p), H(p + 1, p + 1)), 2), mean = ADD(H(p + 1, p + 1), gap), b = H(p, p + 1), c = H(p + 1, p);
    PART scale = size_of(gap) + LARGER(MATH(sqrt)(size_of(b)) * MATH(sqrt)(size_of(c)), TINY);
    T square = ADD(FN(square)(over(gap, scale)), MUL(over(b, scale), over(c, scale)));
    bool is_pair = REAL && square.re < 0;
    T root = SCALED(is_pair ? number(0, MATH(sqrt)(-square.re)) : FN(sqrt)(square), scale);
    if (!is_pair && MUL(CONJ(over(gap, scale)), root).re < 0)
        root = FN(negative)(root);
    rotate_plane(work, p, ADD(gap, root), c, p, p + 1);
    H(p + 1, p) = number(0, 0);
    if (is_pair) {
        H(p, p) = ADD(mean, root);
        H(p + 1, p + 1) = SUB(mean, root);
    }
}

/* Whether the element to the left of the diagonal in row k is lost beside its neighbours. If the iteration is slow, it
 * need only be lost beside those in its row and column. */
SCALAR bool is_negligible(Work work, int k, bool is_slow) {
    PART around = size_of(H(k - 1, k - 1)) + size_of(H(k, k));
    for (int i = 0; (is_slow || around == 0) && i < work.n; i++)
        around += (i != k - 1 ? size_of(H(k, i)) : 0) + (i != k ? size_of(H(i, k - 1)) : 0);
    return size_of(H(k, k - 1)) <= LARGER(EPSILON * around, TINY);
}

/* False if the iteration does not converge. */
SCALAR bool make_triangular(Work work) {
    for (int j = 0; j + 2 < work.n; j++)
        for (int i = work.n - 1; i > j + 1; i--) {
            rotate_plane(work, i - 1, H(i - 1, j), H(i, j), j, work.n - 1);
            H(i, j) = number(0, 0);
        }
    for (int high = work.n - 1, steps = 1; high > 0; steps++) {
        int low = high;
        while (low > 0 && !is_negligible(work, low, steps > 30))
            low--;
        if (low > 0)
            H(low, low - 1) = number(0, 0);
        if (low + 1 < high) {
            if (steps > 300 + 30 * work.n)
                return false;
            chase_bulge(work, low, high, steps % 10 == 0);
            continue;
        }
        if (low < high)
            split_block(work, low);
        high = low - 1;
        steps = 0;
    }
    return true;
}

/* Replaces column k of Z by eigenvector k, of any length. It needs the earlier columns of H and Z as they were. The
 * substitution works in column k of H, and keeps its unknowns at 1 or below. */
SCALAR void find_vector(Work work, int k) {
    T value = H(k, k);
    PART least = LARGER(EPSILON * size_of(value), TINY), last = 1;
    for (int i = k - 1; i >= 0; i--) {
        T sum = SCALED(H(i, k), last), gap = SUB(value, H(i, i));
        for (int j = i + 1; j < k; j++)
            sum = ADD(sum, MUL(H(i, j), H(j, k)));
        gap = size_of(gap) < least ? number(least, 0) : gap;
        PART scale = LARGER(size_of(sum), size_of(gap)), shrink = size_of(gap) / scale;
        for (int j = i + 1; j < k; j++)
            H(j, k) = SCALED(H(j, k), shrink);
        last *= shrink;
        H(i, k) = FN(div)(over(sum, scale), over(gap, size_of(gap)));
    }
    for (int i = 0; i < work.n; i++) {
        T sum = SCALED(Z(i, k), last);
        for (int j = 0; j < k; j++)
            sum = ADD(sum, MUL(Z(i, j), H(j, k)));
        Z(i, k) = sum;
    }
}

/* Writes column k of Z with a length of 1, and with its largest element real, as LAPACK does. If the matrix and
 * the eigenvalue are real, then the real part of that vector is an eigenvector too. */
SCALAR void write_vector(Work work, int k, GLOBAL INPUT *out) {
    T largest = Z(0, k);
    for (int i = 1; i < work.n; i++)
        largest = FN(abs)(Z(i, k)) > FN(abs)(largest) ? Z(i, k) : largest;
    PART squares = 0;
    for (int i = 0; i < work.n; i++) {
        T element = FN(div)(Z(i, k), largest);
        Z(i, k) = REAL && H(k, k).im == 0 ? number(element.re, 0) : element;
        squares += norm_of(Z(i, k));
    }
    for (int i = 0; i < work.n; i++) {
        T element = over(Z(i, k), MATH(sqrt)(squares));
#if REAL
        out[i] = element.re;
        if (H(k, k).im > 0)
            out[work.n + i] = element.im;
#else
        out[i] = element;
#endif
    }
}

KERNEL(GROUP_SIZE)
(GLOBAL const INPUT *input, GLOBAL i32 *failures, GLOBAL T *values, GLOBAL INPUT *vectors, GLOBAL T *cells,
 Words words) {
    i64 matrix = GROUP * words.per_group + THREAD, area = words.n * words.n;
    if (THREAD >= words.per_group || matrix >= words.count)
        return;
    Work work = {cells + GROUP * words.per_group * words.rows * words.n + THREAD, (int)words.n, (int)words.rows,
                 (int)words.per_group};
    input += words.input_offset + matrix * area;
    for (int j = 0; j < work.n; j++)
        for (int i = 0; i < work.n; i++) {
#if REAL
            H(i, j) = number(input[j * work.n + i], 0);
#else
            H(i, j) = input[j * work.n + i];
#endif
            if (work.rows > work.n)
                Z(i, j) = number(i == j, 0);
        }
    int low = 0, high = work.n - 1;
    isolate(work, &low, &high);
    balance(work, low, high);
    failures[words.failures_offset + matrix] = !make_triangular(work);
    for (int k = work.n - 1; k >= 0; k--) {
        values[words.values_offset + matrix * words.n + k] = H(k, k);
        if (work.rows > work.n && !(REAL && H(k, k).im < 0)) {
            find_vector(work, k);
            write_vector(work, k, vectors + words.vectors_offset + matrix * area + k * words.n);
        }
    }
}
