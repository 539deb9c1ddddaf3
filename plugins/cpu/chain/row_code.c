/* A chain as a function of some rows, which reads and writes the arrays where they lie. rdi holds the lane and rdx the
 * streams, and the first few streams have the address of their row in a register.
 *
 * A row is seldom a whole number of rounds. Its last round therefore ends where the row does, and overlaps the one
 * before. It is computed first and written last, so that it reads the old values even if the row is changed in place.
 * Aligned code treats the first round in the same way.
 */
#include "platform/executable.h"
#include "plugins/cpu/chain/assembler.h"

enum { STREAM_BYTES = 192, FRAME_BYTES = 256, UNSAVED = 5 };

/* Those after the first UNSAVED must be saved for the caller. */
static const uint8_t address_registers[] = {CPU_RCX, 8, 9, 10, 11, CPU_RBX, CPU_RBP, 12, 13, 14, 15};

typedef enum round_kind { FIRST_ROUND, LAST_ROUND, INNER_ROUND } round_kind;

typedef struct row_assembler {
    cpu_assembler base;
    uint64_t uniform;
    cpu_row_form form;
    round_kind round;
    int register_count;
    int registers[CPU_STREAMS]; /* or CPU_NONE */
} row_assembler;

#define FIELD(stream, name) \
    (ptrdiff_t)(offsetof(cpu_row_streams, streams[0].name) + (stream) * sizeof((cpu_row_streams *)0)->streams[0])

static cpu_address uniform_vector(const cpu_step *input) {
    return (cpu_address){CPU_RDX, CPU_NONE, (ptrdiff_t)(offsetof(cpu_row_streams, uniforms) + input->detail * CPU_LINE),
                         true};
}

static cpu_address saved_edge(const cpu_step *result, round_kind round) {
    size_t slot = (size_t)round * CPU_CHAIN_OUTPUTS + result->detail - CPU_CHAIN_INPUTS;
    return (cpu_address){CPU_RDX, CPU_NONE, (ptrdiff_t)(offsetof(cpu_row_streams, edges) + slot * 2 * CPU_LINE), false};
}

static bool is_stream(const cpu_step *step) {
    return step->kind == CPU_READ || step->kind == CPU_READ_UNIFORM || step->kind == CPU_WRITE_RESULT;
}

static bool is_uniform(const row_assembler *row, const cpu_step *step) {
    return step->kind == CPU_READ_UNIFORM || (step->kind == CPU_READ && row->uniform >> step->detail & 1);
}

/* An instruction of two 64-bit operands: a register and [rdx + displacement]. */
static void put_on_field(cpu_assembler *out, uint8_t operation, int integer_register, ptrdiff_t displacement) {
    PUT(out, 0x48 | (integer_register >> 3) << 2, operation, 0x82 | (integer_register & 7) << 3);
    cpu_put_number(out, displacement);
}

enum { ADD_TO = 0x01, ADD_FROM = 0x03, MOVE_TO = 0x89, MOVE_FROM = 0x8b };

static cpu_address locate(cpu_assembler *out, const cpu_step *step) {
    const row_assembler *row = (const row_assembler *)out;
    if (is_uniform(row, step))
        return uniform_vector(step);
    if (row->round != INNER_ROUND && step->kind == CPU_WRITE_RESULT)
        return saved_edge(step, row->round);
    int base = row->registers[step->detail];
    if (base == CPU_NONE)
        put_on_field(out, MOVE_FROM, base = CPU_RAX, FIELD(step->detail, row));
    return (cpu_address){base, CPU_RDI, 0, false};
}

static void broadcast(cpu_assembler *out, const cpu_step *step, ptrdiff_t field) {
    put_on_field(out, MOVE_FROM, CPU_RAX, field);
    cpu_put_broadcast(out, uniform_vector(step), (cpu_address){CPU_RAX, CPU_NONE, 0, true});
}

static void begin_stream(row_assembler *row, const cpu_step *step) {
    cpu_assembler *out = &row->base;
    row->registers[step->detail] = CPU_NONE;
    if (step->kind == CPU_READ_UNIFORM) {
        broadcast(out, step, FIELD(step->detail, data));
    } else if (!is_uniform(row, step) && row->register_count < (int)sizeof address_registers) {
        int own = row->registers[step->detail] = address_registers[row->register_count];
        if (row->register_count++ >= UNSAVED)
            PUT(out, 0x40 | own >> 3, 0x50 | (own & 7)); /* push */
        put_on_field(out, MOVE_FROM, own, FIELD(step->detail, data));
    } else {
        put_on_field(out, MOVE_FROM, CPU_RAX, FIELD(step->detail, data));
        put_on_field(out, MOVE_TO, CPU_RAX, FIELD(step->detail, row));
    }
}

