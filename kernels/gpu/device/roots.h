/* Roots of unity for the Fourier kernels, of the complex type T. */

/* exp(2 pi i turn / turns), or its conjugate, for turn < turns. Whole quarters are taken out in integers, so that the
 * angle that is rounded is small. */
SCALAR T root_of_unity(u64 turn, u64 turns, bool conjugate) {
    u64 quarter = 4 * turn / turns;
    PART angle = (PART)(4 * turn - quarter * turns) / (PART)(2 * turns);
    PART cosine = MATH(cospi)(angle), sine = MATH(sinpi)(angle);
    PART re = quarter % 2 ? -sine : cosine, im = quarter % 2 ? cosine : sine;
    return PART_FN(make_complex)(quarter >= 2 ? -re : re, (quarter >= 2) != conjugate ? -im : im);
}

/* The product without the special cases for infinities, which a transform spreads along its line in any case. */
SCALAR T times(T a, T b) { return PART_FN(make_complex)(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }
