/* The launch planner. Its choices depend on the program, the layout and the device alone, so sums are reproducible. */
#include "kernels/gpu/variant.h"

#include "kernels/subexpression.h"
#include <stdlib.h>
#include <string.h>

enum {
    /* Below this many elements launch overhead dominates, so a few plain variants serve. */
    SMALL_WORK = 16384,
    LARGE_WORK = 1 << 22, /* fills the device many times over */
    LONG_ROW = 2048,
    SHORT_LOOP = 16,
    WARP = 32,
    PACK_BYTES = 16,
    SECTOR_BYTES = 32,       /* the least that a GPU reads from its cache at a time */
    LEAST_STEPS = 4,         /* of a loop, that are worth a thread */
    MOST_UNSPLIT_STEPS = 12, /* which a thread does in about the time of a launch */
    MOST_LANES = 8,
    MOST_TRIPS = 8,
    KEPT_BYTES = 256,     /* of registers, for loads that a later loop repeats */
    UNROLLED_COST = 2048, /* additions that a loop may be unrolled to */
    LANES_COST = 1024,
    THREADS_PER_UNIT = 1024,
    GROUPS_PER_UNIT = 8, /* as many as run at once */
    COSTLY_WAVES = 4,
    LONG_PART = 64 /* steps of a thread, beside which the merging of its totals is negligible */
};

static const int64_t NARROW_LIMIT = (int64_t)1 << 30; /* seams let a position pass twice its buffer's length */

int64_t weft_gpu_axis_steps(const weft_gpu_layout *layout, int loop, int axis) {
    const weft_gpu_variant *variant = &layout->variant;
    int64_t steps = layout->launch->extents[axis];
    if (axis == variant->transposed_axis)
        return weft_divide_up(steps, weft_most(variant->group_size / WEFT_GPU_TILE_WIDTH, 1));
    if (axis != weft_inner_axis(layout->launch, loop))
        return steps;
    if (weft_gpu_has_lanes(variant, layout->outline, loop))
        steps = weft_divide_up(steps, (int64_t)variant->span * variant->lanes) * variant->span;
    return loop == 0 && variant->transposed_axis >= 0 ? weft_divide_up(steps, WEFT_GPU_TILE_WIDTH) : steps;
}

int64_t weft_gpu_steps_of(const weft_gpu_layout *layout, int loop) {
    int64_t steps = 1;
    for (int axis = (int)layout->launch->first_axis[loop]; axis <= weft_inner_axis(layout->launch, loop); axis++)
        steps *= weft_gpu_axis_steps(layout, loop, axis);
    return steps;
}

int64_t weft_gpu_row_groups(const weft_gpu_layout *layout) {
    const weft_gpu_variant *variant = &layout->variant;
    int64_t steps = weft_gpu_steps_of(layout, 0);
    return variant->transposed_axis >= 0 ? steps : weft_divide_up(steps, variant->group_size / variant->fold_threads);
}

int64_t weft_gpu_part_steps(const weft_gpu_layout *layout, int loop) {
    int64_t threads = layout->variant.fold_threads;
    return weft_divide_up(weft_gpu_steps_of(layout, loop), layout->parts * threads) * threads;
}

int64_t weft_gpu_exchange_bytes(const weft_gpu_layout *layout) {
    const weft_gpu_variant *variant = &layout->variant;
    int64_t totals = variant->fold_threads == 1 ? 0 : variant->group_size * (variant->along ? 1 : variant->lanes);
    return totals ? totals * weft_widest_total(layout->outline) : 0;
}

static const weft_instruction *access_instruction(const weft_gpu_layout *layout, int operand) {
    return &layout->outline->instructions[layout->outline->accesses[operand]];
}

static int element_bytes(const weft_gpu_layout *layout, int operand) {
    return weft_dtypes[access_instruction(layout, operand)->dtype].bytes;
}

static bool is_streamed(const weft_gpu_layout *layout, int operand) {
    int code = access_instruction(layout, operand)->code;
    return code == WEFT_CODE_LOAD || code == WEFT_CODE_STORE;
}

/* The most iterations that any loop makes. */
static double most_iterations(const weft_outline *outline, const weft_launch *launch) {
    double iterations[WEFT_OUTLINE_LOOPS], most = 0;
    for (int loop = 0; loop < outline->loop_count; loop++) {
        iterations[loop] = (double)weft_loop_size(launch, loop) * (loop ? iterations[outline->loops[loop].parent] : 1);
        most = iterations[loop] > most ? iterations[loop] : most;
    }
    return most;
}

