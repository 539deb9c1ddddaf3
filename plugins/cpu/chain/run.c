/* Points a chain's streams at this tile's blocks, and runs its code. */
#include "plugins/cpu/chain/chain.h"
#include "plugins/cpu/frame.h"

enum { LINE = 64 };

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

void cpu_run_chain(cpu_frame *frame, const cpu_chain *chain, int64_t round) {
    const weft_kernel *kernel = frame->job->kernel;
    size_t step = (size_t)kernel->operations[chain->last].bytes * CPU_CHUNK;
    cpu_stream streams[CPU_CONSTANTS + CPU_CHAIN_INPUTS + CPU_CHAIN_OUTPUTS];
    cpu_stream *inputs = streams + CPU_CONSTANTS, *outputs = inputs + CPU_CHAIN_INPUTS;
    uint64_t varying = 0;
    for (int i = 0; i < CPU_CONSTANTS; i++)
        streams[i].data = chain->constants[i];
    for (int i = 0; i < chain->input_count; i++) {
        int value = chain->inputs[i];
        if (kernel->operations[value].chain != chain) {
            inputs[i] = (cpu_stream){frame->values[value].data, frame->values[value].step ? SIZE_MAX : step - 1};
            varying |= (uint64_t)(frame->values[value].step != 0) << i;
            continue;
        }
        /* A sum that starts afresh starts from -0, which changes no value. */
        inputs[i] = cpu_restart_sum(frame, value, round)
                        ? (cpu_stream){chain->constants[CPU_SIGN_BIT], 0}
                        : (cpu_stream){cpu_register(frame, kernel->operations[value].home), SIZE_MAX};
        varying |= (uint64_t)1 << i;
    }
    bool streams_wanted = frame->job->schedule.streams, streaming = streams_wanted && can_stream(frame, chain, varying);
    for (int i = 0; i < chain->output_count; i++) {
        const cpu_operation *operation = &kernel->operations[chain->outputs[i].value];
        bool varies = chain->outputs[i].needs & varying;
        bool direct = streams_wanted ? streaming && chain->outputs[i].is_result : varies && operation->store;
        char *memory = direct ? cpu_destination(frame, operation->store) : NULL;
        outputs[i] = (cpu_stream){memory ? memory : cpu_register(frame, operation->home), varies ? SIZE_MAX : step - 1};
        frame->values[chain->outputs[i].value] = (cpu_block){outputs[i].data, varies ? step : 0};
    }
    (streaming ? chain->code.streaming : chain->code.plain)(varying ? (size_t)frame->chunks * step : step, streams);
}
