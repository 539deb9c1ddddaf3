/* The interpreter: one kernel that runs any program in the form of bytecode.h, and gives the bits of its compiled
 * kernel. So a reduction merges its values in the order that kernels/gpu/emit.c and program.h give them. */

#undef FOLD_THREADS
#undef ALONG
#define FOLD_THREADS ((int)piece->fold_threads)
#define ALONG piece->along

typedef struct {
    u64 at[WORD_COUNT];
} Words;

#define READ(Type, position) ((const weft_bytecode_##Type *)(words->at + (position)))

/* clang-format off */
#define EACH_BUFFER(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) \
    X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23)
/* clang-format on */
#define BUFFER_FIELD(number) GLOBAL u8 *p##number;
#define BUFFER_PARAMETER(number) GLOBAL u8 *p##number,
#define BUFFER_NAME(number) p##number,
#define BUFFER_CASE(number) \
    case number: return buffers->p##number;

/* Not an array, which each thread would have to fill in its own memory. */
typedef struct Buffers {
    EACH_BUFFER(BUFFER_FIELD)
} Buffers;

GROUP_FUNCTION GLOBAL u8 *buffer_at(const Buffers *buffers, int number) {
    switch (number) {
        EACH_BUFFER(BUFFER_CASE)
    default: return buffers->p0;
    }
}

#define APPLY_CASE(Type) \
    case DTYPE_##Type: return apply_##Type(op, a, b, c);
GROUP_FUNCTION u64 apply(int dtype, int op, u64 a, u64 b, u64 c) {
    switch (dtype) {
        CAST_SOURCES(APPLY_CASE)
    default: return 0;
    }
}

#define WIDEN(Wide, From) pack_##Wide(CAST(Wide, From, unpack_##From(a)))
#define INTEGER_CASE(From) \
    case DTYPE_##From: \
        a = WIDEN(i64, From); \
        break;
#define TARGET_CASE(Type) \
    case DTYPE_##Type: return cast_##Type(from, a);

/* Like CAST, it first widens the value to one of four types. That keeps the kernel small. */
GROUP_FUNCTION u64 cast(int to, int from, u64 a) {
    switch (from) {
        /* clang-format off */
        INTEGER_CASE(b8) INTEGER_CASE(i8) INTEGER_CASE(i16) INTEGER_CASE(i32)
        INTEGER_CASE(u8) INTEGER_CASE(u16) INTEGER_CASE(u32)
            /* clang-format on */
            case DTYPE_f16 : a = WIDEN(f32, f16),
                             from = DTYPE_f32;
        break;
    case DTYPE_bf16: a = WIDEN(f32, bf16), from = DTYPE_f32; break;
    default: break;
    }
    switch (to) {
        CAST_SOURCES(TARGET_CASE)
    default: return 0;
    }
}

#define FOLD_CASE(Type) \
    case DTYPE_##Type: return fold_##Type(fold, starts, a, b);
OUTLINED Total fold_any(int dtype, int fold, bool starts, Total a, Total b) {
    switch (dtype) {
        CAST_SOURCES(FOLD_CASE)
    default: return a;
    }
}
#define MERGE(a, b) fold_any(pass->dtype, pass->fold, false, a, b)

GROUP_FUNCTION u64 load(GLOBAL const u8 *buffer, int bytes, i64 at) {
    return bytes == 4   ? ((GLOBAL const u32 *)buffer)[at]
           : bytes == 8 ? ((GLOBAL const u64 *)buffer)[at]
           : bytes == 2 ? ((GLOBAL const u16 *)buffer)[at]
                        : buffer[at];
}

GROUP_FUNCTION void store(GLOBAL u8 *buffer, int bytes, i64 at, u64 value) {
    if (bytes == 4)
        ((GLOBAL u32 *)buffer)[at] = (u32)value;
    else if (bytes == 8)
        ((GLOBAL u64 *)buffer)[at] = value;
    else if (bytes == 2)
        ((GLOBAL u16 *)buffer)[at] = (u16)value;
    else
        buffer[at] = (u8)value;
}

GROUP_FUNCTION i64 position_of(const Words *words, int first, int count, const u64 *values) {
    i64 position = (i64)words->at[first];
    UNROLL_BY(1)
    for (int at = first + 1; at < first + count; at++) {
        u32 place = READ(term, at)->place, from = place / WEFT_BYTECODE_AXES;
        i32 coordinate = (i32)values[place % WEFT_BYTECODE_AXES];
        position += (i64)READ(term, at)->amount * (from == 0 ? coordinate : coordinate >= (i32)from);
    }
    return position;
}

GROUP_FUNCTION u64 canonical(int dtype, u64 value, int sign_rule, int sign_dtype, u64 sign) {
    b8 is_negative = sign_dtype == DTYPE_f32 ? signbit_f32(unpack_f32(sign)) : signbit_f64(unpack_f64(sign));
    is_negative = sign_rule != 0 && is_negative != (sign_rule == 2);
    return dtype == DTYPE_f32 ? pack_f32(canonical_f32(unpack_f32(value), is_negative))
                              : pack_f64(canonical_f64(unpack_f64(value), is_negative));
}