/* Records each operand's kinds of stride and its seams in the variant. */
static void describe(weft_gpu_layout *layout) {
    const weft_outline *outline = layout->outline;
    const weft_launch *launch = layout->launch;
    weft_gpu_variant *variant = &layout->variant;
    bool inner[WEFT_OUTLINE_AXES] = {false};
    for (int loop = 0; loop < outline->loop_count; loop++) {
        variant->first_axis[loop + 1] = (uint8_t)launch->first_axis[loop + 1];
        variant->narrow &= weft_loop_size(launch, loop) < NARROW_LIMIT;
        inner[weft_inner_axis(launch, loop)] = true;
    }
    for (int i = 0; i < outline->operand_count; i++) {
        const weft_operand *operand = &launch->operands[i];
        weft_gpu_access *access = weft_gpu_access_of(variant, i);
        memset(access, 0, sizeof *access + variant->axis_count);
        variant->narrow &= operand->length < NARROW_LIMIT;
        for (int axis = 0; axis < variant->axis_count; axis++)
            access->axes[axis].stride = operand->strides[axis] == 0                  ? WEFT_GPU_BROADCAST
                                        : operand->strides[axis] == 1 && inner[axis] ? WEFT_GPU_UNIT
                                                                                     : WEFT_GPU_STRIDED;
        for (int64_t seam = 0; seam < operand->seam_count; seam++)
            access->axes[operand->seams[seam].axis].seams++;
    }
}

/* Whether neighbouring threads should take neighbouring steps of the loops, rather than neighbouring rows. */
static bool runs_along(const weft_gpu_layout *layout) {
    const weft_launch *launch = layout->launch;
    int across = weft_inner_axis(launch, 0);
    int64_t largest = 0;
    bool verdict = weft_loop_size(launch, 0) < WARP;
    for (int i = 0; i < layout->outline->operand_count; i++) {
        const weft_operand *operand = &launch->operands[i];
        int along = weft_inner_axis(launch, weft_outer_loop(layout->outline, access_instruction(layout, i)->loop));
        if (is_streamed(layout, i) && along != across && operand->strides[across] != 0 &&
            operand->strides[along] != 0 && operand->length > largest) {
            largest = operand->length;
            verdict = llabs(operand->strides[along]) < llabs(operand->strides[across]);
        }
    }
    return verdict;
}

static void fix_short_loops(weft_gpu_layout *layout, int longest) {
    const weft_outline *outline = layout->outline;
    const weft_launch *launch = layout->launch;
    bool all_short = weft_loop_size(launch, longest) <= SHORT_LOOP && !layout->variant.along;
    for (int loop = 1; loop < outline->loop_count; loop++) {
        int64_t size = weft_loop_size(launch, loop);
        /* A short stage beside a long one stays shared, or every thread of the row would repeat its stores. */
        bool own = outline->loops[loop].parent != 0 || all_short;
        if (own && size <= SHORT_LOOP && size == launch->extents[weft_inner_axis(launch, loop)] &&
            outline->loops[loop].is_leaf && size * outline->loops[loop].cost <= UNROLLED_COST / 4)
            layout->variant.fixed[loop] = (uint8_t)size;
    }
}

/* The axis on which the lanes of an operand would lie. */
static int lane_axis(const weft_gpu_layout *layout, int operand) {
    int loop = layout->variant.along ? weft_outer_loop(layout->outline, access_instruction(layout, operand)->loop) : 0;
    return layout->variant.along && loop == 0 ? -1 : weft_inner_axis(layout->launch, loop);
}

static bool moves_with_lanes(const weft_gpu_layout *layout, int operand) {
    int axis = lane_axis(layout, operand);
    return axis >= 0 && is_streamed(layout, operand) && layout->launch->operands[operand].strides[axis] != 0;
}

