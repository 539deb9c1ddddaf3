/* Register allocation for chains. A source that loses its register is loaded again. A paired chain may also spill
 * other values to the stack; any other that needs too many registers is cut shorter by the caller. */
#include "plugins/cpu/chain/steps.h"

#include <string.h>

typedef struct assignment {
    cpu_steps *list;
    int now;
    const cpu_step *step; /* number `now` */
    bool out_of_vectors;  /* no register was free for some step */
    int16_t holders[CPU_VECTORS];
    int16_t last_uses[CPU_MOST_STEPS];
} assignment;

/* Whether the value can be had from memory. */
static bool is_source(const assignment *work, int value) {
    return work->list->steps[value].kind <= CPU_LAST_SOURCE || work->list->spill_slots[value] != CPU_NONE;
}

static int vector_count(const cpu_steps *list) {
    return list->paired ? list->target->vectors / 2 : list->target->vectors;
}

static bool is_operand(const assignment *work, int value) {
    const int16_t *args = work->step->args;
    return args[0] == value || args[1] == value || args[2] == value;
}

static int vector_of(const assignment *work, int value) {
    for (int vector = 0; vector < CPU_VECTORS; vector++)
        if (work->holders[vector] == value)
            return vector;
    return CPU_NONE;
}

static int next_use(const assignment *work, int value) {
    int use = work->now;
    for (const cpu_step *step = work->step; step->args[0] != value && step->args[1] != value && step->args[2] != value;
         step++)
        use++;
    return use;
}

/* Saves the value that is needed last, and returns its register. */
static int spill(assignment *work) {
    cpu_steps *list = work->list;
    if (!list->paired || list->spill_count == CPU_MOST_SPILLS)
        return CPU_NONE;
    int taken = 0;
    for (int vector = 1; vector < vector_count(work->list); vector++)
        if (next_use(work, work->holders[vector]) > next_use(work, work->holders[taken]))
            taken = vector;
    list->spill_slots[work->holders[taken]] = (int8_t)list->spill_count++;
    list->instructions[list->instruction_count++] =
        (cpu_instruction){CPU_WRITE, 0, (int8_t)taken, CPU_NONE, CPU_NONE, CPU_NONE, work->holders[taken]};
    return taken;
}

/* Picks a register for `value`: one whose value is dead, or else the one with the source whose last use is furthest
 * away. If `may_be_operand`, it may be a register that the current step reads. */
static int take_vector(assignment *work, int value, bool may_be_operand) {
    int taken = CPU_NONE;
    for (int vector = 0; vector < vector_count(work->list); vector++) {
        int held = work->holders[vector];
        if (held == CPU_NONE || work->last_uses[held] < work->now + may_be_operand) {
            taken = vector;
            break;
        }
        if (is_source(work, held) && (may_be_operand || !is_operand(work, held)) &&
            (taken == CPU_NONE || work->last_uses[held] > work->last_uses[work->holders[taken]]))
            taken = vector;
    }
    taken = taken == CPU_NONE ? spill(work) : taken;
    work->out_of_vectors |= taken == CPU_NONE;
    taken = taken == CPU_NONE ? 0 : taken;
    work->holders[taken] = (int16_t)value;
    return taken;
}

static cpu_instruction instruction_on(const assignment *work, cpu_step_kind kind, int first, int last) {
    int vector = last == CPU_NONE ? CPU_NONE : vector_of(work, last);
    return (cpu_instruction){.kind = kind,
                             .detail = (uint8_t)work->step->detail,
                             .first = (int8_t)first,
                             .last = (int8_t)vector,
                             .mask = CPU_NONE,
                             .source = (int16_t)(vector == CPU_NONE ? last : CPU_NONE)};
}

static void emit(assignment *work, cpu_instruction instruction, int to) {
    instruction.to = (int8_t)to;
    work->list->instructions[work->list->instruction_count++] = instruction;
}

/* Copies `value` into another register, and records that register as holding the step `as`. */
static int copy(assignment *work, int value, int as) {
    cpu_instruction move = instruction_on(work, CPU_MOVE, CPU_NONE, value);
    int vector = take_vector(work, as, false);
    emit(work, move, vector);
    return vector;
}

static int fetch(assignment *work, int value) {
    int vector = vector_of(work, value);
    return vector == CPU_NONE ? copy(work, value, value) : vector;
}

static bool dies_in_vector(const assignment *work, int value) {
    return work->last_uses[value] == work->now && vector_of(work, value) != CPU_NONE;
}

/* The processor's instruction overwrites the addend, or on some targets a factor. */
static void assign_fma(assignment *work, int a, int b, int c) {
    bool swapped = !dies_in_vector(work, a) && (dies_in_vector(work, b) || vector_of(work, a) == CPU_NONE);
    int factor = swapped ? b : a, other = swapped ? a : b, to;
    if (work->list->target->fma_replaces_factor && dies_in_vector(work, factor)) {
        to = vector_of(work, factor);
        if (vector_of(work, c) == CPU_NONE)
            emit(work, instruction_on(work, CPU_FMA, fetch(work, other), c), to);
        else
            emit(work, instruction_on(work, CPU_FMA_SWAPPED, vector_of(work, c), other), to);
    } else {
        int first = fetch(work, factor);
        to = dies_in_vector(work, c) ? vector_of(work, c) : copy(work, c, work->now);
        emit(work, instruction_on(work, CPU_FMA_ONTO, first, other), to);
    }
    work->holders[to] = (int16_t)work->now;
}

