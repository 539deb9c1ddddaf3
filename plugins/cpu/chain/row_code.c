/* A chain as a function of one row, which reads and writes the arrays where they lie. rdi holds the lane and rdx the
 * streams, and the first few streams have their addresses in registers.
 *
 * A row is seldom a whole number of vectors. Its last vector therefore ends where the row does, and overlaps the one
 * before. It is computed first and written last, so that it reads the old values even if the row is changed in place.
 */
#include "platform/executable.h"
#include "plugins/cpu/chain/assembler.h"

enum { STREAM_BYTES = 128, FRAME_BYTES = 256, UNSAVED = 5 };

/* Those after the first UNSAVED must be saved for the caller. */
static const uint8_t address_registers[] = {CPU_RCX, 8, 9, 10, 11, CPU_RBX, CPU_RBP, 12, 13, 14, 15};

typedef struct row_assembler {
    cpu_assembler base;
    uint64_t uniform;
    bool is_last_vector;
    int register_count;
    int registers[CPU_STREAMS]; /* or CPU_NONE */
} row_assembler;

#define FIELD(stream, name) \
    (ptrdiff_t)(offsetof(cpu_row_streams, streams[0].name) + (stream) * sizeof((cpu_row_streams *)0)->streams[0])

static cpu_address own_vector(uint64_t stream) {
    return (cpu_address){
        CPU_RDX, CPU_NONE,
        (ptrdiff_t)(offsetof(cpu_row_streams, vectors) + stream * sizeof((cpu_row_streams *)0)->vectors[0]), false};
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

enum { ADD_FROM = 0x03, MOVE_TO = 0x89, MOVE_FROM = 0x8b };

static cpu_address locate(cpu_assembler *out, const cpu_step *step) {
    const row_assembler *row = (const row_assembler *)out;
    if (is_uniform(row, step) || (row->is_last_vector && step->kind == CPU_WRITE_RESULT))
        return own_vector(step->detail);
    int base = row->registers[step->detail];
    if (base == CPU_NONE)
        put_on_field(out, MOVE_FROM, base = CPU_RAX, FIELD(step->detail, row));
    return (cpu_address){base, CPU_RDI, 0, false};
}

/* Finds this row of a stream, while rdi still holds the row's number. */
static void begin_stream(row_assembler *row, const cpu_step *step) {
    cpu_assembler *out = &row->base;
    put_on_field(out, MOVE_FROM, CPU_RAX, FIELD(step->detail, step));
    PUT(out, 0x48, 0x0f, 0xaf, 0xc7); /* imul rax, rdi */
    put_on_field(out, ADD_FROM, CPU_RAX, FIELD(step->detail, data));
    if (is_uniform(row, step)) {
        cpu_put_transfer(out, CPU_BROADCAST, (cpu_address){CPU_RAX, CPU_NONE, 0, true});
        cpu_put_transfer(out, CPU_STORE_VECTOR, own_vector(step->detail));
    } else if (row->register_count < (int)sizeof address_registers) {
        int own = row->registers[step->detail] = address_registers[row->register_count];
        if (row->register_count++ >= UNSAVED)
            PUT(out, 0x40 | own >> 3, 0x50 | (own & 7));      /* push */
        PUT(out, 0x48 | own >> 3, MOVE_TO, 0xc0 | (own & 7)); /* mov ..., rax */
    } else {
        put_on_field(out, MOVE_TO, CPU_RAX, FIELD(step->detail, row));
    }
}

static void put_row(row_assembler *row, uint8_t lanes, bool bypasses_cache) {
    cpu_assembler *out = &row->base;
    const cpu_step *steps = out->list->steps, *end = steps + out->list->count;
    for (const cpu_step *step = steps; step < end; step++)
        if (is_stream(step))
            begin_stream(row, step);
    cpu_put_stack_frame(out);
    PUT(out, 0x48, 0x83, 0xee, lanes, 0x48, 0x89, 0xf7); /* sub rsi, ...; mov rdi, rsi */
    row->is_last_vector = true;
    cpu_put_body(out);
    row->is_last_vector = false;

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
        if (step->kind == CPU_WRITE_RESULT) {
            cpu_put_transfer(out, CPU_LOAD_VECTOR, own_vector(step->detail));
            cpu_put_transfer(out, CPU_STORE_VECTOR, locate(out, step));
        }
    cpu_end_stack_frame(out);
    for (int i = row->register_count - 1; i >= UNSAVED; i--)
        PUT(out, 0x40 | address_registers[i] >> 3, 0x58 | (address_registers[i] & 7)); /* pop */
    PUT(out, 0xc5, 0xf8, 0x77, 0xc3);                                                  /* vzeroupper; ret */
}

bool cpu_row_code_make(cpu_row_variant *variant, const cpu_steps *list, int vector_bytes) {
    variant->bytes = (size_t)list->count * (CPU_LINE + STREAM_BYTES) +
                     2 * (size_t)list->instruction_count * CPU_MOST_INSTRUCTION_BYTES + FRAME_BYTES;
    variant->pages = weft_executable_allocate(variant->bytes);
    if (!variant->pages)
        return false;
    row_assembler row = {
        .base = {.list = list, .next = variant->pages, .wide = vector_bytes == CPU_LINE, .locate = locate},
        .uniform = variant->uniform};
    for (int i = 0; i < CPU_STREAMS; i++)
        row.registers[i] = CPU_NONE;
    cpu_put_constants(&row.base);
    memcpy(&variant->run, &(void *){cpu_put_entry(&row.base)}, sizeof variant->run);
    put_row(&row, (uint8_t)cpu_lanes_at_once(list, vector_bytes), variant->bypasses_cache);
    if (weft_executable_seal(variant->pages, variant->bytes))
        return true;
    weft_executable_free(variant->pages, variant->bytes);
    return false;
}