static bool can_pack(const weft_gpu *gpu, const weft_gpu_layout *layout, int index, int lanes) {
    const weft_operand *operand = &layout->launch->operands[index];
    int axis = lane_axis(layout, index);
    int64_t bits = operand->offset;
    for (int other = 0; other < layout->variant.axis_count; other++)
        bits |= other == axis ? 0 : operand->strides[other];
    for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++)
        bits |= seam->jump | (seam->axis == axis ? seam->from : 0);
    return operand->strides[axis] == 1 && (bits & (lanes - 1)) == 0 &&
           lanes * element_bytes(layout, index) <= PACK_BYTES &&
           (gpu->is_looking_ahead || gpu->driver->aligned(operand->buffer));
}

/* The size of the widest type that the inner loops load or store along the lanes, or 0. */
static int widest_lane_bytes(const weft_gpu_layout *layout) {
    const weft_outline *outline = layout->outline;
    int widest = 0;
    for (int i = 0; i < outline->operand_count; i++)
        if (moves_with_lanes(layout, i) && (outline->loop_count == 1 || access_instruction(layout, i)->loop != 0))
            widest = (int)weft_most(widest, element_bytes(layout, i));
    return widest;
}

/* As many lanes as fill a 16-byte access of that type. */
static int wanted_lanes(const weft_gpu_layout *layout) {
    const weft_outline *outline = layout->outline;
    int widest = widest_lane_bytes(layout);
    /* Across rows, the totals of every lane need shared memory. */
    int most = outline->loop_count > 1 && !layout->variant.along ? MOST_LANES / 2 : MOST_LANES;
    int lanes = widest ? (int)weft_least(PACK_BYTES / widest, most) : 1;
    while (lanes > 1 && lanes * outline->loops[0].cost > LANES_COST)
        lanes /= 2;
    return lanes;
}

static void choose_lanes(const weft_gpu *gpu, weft_gpu_layout *layout, int longest) {
    const weft_outline *outline = layout->outline;
    const weft_launch *launch = layout->launch;
    weft_gpu_variant *variant = &layout->variant;
    int lanes = wanted_lanes(layout), balance = 0;
    if (lanes == 1)
        return;
    variant->lanes = (uint8_t)lanes;
    bool divides = true;
    for (int loop = 0; loop < outline->loop_count; loop++)
        divides &=
            !weft_gpu_has_lanes(variant, outline, loop) || launch->extents[weft_inner_axis(launch, loop)] % lanes == 0;
    /* A contiguous operand that cannot be packed is read far better by interleaved threads. */
    for (int i = 0; divides && i < outline->operand_count; i++)
        if (moves_with_lanes(layout, i)) {
            bool packed = weft_gpu_access_of(variant, i)->packed = can_pack(gpu, layout, i, lanes);
            balance += packed ? 1 : llabs(launch->operands[i].strides[lane_axis(layout, i)]) == 1 ? -1 : 0;
        }
    if (balance > 0)
        return;
    for (int i = 0; i < outline->operand_count; i++)
        weft_gpu_access_of(variant, i)->packed = false;
    int span = variant->transposed_axis >= 0 ? WEFT_GPU_TILE_WIDTH : WARP;
    int64_t extent = launch->extents[weft_inner_axis(launch, variant->along ? longest : 0)];
    /* Interleaving rounds each pass along the axis up to whole warps. */
    for (int loop = 1; loop < outline->loop_count; loop++)
        if (weft_gpu_has_lanes(variant, outline, loop) && (int)launch->first_axis[loop] < weft_inner_axis(launch, loop))
            extent = weft_least(extent, launch->extents[weft_inner_axis(launch, loop)]);
    if (!gpu->is_processor && extent >= (int64_t)2 * span * lanes)
        variant->span = (uint8_t)span;
    else
        variant->lanes = 1;
    /* The loads of a stencil overlap, so a thread needs more of them in flight to keep the memory busy. */
    if (variant->span == WARP && outline->loop_count == 1 && weft_gpu_loop_is_cheap(outline, 0) && extent >= LONG_ROW &&
        weft_loop_size(launch, 0) >= LARGE_WORK)
        variant->lanes = (uint8_t)weft_least(2 * (int64_t)lanes, MOST_LANES);
}

/* The fewest threads, a power of four, that leave each no more than `most` of the steps. */
static uint16_t threads_for(const weft_gpu_variant *variant, int64_t steps, int64_t most) {
    int64_t threads = 1;
    while (threads < variant->group_size && steps > most * threads)
        threads *= 4;
    return (uint16_t)weft_least(threads, variant->group_size);
}

