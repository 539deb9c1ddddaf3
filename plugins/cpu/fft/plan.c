/* Choosing a method, and making its tables. */
#include "plugins/cpu/fft/plan.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_DIRECT = 4096, /* the two buffers of a tile then take a megabyte */
    SHORTEST_SPLIT = 256   /* below this, idle lanes cost less than a second sweep */
};

static void destroy(weft_fft_entry *entry) {
    for (cpu_fft_plan *plan = (cpu_fft_plan *)entry, *below; plan; plan = below) {
        below = plan->below;
        free(plan->stages[0].roots);
        free(plan->stages[1].roots);
        free(plan->twiddles.coarse);
        free(plan->table);
        free(plan->spectrum);
        free(plan);
    }
}

static void *new_table(const cpu_fft_job *job, cpu_fft_plan *plan, int64_t count) {
    plan->entry.bytes += (size_t)(count * job->element_bytes);
    return calloc((size_t)count, (size_t)job->element_bytes);
}

static void set_entry(const cpu_fft_job *job, void *table, int64_t k, double re, double im) {
    if (job->element_bytes == sizeof(cpu_root)) {
        ((cpu_root *)table)[k] = (cpu_root){re, im};
    } else {
        ((float *)table)[2 * k] = (float)re;
        ((float *)table)[2 * k + 1] = (float)im;
    }
}

/* The first `count` roots of an order, or -i times them. */
static void *root_table(const cpu_fft_job *job, cpu_fft_plan *plan, int64_t order, int64_t count, bool over_i) {
    cpu_roots roots;
    void *table = cpu_roots_create(&roots, order) ? new_table(job, plan, count) : NULL;
    for (int64_t k = 0; table && k < count; k++) {
        cpu_root root = cpu_root_at(&roots, k);
        set_entry(job, table, k, over_i ? root.im : root.re, over_i ? -root.re : root.im);
    }
    free(roots.coarse);
    return table;
}

/* False if a prime factor is too large for a butterfly. Radix 2 is only for a single factor of 2. */
static bool factorise(cpu_fft_stages *stages, int64_t length) {
    *stages = (cpu_fft_stages){.length = length};
    for (int twos = __builtin_ctzll(length), taken; twos > 0; twos -= taken, length >>= taken) {
        taken = twos == 4 ? 2 : twos < 3 ? twos : 3;
        stages->radices[stages->count++] = (uint8_t)(1 << taken);
    }
    for (int radix = 3; radix <= CPU_FFT_LARGEST_RADIX; radix += 2)
        for (; length % radix == 0; length /= radix)
            stages->radices[stages->count++] = (uint8_t)radix;
    return length == 1;
}

static bool fill_stages(const cpu_fft_job *job, cpu_fft_plan *plan, int which, int64_t length) {
    factorise(&plan->stages[which], length);
    return (plan->stages[which].roots = root_table(job, plan, length, length, false)) != NULL;
}

static bool fill_split(const cpu_fft_job *job, cpu_fft_plan *plan) {
    int64_t shorter = (int64_t)sqrt((double)plan->length);
    while (plan->length % shorter)
        shorter--;
    if (!cpu_roots_create(&plan->twiddles, plan->length))
        return false;
    plan->entry.bytes += plan->twiddles.bytes;
    return fill_stages(job, plan, 0, plan->length / shorter) && fill_stages(job, plan, 1, shorter);
}

/* The smallest multiple of 16 from `least` on that has no prime factor above 5. */
static int64_t convolution_length(int64_t least) {
    int64_t best = INT64_MAX;
    for (int64_t fives = 16; fives == 16 || fives / 5 < least; fives *= 5)
        for (int64_t threes = fives; threes == fives || threes / 3 < least; threes *= 3) {
            int64_t length = threes;
            while (length < least)
                length *= 2;
            best = weft_least(best, length);
        }
    return best;
}

static cpu_fft_plan *create(cpu_fft_job *job, int64_t length, bool few_lines, bool real);

