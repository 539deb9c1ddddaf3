#include "kernels/gpu/interpreter.h"

#include "kernels/gpu/bytecode_writer.h"
#include "kernels/gpu/device/bytecode.h"
#include <math.h>
#include <stdlib.h>
#include <strings.h>

extern const char weft_source_op_table[], weft_source_each_op[], weft_source_program[], weft_source_bytecode[],
    weft_source_interpreter_type[], weft_source_interpreter[];

/* Times in nanoseconds, and the rate of one compute unit of an H100. A compile takes a fixed time, and more for each
 * instruction once lanes and trips are written out. */
enum { INTERPRETED_LAUNCH_TIME = 10000, INSTRUCTION_LATENCY = 200, INSTRUCTIONS_A_NANOSECOND = 3 };
enum { SHORTEST_COMPILE = 30000000, COMPILE_PER_INSTRUCTION = 300000 };

enum { REAL_TYPES = (2 << WEFT_F64) - (1 << WEFT_BOOL), HALF_TYPES = 1 << WEFT_F16 | 1 << WEFT_BF16 };

weft_status weft_gpu_read_interpreter_mode(weft_gpu *gpu) {
    static const char *const names[] = {"auto", "off", "always"};
    const char *wanted = gpu->host->setting(gpu->host, "interpreter");
    for (size_t mode = 0; mode < sizeof names / sizeof *names; mode++)
        if (!wanted || strcasecmp(wanted, names[mode]) == 0) {
            gpu->interpreter.mode = (weft_gpu_interpreter_mode)mode;
            return WEFT_OK;
        }
    return gpu->host->reject_setting(gpu->host, "interpreter", "auto, off or always");
}

static void write_body(FILE *out, const weft_gpu *gpu) {
    fprintf(out, "#define GROUP_SIZE %u\n#define FOLD_THREADS 1\n#define ALONG 0\n#define NARROW 1\n", gpu->group_size);
    fprintf(out, "#define WORD_COUNT %d\n", weft_gpu_bytecode_words(gpu));
    fprintf(out, "enum { FOLD_SUM = %d, FOLD_PROD, FOLD_MIN, FOLD_MAX, FOLD_ARGMIN, FOLD_ARGMAX };\n", WEFT_FOLD_SUM);
    for (int dtype = WEFT_BOOL; dtype <= WEFT_F64; dtype++)
        fprintf(out, "#define DTYPE_%s %d\n", weft_scalar_type_name(dtype), dtype);
    fprintf(out, "%s%s%s", weft_source_op_table, weft_source_program, weft_source_bytecode);
    for (int dtype = WEFT_BOOL; dtype <= WEFT_F64; dtype++) {
        fprintf(out, "#define T %s\n#define T_IS_BOOL %d\n#define T_IS_INTEGER %d\n#define T_IS_REAL %d\n",
                weft_scalar_type_name(dtype), dtype == WEFT_BOOL, weft_is_integer(dtype), dtype >= WEFT_F32);
        fprintf(out, "%s%s", weft_source_each_op, weft_source_interpreter_type);
        fputs("#undef T\n#undef T_IS_BOOL\n#undef T_IS_INTEGER\n#undef T_IS_REAL\n", out);
    }
    fputs(weft_source_interpreter, out);
}

char *weft_gpu_interpreter_text(const weft_gpu *gpu) {
    weft_stream stream;
    FILE *out = weft_stream_open(&stream);
    if (out)
        write_body(out, gpu);
    char *body = weft_stream_close(&stream), *text = body ? weft_gpu_assemble(gpu, REAL_TYPES, body) : NULL;
    free(body);
    return text;
}

/* Tries once. Without machine code from the build, only the setting `always` is worth a compile of seconds. */
static bool load(weft_gpu *gpu) {
    weft_gpu_interpreter *own = &gpu->interpreter;
    if (own->has_been_sought)
        return own->function;
    own->has_been_sought = true;
    if (!weft_gpu_takes_buffers(gpu, WEFT_BYTECODE_BUFFERS))
        return false;
    weft_gpu_source source = {.text = "",
                              .entry = "weft_main",
                              .exact = true,
                              .parameters = {WEFT_BYTECODE_BUFFERS, (uint32_t)weft_gpu_bytecode_words(gpu)}};
    size_t bytes = 0;
    const void *binary = gpu->driver->prebuilt ? gpu->driver->prebuilt(gpu->queue, &bytes, &own->has_same_math) : NULL;
    if (binary) {
        own->function = gpu->driver->load(gpu->queue, &source, binary, bytes);
    } else if (own->mode == WEFT_GPU_INTERPRETER_ALWAYS && gpu->has_f64 &&
               (source.text = weft_gpu_interpreter_text(gpu))) {
        own->has_same_math = true;
        if (weft_gpu_obtain(gpu, &source, true, &own->function) != WEFT_OK)
            own->function = NULL;
        free((char *)source.text);
    }
    own->group_size = gpu->group_size;
    if (own->function && weft_gpu_loaded(gpu, own->function).most_threads < own->group_size) {
        gpu->driver->unload(gpu->queue, own->function);
        own->function = NULL;
    }
    gpu->host->log(gpu->host, WEFT_LOG_INFO, "%s",
                   !own->function       ? "no interpreter kernel fits, so new programs wait for the compiler"
                   : own->has_same_math ? "loaded the interpreter kernel"
                                        : "loaded the interpreter kernel, without functions such as exp, since "
                                          "another compiler built it");
    return own->function;
}

