/* Points a chain's streams at this tile's blocks, and runs its code. */
#include "plugins/cpu/chain/chain.h"
#include "plugins/cpu/frame.h"

enum { LINE = 64, WOUND_CHUNKS = CPU_LONGEST_BLOCK / CPU_CHUNK / CPU_SPILL_ROUNDS };

/* Whether every result of the chain can go straight to memory, past the cache. */
static bool can_stream(const cpu_frame *frame, const cpu_chain *chain, uint64_t varying) {
    for (int i = 0; i < chain->output_count; i++) {
        if (!chain->outputs[i].is_result)
            continue;
        char *memory = cpu_destination(frame, frame->job->kernel->operations[chain->outputs[i].value].store);
        if (!memory || (uintptr_t)memory % LINE != 0 || !(chain->outputs[i].needs & varying))
            return false;
    }
    return true;
}

static bool sums_across(const cpu_frame *frame, int value) {
    const weft_instruction *instruction = &frame->job->kernel->outline->instructions[value];
    return instruction->code == WEFT_CODE_REDUCE && frame->job->schedule.loops[instruction->loop].has_lanes;
}

/* A sum across a long tile winds it round a few chunks of the accumulator, which leaves little to add afterwards. */
static bool winds(const cpu_frame *frame) { return frame->lanes % CPU_CHUNK == 0 && frame->chunks > 2 * WOUND_CHUNKS; }

/* What a sum adds to. It starts afresh from -0, which changes no value. */
static cpu_stream accumulator(const cpu_frame *frame, const cpu_chain *chain, int value, int64_t round) {
    const cpu_operation *operation = &frame->job->kernel->operations[value];
    char *lanes = cpu_register(frame, operation->home);
    bool across = sums_across(frame, value);
    if (across && winds(frame)) {
        operation->moves->fill(WOUND_CHUNKS, lanes, chain->constants[CPU_SIGN_BIT]);
        return (cpu_stream){lanes, (size_t)operation->bytes * CPU_CHUNK * WOUND_CHUNKS - 1};
    }
    return across || cpu_restart_sum(frame, value, round) ? (cpu_stream){chain->constants[CPU_SIGN_BIT], 0}
                                                          : (cpu_stream){lanes, SIZE_MAX};
}

/* A serial loop reads memory faster with several rounds under way. A round can wait unless the next would overwrite
 * what it has loaded; uniform loads take turns among the chunks of their register. */
static bool can_put_off(const cpu_frame *frame, const cpu_chain *chain) {
    const weft_executable *kernel = frame->job->kernel;
    int loop = kernel->outline->instructions[chain->last].loop;
    if (!chain->code.jammed || frame->job->schedule.loops[loop].has_lanes || frame->chunks < CPU_JAM)
        return false;
    for (int i = 0; i < chain->input_count; i++) {
        const weft_instruction *input = &kernel->outline->instructions[chain->inputs[i]];
        const cpu_block *value = &frame->values[chain->inputs[i]];
        if (input->code == WEFT_CODE_LOAD && input->loop == loop && value->step &&
            value->data == cpu_register(frame, kernel->operations[chain->inputs[i]].home))
            return false;
    }
    return true;
}

void cpu_settle_rounds(cpu_frame *frame) {
    if (frame->rounds_owed == 0)
        return;
    const cpu_code *code = &frame->owing->code;
    size_t bytes = (size_t)frame->chunks * frame->job->kernel->operations[frame->owing->last].bytes * CPU_CHUNK;
    if (frame->rounds_owed == CPU_JAM)
        code->jammed(bytes, frame->streams[0]);
    else
        for (int round = 0; round < frame->rounds_owed; round++)
            code->plain(bytes, frame->streams[round]);
    frame->rounds_owed = 0;
}

void cpu_run_chain(cpu_frame *frame, const cpu_chain *chain, int64_t round) {
    const weft_executable *kernel = frame->job->kernel;
    size_t step = (size_t)kernel->operations[chain->last].bytes * CPU_CHUNK;
    cpu_stream *streams = frame->streams[frame->rounds_owed];
    cpu_stream *inputs = streams + CPU_CONSTANTS, *outputs = inputs + CPU_CHAIN_INPUTS;
    uint64_t varying = 0;
    for (int i = 0; i < CPU_CONSTANTS; i++)
        streams[i].data = chain->constants[i];
    for (int i = 0; i < chain->input_count; i++) {
        const cpu_block *value = &frame->values[chain->inputs[i]];
        bool is_sum = kernel->operations[chain->inputs[i]].chain == chain;
        inputs[i] = is_sum ? accumulator(frame, chain, chain->inputs[i], round)
                           : (cpu_stream){value->data, value->step ? SIZE_MAX : step - 1};
        varying |= (uint64_t)(is_sum || value->step) << i;
    }
    bool streams_wanted = frame->job->schedule.streams, streaming = streams_wanted && can_stream(frame, chain, varying);
    for (int i = 0; i < chain->output_count; i++) {
        int value = chain->outputs[i].value;
        const cpu_operation *operation = &kernel->operations[value];
        bool varies = chain->outputs[i].needs & varying;
        bool direct = streams_wanted ? streaming && chain->outputs[i].is_result : varies && operation->store;
        char *memory = direct ? cpu_destination(frame, operation->store) : NULL;
        size_t mask = !varies                                     ? step - 1
                      : sums_across(frame, value) && winds(frame) ? step * WOUND_CHUNKS - 1
                                                                  : SIZE_MAX;
        outputs[i] = (cpu_stream){memory ? memory : cpu_register(frame, operation->home), mask};
        frame->values[value] = (cpu_block){outputs[i].data, varies ? step : 0};
    }
    if (can_put_off(frame, chain)) {
        frame->owing = chain;
        frame->rounds_owed++;
        if (round % CPU_JAM == CPU_JAM - 1) /* and so before each spill */
            cpu_settle_rounds(frame);
        return;
    }
    cpu_settle_rounds(frame);
    (streaming ? chain->code.streaming : chain->code.plain)(varying ? (size_t)frame->chunks * step : step, streams);
    for (int i = 0; i < chain->output_count; i++)
        if (sums_across(frame, chain->outputs[i].value))
            cpu_sum_across(frame, chain->outputs[i].value, winds(frame) ? WOUND_CHUNKS * CPU_CHUNK : frame->lanes,
                           round);
}
