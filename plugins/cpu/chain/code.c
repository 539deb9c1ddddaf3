/* A chain as a pass over blocks. rdi holds the lane, rsi the end and rdx the streams; r8 is the chunk. An element of a
 * stream is at rcx + rax * its size. */
#include "platform/executable.h"
#include "plugins/cpu/chain/assembler.h"

enum { FRAME_BYTES = 192 };

typedef struct pass_assembler {
    cpu_assembler base;
    int variant, first_stream;
    bool fetched[CPU_STREAMS];
} pass_assembler;

static cpu_address locate(cpu_assembler *out, const cpu_step *step) {
    pass_assembler *pass = (pass_assembler *)out;
    ptrdiff_t stream = (pass->first_stream + (ptrdiff_t)step->detail) * (ptrdiff_t)sizeof(cpu_stream);
    PUT(out, 0x48, 0x8b, 0x8a); /* mov rcx, [rdx + ...] */
    cpu_put_number(out, stream + (ptrdiff_t)offsetof(cpu_stream, data));
    if (step->kind == CPU_READ_UNIFORM)
        return (cpu_address){CPU_RCX, CPU_NONE, 0, true};
    PUT(out, 0x48, 0x8b, 0x82); /* mov rax, [rdx + ...]; and rax, rdi */
    cpu_put_number(out, stream + (ptrdiff_t)offsetof(cpu_stream, mask));
    PUT(out, 0x48, 0x21, 0xf8);
    bool reads = cpu_reads_lanes(step->kind);
    if (reads && pass->variant & CPU_STRIDED_LOADS) {
        PUT(out, 0x4c, 0x8b, 0x8a); /* mov r9, [rdx + ...]; add rcx, [r9 + r8 * 8] */
        cpu_put_number(out, stream + (ptrdiff_t)offsetof(cpu_stream, chunk_offsets));
        PUT(out, 0x4b, 0x03, 0x0c, 0xc1);
    }
    if (reads && pass->variant & CPU_PREFETCHING && !pass->fetched[step->detail]) {
        PUT(out, 0x4c, 0x8b, 0x8a); /* mov r9, [rdx + ...]; add r9, rcx; prefetcht0 [r9 + rax * size + ...] */
        cpu_put_number(out, stream + (ptrdiff_t)offsetof(cpu_stream, prefetch_distance));
        PUT(out, 0x49, 0x01, 0xc9);
        for (int half = 0; half <= (cpu_is_wide(out) && step->kind == CPU_READ); half++)
            PUT(out, 0x41, 0x0f, 0x18, 0x4c, cpu_indexing(out, step, CPU_RCX, CPU_RAX), half * CPU_LINE);
        pass->fetched[step->detail] = true;
    }
    return (cpu_address){CPU_RCX, CPU_RAX, 0, false};
}

static cpu_pass_code *put_function(pass_assembler *pass, int variant, int passes) {
    cpu_assembler *out = &pass->base;
    pass->variant = variant;
    out->streams = variant & CPU_STREAMING;
    memset(pass->fetched, 0, sizeof pass->fetched);
    cpu_pass_code *function;
    memcpy(&function, &(void *){cpu_put_entry(out)}, sizeof function);
    cpu_put_stack_frame(out);
    pass->first_stream = 0;
    cpu_put_hoisted(out);
    const uint8_t *top = out->next;
    if (variant & CPU_STRIDED_LOADS)
        PUT(out, 0x49, 0x89, 0xf8, 0x49, 0xc1, 0xe8, 5); /* mov r8, rdi; shr r8, 5 */
    for (int number = 0; number < passes; number++) {
        pass->first_stream = number * CPU_STREAMS;
        cpu_put_body(out);
    }
    PUT(out, 0x48, 0x83, 0xc7, out->round_bytes / cpu_lane_bytes(out->list)); /* add rdi, ... */
    PUT(out, 0x48, 0x39, 0xf7, 0x0f, 0x82);                                   /* cmp rdi, rsi; jb ... */
    cpu_put_number(out, top - (out->next + sizeof(int32_t)));
    cpu_end_stack_frame(out);
    PUT(out, 0xc5, 0xf8, 0x77, 0xc3); /* vzeroupper; ret */
    return function;
}

bool cpu_code_make(cpu_code *code, const cpu_steps *list, int vector_bytes, bool jams) {
    size_t function_bytes =
        (size_t)(list->hoisted_count + list->instruction_count) * CPU_MOST_INSTRUCTION_BYTES + FRAME_BYTES;
    code->bytes = (size_t)list->count * CPU_LINE + (CPU_VARIANTS + (jams ? CPU_JAM : 0)) * function_bytes;
    code->pages = weft_executable_allocate(code->bytes);
    if (!code->pages)
        return false;
    pass_assembler pass = {
        .base = {
            .list = list, .next = code->pages, .round_bytes = cpu_round_bytes(list, vector_bytes), .locate = locate}};
    cpu_put_constants(&pass.base);
    for (int variant = 0; variant < CPU_VARIANTS; variant++)
        code->passes[variant] = put_function(&pass, variant, 1);
    code->jammed = jams ? put_function(&pass, 0, CPU_JAM) : NULL;
    if (weft_executable_seal(code->pages, code->bytes))
        return true;
    cpu_code_free(code);
    return false;
}

void cpu_code_free(cpu_code *code) { weft_executable_free(code->pages, code->bytes); }
