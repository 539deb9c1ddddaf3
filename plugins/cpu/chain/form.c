/* Finds a program's chains, and lowers each to steps. */
#include "plugins/cpu/chain/chain.h"

#include <string.h>

enum {
    MOST_MEMBERS = 96,
    MOST_STEPS = 6 * MOST_MEMBERS,
    FIRST_SPARE = CPU_VECTORS - 2 /* the last two vectors hold inputs, each for one instruction */
};

typedef struct draft {
    weft_executable *kernel;
    const weft_instruction *instructions;
    cpu_chain *chain;
    int count, members[MOST_MEMBERS];
    int step_count;
    cpu_step steps[MOST_STEPS];
    int holders[FIRST_SPARE]; /* the value in each vector, or -1 */
    uint64_t needs[MOST_MEMBERS];
} draft;

/* A sum is just another addition, to an accumulator. */
static bool can_chain(const weft_outline *outline, const weft_instruction *instruction) {
    static const bool exact[WEFT_OP_END] = {
        [WEFT_OP_ADD] = 1,    [WEFT_OP_SUB] = 1,      [WEFT_OP_MUL] = 1, [WEFT_OP_DIV] = 1,        [WEFT_OP_SQRT] = 1,
        [WEFT_OP_SQUARE] = 1, [WEFT_OP_NEGATIVE] = 1, [WEFT_OP_ABS] = 1, [WEFT_OP_RECIPROCAL] = 1, [WEFT_OP_RSQRT] = 1};
    if ((instruction->dtype != WEFT_F32 && instruction->dtype != WEFT_F64) ||
        outline->instructions[instruction->args[0]].dtype != instruction->dtype)
        return false;
    if (instruction->code == WEFT_CODE_REDUCE)
        return instruction->op == WEFT_FOLD_SUM;
    return instruction->code == WEFT_CODE_APPLY && exact[instruction->op];
}

static int member_number(const draft *work, int value) {
    for (int member = 0; member < work->count; member++)
        if (work->members[member] == value)
            return member;
    return -1;
}

static bool reads(const weft_instruction *instruction, int value) {
    for (int arg = 0; arg < instruction->arg_count; arg++)
        if (instruction->args[arg] == value)
            return true;
    return false;
}

/* Takes as many as `most` members from instruction `first` on, passing over others that need none of them. */
static void gather_members(draft *work, int first, int most) {
    const weft_outline *outline = work->kernel->outline;
    work->count = 0;
    for (int i = first; i < outline->instruction_count && work->count < most; i++) {
        const weft_instruction *instruction = &work->instructions[i];
        if (can_chain(outline, instruction) && instruction->dtype == work->instructions[first].dtype &&
            (instruction->loop != 0 || outline->late[i] == outline->late[first]) &&
            !work->kernel->operations[i].chain) {
            work->members[work->count++] = i;
            continue;
        }
        if (instruction->code == WEFT_CODE_LOOP || instruction->code == WEFT_CODE_END)
            return;
        for (int arg = 0; arg < instruction->arg_count; arg++)
            if (member_number(work, instruction->args[arg]) >= 0)
                return;
        /* Chains do not interleave, so that each can rely on every value before it. */
        if (can_chain(outline, instruction))
            return;
    }
}

static void add_step(draft *work, cpu_step_kind kind, int to, int a, int b) {
    work->steps[work->step_count++] = (cpu_step){kind, to, a, b};
}

/* The vector that has `value`, after reading it into `spare` if it is an input; or -1 if inputs are too many. */
static int fetch(draft *work, int member, int value, int spare) {
    for (int vector = 0; vector < FIRST_SPARE; vector++)
        if (work->holders[vector] == value) {
            work->needs[member] |= work->needs[member_number(work, value)];
            return vector;
        }
    cpu_chain *chain = work->chain;
    int input = 0, code = work->instructions[value].code;
    while (input < chain->input_count && chain->inputs[input] != value)
        input++;
    if (input == CPU_CHAIN_INPUTS)
        return -1;
    chain->input_count += input == chain->input_count;
    chain->inputs[input] = (uint16_t)value;
    work->needs[member] |= (uint64_t)1 << input;
    add_step(work, code == WEFT_CODE_SCALAR ? CPU_READ_UNIFORM : CPU_READ, spare, CPU_CONSTANTS + input, 0);
    return spare;
}

static int fetch_constant(draft *work, int constant) {
    add_step(work, CPU_READ_UNIFORM, FIRST_SPARE + 1, constant, 0);
    return FIRST_SPARE + 1;
}

static void add_arithmetic(draft *work, const weft_instruction *instruction, int to, int a, int b) {
    switch (instruction->code == WEFT_CODE_REDUCE ? WEFT_OP_ADD : instruction->op) {
    case WEFT_OP_ADD: add_step(work, CPU_ADD, to, a, b); break;
    case WEFT_OP_SUB: add_step(work, CPU_SUB, to, a, b); break;
    case WEFT_OP_MUL: add_step(work, CPU_MUL, to, a, b); break;
    case WEFT_OP_DIV: add_step(work, CPU_DIV, to, a, b); break;
    case WEFT_OP_SQUARE: add_step(work, CPU_MUL, to, a, a); break;
    case WEFT_OP_SQRT: add_step(work, CPU_SQRT, to, 0, a); break;
    case WEFT_OP_NEGATIVE: add_step(work, CPU_XOR, to, a, fetch_constant(work, CPU_SIGN_BIT)); break;
    case WEFT_OP_ABS: add_step(work, CPU_AND, to, a, fetch_constant(work, CPU_ALL_BUT_SIGN)); break;
    case WEFT_OP_RSQRT:
        add_step(work, CPU_SQRT, to, 0, a);
        add_step(work, CPU_DIV, to, fetch_constant(work, CPU_ONE), to);
        break;
    default: add_step(work, CPU_DIV, to, fetch_constant(work, CPU_ONE), a);
    }
}

