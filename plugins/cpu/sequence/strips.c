#include "plugins/cpu/sequence/strips.h"

#include <stdlib.h>

static cpu_access access_of(const cpu_strip *strip, const weft_operand *operand, int code) {
    if (code == WEFT_CODE_GATHER)
        return (cpu_access){.high = operand->length - 1};
    int64_t step = operand->strides[0], start = operand->offset + strip->first * step, below = 0, above = 0;
    for (uint32_t axis = 1; axis < strip->launch->axis_count; axis++)
        *(operand->strides[axis] < 0 ? &below : &above) += operand->strides[axis] * (strip->launch->extents[axis] - 1);
    for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++) {
        if (seam->axis != 0)
            *(seam->jump < 0 ? &below : &above) += seam->jump;
        else if (seam->from <= strip->first)
            start += seam->jump;
    }
    below += step < 0 ? step * (strip->count - 1) : 0;
    return (cpu_access){0, code == WEFT_CODE_STORE, start + below, start + above, step < 0 ? 0 : step};
}

/* The loads of a stencil are near each other, and become one access. Those across a seam are far, and stay apart. */
static void add_access(cpu_strip *strip, cpu_access access) {
    for (cpu_access *known = strip->accesses; known < strip->accesses + strip->access_count; known++) {
        int64_t slack = 2 * access.step;
        if (known->buffer == access.buffer && known->writes == access.writes && known->step == access.step &&
            access.low <= known->high + slack && known->low <= access.high + slack) {
            known->low = weft_least(known->low, access.low);
            known->high = weft_most(known->high, access.high);
            return;
        }
    }
    strip->accesses[strip->access_count++] = access;
}

/* A program ends in a store, so going backwards puts one first. */
static void find_accesses(cpu_strips *all, cpu_strip *strip, const weft_sequence *sequence) {
    const weft_outline *outline = strip->parts.kernel->outline;
    for (int i = outline->instruction_count - 1; i >= 0; i--) {
        const weft_instruction *instruction = &outline->instructions[i];
        const weft_operand *operand =
            weft_code_has_operand(instruction->code) ? &strip->launch->operands[instruction->slot] : NULL;
        int buffer = operand ? cpu_written_buffer(sequence, operand->buffer) : -1;
        if (buffer < 0)
            continue;
        cpu_access access = access_of(strip, operand, instruction->code);
        access.buffer = buffer;
        add_access(strip, access);
        all->lengths[buffer] = operand->length;
        all->element_bytes[buffer] = weft_dtypes[instruction->dtype].bytes;
    }
}

/* The first seam on axis 0 after `slab`, or the end of that axis. */
static int64_t next_seam(const weft_executable *kernel, const weft_launch *launch, int64_t slab) {
    int64_t next = launch->extents[0];
    for (const weft_operand *operand = launch->operands; operand < launch->operands + kernel->outline->operand_count;
         operand++)
        for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++)
            next = seam->axis == 0 && seam->from > slab ? weft_least(next, seam->from) : next;
    return next;
}

/* With no room for them yet, it only counts the strips. Returns the room needed for their accesses. */
static size_t list_strips(cpu_strips *all, cpu_access *accesses, const weft_queue *queue,
                          const weft_sequence *sequence) {
    size_t access_count = 0;
    all->count = 0;
    for (uint32_t step = 0; step < sequence->step_count; step++)
        for (uint32_t i = 0; i < sequence->steps[step].count; i++) {
            const weft_executable *kernel = sequence->steps[step].executables[i];
            const weft_launch *launch = sequence->steps[step].launches[i];
            for (int64_t first = 0, end; first < launch->extents[0]; first = end, all->count++) {
                end = next_seam(kernel, launch, first);
                if (accesses) {
                    cpu_strip *strip = &all->strips[all->count];
                    *strip = (cpu_strip){cpu_plan_parts(queue, kernel, launch),
                                         launch,
                                         .step = (int)step,
                                         .first = first,
                                         .count = end - first,
                                         .slab_size = weft_loop_size(launch, 0) / launch->extents[0],
                                         .accesses = accesses + access_count};
                    find_accesses(all, strip, sequence);
                }
                access_count += (size_t)kernel->outline->operand_count;
            }
        }
    return access_count;
}

bool cpu_find_strips(cpu_strips *all, const weft_queue *queue, const weft_sequence *sequence) {
    *all = (cpu_strips){.buffer_count = (int)sequence->written_count};
    size_t access_count = list_strips(all, NULL, queue, sequence);
    all->strips = malloc((size_t)all->count * sizeof(cpu_strip) + (access_count + 1) * sizeof(cpu_access));
    if (all->strips)
        list_strips(all, (cpu_access *)(all->strips + all->count), queue, sequence);
    return all->strips != NULL;
}

/* How many slabs have `start` + slab * `step` below `limit`. */
static int64_t count_below(int64_t start, int64_t step, int64_t limit, int64_t count) {
    return limit <= start ? 0 : start + step * (count - 1) < limit ? count : weft_divide_up(limit - start, step);
}

static int64_t place_at(const cpu_strips *all, int buffer, double share) {
    return (int64_t)(share * (double)all->lengths[buffer]);
}

int64_t cpu_slabs_before(const cpu_strips *all, const cpu_strip *strip, double share) {
    const cpu_access *store = strip->accesses;
    return share >= 1 ? strip->count
                      : count_below(store->low, store->step, place_at(all, store->buffer, share), strip->count);
}

void cpu_clear_all(cpu_clearance *free, const cpu_strips *all) {
    for (int buffer = 0; buffer < all->buffer_count; buffer++)
        free->reads[buffer] = free->writes[buffer] = (cpu_span){INT64_MIN, INT64_MAX};
}

cpu_span cpu_cleared_slabs(const cpu_clearance *free, const cpu_strip *strip, cpu_span slabs) {
    for (const cpu_access *access = strip->accesses; access < strip->accesses + strip->access_count; access++) {
        cpu_span room = free->writes[access->buffer], unread = free->reads[access->buffer];
        if (access->writes)
            room = (cpu_span){weft_most(room.first, unread.first), weft_least(room.end, unread.end)};
        slabs.first = weft_most(slabs.first, count_below(access->low, access->step, room.first, strip->count));
        slabs.end = weft_least(slabs.end, count_below(access->high, access->step, room.end, strip->count));
    }
    return slabs;
}

void cpu_keep_clear_of(cpu_clearance *free, const cpu_strips *all, const cpu_strip *strip, cpu_span slabs,
                       double share) {
    for (const cpu_access *access = strip->accesses;
         slabs.first < slabs.end && access < strip->accesses + strip->access_count; access++) {
        cpu_span *room = &(access->writes ? free->writes : free->reads)[access->buffer];
        int64_t low = access->low + access->step * slabs.first, high = access->high + access->step * (slabs.end - 1);
        int64_t centre = place_at(all, access->buffer, share);
        if (high >= centre)
            room->end = weft_least(room->end, low);
        else
            room->first = weft_most(room->first, high + 1);
    }
}
