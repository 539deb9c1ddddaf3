/* The rows, loops and reductions of one program in a kernel, in terms of device/program.h. */
#include "kernels/gpu/emitter.h"

static const weft_instruction *instruction_at(const weft_emitter *emitter, int index) {
    return &emitter->outline->instructions[index];
}

/* The first REDUCE of `loop` from instruction `index` on, or -1. */
static int next_reduce(const weft_emitter *emitter, int loop, int index) {
    for (; index < emitter->outline->loops[loop].end; index++)
        if (instruction_at(emitter, index)->code == WEFT_CODE_REDUCE && instruction_at(emitter, index)->loop == loop)
            return index;
    return -1;
}

#define FOR_REDUCES(id, emitter, loop) \
    for (int(id) = next_reduce(emitter, loop, 0); (id) >= 0; (id) = next_reduce(emitter, loop, (id) + 1))

static const char *folded_type(const weft_emitter *emitter, int id) {
    return weft_scalar_type_name(instruction_at(emitter, instruction_at(emitter, id)->args[0])->dtype);
}

static bool is_shared(const weft_emitter *emitter, int loop) {
    return weft_gpu_is_shared(emitter->variant, emitter->outline, loop);
}

static bool has_lanes(const weft_emitter *emitter, int loop) {
    return weft_gpu_has_lanes(emitter->variant, emitter->outline, loop);
}

static bool is_compensated(const weft_emitter *emitter, int id) {
    return weft_gpu_is_compensated(emitter->variant, instruction_at(emitter, id));
}

/* How many values of a reduction a thread holds: `result_lanes` after its loop, and `total_lanes` while the loop
 * runs. */
static int result_lanes(const weft_emitter *emitter, int id) {
    return emitter->varying[id] ? emitter->variant->lanes : 1;
}
static int total_lanes(const weft_emitter *emitter, int id) {
    return has_lanes(emitter, instruction_at(emitter, id)->loop) ? emitter->variant->lanes : result_lanes(emitter, id);
}

static int extent_word(weft_emitter *emitter, int axis) {
    return WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_EXTENT, .axis = axis);
}

/* Defines the coordinates of a loop from its step, `rest`. */
static void write_coordinates(weft_emitter *emitter, int loop) {
    int first = emitter->variant->first_axis[loop];
    for (int axis = emitter->variant->first_axis[loop + 1] - 1; axis > first; axis--) {
        int steps = WEFT_EMIT_WORD(emitter, WEFT_GPU_AXIS_STEPS, loop, axis, 0);
        fprintf(emitter->out, "PEEL(c%d, AT(%d), WORD(%d))\n", axis, steps,
                WEFT_EMIT_WORD(emitter, WEFT_GPU_AXIS_INVERSE, loop, axis, 0));
    }
    fprintf(emitter->out, "ix c%d = rest;\n", first);
}

static void write_lanes(weft_emitter *emitter, int loop, const char *macro) {
    int axis = emitter->variant->first_axis[loop + 1] - 1;
    fprintf(emitter->out, "%s(c%d, AT(%d))\n", macro, axis, extent_word(emitter, axis));
}

/* The row-major number of a loop's iteration, in lane l. */
static void write_iteration(weft_emitter *emitter, int loop) {
    int first = emitter->variant->first_axis[loop], last = emitter->variant->first_axis[loop + 1] - 1;
    for (int axis = first; axis < last; axis++)
        fputc('(', emitter->out);
    for (int axis = first; axis <= last; axis++) {
        if (axis > first)
            fprintf(emitter->out, ") * AT(%d) + ", extent_word(emitter, axis));
        if (axis == last && has_lanes(emitter, loop))
            fputs("lane[l]", emitter->out);
        else
            fprintf(emitter->out, "c%d", axis);
    }
}

/* Where a part of the row keeps its total of a reduction. */
static void write_partial_total(weft_emitter *emitter, int id, const char *part) {
    int parts = WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_PARTS);
    int rows = WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_ROWS);
    weft_emit_buffer(emitter, WEFT_GPU_TOTALS);
    fprintf(emitter->out, "((GLOBAL Total%d *)(totals + %d * WORD(%d) * WORD(%d)))[%s * AT(%d) + ", id,
            weft_partial_bytes(emitter->outline, id), parts, rows, part, rows);
    write_iteration(emitter, 0);
    fputc(']', emitter->out);
}