/* The operations up to RSQRT have results that IEEE 754 fixes, apart from POW. */
static bool needs_math_library(const weft_instruction *instruction) {
    return instruction->code == WEFT_CODE_APPLY && instruction->dtype >= WEFT_F32 &&
           (instruction->op == WEFT_OP_POW || instruction->op > WEFT_OP_RSQRT);
}

/* Such a cast takes two steps, and kernels/gpu/nans.h does not fix the NaN between them. */
static bool casts_between_f64_and_half(const weft_outline *outline, const weft_instruction *instruction) {
    if (instruction->code != WEFT_CODE_CAST)
        return false;
    unsigned both = 1U << instruction->dtype | 1U << outline->instructions[instruction->args[0]].dtype;
    return (both & HALF_TYPES) && (both & 1U << WEFT_F64);
}

static bool gives_same_bits(const weft_gpu *gpu, const weft_outline *outline) {
    for (int i = 0; i < outline->instruction_count; i++)
        if (casts_between_f64_and_half(outline, &outline->instructions[i]) ||
            (!gpu->interpreter.has_same_math && needs_math_library(&outline->instructions[i])))
            return false;
    return (outline->dtypes & ~(uint32_t)REAL_TYPES & ~1U) == 0;
}

/* A position takes about as long as an instruction for each of its axes. */
static double estimate_time(const weft_gpu *gpu, const weft_gpu_work *work) {
    double time = INTERPRETED_LAUNCH_TIME;
    for (const weft_gpu_layout *piece = work->pieces; piece < work->pieces + work->piece_count; piece++) {
        const weft_outline *outline = piece->outline;
        double row = 4;
        for (int i = 0; i < outline->instruction_count; i++) {
            const weft_instruction *own = &outline->instructions[i];
            row += (own->loop ? (double)weft_loop_size(piece->launch, own->loop) : 1) *
                   (weft_code_has_operand(own->code) ? 1 + piece->launch->axis_count : 1);
        }
        double whole = row * (double)weft_loop_size(piece->launch, 0) / gpu->compute_units / INSTRUCTIONS_A_NANOSECOND;
        time += fmax(whole, row / (double)(piece->variant.fold_threads * piece->parts) * INSTRUCTION_LATENCY);
    }
    return time;
}

static double estimate_compile_time(const weft_gpu_work *work) {
    double time = SHORTEST_COMPILE;
    for (const weft_gpu_layout *piece = work->pieces; piece < work->pieces + work->piece_count; piece++)
        time += (double)COMPILE_PER_INSTRUCTION * piece->outline->instruction_count * piece->variant.lanes *
                (double)weft_most(piece->variant.trips, 1);
    return time;
}

bool weft_gpu_bind_interpreter(const weft_gpu *gpu, const weft_gpu_work *work, weft_gpu_bound *bound) {
    bound->function = gpu->interpreter.function;
    return weft_gpu_write_bytecode(gpu, work, bound);
}

/* A program that comes back after the host has waited for the device is being called again and again, so it waits for
 * its own kernel. So does one whose interpreted launches would take longer than its compile. Where that kernel may
 * need a smaller group, the order of its sums is not known before it is compiled, so nothing stands in unasked. */
bool weft_gpu_stands_in(weft_gpu *gpu, weft_gpu_compiled *kernel, const weft_gpu_work *work, weft_gpu_bound *bound) {
    weft_gpu_interpreter_mode mode = gpu->interpreter.mode;
    bool has_stand_in = gpu->driver->prebuilt && !gpu->driver->most_threads;
    if (mode == WEFT_GPU_INTERPRETER_OFF || (mode == WEFT_GPU_INTERPRETER_AUTO && !has_stand_in))
        return false;
    double time = kernel->interpreted_time + estimate_time(gpu, work);
    bool has_come_back = kernel->interpreted_time > 0 && kernel->wait_count != gpu->wait_count;
    if (mode == WEFT_GPU_INTERPRETER_AUTO &&
        (has_come_back || time > estimate_compile_time(work) || weft_gpu_job_is_done(kernel->build.job)))
        return false;
    bool is_taken = load(gpu) && gpu->interpreter.group_size == gpu->group_size;
    for (int i = 0; is_taken && i < work->piece_count; i++)
        is_taken = gives_same_bits(gpu, work->pieces[i].outline);
    if (!is_taken || !weft_gpu_bind_interpreter(gpu, work, bound) ||
        (mode == WEFT_GPU_INTERPRETER_AUTO && !weft_gpu_queue_job(kernel->build.job)))
        return false;
    kernel->interpreted_time = time;
    kernel->wait_count = gpu->wait_count;
    gpu->host->log(gpu->host, WEFT_LOG_TRACE, "the interpreter kernel runs a program");
    return true;
}