static bool fill_below(cpu_fft_job *job, cpu_fft_plan *plan, int64_t length, bool few_lines) {
    plan->below = create(job, length, few_lines, false);
    plan->entry.bytes += plan->below ? plan->below->entry.bytes : 0;
    return plan->below != NULL;
}

/* The chirp is exp(-pi i k^2 / length). */
static bool fill_bluestein(cpu_fft_job *job, cpu_fft_plan *plan, bool few_lines) {
    int64_t length = plan->length, padded = convolution_length(2 * length - 1);
    cpu_roots roots;
    if (!(plan->table = new_table(job, plan, length)) || !(plan->spectrum = new_table(job, plan, padded)) ||
        !fill_below(job, plan, padded, few_lines) || !cpu_roots_create(&roots, 2 * length))
        return false;
    for (int64_t k = 0, square = 0; k < length; square = (square + 2 * k + 1) % (2 * length), k++) {
        cpu_root chirp = cpu_root_at(&roots, square);
        double re = chirp.re / (double)padded, im = -chirp.im / (double)padded;
        set_entry(job, plan->table, k, chirp.re, chirp.im);
        set_entry(job, plan->spectrum, k, re, im);
        set_entry(job, plan->spectrum, k ? padded - k : 0, re, im);
    }
    free(roots.coarse);
    cpu_fft_slabs spectrum = {plan->spectrum, 0};
    cpu_fft_run(job, plan->below, spectrum, spectrum, 1, 1, false);
    return job->status == WEFT_OK;
}

static cpu_fft_method method_for(int64_t length, bool few_lines, bool real) {
    cpu_fft_stages stages;
    if (real)
        return length % 2 ? CPU_FFT_REAL_ODD : CPU_FFT_REAL_EVEN;
    if (!factorise(&stages, length))
        return CPU_FFT_BLUESTEIN;
    return length > LONGEST_DIRECT || (few_lines && length >= SHORTEST_SPLIT) ? CPU_FFT_SPLIT : CPU_FFT_DIRECT;
}

static bool fill(cpu_fft_job *job, cpu_fft_plan *plan, bool few_lines) {
    int64_t length = plan->length;
    switch (plan->method) {
    case CPU_FFT_DIRECT: return fill_stages(job, plan, 0, length);
    case CPU_FFT_SPLIT: return fill_split(job, plan);
    case CPU_FFT_BLUESTEIN: return fill_bluestein(job, plan, few_lines);
    case CPU_FFT_REAL_ODD: return fill_below(job, plan, length, few_lines);
    default:
        plan->table = root_table(job, plan, length, length / 4 + 1, true);
        return plan->table && fill_below(job, plan, length / 2, few_lines);
    }
}

static cpu_fft_plan *create(cpu_fft_job *job, int64_t length, bool few_lines, bool real) {
    cpu_fft_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (cpu_fft_plan){.entry.destroy = destroy, .method = method_for(length, few_lines, real), .length = length};
    if (fill(job, plan, few_lines))
        return plan;
    destroy(&plan->entry);
    return NULL;
}

const cpu_fft_plan *cpu_fft_plan_for(cpu_fft_job *job, int64_t length, int64_t lines, bool real) {
    weft_queue *queue = job->queue;
    bool few_lines = lines <= job->loops->lanes / 2;
    weft_fft_key key = {{job->element_bytes, length, few_lines, real}};
    cpu_fft_plan *plan = (cpu_fft_plan *)weft_fft_cache_find(job->plans, &key);
    if (plan)
        return plan;
    if ((plan = create(job, length, few_lines, real))) {
        plan->entry.key = key;
        weft_fft_cache_add(job->plans, &plan->entry);
        queue->host->log(queue->host, WEFT_LOG_INFO, "planned an FFT of %lld points", (long long)length);
        return plan;
    }
    weft_fft_cache_clear(job->plans);
    if (job->status == WEFT_OK)
        job->status = queue->host->fail(queue->host, WEFT_ERROR_MEMORY,
                                        "out of host memory for the plan of an FFT of %lld points", (long long)length);
    return NULL;
}
