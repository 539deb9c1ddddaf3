/* Attention on tensor cores, for f16 and bf16 and for sm_80 and later.
 *
 * A warp has ROW_TILES tiles of 16 queries, and keeps them and their sums in registers. The group passes through the
 * keys and values, KEYS at a time, and copies the next ones to shared memory while it works on these. Each query has
 * the largest score so far. When a larger one comes, its sums are scaled down to match, as in Milakov and Gimelshein's
 * online softmax (2018).
 *
 * Defined before this: TYPE, as PTX names it; DEPTH and WIDTH, the lengths of a key and of a value, rounded up to 16;
 * WARPS, ROW_TILES and KEYS; ALIGNED, if all rows can be copied 16 bytes at a time; and one of MASK and BIAS, or none.
 *
 * In a tile of 16 x 8 numbers, thread t of a warp has rows t / 4 and t / 4 + 8, at columns 2 (t % 4) and the next. */

typedef struct Matrices {
    i64 offset, outer, inner, row, column; /* the last four are strides */
} Matrices;

typedef struct Words {
    Matrices queries, keys, values, extra;
    i64 out_offset, inner, m, n, depth, width;
    i64 lead; /* query i sees the keys up to i + lead */
    f64 scale, fill;
} Words;

#ifdef MASK
typedef u8 Extra;
#else
typedef f32 Extra;
#endif

#define THREADS (32 * WARPS)
#define GROUP_ROWS (16 * ROW_TILES * WARPS)
#define LOG2_E 1.4426950408889634F
#define MINUS_INFINITY __uint_as_float(0xff800000U)

/* Eight rows that are an odd multiple of 16 bytes apart lie in different banks. */
#define PITCH(length) ((length) + 8)

SCALAR u32 shared_address(const u16 *place) { return (u32)__cvta_generic_to_shared(place); }

SCALAR i64 start_of(Matrices of, i64 outer, i64 inner) { return of.offset + outer * of.outer + inner * of.inner; }

/* Starts to copy KEYS rows of `length` numbers, from row `first` on. What lies outside the matrix becomes 0. */
template <int LENGTH>
GROUP_FUNCTION void fetch(u16 *tile, const u16 *matrix, Matrices layout, int first, int rows, int length) {
#if ALIGNED
    UNROLL
    for (int pass = 0; pass < (KEYS * LENGTH / 8 + THREADS - 1) / THREADS; pass++) {
        int index = pass * THREADS + THREAD, row = index / (LENGTH / 8), column = index % (LENGTH / 8) * 8;
        bool exists = first + row < rows && column < length;
        if (KEYS * LENGTH / 8 % THREADS == 0 || row < KEYS)
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                         :
                         : "r"(shared_address(tile + row * PITCH(LENGTH) + column)),
                           "l"(matrix + (exists ? (first + row) * layout.row + column : 0)), "r"(exists ? 16 : 0)
                         : "memory");
    }
#else
    for (int index = THREAD; index < KEYS * LENGTH; index += THREADS) {
        int row = index / LENGTH, column = index % LENGTH;
        tile[row * PITCH(LENGTH) + column] =
            first + row < rows && column < length ? matrix[(first + row) * layout.row + column * layout.column] : 0;
    }
#endif
}

/* Loads four blocks of 8 x 8. Each thread gives the address of one of their rows. */
#define LOAD_BLOCKS(form, to, address) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) \
                 : "r"(address) \
                 : "memory")

/* Adds the product of 16 x 16 and 16 x 8 numbers to `sums`. */
SCALAR void multiply(f32 *sums, const u32 *left, const u32 *right) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32." TYPE "." TYPE ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9},"
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
}

SCALAR u32 pack(f32 first, f32 second) {
    u32 both;
    asm("cvt.rn." TYPE "x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
    return both;
}

SCALAR f32 two_to_the(f32 power) {
    f32 result;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(power));
    return result;
}

/* What a thread has of one tile of queries. Its two rows have an entry each in the last two. */
typedef struct Rows {
    u32 queries[DEPTH / 16][4];
    f32 scores[KEYS / 8][4], sums[WIDTH / 8][4];
    f32 largest[2], total[2];
} Rows;

SCALAR void begin_rows(Rows *own, const u16 *queries, const Words &words, int row, int column) {
    UNROLL
    for (int i = 0; i < DEPTH / 4; i++) {
        int r = row + i % 2 * 8, c = column + i / 2 * 8;
        const u16 *pair = queries + r * words.queries.row + c * words.queries.column;
        u32 first = r < words.m && c < words.depth ? pair[0] : 0;
        u32 second = r < words.m && c + 1 < words.depth ? pair[words.queries.column] : 0;
        own->queries[i / 4][i % 4] = first | second << 16;
    }
    UNROLL
    for (int i = 0; i < WIDTH / 2; i++)
        own->sums[i / 4][i % 4] = 0;
    own->largest[0] = own->largest[1] = MINUS_INFINITY;
    own->total[0] = own->total[1] = 0;
}

