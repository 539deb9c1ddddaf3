/* The macros and functions that generated kernels are written in. Before them come the variant's GROUP_SIZE,
 * FOLD_THREADS, ALONG and NARROW, which kernels/gpu/variant.h explains. Each program in a kernel defines its own LANES
 * and SPAN, so only macros may use those here. */

#if NARROW
typedef i32 ix;
typedef u32 ux;
#else
typedef i64 ix;
typedef u64 ux;
#endif

#define AT(word) ((ix)WORD(word))
#define EACH(count) \
    UNROLL \
    for (int l = 0; l < (count); l++)
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

/* A thread's index among those that share its row (its turn), its row within the group, and the distance in thread
 * numbers from one turn to the next. */
#define GROUP_ROWS (GROUP_SIZE / FOLD_THREADS)
#define OWN_TURN ((int)(ALONG ? THREAD % FOLD_THREADS : THREAD / GROUP_ROWS))
#define OWN_ROW ((int)(ALONG ? THREAD / FOLD_THREADS : THREAD % GROUP_ROWS))
#define TURN_STRIDE (ALONG ? 1 : GROUP_ROWS)

SCALAR ix least(ix a, ix b) { return a < b ? a : b; }

SCALAR ix quotient(ix number, ix divisor, u64 inverse) {
    return NARROW ? (ix)((MUL_HIGH(number, inverse) + (u32)number) >> (u32)(inverse >> 32)) : number / divisor;
}

/* Takes the fastest coordinate off `rest`. */
#define PEEL(coordinate, steps, inverse) \
    ix coordinate = rest; \
    rest = quotient(rest, steps, inverse); \
    coordinate -= rest * (steps);

/* Turns a step into the coordinate of its first lane. */
#define FIRST_LANE(coordinate, extent) \
    coordinate = (ix)((ux)coordinate / SPAN * (SPAN * LANES) + (ux)coordinate % SPAN); \
    inside = inside && (SPAN == 1 || coordinate < (extent));

/* A lane past the end is not `live`, and has the coordinate of the thread's first one, which is always safe to read. A
 * program without loops does not use `lane`, and loads only the live ones. */
#define ALL_LANES(coordinate, extent) \
    coordinate = SPAN == 1 || inside ? coordinate : 0; \
    bool live[LANES]; \
    ix lane[LANES]; \
    EACH(LANES) { \
        live[l] = inside && (SPAN == 1 || coordinate + l * SPAN < (extent)); \
        lane[l] = SPAN == 1 || live[l] ? coordinate + l * SPAN : coordinate; \
    }

#define NO_LANES \
    bool live[LANES]; \
    EACH(LANES) live[l] = inside;

#define PACK_2 u16
#define PACK_4 u32
#define PACK_8 uint2
#define PACK_16 uint4
#define PACK(Type, bytes) \
    union { \
        PACK_##bytes whole; \
        Type lanes[LANES]; \
    } pack;