static void advance_stream(row_assembler *row, const cpu_step *step) {
    int own = row->registers[step->detail];
    if (own != CPU_NONE) {
        put_on_field(&row->base, ADD_FROM, own, FIELD(step->detail, step));
    } else {
        put_on_field(&row->base, MOVE_FROM, CPU_RAX, FIELD(step->detail, step));
        put_on_field(&row->base, ADD_TO, CPU_RAX, FIELD(step->detail, row));
    }
}

static void go_to_edge(cpu_assembler *out, round_kind edge) {
    if (edge == FIRST_ROUND)
        PUT(out, 0x31, 0xff); /* xor edi, edi */
    else
        PUT(out, 0x48, 0x89, 0xf7); /* mov rdi, rsi */
}

static void compute_edge(row_assembler *row, round_kind edge) {
    go_to_edge(&row->base, edge);
    row->round = edge;
    cpu_put_body(&row->base);
    row->round = INNER_ROUND;
}

static void write_edge(row_assembler *row, round_kind edge) {
    cpu_assembler *out = &row->base;
    go_to_edge(out, edge);
    for (const cpu_step *step = out->list->steps; step < out->list->steps + out->list->count; step++)
        if (step->kind == CPU_WRITE_RESULT)
            cpu_put_copy(out, locate(out, step), saved_edge(step, edge));
}

/* Goes to the last lane, no further than a round into the row, at which the first result is aligned to a vector. */
static void go_to_aligned(row_assembler *row, uint8_t lanes) {
    cpu_assembler *out = &row->base;
    const cpu_step *result = out->list->steps;
    while (result->kind != CPU_WRITE_RESULT)
        result++;
    int base = locate(out, result).base;
    PUT(out, 0x48 | (base >> 3) << 2, MOVE_TO, 0xc7 | (base & 7) << 3); /* mov rdi, ... */
    PUT(out, 0x83, 0xe7, cpu_is_wide(out) ? 63 : 31);                   /* and edi, ... */
    PUT(out, 0xc1, 0xef, 2 + out->list->doubles);                       /* shr edi, ... */
    PUT(out, 0xf7, 0xdf, 0x83, 0xc7, lanes);                            /* neg edi; add edi, ... */
}

/* rsi holds the lane at which the last round starts. */
static void put_row(row_assembler *row, uint8_t lanes, bool bypasses_cache) {
    cpu_assembler *out = &row->base;
    for (const cpu_step *step = out->list->steps; step < out->list->steps + out->list->count; step++)
        if (step->kind == CPU_READ && is_uniform(row, step))
            broadcast(out, step, FIELD(step->detail, row));
    if (row->form == CPU_ALIGNED_ROUNDS)
        compute_edge(row, FIRST_ROUND);
    compute_edge(row, LAST_ROUND);

    out->streams = bypasses_cache;
    if (bypasses_cache)
        put_on_field(out, MOVE_FROM, CPU_RDI, offsetof(cpu_row_streams, first));
    else if (row->form == CPU_ALIGNED_ROUNDS)
        go_to_aligned(row, lanes);
    else
        go_to_edge(out, FIRST_ROUND);
    PUT(out, 0x48, 0x39, 0xf7, 0x0f, 0x83); /* cmp rdi, rsi; jae ... */
    uint8_t *skip = out->next;
    cpu_put_number(out, 0);
    const uint8_t *top = out->next;
    cpu_put_body(out);
    PUT(out, 0x48, 0x83, 0xc7, lanes, 0x48, 0x39, 0xf7, 0x0f, 0x82); /* add rdi, ...; cmp rdi, rsi; jb ... */
    cpu_put_number(out, top - (out->next + sizeof(int32_t)));
    memcpy(skip, &(int32_t){(int32_t)(out->next - top)}, sizeof(int32_t));

    if (row->form == CPU_ALIGNED_ROUNDS)
        write_edge(row, FIRST_ROUND);
    write_edge(row, LAST_ROUND);
}

