/* Finds a program's chains, and their inputs and outputs. */
#include "plugins/cpu/chain/chain.h"
#include "plugins/cpu/chain/lower.h"

#include <stdlib.h>

enum { MOST_MEMBERS = 256 };

typedef struct member {
    int value;
    int step, end; /* the step that yields its value, and the end of its steps */
    int last_reader;
    uint64_t needs;
} member;

typedef struct builder {
    const weft_executable *kernel;
    const weft_instruction *instructions;
    cpu_chain *chain;
    bool takes_integers;
    int count;
    member members[MOST_MEMBERS];
    int input_steps[CPU_CHAIN_INPUTS];
    cpu_steps list;
} builder;

/* Integers mostly serve as indices and counters among other work, where their chains would only cut those of the real
 * arithmetic short. So they join chains only in a program that can be chains of one lane size throughout. */
static bool is_all_chains(const weft_outline *outline) {
    int sizes = 0;
    for (const weft_instruction *own = outline->instructions; own < outline->instructions + outline->instruction_count;
         own++) {
        int size = own->arg_count > 0 && own->code != WEFT_CODE_STORE ? cpu_lane_size(outline, own) : CPU_ANY_SIZE;
        if (size == 0)
            return false;
        sizes |= size;
    }
    return outline->loop_count == 1 && (sizes & (4 | 8)) != (4 | 8);
}

static void begin(builder *work, const weft_executable *kernel, const cpu_target *target) {
    work->list.target = target;
    work->kernel = kernel;
    work->instructions = kernel->outline->instructions;
    work->takes_integers = is_all_chains(kernel->outline);
}

static int lane_size(const builder *work, const weft_instruction *instruction) {
    const weft_outline *outline = work->kernel->outline;
    return work->takes_integers || !cpu_is_on_integers(outline, instruction) ? cpu_lane_size(outline, instruction) : 0;
}

static const member *member_of(const builder *work, int value) {
    for (int i = 0; i < work->count; i++)
        if (work->members[i].value == value)
            return &work->members[i];
    return NULL;
}

static bool reads(const weft_instruction *instruction, int value) {
    for (int arg = 0; arg < instruction->arg_count; arg++)
        if (instruction->args[arg] == value)
            return true;
    return false;
}

/* Collects up to `most` members, starting at instruction `first`. Skips instructions that cannot join a chain, as
 * long as they read no member. */
static void gather_members(builder *work, int first, int most) {
    const weft_outline *outline = work->kernel->outline;
    int size = lane_size(work, &work->instructions[first]);
    work->list.doubles = size == sizeof(double);
    work->count = 0;
    for (int i = first; i < outline->instruction_count && work->count < most; i++) {
        const weft_instruction *instruction = &work->instructions[i];
        bool follows = false;
        for (int arg = 0; arg < instruction->arg_count; arg++)
            follows |= member_of(work, instruction->args[arg]) != NULL;
        int own_size = lane_size(work, instruction);
        if ((own_size == size || (own_size == CPU_ANY_SIZE && follows)) &&
            (instruction->loop != 0 || outline->in_epilogue[i] == outline->in_epilogue[first])) {
            work->members[work->count++].value = i;
            /* A common subexpression ends its chain, so that the whole chain can be skipped if the value was saved. */
            if (work->kernel->operations[i].is_recomputation)
                return;
        } else if (follows || own_size > CPU_ANY_SIZE || instruction->code == WEFT_CODE_LOOP ||
                   instruction->code == WEFT_CODE_END) {
            return; /* Chains do not interleave, so that each can rely on every value before it. */
        }
    }
}

/* The step that reads `value` from outside the chain; or CPU_NONE if inputs are too many. */
static int read_input(builder *work, member *reader, int value) {
    cpu_chain *chain = work->chain;
    int input = 0;
    while (input < chain->input_count && chain->inputs[input] != value)
        input++;
    if (input == CPU_CHAIN_INPUTS)
        return CPU_NONE;
    if (input == chain->input_count) {
        chain->inputs[chain->input_count++] = (uint16_t)value;
        work->input_steps[input] = cpu_lower_read(&work->list, input, &work->instructions[value]);
    }
    reader->needs |= (uint64_t)1 << input;
    return work->input_steps[input];
}