static void write_accumulate(weft_emitter *emitter, int id) {
    const weft_instruction *reduce = instruction_at(emitter, id);
    bool masked = emitter->variant->along && is_shared(emitter, reduce->loop);
    fprintf(emitter->out, "EACH(%d) %stotal%d[l] = take%d(total%d[l], %s, ", total_lanes(emitter, id),
            masked ? "if (live[l]) " : "", id, id, id, weft_emit_name(emitter, reduce->args[0]).text);
    if (weft_fold_is_arg(reduce->op))
        write_iteration(emitter, reduce->loop);
    else
        fputc('0', emitter->out);
    fputs(");\n", emitter->out);
}

/* A division or a root has a branch, and the compiler moves no later load above that. A thread would then wait for
 * memory twice. So a program without loops starts with as many loads as a few registers hold. Returns the instruction
 * before which all loads have been written. */
static int write_early_loads(weft_emitter *emitter) {
    enum { EARLY_BYTES = 96 };
    int end = 0;
    for (int room = EARLY_BYTES; emitter->outline->loop_count == 1 && end < emitter->outline->instruction_count;
         end++) {
        const weft_instruction *load = instruction_at(emitter, end);
        if (load->code != WEFT_CODE_LOAD)
            continue;
        room -=
            (int)weft_most(weft_dtypes[load->dtype].bytes, 4) * (emitter->varying[end] ? emitter->variant->lanes : 1);
        if (room < 0)
            break;
        weft_emit_value(emitter, end);
    }
    return end;
}

static void write_loop(weft_emitter *emitter, int loop);

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the program's loops. */
static void write_body(weft_emitter *emitter, int loop) {
    const weft_outline *outline = emitter->outline;
    int loaded = write_early_loads(emitter);
    for (int i = outline->loops[loop].first; i < outline->loops[loop].end; i++) {
        const weft_instruction *instruction = &outline->instructions[i];
        if (instruction->code == WEFT_CODE_LOAD && i < loaded)
            continue;
        if (instruction->code == WEFT_CODE_LOOP) {
            write_loop(emitter, instruction->slot);
            i = outline->loops[instruction->slot].end;
        } else if (instruction->code == WEFT_CODE_REDUCE) {
            write_accumulate(emitter, i);
        } else if (emitter->variant->phase != WEFT_GPU_PARTIAL || !outline->in_epilogue[i]) {
            weft_emit_value(emitter, i);
        }
    }
}

/* Defines `begin` and `end`: this thread's first step of a loop, and the step that it stops before. */
static void write_range(weft_emitter *emitter, int loop) {
    FILE *out = emitter->out;
    int phase = emitter->variant->phase;
    int steps = phase == WEFT_GPU_FINISH ? WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_PARTS)
                                         : WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_STEPS, .owner = loop);
    if (!is_shared(emitter, loop)) {
        fprintf(out, "ix begin = 0, end = AT(%d);\n", steps);
    } else if (phase == WEFT_GPU_PARTIAL) {
        int share = WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_PART_STEPS, .owner = loop);
        fprintf(out, "ix begin = part * AT(%d) + turn, end = inside ? least((part + 1) * AT(%d), AT(%d)) : 0;\n", share,
                share, steps);
    } else {
        fprintf(out, "ix begin = turn, end = inside ? AT(%d) : 0;\n", steps);
    }
}

/* Opens the blocks that run through a loop's steps. Returns whether they do so in rounds, which takes one block more.
 */
static bool open_loop(weft_emitter *emitter, int loop) {
    const weft_gpu_variant *variant = emitter->variant;
    FILE *out = emitter->out;
    if (variant->fixed[loop]) {
        fprintf(out, "UNROLL for (ix step = 0; step < %d; step++) {\n", variant->fixed[loop]);
        return false;
    }
    write_range(emitter, loop);
    if (variant->trips) {
        fprintf(out, "UNROLL for (int trip = 0; trip < %d; trip++) {\n", variant->trips);
        fputs("bool inside = begin + trip * FOLD_THREADS < end;\n"
              "ix step = inside ? begin + trip * FOLD_THREADS : 0;\n",
              out);
        return false;
    }
    int stride = is_shared(emitter, loop) ? variant->fold_threads : 1;
    bool rounds = false;
    FOR_REDUCES(id, emitter, loop) { rounds |= is_compensated(emitter, id); }
    if (rounds)
        fprintf(out, "for (; begin < end; begin += %d) {\nix stop = least(begin + %d, end);\n",
                WEFT_GPU_PLAIN_STEPS * stride, WEFT_GPU_PLAIN_STEPS * stride);
    /* A cheap loop is unrolled to have more loads in flight. */
    bool cheap = variant->phase == WEFT_GPU_FINISH || weft_gpu_loop_is_cheap(emitter->outline, loop);
    fprintf(out, "UNROLL_BY(%d) for (ix step = begin; step < %s; step += %d) {\nbool inside = true;\n", cheap ? 4 : 1,
            rounds ? "stop" : "end", stride);
    return rounds;
}

