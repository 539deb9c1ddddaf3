/* List scheduling for chains. A formula is usually written one long dependent expression after another, and the
 * processor does not look far enough ahead to overlap them. So the steps are reordered, to put independent ones between
 * a step and its reader. */
#include "plugins/cpu/chain/steps.h"

#include <string.h>

enum { LOOKAHEAD = 64, MOST_LIVE = CPU_VECTORS / 2 - 2 /* leaves room to load sources in a paired chain */ };

typedef struct schedule {
    const cpu_step *steps;
    int count, live; /* `live` counts the computed values that are still to be read */
    int time;
    int16_t heights[CPU_MOST_STEPS]; /* the latency from the start of a step to the end of the chain */
    int16_t readers[CPU_MOST_STEPS]; /* that are still to come */
    int16_t places[CPU_MOST_STEPS];  /* in the new order, or CPU_NONE */
    int16_t ready[CPU_MOST_STEPS];   /* the time at which a placed step has its value */
} schedule;

static bool is_computed(const cpu_step *step) { return step->kind > CPU_LAST_SOURCE; }

/* In units of the time that one step takes to issue. */
static int latency_of(const cpu_step *step) {
    switch (step->kind) {
    case CPU_DIV:
    case CPU_SQRT: return 12;
    case CPU_ADD:
    case CPU_SUB:
    case CPU_MUL:
    case CPU_FMA:
    case CPU_ROUND:
    case CPU_TO_REAL: return 4;
    default: return is_computed(step);
    }
}

/* When a step can start; -1 if some argument has no place yet. */
static int start_of(const schedule *work, const cpu_step *step) {
    int start = work->time;
    for (int arg = 0; arg < 3 && step->args[arg] != CPU_NONE; arg++) {
        if (work->places[step->args[arg]] == CPU_NONE)
            return -1;
        start = work->ready[step->args[arg]] > start ? work->ready[step->args[arg]] : start;
    }
    return start;
}

/* How many more values are live after a step than before it. */
static int growth_of(const schedule *work, int i) {
    const int16_t *args = work->steps[i].args;
    int growth = work->readers[i] > 0;
    for (int arg = 0; arg < 3 && args[arg] != CPU_NONE; arg++) {
        int from_here = 0;
        for (int later = arg; later < 3; later++)
            from_here += args[later] == args[arg];
        growth -= is_computed(&work->steps[args[arg]]) && work->readers[args[arg]] == from_here;
    }
    return growth;
}

/* The step that can start soonest, and of those the one on the longest path. A step may only overtake the first that
 * is left if the registers suffice. */
static int choose(const schedule *work, int first) {
    int best = first, best_start = start_of(work, &work->steps[first]);
    for (int i = first + 1; i < work->count && i < first + LOOKAHEAD; i++) {
        int start = work->places[i] == CPU_NONE ? start_of(work, &work->steps[i]) : -1;
        if (start < 0 || start > best_start || (start == best_start && work->heights[i] <= work->heights[best]))
            continue;
        int growth = growth_of(work, i);
        if (growth <= 0 || work->live + growth <= MOST_LIVE) {
            best = i;
            best_start = start;
        }
    }
    return best;
}

static void place(schedule *work, cpu_steps *list, int i) {
    cpu_step step = work->steps[i];
    if (is_computed(&step)) {
        work->live += growth_of(work, i);
        work->time = start_of(work, &step);
        work->ready[i] = (int16_t)(work->time++ + latency_of(&step));
    }
    for (int arg = 0; arg < 3 && step.args[arg] != CPU_NONE; arg++) {
        work->readers[step.args[arg]]--;
        step.args[arg] = work->places[step.args[arg]];
    }
    work->places[i] = (int16_t)list->count;
    list->steps[list->count++] = step;
}

void cpu_reorder_steps(cpu_steps *list) {
    memcpy(list->program_order, list->steps, (size_t)list->count * sizeof *list->steps);
    schedule work = {.steps = list->program_order, .count = list->count};
    memset(work.places, CPU_NONE, sizeof work.places);
    for (int i = work.count - 1; i >= 0; i--) {
        const cpu_step *step = &work.steps[i];
        work.heights[i] = (int16_t)(work.heights[i] + latency_of(step));
        for (int arg = 0; arg < 3 && step->args[arg] != CPU_NONE; arg++) {
            work.readers[step->args[arg]]++;
            if (work.heights[step->args[arg]] < work.heights[i])
                work.heights[step->args[arg]] = work.heights[i];
        }
    }
    list->count = 0;
    for (int i = 0; i < work.count; i++)
        if (!is_computed(&work.steps[i]))
            place(&work, list, i);
    for (int first = 0; first < work.count; first++)
        while (work.places[first] == CPU_NONE)
            place(&work, list, choose(&work, first));
}