GROUP_FUNCTION void run(const Words *words, const Buffers *buffers, int at, int end, bool stores, u64 *values) {
    while (at < end) {
        union {
            u64 word;
            weft_bytecode_instruction fields;
        } fetched = {words->at[at++]};
        const weft_bytecode_instruction own = fetched.fields;
        u64 a = values[own.args[0]], b = values[own.args[1]], result = 0;
        if (own.code == WEFT_BYTECODE_APPLY) {
            result = apply(own.dtype, own.detail, a, b, values[own.args[2]]);
        } else if (own.code == WEFT_BYTECODE_CONSTANT) {
            result = words->at[at];
        } else if (own.code == WEFT_BYTECODE_CAST) {
            result = cast(own.dtype, own.detail, a);
        } else if (own.code == WEFT_BYTECODE_SELECT) {
            result = unpack_b8(a) ? b : values[own.args[2]];
        } else if (own.code == WEFT_BYTECODE_CANONICAL) {
            result = canonical(own.dtype, a, own.detail, own.detail ? (int)words->at[at] : 0, b);
        } else if (own.code == WEFT_BYTECODE_RANDOM) {
            result = philox(a, b);
        } else {
            GLOBAL u8 *buffer = buffer_at(buffers, own.detail);
            i64 position = position_of(words, at, own.words, values);
            if (own.code == WEFT_BYTECODE_COORDINATE)
                result = (u64)position;
            else if (own.code == WEFT_BYTECODE_INDEX)
                result = (u64)checked_index((i64)a, (i64)b, true, (GLOBAL i64 *)buffer + 3 * position);
            else if (own.code != WEFT_BYTECODE_STORE)
                result = load(buffer, own.dtype,
                              own.code == WEFT_BYTECODE_GATHER ? gather_position((i64)a, position) : position);
            else if (stores)
                store(buffer, own.dtype, position, a);
        }
        values[own.result] = result;
        at += own.words;
    }
}

/* Writes the coordinates of one lane of a step. Returns its row-major number, or -1 if it lies past the end. */
GROUP_FUNCTION i32 place_step(const Words *words, int axes, int count, u32 rest, u32 lanes, u32 span, u32 lane,
                              u64 *coordinates) {
    u32 number = 0, weight = 1;
    UNROLL_BY(1)
    for (int axis = count - 1; axis >= 0; axis--) {
        u32 steps = READ(axis, axes + axis)->steps, extent = READ(axis, axes + axis)->extent;
        u32 above = axis > 0 ? rest / steps : 0, coordinate = rest - above * steps;
        if (lanes > 1 && axis == count - 1)
            coordinate = (coordinate / span * lanes + lane) * span + coordinate % span;
        if (coordinate >= extent)
            return -1;
        coordinates[axis] = coordinate;
        number += coordinate * weight;
        weight *= extent;
        rest = above;
    }
    return (i32)number;
}

/* A compensated sum: `sum` and `lost` take in `term`, which becomes what they come to. */
#define COMPENSATE(Real) \
    { \
        Real own_sum = unpack_##Real(*sum), own_lost = unpack_##Real(*lost); \
        add_exactly_##Real(&own_sum, &own_lost, unpack_##Real(term)); \
        *sum = pack_##Real(own_sum); \
        *lost = pack_##Real(own_lost); \
        return pack_##Real(own_sum + own_lost); \
    }
GROUP_FUNCTION u64 compensate(int dtype, u64 *sum, u64 *lost, u64 term) {
    if (dtype == DTYPE_f32)
        COMPENSATE(f32)
    COMPENSATE(f64)
}

/* Where a thread is. One whose row lies past the end only takes part in the barriers. */
typedef struct Thread {
    int row, part, turn;
    bool inside;
} Thread;

/* Where a part of the thread's row keeps its total. Only those of argmin and argmax are a whole Total. */
GROUP_FUNCTION GLOBAL u8 *find_total(const Buffers *buffers, const weft_bytecode_piece *piece,
                                     const weft_bytecode_pass *pass, int row, int part) {
    return buffer_at(buffers, piece->totals) + pass->first_total +
           ((u32)part * piece->rows + (u32)row) * pass->total_bytes;
}

GROUP_FUNCTION void load_total(GLOBAL const u8 *place, int bytes, Total *total) {
    total->value = load(place, least(bytes, 8), 0);
    total->at = bytes > 8 ? (i64)load(place, 8, 1) : 0;
}

GROUP_FUNCTION void store_total(GLOBAL u8 *place, int bytes, Total total) {
    store(place, least(bytes, 8), 0, total.value);
    if (bytes > 8)
        store(place, 8, 1, (u64)total.at);
}