/* Merges the totals of a thread's lanes, then those of the threads that share the row. The outcome is stored as a
 * partial result, or becomes the value of the reduction. */
static void write_result(weft_emitter *emitter, int id) {
    FILE *out = emitter->out;
    int loop = instruction_at(emitter, id)->loop, lanes = result_lanes(emitter, id);
    if (is_compensated(emitter, id))
        fprintf(out, "EACH(%d) total%d[l] = sum%d[l] + lost%d[l];\n", total_lanes(emitter, id), id, id, id);
    if (has_lanes(emitter, loop))
        fprintf(out, "PAIRWISE(%d, total%d, LANES)\n", id, id);
    if (is_shared(emitter, loop) && emitter->variant->fold_threads > 1)
        fprintf(out, "COMBINE(%d, %d)\n", id, lanes);
    if (is_shared(emitter, loop) && emitter->variant->phase == WEFT_GPU_PARTIAL) {
        fprintf(out, "EACH(%d) if (live[l] && turn == 0) ", has_lanes(emitter, 0) ? emitter->variant->lanes : 1);
        write_partial_total(emitter, id, "part");
        fprintf(out, " = total%d[%s];\n", id, lanes > 1 ? "l" : "0");
    } else {
        weft_emit_definition(emitter, id);
        weft_emit_nan_opening(emitter, id);
        fprintf(out, "result%d(total%d[%s])", id, id, lanes > 1 ? "l" : "0");
        weft_emit_nan_closing(emitter, id);
        fputs(";\n", out);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): see write_body. */
static void write_step(weft_emitter *emitter, int loop) {
    FILE *out = emitter->out;
    if (emitter->variant->phase == WEFT_GPU_FINISH) {
        FOR_REDUCES(id, emitter, loop) {
            fprintf(out, "EACH(1) total%d[l] = merge%d(total%d[l], ", id, id, id);
            write_partial_total(emitter, id, "step");
            fputs(");\n", out);
        }
        return;
    }
    fputs("ix rest = step;\n", out);
    write_coordinates(emitter, loop);
    if (has_lanes(emitter, loop)) {
        write_lanes(emitter, loop, "FIRST_LANE");
        write_lanes(emitter, loop, "ALL_LANES");
    } else if (emitter->variant->along && is_shared(emitter, loop)) {
        fputs("NO_LANES\n", out);
    }
    write_body(emitter, loop);
}

/* NOLINTNEXTLINE(misc-no-recursion): see write_body. */
static void write_loop(weft_emitter *emitter, int loop) {
    FILE *out = emitter->out;
    FOR_REDUCES(id, emitter, loop) {
        int lanes = total_lanes(emitter, id);
        fprintf(out, "Total%d total%d[%d]; EACH(%d) total%d[l] = start%d();\n", id, id, lanes, lanes, id, id);
        if (is_compensated(emitter, id))
            fprintf(out, "Total%d sum%d[%d], lost%d[%d]; EACH(%d) sum%d[l] = lost%d[l] = 0;\n", id, id, lanes, id,
                    lanes, lanes, id, id);
    }
    fputs("{\n", out);
    bool rounds = open_loop(emitter, loop);
    write_step(emitter, loop);
    fputs("}\n", out);
    FOR_REDUCES(id, emitter, loop) {
        if (is_compensated(emitter, id))
            fprintf(out, "EACH(%d) { add_exactly_%s(&sum%d[l], &lost%d[l], total%d[l]); total%d[l] = 0; }\n",
                    total_lanes(emitter, id), folded_type(emitter, id), id, id, id, id);
    }
    fputs(rounds ? "}\n}\n" : "}\n", out);
    FOR_REDUCES(id, emitter, loop) { write_result(emitter, id); }
}

static void write_tile(weft_emitter *emitter) {
    int across = emitter->variant->first_axis[1] - 1, down = (uint8_t)emitter->variant->transposed_axis;
    int width = WEFT_GPU_TILE_WIDTH;
    fputs("ix rest = group;\n", emitter->out);
    write_coordinates(emitter, 0);
    fprintf(emitter->out, "c%d = c%d * %d + (ix)(THREAD %% %d);\n", across, across, width, width);
    fprintf(emitter->out, "c%d = c%d * (GROUP_SIZE / %d) + (ix)(THREAD / %d);\n", down, down, width, width);
    int extent = extent_word(emitter, across);
    fprintf(emitter->out, "bool inside = c%d < AT(%d) && (SPAN > 1 || c%d * LANES < AT(%d));\n", down,
            extent_word(emitter, down), across, extent);
}

/* Finds the thread's row. A thread past the last row returns at once, unless it must take part in a barrier. */
static void write_row(weft_emitter *emitter) {
    const weft_gpu_variant *variant = emitter->variant;
    FILE *out = emitter->out;
    fputs("const int turn = OWN_TURN;\n", out);
    if (variant->transposed_axis >= 0) {
        write_tile(emitter);
    } else {
        fputs("ix rest = group;\n", out);
        if (variant->phase == WEFT_GPU_PARTIAL) {
            int groups = WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_ROW_GROUPS);
            fprintf(out, "const ix part = group / (u32)WORD(%d);\nrest -= part * AT(%d);\n", groups, groups);
        }
        fprintf(out, "rest = rest * GROUP_ROWS + OWN_ROW;\nbool inside = rest < AT(%d);\n",
                WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_STEPS));
        fputs(variant->fold_threads > 1 ? "rest = inside ? rest : 0;\n" : "", out);
        write_coordinates(emitter, 0);
    }
    if (has_lanes(emitter, 0))
        write_lanes(emitter, 0, "FIRST_LANE");
    fputs(variant->fold_threads > 1 ? "" : "if (!inside) return;\n", out);
    if (has_lanes(emitter, 0))
        write_lanes(emitter, 0, "ALL_LANES");
    else
        fputs("NO_LANES\n", out);
}