/* Turns the scores into weights, and scales the sums so far to match. A score times `factor` is a power of two, and so
 * is `headroom`. A NaN never counts as the largest score, but its weight is NaN, and so is that of an infinite one. */
SCALAR void scores_to_weights(Rows *own, f32 factor, f32 headroom) {
    UNROLL
    for (int half = 0; half < 2; half++) {
        f32 largest = own->largest[half];
        UNROLL
        for (int i = 0; i < KEYS / 4; i++)
            largest = fmaxf(largest, own->scores[i / 2][2 * half + i % 2]);
        largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, 1));
        largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, 2));
        f32 shift = largest == MINUS_INFINITY ? 0 : largest;
        f32 shrink = two_to_the((own->largest[half] - shift) * factor), total = 0;
        own->largest[half] = largest;
        UNROLL
        for (int i = 0; i < KEYS / 4; i++) {
            f32 *score = &own->scores[i / 2][2 * half + i % 2];
            *score = two_to_the(fmaf(*score - shift, factor, -headroom));
            total = i == 0 ? *score : total + *score;
        }
        own->total[half] = fmaf(own->total[half], shrink, total);
        UNROLL
        for (int i = 0; i < WIDTH / 4; i++)
            own->sums[i / 2][2 * half + i % 2] *= shrink;
    }
}

#if defined(MASK) || defined(BIAS)
SCALAR void apply_extra(Rows *own, const Extra *extra, const Words &words, int row, int key) {
    UNROLL
    for (int half = 0; half < 2; half++) {
        const Extra *line = extra + min(row + 8 * half, (int)words.m - 1) * words.extra.row;
        UNROLL
        for (int i = 0; i < KEYS / 4; i++) {
            f32 *score = &own->scores[i / 2][2 * half + i % 2];
            Extra given = line[min(key + i / 2 * 8 + i % 2, (int)words.n - 1) * words.extra.column];
#ifdef MASK
            *score = given ? *score * (f32)words.scale : (f32)words.fill;
#else
            *score = fmaf(*score, (f32)words.scale, given);
#endif
        }
    }
}
#endif

SCALAR void hide_unseen(Rows *own, const Words &words, int row, int key) {
    UNROLL
    for (int i = 0; i < KEYS / 2; i++)
        if (key + i / 4 * 8 + i % 2 > min(row + i / 2 % 2 * 8 + words.lead, words.n - 1))
            own->scores[i / 4][i % 4] = MINUS_INFINITY;
}

SCALAR void end_rows(const Rows *own, u16 *out, const Words &words, int row, int column) {
    UNROLL
    for (int half = 0; half < 2; half++) {
        f32 total = own->total[half] + __shfl_xor_sync(~0U, own->total[half], 1);
        f32 share = 1 / (total + __shfl_xor_sync(~0U, total, 2));
        UNROLL
        for (int i = 0; i < WIDTH / 8; i++) {
            int r = row + 8 * half, c = column + 8 * i;
            u32 both = pack(own->sums[i][2 * half] * share, own->sums[i][2 * half + 1] * share);
            u16 *pair = out + r * words.width + c;
            if (r >= words.m || c >= words.width)
                continue;
#if ALIGNED
            *(u32 *)pair = both;
#else
            pair[0] = (u16)both;
            if (c + 1 < words.width)
                pair[1] = (u16)(both >> 16);
#endif
        }
    }
}