/* Writes a member's value out if anything beyond the chain reads it. False if outputs are too many. */
static bool add_output(builder *work, const member *self) {
    cpu_chain *chain = work->chain;
    const weft_instruction *instruction = &work->instructions[self->value];
    const cpu_operation *operation = &work->kernel->operations[self->value];
    int readers = 0;
    for (int i = chain->last + 1; i < work->kernel->outline->instruction_count; i++)
        readers += reads(&work->instructions[i], self->value);
    bool lasts = instruction->code == WEFT_CODE_REDUCE || operation->is_recomputed;
    if (readers == 0 && !lasts)
        return true;
    if (chain->output_count == CPU_CHAIN_OUTPUTS)
        return false;
    bool is_result = readers == 1 && operation->store && !lasts && operation->bytes >= sizeof(float);
    cpu_lower_write(&work->list, CPU_CHAIN_INPUTS + chain->output_count, instruction, self->step, is_result);
    chain->outputs[chain->output_count++] = (cpu_chain_output){(uint16_t)self->value, is_result, self->needs};
    return true;
}

/* A sum is just another addition, to an accumulator. */
static bool lower_member(builder *work, member *self) {
    const weft_instruction *instruction = &work->instructions[self->value];
    if (work->list.count + CPU_STEPS_OF_ONE > CPU_MOST_STEPS)
        return false;
    int args[3] = {CPU_NONE, CPU_NONE, CPU_NONE};
    self->needs = 0;
    for (int arg = 0; arg < instruction->arg_count + (instruction->code == WEFT_CODE_REDUCE); arg++) {
        int value = arg < instruction->arg_count ? instruction->args[arg] : self->value;
        const member *inside = value == self->value ? NULL : member_of(work, value);
        args[arg] = inside ? inside->step : read_input(work, self, value);
        if (args[arg] == CPU_NONE)
            return false;
        self->needs |= inside ? inside->needs : 0;
    }
    self->step = cpu_lower(&work->list, work->kernel->outline, instruction, args);
    bool fits = add_output(work, self);
    self->end = work->list.count;
    return fits;
}

/* Lowers the members to steps and instructions. Returns how many members fit; the lists are valid only if all do. */
static int lower(builder *work) {
    work->chain->last = work->members[work->count - 1].value;
    work->chain->input_count = work->chain->output_count = work->list.count = 0;
    int fitting = 0;
    for (; fitting < work->count; fitting++)
        if (!lower_member(work, &work->members[fitting]))
            return fitting;
    int steps = cpu_assign_vectors(&work->list);
    while (fitting > 1 && work->members[fitting - 1].end > steps)
        fitting--;
    return fitting;
}

/* Whether the chain's loop holds only the chain and loads. Its rounds can then be deferred, and run several at a
 * time. */
static bool is_whole_loop(const builder *work) {
    const weft_outline *outline = work->kernel->outline;
    int loop = work->instructions[work->chain->last].loop, others = 0;
    for (int i = outline->loops[loop].first; i < outline->loops[loop].end; i++)
        others += work->instructions[i].code != WEFT_CODE_LOAD;
    return loop != 0 && others == work->count;
}

/* The last instruction other than a store that reads `value`; 0 if there is none. */
static int last_reader(const builder *work, int value) {
    int i = work->kernel->outline->instruction_count - 1;
    while (i > value && (work->instructions[i].code == WEFT_CODE_STORE || !reads(&work->instructions[i], value)))
        i--;
    return i > value ? i : 0;
}

/* Each value that crosses a cut between chains costs a store and a load. So of the cuts in the second half of the
 * `fitting` members, this picks the last that the fewest values cross, such as the end of a time step. */
static int best_cut(builder *work, int fitting) {
    for (int i = 0; i < fitting; i++)
        work->members[i].last_reader = last_reader(work, work->members[i].value);
    int best = fitting, fewest = fitting;
    for (int cut = fitting; 2 * cut > fitting; cut--) {
        int live_values = 0;
        for (int i = 0; i < cut; i++)
            live_values += work->members[i].last_reader > work->members[cut - 1].value;
        best = live_values < fewest ? cut : best;
        fewest = live_values < fewest ? live_values : fewest;
    }
    return best;
}

/* Gathers and lowers the most members that fit, up to `most`. */
static void fit_members(builder *work, int first, int most) {
    do
        gather_members(work, first, most);
    while ((most = lower(work)) < work->count);
}