/* Runs the thread's steps of a pass in one lane, and gives their total. That is not returned, since Oclgrind cannot
 * run what its compiler makes of an inlined function that returns a struct. */
GROUP_FUNCTION void run_lane(const Words *words, const Buffers *buffers, const weft_bytecode_piece *piece,
                             const weft_bytecode_pass *pass, const Thread *thread, int lane, u64 *values,
                             Total *result) {
    bool is_row = pass->kind == WEFT_PASS_ROW;
    int first = is_row ? 0 : thread->part * (int)pass->part_steps;
    int end = thread->inside ? least(first + (int)pass->part_steps, (int)pass->steps) : 0, taken = 0;
    Total total = {0, 0}, next = {0, 0};
    u64 sum = 0, lost = 0;
    if (pass->fold)
        total = fold_any(pass->dtype, pass->fold, true, total, total);
    for (int step = is_row ? 0 : first + thread->turn; step < end; step += FOLD_THREADS) {
        next.at = place_step(words, pass->axes, pass->axis_count, (u32)step, pass->lanes, pass->span, (u32)lane,
                             values + pass->first_axis);
        if (next.at >= 0) {
            run(words, buffers, pass->first, pass->end, !is_row || thread->turn == 0, values);
            if (pass->kind == WEFT_PASS_FINISH)
                load_total(find_total(buffers, piece, pass, thread->row, step), pass->total_bytes, &next);
            else
                next.value = values[pass->value];
            if (pass->fold)
                total = MERGE(total, next);
        }
        bool is_last = step + FOLD_THREADS >= end;
        if (pass->plain_steps && (++taken == pass->plain_steps || is_last)) {
            u64 so_far = compensate(pass->dtype, &sum, &lost, total.value);
            total.value = is_last ? so_far : 0;
            taken = 0;
        }
    }
    *result = total;
}

/* COMBINE of program.h, one level of its trees at a time: first across the sets of RADIX turns, then within one. */
GROUP_FUNCTION void combine(const weft_bytecode_piece *piece, const weft_bytecode_pass *pass, int turn, Total *own,
                            SHARED_POINTER Total *exchange) {
    int levels = pass->fold ? FOLD_THREADS : 1, distance = RADIX, merged = 0;
    exchange[THREAD] = *own;
    BARRIER();
    for (int level = 1; level < levels; level *= 2) {
        distance = distance < FOLD_THREADS ? distance : 1;
        merged |= distance;
        if ((turn & merged) == 0)
            exchange[THREAD] = MERGE(exchange[THREAD], exchange[(int)THREAD + distance * TURN_STRIDE]);
        distance *= 2;
        BARRIER();
    }
    *own = exchange[(int)THREAD - turn * TURN_STRIDE];
    BARRIER();
}

KERNEL(GROUP_SIZE)(EACH_BUFFER(BUFFER_PARAMETER) Words parameters) {
    SHARED Total exchange[GROUP_SIZE];
    const Words *words = &parameters;
    const Buffers buffers = {EACH_BUFFER(BUFFER_NAME)};
    u64 values[WEFT_BYTECODE_SLOTS];
    int at = 0;
    while (GROUP >= READ(piece, at)->end_group)
        at = READ(piece, at)->next;
    const weft_bytecode_piece *piece = READ(piece, at);
    u32 group = GROUP - piece->first_group, row_groups = (piece->rows - 1) / (u32)GROUP_ROWS + 1;
    Thread thread;
    thread.part = (int)(group / row_groups);
    thread.row = (int)(group % row_groups) * GROUP_ROWS + OWN_ROW;
    thread.turn = OWN_TURN;
    thread.inside = thread.row < (int)piece->rows;
    place_step(words, at + (int)sizeof *piece / 8, piece->axis_count, (u32)thread.row, 1, 1, 0, values);

    for (at = piece->first_pass; at != 0; at = READ(pass, at)->next) {
        const weft_bytecode_pass *pass = READ(pass, at);
        Total lanes[WEFT_BYTECODE_LANES];
        UNROLL_BY(1)
        for (int lane = 0; lane < pass->lanes; lane++)
            run_lane(words, &buffers, piece, pass, &thread, lane, values, &lanes[lane]);
        UNROLL_BY(1)
        for (int count = pass->lanes / 2; count > 0; count /= 2) {
            UNROLL_BY(1)
            for (int lane = 0; lane < count; lane++)
                lanes[lane] = MERGE(lanes[2 * lane], lanes[2 * lane + 1]);
        }
        Total total = lanes[0];
        combine(piece, pass, thread.turn, &total, exchange);
        if (pass->fold && pass->kind != WEFT_PASS_PARTIAL)
            values[pass->result] = pass->fold >= FOLD_ARGMIN ? (u64)total.at : total.value;
        else if (pass->fold && thread.inside && thread.turn == 0)
            store_total(find_total(&buffers, piece, pass, thread.row, thread.part), pass->total_bytes, total);
    }
}