/* Code for one lane has no use for the width, so it counts its rows in rsi. */
static void put_rows(row_assembler *row, bool bypasses_cache) {
    cpu_assembler *out = &row->base;
    uint8_t lanes = (uint8_t)(out->round_bytes / cpu_lane_bytes(out->list));
    if (lanes == 1) {
        PUT(out, 0x48, 0x89, 0xfe, 0x31, 0xff); /* mov rsi, rdi; xor edi, edi */
    } else {
        put_on_field(out, MOVE_TO, CPU_RDI, offsetof(cpu_row_streams, rows_left));
        PUT(out, 0x48, 0x83, 0xee, lanes); /* sub rsi, ... */
    }
    const uint8_t *top = out->next;
    if (lanes == 1)
        cpu_put_body(out);
    else
        put_row(row, lanes, bypasses_cache);
    for (const cpu_step *step = out->list->steps; step < out->list->steps + out->list->count; step++)
        if (row->form != CPU_ONE_LANE_IN_STEP && is_stream(step) && step->kind != CPU_READ_UNIFORM)
            advance_stream(row, step);
    if (row->form == CPU_ONE_LANE_IN_STEP)
        put_on_field(out, ADD_FROM, CPU_RDI, offsetof(cpu_row_streams, common_stride));
    if (lanes == 1)
        PUT(out, 0x48, 0xff, 0xce); /* dec rsi */
    else
        put_on_field(out, 0xff, 1, offsetof(cpu_row_streams, rows_left)); /* dec */
    PUT(out, 0x0f, 0x85);                                                 /* jnz ... */
    cpu_put_number(out, top - (out->next + sizeof(int32_t)));
}

static cpu_row_code *put_function(row_assembler *row, const cpu_row_variant *variant, int round_bytes) {
    cpu_assembler *out = &row->base;
    out->round_bytes = round_bytes;
    row->uniform = round_bytes > cpu_lane_bytes(out->list) ? variant->uniform : 0;
    row->register_count = 0;
    cpu_row_code *function;
    memcpy(&function, &(void *){cpu_put_entry(out)}, sizeof function);
    for (const cpu_step *step = out->list->steps; step < out->list->steps + out->list->count; step++)
        if (is_stream(step))
            begin_stream(row, step);
    cpu_put_stack_frame(out);
    cpu_put_hoisted(out);
    put_rows(row, variant->bypasses_cache);
    cpu_end_stack_frame(out);
    for (int i = row->register_count - 1; i >= UNSAVED; i--)
        PUT(out, 0x40 | address_registers[i] >> 3, 0x58 | (address_registers[i] & 7)); /* pop */
    PUT(out, 0xc5, 0xf8, 0x77, 0xc3);                                                  /* vzeroupper; ret */
    return function;
}

/* The form whose code also serves for `form`. A long chain is bound by its arithmetic, so alignment gains it nothing.
 */
static cpu_row_form stand_in_for(cpu_row_form form, const cpu_steps *list, int whole_bytes) {
    enum { LONG_CHAIN = 64 };
    bool is_whole = (form == CPU_ALIGNED_ROUNDS && list->instruction_count > LONG_CHAIN) ||
                    (form == CPU_32_BYTES && whole_bytes == 32);
    return is_whole ? CPU_WHOLE_ROUNDS : form;
}

bool cpu_row_code_make(cpu_row_variant *variant, const cpu_steps *list, int vector_bytes) {
    int whole = cpu_round_bytes(list, vector_bytes), lane = cpu_lane_bytes(list);
    const int sizes[CPU_ROW_FORMS] = {whole, whole, 32, 16, lane, lane};
    int count = variant->bypasses_cache ? 1 : CPU_ROW_FORMS;
    size_t function_bytes = (size_t)list->count * STREAM_BYTES +
                            (size_t)(list->hoisted_count + 3 * list->instruction_count) * CPU_MOST_INSTRUCTION_BYTES +
                            FRAME_BYTES;
    variant->bytes = (size_t)list->count * CPU_LINE + (size_t)count * function_bytes;
    variant->pages = weft_executable_allocate(variant->bytes);
    if (!variant->pages)
        return false;
    row_assembler row = {.base = {.list = list, .next = variant->pages, .round_bytes = whole, .locate = locate},
                         .round = INNER_ROUND};
    cpu_put_constants(&row.base);
    for (row.form = 0; (int)row.form < count; row.form++) {
        cpu_row_form stand_in = stand_in_for(row.form, list, whole);
        variant->runs[row.form] =
            stand_in == row.form ? put_function(&row, variant, sizes[row.form]) : variant->runs[stand_in];
    }
    if (weft_executable_seal(variant->pages, variant->bytes))
        return true;
    weft_executable_free(variant->pages, variant->bytes);
    return false;
}
