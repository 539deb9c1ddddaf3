/* For scans and scatters: Carry, the running value of a fold over T, and Element, what a kernel reads. That is T, or
 * with UPPER the Carry that the level below has left for each of its segments. FOLD is _sum, _min and so on, because a
 * compiler may define a bare min as a macro. */

#define FOLD_FN(name) PASTE(PASTE(name, FOLD), PASTE(_, T))

#if defined(COMPENSATED)
/* A sum in twice the precision of T. */
typedef struct Carry {
    T sum, lost;
} Carry;

SCALAR Carry carry_of(T a) {
    Carry carry = {a, (T)-0.0F};
    return carry;
}
SCALAR T carried_value(Carry a) { return a.lost == 0 ? a.sum : a.sum + a.lost; }
SCALAR Carry join(Carry a, Carry b) {
    a.lost += b.lost;
    FN(add_exactly)(&a.sum, &a.lost, b.sum);
    return a;
}

#elif defined(SCALED)
/* A product with its exponent apart, because a segment's own product may overflow where no running product does: after
 * a 0, say. SCALED is the number of parts in T. */
typedef struct Carry {
    T fraction;
    i64 exponent;
} Carry;

#if SCALED == 2
#define SIZE_OF FN(larger_part)
SCALAR T shifted(T a, int by) { return PART_FN(make_complex)(MATH(ldexp)(a.re, by), MATH(ldexp)(a.im, by)); }
#else
#define SIZE_OF FN(abs)
SCALAR T shifted(T a, int by) { return MATH(ldexp)(a, by); }
#endif

SCALAR Carry carry_of(T a) {
    PART size = SIZE_OF(a);
    int exponent = size > 0 && size < PART_INFINITY ? MATH(ilogb)(size) : 0;
    Carry carry = {shifted(a, -exponent), exponent};
    return carry;
}
SCALAR T carried_value(Carry a) {
    return shifted(a.fraction, a.exponent > 4096 ? 4096 : a.exponent < -4096 ? -4096 : (int)a.exponent);
}
SCALAR Carry join(Carry a, Carry b) {
    Carry product = carry_of(FN(mul)(a.fraction, b.fraction));
    product.exponent += a.exponent + b.exponent;
    return product;
}

#else
typedef T Carry;
#define carry_of(a) (a)
#define carried_value(a) (a)
#define join FOLD_FN(fold)
#endif

/* Adding +0 would turn -0 into +0. */
#ifdef SUMS
#define NOTHING carry_of((T)-0.0F)
#else
#define NOTHING carry_of(FOLD_FN(identity)())
#endif

#ifdef UPPER
typedef Carry Element;
#define from_element(a) (a)
#define to_element(a) (a)
#else
typedef T Element;
#define from_element carry_of
#define to_element carried_value
#endif

/* Stretch is the fold of one thread's consecutive elements, at most 23. So few lose little accuracy in a plain sum,
 * which is several times cheaper than a compensated one. */
#if defined(COMPENSATED) && !defined(UPPER)
typedef T Stretch;
#define NO_STRETCH ((T)-0.0F)
#define stretch_add(a, element) ((a) + (element))
#define carry_of_stretch carry_of
SCALAR Element element_after(Carry before, Stretch a) { return before.sum + (before.lost == 0 ? a : before.lost + a); }
#else
typedef Carry Stretch;
#define NO_STRETCH NOTHING
#define stretch_add(a, element) join(a, from_element(element))
#define carry_of_stretch(a) (a)
#define element_after(before, a) to_element(join(before, a))
#endif