KERNEL(THREADS)
(const u16 *RESTRICT queries, const u16 *RESTRICT keys, const u16 *RESTRICT values, const Extra *RESTRICT extra,
 u16 *RESTRICT out, Words words) {
    SHARED __align__(16) u16 key_tiles[2][KEYS * PITCH(DEPTH)], value_tiles[2][KEYS * PITCH(WIDTH)];
    /* The last queries come first, since they may see the most keys. */
    u32 blocks = ((u32)words.m + GROUP_ROWS - 1) / GROUP_ROWS, matrix = GROUP / blocks;
    int first_row = (int)(blocks - 1 - GROUP % blocks) * GROUP_ROWS, lane = THREAD % 32;
    int row = first_row + THREAD / 32 * 16 * ROW_TILES + lane / 4, column = lane % 4 * 2, n = (int)words.n;
    i64 outer = matrix / (u32)words.inner, inner = matrix % (u32)words.inner;
    keys += start_of(words.keys, outer, inner);
    values += start_of(words.values, outer, inner);
    int end = (int)min(words.n, first_row + GROUP_ROWS + words.lead);
    int seen_by_all = (int)min(words.n, first_row + 1 + words.lead);
    /* bf16 has the range of f32, so its weights are all made smaller than 1 / n, or a sum of values could overflow. */
    const f32 headroom = TYPE[0] == 'b' ? (f32)(32 - __clz(n)) : 0;
    fetch<DEPTH>(key_tiles[0], keys, words.keys, 0, n, (int)words.depth);
    fetch<WIDTH>(value_tiles[0], values, words.values, 0, n, (int)words.width);
    Rows rows[ROW_TILES];
    UNROLL
    for (int tile = 0; tile < ROW_TILES; tile++)
        begin_rows(&rows[tile], queries + start_of(words.queries, outer, inner), words, row + 16 * tile, column);

    for (int first = 0, stage = 0; first < end; first += KEYS, stage ^= 1) {
        asm volatile("cp.async.wait_all;" : : : "memory");
        BARRIER();
        if (first + KEYS < end) {
            fetch<DEPTH>(key_tiles[stage ^ 1], keys, words.keys, first + KEYS, n, (int)words.depth);
            fetch<WIDTH>(value_tiles[stage ^ 1], values, words.values, first + KEYS, n, (int)words.width);
        }
        u32 blocks_of_keys =
            shared_address(key_tiles[stage] + (lane % 8 + lane / 16 * 8) * PITCH(DEPTH) + lane / 8 % 2 * 8);
        UNROLL
        for (int i = 0; i < ROW_TILES * KEYS / 2; i++)
            rows[i / (KEYS / 2)].scores[i / 4 % (KEYS / 8)][i % 4] = 0;
        UNROLL
        for (int i = 0; i < DEPTH / 16 * (KEYS / 16); i++) {
            int along = i / (KEYS / 16), key = i % (KEYS / 16);
            u32 right[4];
            LOAD_BLOCKS("", right, blocks_of_keys + 2 * 16 * (key * PITCH(DEPTH) + along));
            UNROLL
            for (int tile = 0; tile < ROW_TILES; tile++) {
                multiply(rows[tile].scores[2 * key], rows[tile].queries[along], right);
                multiply(rows[tile].scores[2 * key + 1], rows[tile].queries[along], right + 2);
            }
        }
#if defined(MASK) || defined(BIAS)
        const f32 factor = LOG2_E;
        UNROLL
        for (int tile = 0; tile < ROW_TILES; tile++)
            apply_extra(&rows[tile], extra + start_of(words.extra, outer, inner), words, row + 16 * tile,
                        first + column);
#else
        /* The scale is positive, so the largest product makes the largest score. */
        const f32 factor = (f32)words.scale * LOG2_E;
#endif
        if (first + KEYS > seen_by_all) {
            UNROLL
            for (int tile = 0; tile < ROW_TILES; tile++)
                hide_unseen(&rows[tile], words, row + 16 * tile, first + column);
        }
        UNROLL
        for (int tile = 0; tile < ROW_TILES; tile++)
            scores_to_weights(&rows[tile], factor, headroom);
        u32 blocks_of_values = shared_address(value_tiles[stage] + lane % 16 * PITCH(WIDTH) + lane / 16 * 8);
        UNROLL
        for (int key = 0; key < KEYS / 16; key++) {
            u32 weights[ROW_TILES][4];
            UNROLL
            for (int i = 0; i < 4 * ROW_TILES; i++) {
                const f32 *pair = &rows[i / 4].scores[2 * key + i / 2 % 2][i % 2 * 2];
                weights[i / 4][i % 4] = pack(pair[0], pair[1]);
            }
            UNROLL
            for (int along = 0; along < WIDTH / 16; along++) {
                u32 right[4];
                LOAD_BLOCKS(".trans", right, blocks_of_values + 2 * 16 * (key * PITCH(WIDTH) + along));
                UNROLL
                for (int tile = 0; tile < ROW_TILES; tile++) {
                    multiply(rows[tile].sums[2 * along], weights[tile], right);
                    multiply(rows[tile].sums[2 * along + 1], weights[tile], right + 2);
                }
            }
        }
    }
    out += words.out_offset + matrix * words.m * words.width;
    UNROLL
    for (int tile = 0; tile < ROW_TILES; tile++)
        end_rows(&rows[tile], out, words, row + 16 * tile, column);
}