/* Whether the stages only reduce, so that nothing but their loads needs to be contiguous. */
static bool only_reduces(const weft_outline *outline) { return outline->splittable && !outline->stores_in_stage; }

static void share_rows(const weft_gpu *gpu, weft_gpu_layout *layout, int longest) {
    weft_gpu_variant *variant = &layout->variant;
    int64_t rows = weft_gpu_steps_of(layout, 0), steps = weft_gpu_steps_of(layout, longest);
    int64_t wanted = weft_divide_up((int64_t)gpu->compute_units * THREADS_PER_UNIT, rows);
    if (variant->along) {
        /* Stores from one thread for each row would fill half of a memory sector at a time. */
        if (!only_reduces(layout->outline))
            wanted = weft_most(wanted, 4);
        variant->fold_threads = (uint16_t)weft_most(threads_for(variant, steps, MOST_TRIPS),
                                                    threads_for(variant, weft_least(wanted, steps / 2), 1));
    } else if (wanted > 1 && steps > SHORT_LOOP) {
        int64_t side_by_side = rows > WARP / 2 ? WARP : threads_for(variant, rows, 1);
        variant->fold_threads = (uint16_t)weft_most(variant->group_size / side_by_side, 1);
    }
}

/* Splitting a sum down the columns takes a second kernel, which costs a small launch as much again. Such a launch can
 * fill the device with narrow groups instead, in which more threads share each column. Returns whether it does. */
static bool narrow_groups(const weft_gpu *gpu, weft_gpu_layout *layout, int longest) {
    weft_gpu_variant *variant = &layout->variant;
    if (variant->along || variant->fold_threads == 1)
        return false;
    int64_t rows = weft_gpu_steps_of(layout, 0), steps = weft_gpu_steps_of(layout, longest),
            threads = variant->fold_threads;
    int64_t least_width = weft_divide_up(SECTOR_BYTES, variant->lanes * weft_most(widest_lane_bytes(layout), 1));
    while (variant->group_size / threads >= 2 * least_width && steps >= 2 * threads * LEAST_STEPS &&
           4 * rows * threads < (int64_t)3 * gpu->compute_units * variant->group_size)
        threads *= 2;
    if (steps > threads * MOST_UNSPLIT_STEPS)
        return false;
    variant->fold_threads = (uint16_t)threads;
    return true;
}

static void split_rows(const weft_gpu *gpu, weft_gpu_layout *layout, int longest) {
    weft_gpu_variant *variant = &layout->variant;
    int64_t groups = weft_gpu_row_groups(layout), steps = weft_gpu_steps_of(layout, longest);
    int64_t least_steps = gpu->is_processor ? 1024 : LEAST_STEPS;
    /* A costly loop needs so many registers that fewer groups run at once. The last of a few long ones would then leave
     * much of the device idle. */
    int64_t waves = gpu->is_processor || weft_gpu_loop_is_cheap(layout->outline, longest) ? 1 : COSTLY_WAVES;
    int64_t parts = weft_least((int64_t)gpu->compute_units * GROUPS_PER_UNIT / groups,
                               steps / (variant->fold_threads * least_steps));
    /* Short loops may be fixed, and a fixed loop has no parts. */
    if (!layout->outline->splittable || parts < 4 || weft_loop_size(layout->launch, longest) <= SHORT_LOOP)
        return;
    layout->parts = weft_most(parts, weft_least(parts * waves, steps / (variant->fold_threads * LONG_PART)));
    layout->parts = weft_divide_up(steps, weft_gpu_part_steps(layout, longest));
    variant->phase = WEFT_GPU_PARTIAL;
    variant->finishes = gpu->has_sync_primitives && variant->along && variant->fold_threads == variant->group_size &&
                        groups <= WEFT_GPU_FINISHED_ROWS;
}

/* The stages of a softmax or a layer norm all load the same row. If it fits in the registers of the threads that
 * share it, the first stage keeps it there for the others. The stages are then fully unrolled, because registers
 * cannot be indexed at run time. */