/* Lets the last group to finish a part of a row merge all the parts. It merges them in a fixed order, so the result
 * does not depend on which group that is. */
static void write_finish(weft_emitter *emitter) {
    const weft_gpu_variant *partial = emitter->variant;
    weft_gpu_variant finish = *partial;
    finish.phase = WEFT_GPU_FINISH;
    finish.lanes = finish.span = 1;
    int groups = WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_ROW_GROUPS);
    fprintf(emitter->out, "LASTING u32 arrivals[%d];\n", WEFT_GPU_FINISHED_ROWS);
    fprintf(emitter->out, "if (arrives_last(arrivals + (group - part * AT(%d)), (u32)WORD(%d))) {\n", groups,
            WEFT_EMIT_WORD(emitter, .kind = WEFT_GPU_PARTS));
    emitter->variant = &finish;
    write_body(emitter, 0);
    emitter->variant = partial;
    fputs("}\n", emitter->out);
}

static void write_storage(weft_emitter *emitter) {
    const weft_outline *outline = emitter->outline;
    const weft_gpu_variant *variant = emitter->variant;
    bool exchanges = false;
    for (int loop = 1; variant->fold_threads > 1 && loop < outline->loop_count; loop++)
        for (int id = next_reduce(emitter, loop, 0); id >= 0 && is_shared(emitter, loop);
             id = next_reduce(emitter, loop, id + 1)) {
            fprintf(emitter->out, "%sTotal%d of%d[GROUP_SIZE * %d]; ", exchanges ? "" : "SHARED union { ", id, id,
                    result_lanes(emitter, id));
            exchanges = true;
        }
    fputs(exchanges ? "} exchange;\n" : "", emitter->out);
    for (int i = 0; i < outline->operand_count; i++)
        if (weft_gpu_access_of(variant, i)->common_load == i + 1)
            fprintf(emitter->out, "%s kept%d[%d][LANES];\n",
                    weft_scalar_type_name(instruction_at(emitter, outline->accesses[i])->dtype), i, variant->trips);
}

void weft_emit_piece(weft_emitter *emitter) {
    const weft_gpu_variant *variant = emitter->variant;
    fprintf(emitter->out, "#define LANES %d\n#define SPAN %d\n", variant->lanes, variant->span);
    weft_emit_find_varying(emitter);
    weft_gpu_find_nan_rules(emitter->outline, emitter->nan_rules);
    write_storage(emitter);
    write_row(emitter);
    write_body(emitter, 0);
    if (variant->finishes)
        write_finish(emitter);
    fputs("#undef LANES\n#undef SPAN\n", emitter->out);
}
