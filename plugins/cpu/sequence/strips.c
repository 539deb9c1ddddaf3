#include "plugins/cpu/sequence/strips.h"

#include <stdlib.h>

/* What an axis adds to an operand's position at one coordinate. */
static int64_t distance_at(const weft_operand *operand, int64_t axis, int64_t coordinate) {
    int64_t distance = coordinate * operand->strides[axis];
    for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++)
        distance += seam->axis == axis && seam->from <= coordinate ? seam->jump : 0;
    return distance;
}

/* The least and the most that it adds anywhere. Those lie at its ends, or beside a seam. */
static void add_reach(const weft_operand *operand, int64_t axis, int64_t extent, int64_t *below, int64_t *above) {
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (int64_t i = -1; i < operand->seam_count; i++) {
        if (i >= 0 &&
            (operand->seams[i].axis != axis || operand->seams[i].from <= 0 || operand->seams[i].from >= extent))
            continue;
        int64_t before = distance_at(operand, axis, (i < 0 ? extent : operand->seams[i].from) - 1);
        int64_t after = distance_at(operand, axis, i < 0 ? 0 : operand->seams[i].from);
        least = weft_least(least, weft_least(before, after));
        most = weft_most(most, weft_most(before, after));
    }
    *below += least;
    *above += most;
}

static cpu_access access_of(const cpu_strip *strip, const weft_operand *operand, int code) {
    if (code == WEFT_CODE_GATHER)
        return (cpu_access){.high = operand->length - 1};
    int64_t step = operand->strides[0], start = operand->offset + distance_at(operand, 0, strip->first), below = 0,
            above = 0;
    for (uint32_t axis = 1; axis < strip->launch->axis_count; axis++)
        add_reach(operand, axis, strip->launch->extents[axis], &below, &above);
    below += step < 0 ? step * (strip->count - 1) : 0;
    return (cpu_access){0, code == WEFT_CODE_STORE, start + below, start + above, step < 0 ? 0 : step};
}

/* The loads of a stencil are near each other, and become one access. Those across a seam are far, and stay apart. */
static void add_access(cpu_strip *strip, cpu_access access) {
    for (cpu_access *known = strip->accesses; known < strip->accesses + strip->access_count; known++) {
        int64_t slack = 2 * access.step;
        if (known->field == access.field && known->writes == access.writes && known->step == access.step &&
            access.low <= known->high + slack && known->low <= access.high + slack) {
            known->low = weft_least(known->low, access.low);
            known->high = weft_most(known->high, access.high);
            return;
        }
    }
    strip->accesses[strip->access_count++] = access;
}

/* Takes each buffer for one field. A program ends in a store, so going backwards puts one first. */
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
        access.field = buffer;
        strip->accesses[strip->access_count++] = access;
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

static int64_t last_element(const cpu_strip *strip, const cpu_access *access) {
    return access->high + access->step * (strip->count - 1);
}

/* How many fields a buffer holds, up to `most`. No strip's access may cross from one to the next, and the longest
 * access must cover most of one. */
static int count_fields(const cpu_strips *all, int buffer, int64_t longest, int most) {
    int64_t length = all->lengths[buffer];
    for (int64_t count = weft_least(length / longest, most); count > 1 && length / count < 2 * longest; count--) {
        bool fits = length % count == 0;
        for (const cpu_strip *strip = all->strips; fits && strip < all->strips + all->count; strip++)
            for (const cpu_access *access = strip->accesses; access < strip->accesses + strip->access_count; access++)
                fits &= access->field != buffer ||
                        access->low / (length / count) == last_element(strip, access) / (length / count);
        if (fits)
            return (int)count;
    }
    return 1;
}

/* The first field of a buffer keeps its number, and the others get new ones. */
static void split_buffer(cpu_strips *all, int buffer, int count) {
    int64_t length = all->lengths[buffer] /= count;
    for (cpu_strip *strip = all->strips; strip < all->strips + all->count; strip++)
        for (cpu_access *access = strip->accesses; access < strip->accesses + strip->access_count; access++) {
            int64_t part = access->field == buffer ? access->low / length : 0;
            access->field = part > 0 ? all->field_count + (int)part - 1 : access->field;
            access->low -= part * length;
            access->high -= part * length;
        }
    for (int part = 1; part < count; part++) {
        all->lengths[all->field_count] = length;
        all->element_bytes[all->field_count++] = all->element_bytes[buffer];
    }
}

static void find_fields(cpu_strips *all) {
    int64_t longest[CPU_MOST_FIELDS] = {0};
    for (const cpu_strip *strip = all->strips; strip < all->strips + all->count; strip++)
        for (const cpu_access *access = strip->accesses; access < strip->accesses + strip->access_count; access++)
            longest[access->field] = weft_most(longest[access->field], last_element(strip, access) - access->low + 1);
    for (int buffer = all->field_count - 1; buffer >= 0; buffer--) {
        int count =
            longest[buffer] ? count_fields(all, buffer, longest[buffer], CPU_MOST_FIELDS - all->field_count + 1) : 1;
        if (count > 1)
            split_buffer(all, buffer, count);
    }
}

bool cpu_find_strips(cpu_strips *all, const weft_queue *queue, const weft_sequence *sequence) {
    *all = (cpu_strips){.field_count = (int)sequence->written_count};
    size_t access_count = list_strips(all, NULL, queue, sequence);
    all->strips = malloc((size_t)all->count * sizeof(cpu_strip) + (access_count + 1) * sizeof(cpu_access));
    if (!all->strips)
        return false;
    list_strips(all, (cpu_access *)(all->strips + all->count), queue, sequence);
    find_fields(all);
    for (cpu_strip *strip = all->strips; strip < all->strips + all->count; strip++) {
        int count = strip->access_count;
        strip->access_count = 0;
        for (int i = 0; i < count; i++)
            add_access(strip, strip->accesses[i]);
    }
    return true;
}

/* How many slabs have `start` + slab * `step` below `limit`. */
static int64_t count_below(int64_t start, int64_t step, int64_t limit, int64_t count) {
    return limit <= start ? 0 : start + step * (count - 1) < limit ? count : weft_divide_up(limit - start, step);
}

static int64_t place_at(const cpu_strips *all, int field, double share) {
    return (int64_t)(share * (double)all->lengths[field]);
}

int64_t cpu_slabs_before(const cpu_strips *all, const cpu_strip *strip, double share) {
    const cpu_access *store = strip->accesses;
    return share >= 1 ? strip->count
                      : count_below(store->low, store->step, place_at(all, store->field, share), strip->count);
}

void cpu_clear_all(cpu_clearance *free, const cpu_strips *all) {
    for (int field = 0; field < all->field_count; field++)
        free->reads[field] = free->writes[field] = (cpu_span){INT64_MIN, INT64_MAX};
}

cpu_span cpu_cleared_slabs(const cpu_clearance *free, const cpu_strip *strip, cpu_span slabs) {
    for (const cpu_access *access = strip->accesses; access < strip->accesses + strip->access_count; access++) {
        cpu_span room = free->writes[access->field], unread = free->reads[access->field];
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
        cpu_span *room = &(access->writes ? free->writes : free->reads)[access->field];
        int64_t low = access->low + access->step * slabs.first, high = access->high + access->step * (slabs.end - 1);
        int64_t centre = place_at(all, access->field, share);
        if (high >= centre)
            room->end = weft_least(room->end, low);
        else
            room->first = weft_most(room->first, high + 1);
    }
}