static void assign(assignment *work) {
    const cpu_step *step = work->step;
    int a = step->args[0], b = step->args[1], c = step->args[2];
    /* A stream that a later step reads too is loaded into a register, which saves computing its address again. */
    for (int arg = 0; arg < 3 && step->args[arg] != CPU_NONE; arg++)
        if (work->list->steps[step->args[arg]].kind == CPU_READ &&
            (work->last_uses[step->args[arg]] > work->now || !(work->list->target->reading_kinds >> step->kind & 1)))
            fetch(work, step->args[arg]);
    cpu_instruction instruction;
    switch (step->kind) {
    case CPU_FMA: assign_fma(work, a, b, c); return;
    case CPU_WRITE:
    case CPU_WRITE_RESULT:
    case CPU_WRITE_WORDS:
    case CPU_WRITE_F16:
    case CPU_WRITE_BYTES: emit(work, instruction_on(work, step->kind, CPU_NONE, work->now), fetch(work, a)); return;
    case CPU_READ_WORDS:
    case CPU_READ_F16:
    case CPU_READ_BYTES: instruction = instruction_on(work, step->kind, CPU_NONE, work->now); break;
    case CPU_SELECT: {
        int mask = fetch(work, a);
        instruction = instruction_on(work, step->kind, fetch(work, c), b);
        instruction.mask = (int8_t)mask;
        break;
    }
    default: {
        int first = fetch(work, a);
        instruction =
            b == CPU_NONE ? instruction_on(work, step->kind, CPU_NONE, a) : instruction_on(work, step->kind, first, b);
    }
    }
    emit(work, instruction, take_vector(work, work->now, true));
}

static int assign_all(cpu_steps *list, bool paired) {
    list->paired = paired;
    list->spill_count = 0;
    memset(list->spill_slots, CPU_NONE, (size_t)list->count);
    assignment work = {.list = list};
    memset(work.holders, CPU_NONE, sizeof work.holders);
    for (int i = 0; i < list->count; i++) {
        work.last_uses[i] = (int16_t)i;
        for (int arg = 0; arg < 3 && list->steps[i].args[arg] != CPU_NONE; arg++)
            work.last_uses[list->steps[i].args[arg]] = (int16_t)i;
    }
    list->instruction_count = 0;
    for (int i = 0; i < list->count; i++) {
        work.now = i;
        work.step = &list->steps[i];
        if (work.step->kind > CPU_LAST_SOURCE)
            assign(&work);
        if (work.out_of_vectors)
            return i;
    }
    return list->count;
}

int cpu_assign_vectors(cpu_steps *list) { return assign_all(list, false); }

/* The instructions of the paired list, or -1 if it spills too much. */
static int try_pairing(cpu_steps *list, int computed) {
    enum { STEPS_FOR_A_SPILL = 6 };
    bool fits = assign_all(list, true) == list->count && list->spill_count * STEPS_FOR_A_SPILL <= computed;
    return fits ? list->instruction_count : -1;
}

void cpu_pair_vectors(cpu_steps *list, bool for_rows) {
    enum { LONG_CHAIN = 24, STEPS_FOR_A_RELOAD = 12 };
    int computed = 0;
    for (int i = 0; i < list->count; i++) {
        if (cpu_narrow_bytes(list->steps[i].kind) && cpu_writes_lanes(list->steps[i].kind))
            return;
        computed += list->steps[i].kind > CPU_LAST_SOURCE;
    }
    if (computed < LONG_CHAIN && for_rows)
        return;
    int in_program_order = try_pairing(list, computed);
    /* The new order keeps more values live, so it may have to load its sources more often. */
    cpu_reorder_steps(list);
    int reordered = try_pairing(list, computed);
    if (reordered >= 0 && (in_program_order < 0 || (reordered - in_program_order) * STEPS_FOR_A_RELOAD <= computed))
        return;
    memcpy(list->steps, list->program_order, (size_t)list->count * sizeof *list->steps);
    assign_all(list, in_program_order >= 0);
}

void cpu_hoist_invariants(cpu_steps *list) {
    cpu_instruction *end = list->instructions + list->instruction_count;
    int free = 0;
    for (const cpu_instruction *instruction = list->instructions; instruction < end; instruction++)
        free = instruction->to >= free ? instruction->to + 1 : free;
    list->hoisted_count = 0;
    for (cpu_instruction *first = list->instructions; first < end && free < vector_count(list); first++) {
        int16_t source = first->source;
        if (source == CPU_NONE ||
            (list->steps[source].kind != CPU_CONSTANT && list->steps[source].kind != CPU_READ_UNIFORM))
            continue;
        list->hoisted[list->hoisted_count++] =
            (cpu_instruction){CPU_MOVE, 0, (int8_t)free, CPU_NONE, CPU_NONE, CPU_NONE, source};
        for (cpu_instruction *reader = first; reader < end; reader++)
            if (reader->source == source) {
                reader->source = CPU_NONE;
                reader->last = (int8_t)free;
            }
        free++;
    }
    list->used_vectors = free;
}
