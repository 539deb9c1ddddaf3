/* The calls of <weft/call_fft.h>. */
#include "plugins/cpu/fft/plan.h"
#include "plugins/cpu/simd/simd.h"
#include <weft/call_fft.h>

/* A plan with several steps takes about this many elements for each thread through all of them before the next ones,
 * which keeps them in the cache and the scratch memory small. */
enum { BATCH_ELEMENTS = 1 << 16 };

static void transform_axis(cpu_fft_job *job, int64_t length, bool real, cpu_fft_slabs in, cpu_fft_slabs out,
                           int64_t outer, int64_t inner, bool inverse) {
    const cpu_fft_plan *plan = cpu_fft_plan_for(job, length, outer * inner, real);
    if (!plan)
        return;
    int64_t lanes = job->loops->lanes, batch = weft_divide_up(BATCH_ELEMENTS, length * inner);
    if (batch * 2 >= lanes)
        batch = weft_divide_up(batch, lanes) * lanes;
    batch = plan->method == CPU_FFT_DIRECT ? outer : batch * job->queue->threads;
    for (int64_t first = 0; first < outer; first += batch)
        cpu_fft_run(job, plan, (cpu_fft_slabs){in.data + first * in.pitch, in.pitch},
                    (cpu_fft_slabs){out.data + first * out.pitch, out.pitch}, weft_least(batch, outer - first), inner,
                    inverse);
}

static cpu_fft_slabs slabs_of(const weft_view *view, uint32_t axis) {
    return (cpu_fft_slabs){cpu_view_data(view), view->strides[axis - 1] * weft_dtypes[view->dtype].bytes};
}

static void close_plans(void *plans) { weft_fft_cache_clear(plans); }

weft_status cpu_fft(weft_queue *queue, const weft_call *call) {
    const weft_view *in = call->inputs, *out = call->outputs;
    bool wide = weft_needs_f64(in->dtype);
    cpu_fft_job job = {.queue = queue, .loops = queue->simd->fft[wide], .element_bytes = wide ? 16 : 8};
    if (!(job.plans = weft_state_get(queue->host, &queue->states[WEFT_FAMILY_FFT], sizeof *job.plans, close_plans)))
        return WEFT_ERROR_MEMORY;
    if (call->op != WEFT_CALL_FFT) {
        bool inverse = call->op == WEFT_CALL_IRFFT;
        transform_axis(&job, (inverse ? out : in)->extents[1], true, slabs_of(in, 1), slabs_of(out, 1), in->extents[0],
                       1, inverse);
        return job.status;
    }
    int64_t size = out->extents[0] * out->strides[0];
    for (uint32_t axis = out->rank - 2; axis > 0 && job.status == WEFT_OK; axis--, in = out)
        transform_axis(&job, out->extents[axis], false, slabs_of(in, axis), slabs_of(out, axis),
                       size / out->strides[axis - 1], out->strides[axis], call->params[0]);
    return job.status;
}
