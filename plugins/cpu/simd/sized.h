/* Template for loops.c: the loops that move elements as large as T, whatever they hold. */

DEFINE_LOOP(FN(select), T, b8, T, FN(choose)(a[j], b[j], c[j]))

static void FN(fill)(int64_t chunks, void *out, const void *element) {
    T value;
    memcpy(&value, element, sizeof value);
    for (T *lanes = out; chunks > 0; chunks--, lanes += CPU_CHUNK)
        EACH_LANE(lanes[j] = value;)
}

static void FN(spread)(void *lanes, const void *memory, const cpu_patch *patch) {
    enum { AT_ONCE = 64 / sizeof(T) < CPU_CHUNK ? 64 / sizeof(T) : CPU_CHUNK };
    int64_t width = patch->width, rows = patch->rows, row_stride = patch->row_stride;
    for (int64_t row = 0; row < rows; row++) {
        T value = ((const T *)memory)[row * row_stride], *to = (T *)lanes + row * width;
        for (int64_t done = 0; done < width; done += AT_ONCE) {
#pragma omp simd
            for (int j = 0; j < AT_ONCE; j++)
                to[done + j] = value;
        }
    }
}

/* With a stride that it knows, the compiler reads whole vectors and shuffles them. */
#define READ_BY(known) \
    if (to_stride == 1 && stride == (known) && count >= CPU_CHUNK) { \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) to[i] = from[i * (known)]; \
        return; \
    }

static inline void FN(copy_row)(T *restrict to, int64_t to_stride, const T *restrict from, int64_t stride,
                                int64_t count) {
    READ_BY(-1)
    READ_BY(2)
    READ_BY(3)
    READ_BY(4)
    if (to_stride == 1 && stride == 1 && count >= 8) {
        memcpy(to, from, (size_t)count * sizeof(T));
    } else if (to_stride == 1 && stride == 0) {
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            to[i] = from[0];
    } else {
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            to[i * to_stride] = from[i * stride];
    }
}

static void FN(copy)(void *to, int64_t to_stride, const void *from, int64_t stride, int64_t count) {
    FN(copy_row)(to, to_stride, from, stride, count);
}

/* Copies column by column if memory is contiguous that way, or if the rows are too short to be worth a loop each. */
static inline bool FN(by_columns)(const cpu_patch *patch) {
    return patch->rows > 4 && (patch->width < 8 || (llabs(patch->row_stride) == 1 && llabs(patch->stride) > 1));
}

static void FN(read)(void *lanes, int64_t pitch, const void *memory, const cpu_patch *patch) {
    T *to = lanes;
    const T *from = memory;
    if (FN(by_columns)(patch))
        for (int64_t column = 0; column < patch->width; column++) {
            /* No hardware prefetcher follows a transpose, so the next tile is asked for here. */
            for (int64_t row = 0; patch->row_stride == 1 && row < patch->rows; row += 64 / (int64_t)sizeof(T))
                __builtin_prefetch(from + (column + patch->width) * patch->stride + row, 0, 2);
            FN(copy_row)(to + column, pitch, from + column * patch->stride, patch->row_stride, patch->rows);
        }
    else
        for (int64_t row = 0; row < patch->rows; row++)
            FN(copy_row)(to + row * pitch, 1, from + row * patch->row_stride, patch->stride, patch->width);
}

static void FN(write)(void *memory, const void *lanes, const cpu_patch *patch) {
    T *to = memory;
    const T *from = lanes;
    if (FN(by_columns)(patch))
        for (int64_t column = 0; column < patch->width; column++)
            FN(copy_row)(to + column * patch->stride, patch->row_stride, from + column, patch->width, patch->rows);
    else
        for (int64_t row = 0; row < patch->rows; row++)
            FN(copy_row)(to + row * patch->row_stride, patch->stride, from + row * patch->width, 1, patch->width);
}

/* A gather of whole rows has runs of consecutive positions, and such runs are simply copied. */
static void FN(gather)(int64_t count, void *out, const void *memory, int64_t length, const int64_t *positions) {
    enum { RUN = 16 };
    int64_t done = 0;
    for (; done + RUN <= count; done += RUN, positions += RUN) {
        u64 first = (u64)positions[0];
        u64 gaps = length < RUN || first > (u64)(length - RUN) || (u64)positions[RUN - 1] != first + RUN - 1;
        if (!gaps) {
#pragma omp simd reduction(| : gaps)
            for (int j = 0; j < RUN; j++)
                gaps |= (u64)positions[j] ^ (first + (u64)j);
        }
        if (!gaps) {
            memcpy((T *)out + done, (const T *)memory + first, RUN * sizeof(T));
            continue;
        }
        UNROLL
        for (int j = 0; j < RUN; j++)
            ((T *)out)[done + j] = ((const T *)memory)[gather_position(positions[j], length)];
    }
    for (; done < count; done++)
        ((T *)out)[done] = ((const T *)memory)[gather_position(*positions++, length)];
}

static const cpu_sized_loops FN(moves) = {FN(select), FN(fill), FN(spread), FN(read), FN(write), FN(copy), FN(gather)};
