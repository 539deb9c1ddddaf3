/* The head of a kernel, and the branches that lead each group to its piece. */
#include "kernels/gpu/emitter.h"
#include "platform/stream.h"

#include <stdlib.h>

extern const char weft_source_program[];

/* A lone piece gets no block of its own, since OpenCL allows shared memory only at the top level of a kernel. */
static void write_pieces(weft_emitter *emitter, const weft_gpu_work *work) {
    FILE *out = emitter->out;
    emitter->buffer_numbers = work->buffer_numbers;
    for (emitter->piece = 0; emitter->piece < work->piece_count; emitter->piece++) {
        bool is_last = emitter->piece == work->piece_count - 1;
        emitter->outline = work->pieces[emitter->piece].outline;
        emitter->variant = &work->pieces[emitter->piece].variant;
        if (is_last) {
            fprintf(out, "%sconst u32 group = GROUP;\n", work->piece_count > 1 ? "{\n" : "");
        } else {
            int first = WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_FIRST_GROUP);
            fprintf(out, "if (GROUP >= (u32)WORD(%d)) {\nconst u32 group = GROUP - (u32)WORD(%d);\n", first, first);
        }
        weft_emit_piece(emitter);
        fputs(!is_last ? "} else " : work->piece_count > 1 ? "}\n" : "", out);
        emitter->buffer_numbers += emitter->outline->operand_count;
    }
}

static void write_folds(FILE *out, const weft_outline *outline) {
    for (int id = 0; id < outline->instruction_count; id++) {
        const weft_instruction *reduce = &outline->instructions[id];
        if (reduce->code == WEFT_CODE_REDUCE)
            fprintf(out, "%s_FOLD(%d, %s, %s)\n", weft_fold_is_arg(reduce->op) ? "ARG" : "PLAIN", id,
                    weft_scalar_type_name(outline->instructions[reduce->args[0]].dtype), weft_fold_name(reduce->op));
    }
}

static void write_parameter(const weft_emitter *emitter, int buffer, bool may_alias) {
    static const char *const others[] = {"GLOBAL i64 *faults", "GLOBAL u8 *RESTRICT totals",
                                         "GLOBAL const u64 *RESTRICT spilled"};
    if (buffer >= WEFT_GPU_FAULTS)
        fprintf(emitter->out, "%s, ", others[buffer - WEFT_GPU_FAULTS]);
    else
        fprintf(emitter->out, "GLOBAL %s%s *%sp%d, ", emitter->is_stored[buffer] ? "" : "const ",
                weft_scalar_type_name(emitter->buffer_dtypes[buffer]), may_alias ? "" : "RESTRICT ", buffer);
}

/* The first piece speaks for all, since a program with loops is always alone. */
static void write_head(const weft_emitter *emitter, const weft_gpu_layout *first) {
    const weft_gpu_variant *variant = &first->variant;
    const weft_gpu_signature *signature = emitter->signature;
    FILE *out = emitter->out;
    fprintf(out, "#define GROUP_SIZE %d\n#define FOLD_THREADS %d\n#define ALONG %d\n#define NARROW %d\n",
            variant->group_size, variant->fold_threads, variant->along, variant->narrow);
    fprintf(out, "#define WORD(number) %s[number]\n%s", signature->spills ? "spilled" : "words.at",
            weft_source_program);
    write_folds(out, first->outline);
    fprintf(out, "typedef struct { u64 at[%d]; } Words;\nKERNEL(GROUP_SIZE)(",
            signature->spills ? 1 : signature->word_count);
    /* Only a program without loops may store where it has loaded. */
    for (int i = 0; i < signature->buffer_count; i++)
        write_parameter(emitter, signature->buffers[i], first->outline->loop_count == 1);
    fputs("Words words)", out);
}

weft_status weft_gpu_emit(const weft_gpu *gpu, const weft_gpu_work *work, weft_gpu_signature *signature, char **text) {
    weft_stream stream;
    *text = NULL;
    signature->buffer_count = signature->word_count = 0;
    weft_emitter emitter = {.out = weft_stream_open(&stream), .signature = signature};
    if (!emitter.out)
        return WEFT_ERROR_MEMORY;
    write_pieces(&emitter, work);

    /* The head lists the arguments, which are known only now. */
    signature->spills = (size_t)(signature->buffer_count + signature->word_count) * 8 > gpu->parameter_bytes;
    if (signature->spills)
        weft_emit_buffer(&emitter, WEFT_GPU_SPILLED_WORDS);
    char *body = weft_stream_close(&stream);
    if (body && (emitter.out = weft_stream_open(&stream))) {
        write_head(&emitter, work->pieces);
        fprintf(emitter.out, " {\n%s}\n", body);
        *text = weft_stream_close(&stream);
    }
    free(body);
    bool written = *text != NULL;
    if (written && !emitter.overflowed)
        return WEFT_OK;
    free(*text);
    *text = NULL;
    return written ? WEFT_ERROR_UNSUPPORTED : WEFT_ERROR_MEMORY;
}
