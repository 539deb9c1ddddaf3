/* Fills an array (outer, length, inner) with lines whose transforms are known, or compares it with those transforms,
 * after roots.h.
 *
 * With q(j) = j (j + length % 2) / (2 length) and e(x) = exp(-2 pi i x), element j of line m is e(q(j + m)), a shifted
 * Zadoff-Chu sequence. Element k of its transform is sqrt(length) e(1/8 - (length % 2) / (8 length) + q(m) - q(k + m)).
 * All elements on both sides have one size, so a mistake in any of them shows. For the inverse, e is conjugated. */

typedef struct Words {
    i64 count, length, inner, inverse, compares;
} Words;

/* q(j) in units of 1 / (8 length), less its whole turns. */
SCALAR u64 phase_of(u64 j, u64 length) {
    j %= length;
    return j * (j + length % 2) % (2 * length) * 4;
}

KERNEL(GROUP_SIZE)(GLOBAL T *data, GLOBAL i32 *differs, Words words) {
    i64 at = (i64)GROUP * GROUP_SIZE + THREAD;
    if (at >= words.count)
        return;
    u64 length = words.length, turns = 8 * length, j = at / words.inner % length;
    u64 line = 1 + at / words.inner / length * words.inner + at % words.inner, phase = phase_of(j + line, length);
    if (words.compares)
        phase = (length - length % 2 + phase_of(line, length) + turns - phase) % turns;
    T known = root_of_unity(phase, turns, !words.inverse);
    if (!words.compares) {
        data[at] = known;
        if (at == 0)
            *differs = 0;
        return;
    }
    PART size = MATH(sqrt)((PART)length), tolerance = sizeof(PART) == 4 ? 1e-4F : 1e-11F;
    if (!(MATH(fabs)(data[at].re / size - known.re) + MATH(fabs)(data[at].im / size - known.im) < tolerance))
        *differs = 1;
}