static void keep_rows(weft_gpu_layout *layout, int longest) {
    const weft_outline *outline = layout->outline;
    const weft_launch *launch = layout->launch;
    weft_gpu_variant *variant = &layout->variant;
    int64_t trips = 1, needed = weft_divide_up(weft_gpu_steps_of(layout, longest), variant->fold_threads);
    while (trips < needed)
        trips *= 2;
    if (trips > MOST_TRIPS || trips * variant->lanes * outline->loops[0].cost > UNROLLED_COST)
        return;
    for (int loop = 1; loop < outline->loop_count; loop++)
        if (!outline->loops[loop].is_leaf ||
            launch->extents[weft_inner_axis(launch, loop)] != weft_loop_size(launch, longest))
            return;
    int64_t room = KEPT_BYTES;
    for (int first = 0; first < outline->operand_count; first++) {
        int64_t bytes = trips * variant->lanes * weft_most(element_bytes(layout, first), 4);
        weft_gpu_access *kept = weft_gpu_access_of(variant, first);
        if (kept->common_load || bytes > room)
            continue;
        for (int second = 0; second < outline->operand_count; second++)
            if (!weft_gpu_access_of(variant, second)->common_load &&
                weft_recomputes(outline, launch, outline->accesses[first], outline->accesses[second]))
                weft_gpu_access_of(variant, second)->common_load = kept->common_load = (uint8_t)(first + 1);
        if (kept->common_load) {
            room -= bytes;
            variant->trips = (uint8_t)trips;
        }
    }
}

void weft_gpu_lay_out_plainly(const weft_gpu *gpu, const weft_outline *outline, const weft_launch *launch,
                              weft_gpu_layout *layout) {
    weft_gpu_variant *variant = &layout->variant;
    layout->outline = outline;
    layout->launch = launch;
    layout->parts = 1;
    layout->first_group = 0;
    memset(variant, 0, offsetof(weft_gpu_variant, operands));
    variant->group_size = (uint16_t)gpu->group_size;
    variant->fold_threads = variant->lanes = variant->span = 1;
    variant->narrow = true;
    variant->transposed_axis = -1;
    variant->axis_count = (uint8_t)launch->axis_count;
    describe(layout);
}

void weft_gpu_lay_out(const weft_gpu *gpu, const weft_outline *outline, const weft_launch *launch,
                      weft_gpu_layout *layout) {
    weft_gpu_variant *variant = &layout->variant;
    weft_gpu_lay_out_plainly(gpu, outline, launch, layout);
    bool small = most_iterations(outline, launch) < SMALL_WORK;
    int longest = weft_longest_loop(outline, launch);
    int64_t length = longest ? weft_loop_size(launch, longest) : 0;
    if (small) {
        if (length > WARP && !gpu->is_processor)
            variant->fold_threads = (uint16_t)weft_least(length > WARP * SHORT_LOOP ? 256 : 16, gpu->group_size);
        variant->along = variant->fold_threads > 1;
        return;
    }
    if (longest) {
        /* A thread that has a short row to itself loads it well enough, but the stores of its warp are strided. */
        bool is_shared = length > SHORT_LOOP || length % 4 == 0 || (length > 4 && !only_reduces(outline));
        variant->along = is_shared && runs_along(layout);
        fix_short_loops(layout, longest);
    } else if (gpu->group_size >= 2 * WEFT_GPU_TILE_WIDTH) {
        variant->transposed_axis = (int8_t)weft_transposed_axis(outline, launch);
    }
    choose_lanes(gpu, layout, longest);
    if (!longest)
        return;
    if (!gpu->is_processor)
        share_rows(gpu, layout, longest);
    else if (weft_gpu_row_groups(layout) < (int64_t)gpu->compute_units * GROUPS_PER_UNIT)
        variant->group_size = 1;
    if (gpu->is_processor || !narrow_groups(gpu, layout, longest))
        split_rows(gpu, layout, longest);
    if (variant->along && variant->phase == WEFT_GPU_WHOLE && !gpu->is_processor)
        keep_rows(layout, longest);
}

void weft_gpu_lay_out_finish(const weft_gpu *gpu, weft_gpu_layout *layout) {
    weft_gpu_variant *variant = &layout->variant;
    variant->phase = WEFT_GPU_FINISH;
    variant->lanes = variant->span = 1;
    if (!variant->finishes) {
        variant->along = false;
        variant->fold_threads = gpu->is_processor ? 1 : threads_for(variant, layout->parts, 4);
    }
    for (int i = 0; i < layout->outline->operand_count; i++)
        weft_gpu_access_of(variant, i)->packed = false;
}
