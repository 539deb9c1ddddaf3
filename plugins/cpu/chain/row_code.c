/* A chain as a function of some rows, which reads and writes the arrays where they lie. rdi holds the lane and rdx the
 * streams, and the first few streams have the address of their row in a register.
 *
 * A row is seldom a whole number of vectors. Its last vector therefore ends where the row does, and overlaps the one
 * before. It is computed first and written last, so that it reads the old values even if the row is changed in place.
 */
#include "platform/executable.h"
#include "plugins/cpu/chain/assembler.h"

enum { STREAM_BYTES = 192, FRAME_BYTES = 256, UNSAVED = 5 };

/* Those after the first UNSAVED must be saved for the caller. */
static const uint8_t address_registers[] = {CPU_RCX, 8, 9, 10, 11, CPU_RBX, CPU_RBP, 12, 13, 14, 15};

typedef struct row_assembler {
    cpu_assembler base;
    uint64_t uniform;
    bool is_last_round;
    int register_count;
    int registers[CPU_STREAMS]; /* or CPU_NONE */
} row_assembler;

#define FIELD(stream, name) \
    (ptrdiff_t)(offsetof(cpu_row_streams, streams[0].name) + (stream) * sizeof((cpu_row_streams *)0)->streams[0])

static cpu_address own_vector(const cpu_step *step) {
    bool is_input = step->detail < CPU_CHAIN_INPUTS;
    size_t place = is_input ? offsetof(cpu_row_streams, uniforms) + step->detail * CPU_LINE
                            : offsetof(cpu_row_streams, last_rounds) + (step->detail - CPU_CHAIN_INPUTS) * 2 * CPU_LINE;
    return (cpu_address){CPU_RDX, CPU_NONE, (ptrdiff_t)place, is_input};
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
    if (is_uniform(row, step) || (row->is_last_round && step->kind == CPU_WRITE_RESULT))
        return own_vector(step);
    int base = row->registers[step->detail];
    if (base == CPU_NONE)
        put_on_field(out, MOVE_FROM, base = CPU_RAX, FIELD(step->detail, row));
    return (cpu_address){base, CPU_RDI, 0, false};
}

static void broadcast(cpu_assembler *out, const cpu_step *step, ptrdiff_t field) {
    put_on_field(out, MOVE_FROM, CPU_RAX, field);
    cpu_put_broadcast(out, own_vector(step), (cpu_address){CPU_RAX, CPU_NONE, 0, true});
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

/* rsi holds the lane at which the last round starts. */
static void put_row(row_assembler *row, uint8_t lanes, bool bypasses_cache) {
    cpu_assembler *out = &row->base;
    const cpu_step *steps = out->list->steps, *end = steps + out->list->count;
    for (const cpu_step *step = steps; step < end; step++)
        if (step->kind == CPU_READ && is_uniform(row, step))
            broadcast(out, step, FIELD(step->detail, row));
    PUT(out, 0x48, 0x89, 0xf7); /* mov rdi, rsi */
    row->is_last_round = true;
    cpu_put_body(out);
    row->is_last_round = false;

    out->streams = bypasses_cache;
    if (bypasses_cache)
        put_on_field(out, MOVE_FROM, CPU_RDI, offsetof(cpu_row_streams, first));
    else
        PUT(out, 0x31, 0xff);               /* xor edi, edi */
    PUT(out, 0x48, 0x39, 0xf7, 0x0f, 0x83); /* cmp rdi, rsi; jae ... */
    uint8_t *skip = out->next;
    cpu_put_number(out, 0);
    const uint8_t *top = out->next;
    cpu_put_body(out);
    PUT(out, 0x48, 0x83, 0xc7, lanes, 0x48, 0x39, 0xf7, 0x0f, 0x82); /* add rdi, ...; cmp rdi, rsi; jb ... */
    cpu_put_number(out, top - (out->next + sizeof(int32_t)));
    memcpy(skip, &(int32_t){(int32_t)(out->next - top)}, sizeof(int32_t));

    PUT(out, 0x48, 0x89, 0xf7); /* mov rdi, rsi */
    for (const cpu_step *step = steps; step < end; step++)
        if (step->kind == CPU_WRITE_RESULT)
            cpu_put_copy(out, locate(out, step), own_vector(step));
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
        if (is_stream(step) && step->kind != CPU_READ_UNIFORM)
            advance_stream(row, step);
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
    put_rows(row, variant->bypasses_cache);
    cpu_end_stack_frame(out);
    for (int i = row->register_count - 1; i >= UNSAVED; i--)
        PUT(out, 0x40 | address_registers[i] >> 3, 0x58 | (address_registers[i] & 7)); /* pop */
    PUT(out, 0xc5, 0xf8, 0x77, 0xc3);                                                  /* vzeroupper; ret */
    return function;
}

bool cpu_row_code_make(cpu_row_variant *variant, const cpu_steps *list, int vector_bytes) {
    const int sizes[CPU_ROUND_SIZES] = {cpu_round_bytes(list, vector_bytes), 32, 16, cpu_lane_bytes(list)};
    int count = variant->bypasses_cache ? 1 : CPU_ROUND_SIZES;
    size_t function_bytes = (size_t)list->count * STREAM_BYTES +
                            2 * (size_t)list->instruction_count * CPU_MOST_INSTRUCTION_BYTES + FRAME_BYTES;
    variant->bytes = (size_t)list->count * CPU_LINE + (size_t)count * function_bytes;
    variant->pages = weft_executable_allocate(variant->bytes);
    if (!variant->pages)
        return false;
    row_assembler row = {.base = {.list = list, .next = variant->pages, .round_bytes = sizes[0], .locate = locate}};
    cpu_put_constants(&row.base);
    for (int size = 0; size < count; size++)
        variant->runs[size] = size > 0 && sizes[size] == sizes[size - 1] ? variant->runs[size - 1]
                                                                         : put_function(&row, variant, sizes[size]);
    if (weft_executable_seal(variant->pages, variant->bytes))
        return true;
    weft_executable_free(variant->pages, variant->bytes);
    return false;
}