#define LOAD_PACKED(Type, bytes, value, address) \
    { \
        PACK(Type, bytes) \
        pack.whole = *(GLOBAL const PACK_##bytes *)(address); \
        EACH(LANES) value[l] = pack.lanes[l]; \
    }
#define STORE_PACKED(Type, bytes, address, value) \
    { \
        PACK(Type, bytes) \
        EACH(LANES) pack.lanes[l] = value; \
        *(GLOBAL PACK_##bytes *)(address) = pack.whole; \
    }

/* The NaNs of kernels/gpu/nans.h. That of f32 is the one that NVIDIA's arithmetic gives. */
SCALAR f32 canonical_f32(f32 a, b8 is_negative) {
    return a != a ? f32_of_bits(0x7fffffffU | (u32)is_negative << 31) : a;
}
#if HAS_F64
SCALAR f64 canonical_f64(f64 a, b8 is_negative) {
    return a != a ? f64_of_bits((u64)(0x7ff80000U | (u32)is_negative << 31) << 32) : a;
}
#endif
#ifdef ARITHMETIC_IS_CANONICAL
#define canonical_arithmetic_f32(a, is_negative) (a)
#else
#define canonical_arithmetic_f32 canonical_f32
#endif

/* The casts of WEFT_GPU_NAN_PLAIN_CAST. A prelude may define faster ones, as macros. */
#define plain_f32_of_bf16 widen_bf16
#ifndef plain_bf16_of_f32
#define plain_bf16_of_f32 narrow_bf16
#endif
#ifndef plain_f16_of_f32
#define plain_f16_of_f32 narrow_f16
#define plain_f32_of_f16 widen_f16
#endif

/* WEFT_CODE_INDEX. `fault` is a weft_fault. */
SCALAR i64 checked_index(i64 index, i64 extent, bool live, GLOBAL i64 *fault) {
    if (live && !index_fits(index, extent) && CLAIM(fault)) {
        fault[1] = index;
        fault[2] = extent;
    }
    return index_position(index, extent);
}

/* The reduction at instruction `id` has a type, Total, and four functions on it. */
#define PLAIN_FOLD(id, Type, fold) \
    typedef Type Total##id; \
    SCALAR Type start##id(void) { return identity_##fold##_##Type(); } \
    SCALAR Type merge##id(Type a, Type b) { return fold_##fold##_##Type(a, b); } \
    SCALAR Type take##id(Type a, Type value, ix at) { return merge##id(a, value); } \
    SCALAR Type result##id(Type a) { return a; }

/* The initial total is the identity at position 0. It survives only if every value equals the identity, and then
 * position 0 is the right answer. */
#define ARG_FOLD(id, Type, fold) \
    typedef struct { \
        Type value; \
        ix at; \
    } Total##id; \
    SCALAR Total##id start##id(void) { \
        Total##id a = {identity_##fold##_##Type(), 0}; \
        return a; \
    } \
    SCALAR Total##id either##id(Total##id a, bool replaced, Type value, ix at) { \
        a.value = replaced ? value : a.value; \
        a.at = replaced ? at : a.at; \
        return a; \
    } \
    SCALAR Total##id merge##id(Total##id a, Total##id b) { \
        bool wins = b.at < a.at ? !beats_##fold##_##Type(a.value, b.value) : beats_##fold##_##Type(b.value, a.value); \
        return either##id(a, wins, b.value, b.at); \
    } \
    SCALAR Total##id take##id(Total##id a, Type value, ix at) { \
        return either##id(a, beats_##fold##_##Type(value, a.value), value, at); \
    } \
    SCALAR i64 result##id(Total##id a) { return a.at; }

/* Merges `count` totals in pairs, and leaves the outcome in the first. */
#define PAIRWISE(id, totals, count) \
    UNROLL \
    for (int j = 0; j + 1 < (count); j++) \
        totals[j] = merge##id(totals[2 * j % (count)], totals[(2 * j + 1) % (count)]); \
    totals[0] = totals[(2 * (count)-2) % (count)];

#define RADIX (FOLD_THREADS < 16 ? FOLD_THREADS : 16)
#define EXCHANGE_SLOT(id, by) exchange.of##id[l * GROUP_SIZE + (int)THREAD + ((by)-turn) * TURN_STRIDE]
#define COLLECT(id, lanes, first, count, stride) \
    EACH(lanes) { \
        Total##id some[count]; \
        UNROLL \
        for (int j = 0; j < (count); j++) \
            some[j] = EXCHANGE_SLOT(id, (first) + j * (stride)); \
        PAIRWISE(id, some, count) \
        total##id[l] = some[0]; \
    }

/* Gives every thread of a row the merged totals of them all. */
#if FOLD_THREADS > 16
#define COMBINE_FIRST_LEVEL(id, lanes) \
    if (turn < RADIX) { \
        COLLECT(id, lanes, turn, FOLD_THREADS / RADIX, RADIX) \
        EACH(lanes) EXCHANGE_SLOT(id, turn) = total##id[l]; \
    } \
    BARRIER();
#else
#define COMBINE_FIRST_LEVEL(id, lanes)
#endif
#define COMBINE(id, lanes) \
    EACH(lanes) EXCHANGE_SLOT(id, turn) = total##id[l]; \
    BARRIER(); \
    COMBINE_FIRST_LEVEL(id, lanes) \
    COLLECT(id, lanes, 0, RADIX, 1) \
    BARRIER();