static void lower_from(builder *work, int first, bool for_rows) {
    gather_members(work, first, MOST_MEMBERS);
    int wanted = work->count;
    fit_members(work, first, wanted);
    if (work->count < wanted || wanted == MOST_MEMBERS)
        fit_members(work, first, best_cut(work, work->count));
    if (work->list.target->pairing == CPU_PAIRED_IF_FASTER)
        cpu_pair_vectors(&work->list, for_rows);
    cpu_hoist_invariants(&work->list);
}

static void form_chain(builder *work, cpu_operation *operations, int first) {
    cpu_chain *chain = work->chain = malloc(sizeof *chain);
    if (!chain)
        return;
    chain->first = first;
    chain->row_variants = NULL;
    lower_from(work, first, false);
    if (!cpu_code_make(&chain->code, &work->list, is_whole_loop(work))) {
        free(chain);
        return;
    }
    for (int i = 0; i < work->count; i++) {
        operations[work->members[i].value].chain = chain;
        operations[work->members[i].value].is_internal = true;
    }
    for (int output = 0; output < chain->output_count; output++)
        operations[chain->outputs[output].value].is_internal = false;
}

static cpu_chain *only_chain(const weft_executable *kernel) {
    cpu_chain *only = NULL;
    for (int i = 0; i < kernel->outline->instruction_count; i++) {
        cpu_chain *chain = kernel->operations[i].chain;
        only = only ? only : chain;
        int code = kernel->outline->instructions[i].code;
        if (kernel->outline->instructions[i].arg_count > 0 && code != WEFT_CODE_STORE && (!chain || chain != only))
            return NULL;
    }
    return only;
}

/* The steps take much room, so they are not kept, but lowered again when they are needed. */
static void lower_for_rows(builder *work, cpu_chain *spare) {
    work->chain = spare;
    lower_from(work, work->kernel->only_chain->first, true);
}

void cpu_form_chains(weft_executable *kernel, const cpu_target *target) {
    const weft_outline *outline = kernel->outline;
    builder *work = malloc(sizeof *work);
    if (!work)
        return;
    begin(work, kernel, target);
    for (int i = 0; i < outline->instruction_count; i++) {
        const weft_instruction *instruction = &outline->instructions[i];
        cpu_operation *operation = &kernel->operations[i];
        if (!operation->chain && lane_size(work, instruction) > CPU_ANY_SIZE)
            form_chain(work, kernel->operations, i);
        operation->may_be_strided = instruction->code == WEFT_CODE_LOAD;
        for (int arg = 0; !operation->chain && arg < instruction->arg_count; arg++)
            kernel->operations[instruction->args[arg]].may_be_strided = false;
    }
    kernel->only_chain = only_chain(kernel);
    if (kernel->only_chain && outline->loop_count == 1) {
        lower_for_rows(work, &(cpu_chain){0});
        kernel->only_chain->lanes = cpu_round_bytes(&work->list) / cpu_lane_bytes(&work->list);
        kernel->only_chain->instruction_count = work->list.instruction_count;
    }
    free(work);
}

const cpu_row_variant *cpu_chain_row_code(const weft_executable *kernel, uint64_t uniform, bool bypasses_cache,
                                          const cpu_target *target) {
    cpu_chain *chain = kernel->only_chain, again;
    for (const cpu_row_variant *known = chain->row_variants; known; known = known->next)
        if (known->uniform == uniform && known->bypasses_cache == bypasses_cache)
            return known;
    builder *work = malloc(sizeof *work);
    cpu_row_variant *variant = work ? malloc(sizeof *variant) : NULL;
    if (variant) {
        begin(work, kernel, target);
        lower_for_rows(work, &again);
        *variant = (cpu_row_variant){.next = chain->row_variants, .uniform = uniform, .bypasses_cache = bypasses_cache};
    }
    bool is_made = variant && cpu_row_code_make(variant, &work->list);
    free(work);
    if (is_made)
        return chain->row_variants = variant;
    free(variant);
    return NULL;
}

void cpu_free_chains(weft_executable *kernel) {
    for (int i = 0; i < kernel->outline->instruction_count; i++) {
        cpu_chain *chain = kernel->operations[i].chain;
        if (chain && chain->last == i) {
            cpu_code_free(&chain->code);
            while (chain->row_variants) {
                cpu_row_variant *variant = chain->row_variants;
                chain->row_variants = variant->next;
                weft_executable_free(variant->pages, variant->bytes);
                free(variant);
            }
            free(chain);
        }
    }
}