/* A vector whose value no member after `member` reads; or -1. */
static int free_vector(const draft *work, int member) {
    for (int vector = 0; vector < FIRST_SPARE; vector++) {
        int later = member + 1;
        while (later < work->count && !reads(&work->instructions[work->members[later]], work->holders[vector]))
            later++;
        if (later == work->count)
            return vector;
    }
    return -1;
}

/* Writes a member's value out if anything beyond the chain reads it. False if outputs are too many. */
static bool add_output(draft *work, int member, int vector) {
    cpu_chain *chain = work->chain;
    int value = work->members[member], readers = 0;
    for (int i = chain->last + 1; i < work->kernel->outline->instruction_count; i++)
        readers += reads(&work->instructions[i], value);
    bool accumulates = work->instructions[value].code == WEFT_CODE_REDUCE;
    if (readers == 0 && !accumulates)
        return true;
    if (chain->output_count == CPU_CHAIN_OUTPUTS)
        return false;
    bool is_result = readers == 1 && work->kernel->operations[value].store && !accumulates;
    add_step(work, is_result ? CPU_WRITE_RESULT : CPU_WRITE, vector,
             CPU_CONSTANTS + CPU_CHAIN_INPUTS + chain->output_count, 0);
    chain->outputs[chain->output_count].value = (uint16_t)value;
    chain->outputs[chain->output_count].is_result = is_result;
    chain->outputs[chain->output_count++].needs = work->needs[member];
    return true;
}

/* Lists the steps. Returns how many members fit; the steps are of use only if all do. */
static int lower(draft *work) {
    work->chain->last = work->members[work->count - 1];
    work->chain->input_count = work->chain->output_count = work->step_count = 0;
    memset(work->holders, -1, sizeof work->holders);
    for (int member = 0; member < work->count; member++) {
        int value = work->members[member];
        const weft_instruction *instruction = &work->instructions[value];
        bool accumulates = instruction->code == WEFT_CODE_REDUCE;
        work->needs[member] = 0;
        int a = fetch(work, member, accumulates ? value : instruction->args[0], FIRST_SPARE), b = a;
        if (accumulates || (instruction->arg_count > 1 && instruction->args[1] != instruction->args[0]))
            b = fetch(work, member, instruction->args[!accumulates], FIRST_SPARE + 1);
        int to = free_vector(work, member);
        if (a < 0 || b < 0 || to < 0)
            return member;
        add_arithmetic(work, instruction, to, a, b);
        work->holders[to] = value;
        if (!add_output(work, member, to))
            return member;
    }
    return work->count;
}

static void fill_constants(cpu_chain *chain, bool doubles) {
    static const uint64_t words[2][CPU_CONSTANTS] = {{0x8000000080000000, 0x7fffffff7fffffff, 0x3f8000003f800000},
                                                     {0x8000000000000000, 0x7fffffffffffffff, 0x3ff0000000000000}};
    for (int constant = 0; constant < CPU_CONSTANTS; constant++)
        for (size_t at = 0; at < sizeof chain->constants[0]; at += sizeof(uint64_t))
            memcpy(chain->constants[constant] + at, &words[doubles][constant], sizeof(uint64_t));
}

/* Whether the chain's loop does nothing else but load. Its rounds can then be put off, and run several at a time. */
static bool is_whole_loop(const draft *work) {
    const weft_outline *outline = work->kernel->outline;
    int loop = work->instructions[work->chain->last].loop, others = 0;
    for (int i = outline->loops[loop].first; i < outline->loops[loop].end; i++)
        others += work->instructions[i].code != WEFT_CODE_LOAD;
    return loop != 0 && others == work->count;
}

static void form_chain(draft *work, int first, int vector_bytes) {
    cpu_chain *chain = work->chain = aligned_alloc(_Alignof(cpu_chain), sizeof *chain);
    if (!chain)
        return;
    int most = MOST_MEMBERS;
    do
        gather_members(work, first, most);
    while ((most = lower(work)) < work->count);
    bool doubles = work->instructions[first].dtype == WEFT_F64;
    if (!cpu_code_make(&chain->code, work->steps, work->step_count, vector_bytes, doubles, is_whole_loop(work))) {
        free(chain);
        return;
    }
    fill_constants(chain, doubles);
    cpu_operation *operations = work->kernel->operations;
    for (int member = 0; member < work->count; member++) {
        operations[work->members[member]].chain = chain;
        operations[work->members[member]].is_internal = true;
    }
    for (int output = 0; output < chain->output_count; output++)
        operations[chain->outputs[output].value].is_internal = false;
}

void cpu_form_chains(weft_executable *kernel, int vector_bytes) {
    draft work = {.kernel = kernel, .instructions = kernel->outline->instructions};
    for (int i = 0; i < kernel->outline->instruction_count; i++)
        if (!kernel->operations[i].chain && can_chain(kernel->outline, &work.instructions[i]))
            form_chain(&work, i, vector_bytes);
}

void cpu_free_chains(weft_executable *kernel) {
    for (int i = 0; i < kernel->outline->instruction_count; i++) {
        cpu_chain *chain = kernel->operations[i].chain;
        if (chain && chain->last == i) {
            cpu_code_free(&chain->code);
            free(chain);
        }
    }
}
