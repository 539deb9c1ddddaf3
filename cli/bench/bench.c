/* `weft bench`: its options and its two forms of output. */
#include "cli/bench/measure.h"
#include "cli/cli.h"
#include "cli/json.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_WORKLOADS = 64 };

static const bench_size sizes[] = {{"small", 50003, 192, 200, 48, 0.001},
                                   {"cpu", 1 << 24, 4096, 2048, 1024, 0.04},
                                   {"gpu", 1 << 26, 8192, 8192, 1024, 0.04}};

static const char description[] =
    "Times f32 workloads on one device, and checks each result against a host loop in double.\n"
    "A time is that of one call: the median of 7 batches, with one wait for each batch. The floor is\n"
    "the time that reading every input and writing every result once would take at the best memory\n"
    "bandwidth measured in the same run. It means little for data that fits in a cache, and for work\n"
    "that is mostly arithmetic. The exit status is 1 if any workload fails or is wrong.";

typedef struct selection {
    int count;
    const bench_workload *workloads[MOST_WORKLOADS];
} selection;

static selection all_workloads(void) {
    selection all = {0};
    for (const bench_workload *workload = bench_kernels; workload->name; workload++)
        all.workloads[all.count++] = workload;
    for (const bench_workload *workload = bench_simulations; workload->name; workload++)
        all.workloads[all.count++] = workload;
    return all;
}

static selection named_workloads(const char *names) {
    selection all = all_workloads(), named = {0};
    bool wanted[MOST_WORKLOADS] = {false};
    do {
        names += strspn(names, " ");
        size_t length = strcspn(names, ", ");
        int i = 0;
        while (i < all.count &&
               (strlen(all.workloads[i]->name) != length || strncmp(all.workloads[i]->name, names, length) != 0))
            i++;
        if (i == all.count)
            cli_usage_error("unknown workload '%.*s'; --list shows them all", (int)length, names);
        if (!wanted[i])
            named.workloads[named.count++] = all.workloads[i];
        wanted[i] = true;
        names += length + strspn(names + length, ", ");
    } while (*names);
    return named;
}

static const bench_size *named_size(const char *name) {
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (strcmp(name, sizes[i].name) == 0)
            return &sizes[i];
    cli_usage_error("unknown size '%s'; the sizes are small, cpu and gpu", name);
}

static void list_workloads(const selection *chosen, json_writer *json) {
    if (json)
        json_object(json, NULL);
    for (int i = 0; i < chosen->count; i++) {
        if (json)
            json_string(json, chosen->workloads[i]->name, chosen->workloads[i]->summary);
        else
            printf("%-14s %s\n", chosen->workloads[i]->name, chosen->workloads[i]->summary);
    }
    if (json)
        json_end(json);
}

static void print_heading(const weft_device *device, const bench_size *size, const bench_floor *floor) {
    printf("device: %s %d, %s\n", weft_device_backend(device), weft_device_index(device),
           weft_device_describe(device)->name);
    printf("size:   %s (%" PRId64 " elements, matrices of side %" PRId64 ", grids of side %" PRId64 ", %" PRId64
           " bodies)\n",
           size->name, size->elements, size->side, size->grid, size->bodies);
    printf("floor:  %.1f GB/s, by the %s", 1e-9 * floor->best.bytes_per_second, floor->best.name);
    for (int i = 0; i < floor->probe_count; i++)
        if (floor->probes[i].name != floor->best.name)
            printf("; %s %.1f", floor->probes[i].name, 1e-9 * floor->probes[i].bytes_per_second);
    printf("\n\n%-14s %5s %8s %9s %12s %10s %9s %12s\n", "workload", "steps", "launches", "first ms", "time us",
           "MB moved", "floor us", "time / floor");
}

/* Leaves the list of workloads open. */
static void write_heading(json_writer *json, const weft_device *device, const bench_size *size,
                          const bench_floor *floor) {
    json_object(json, NULL);
    json_string(json, "backend", weft_device_backend(device));
    json_string(json, "device", weft_device_describe(device)->name);
    json_string(json, "size", size->name);
    json_object(json, "floor");
    json_string(json, "source", floor->best.name);
    json_number(json, "bytes_per_second", floor->best.bytes_per_second);
    json_object(json, "probes");
    for (int i = 0; i < floor->probe_count; i++)
        json_number(json, floor->probes[i].name, floor->probes[i].bytes_per_second);
    json_end(json);
    json_end(json);
    json_array(json, "workloads");
}

/* A wrong result shows no time. */
static void print_row(const bench_workload *workload, const bench_result *result, double floor_seconds) {
    if (result->problem[0])
        printf("%-14s FAILED: %s\n", workload->name, result->problem);
    else
        printf("%-14s %5d %8" PRIu64 " %9.1f %12.2f %10.1f %9.1f %12.2f\n", workload->name, workload->steps,
               result->launches, 1e3 * result->first_seconds, 1e6 * result->seconds, 1e-6 * (double)result->bytes,
               1e6 * floor_seconds, result->seconds / floor_seconds);
}

static void write_row(json_writer *json, const bench_workload *workload, const bench_result *result,
                      double floor_seconds) {
    json_object(json, NULL);
    json_string(json, "name", workload->name);
    json_bool(json, "right", !result->problem[0]);
    if (result->problem[0]) {
        json_string(json, "error", result->problem);
    } else {
        json_integer(json, "steps", workload->steps);
        json_integer(json, "launches", (int64_t)result->launches);
        json_number(json, "first_seconds", result->first_seconds);
        json_number(json, "seconds", result->seconds);
        json_integer(json, "bytes", (int64_t)result->bytes);
        json_number(json, "floor_seconds", floor_seconds);
        json_number(json, "ratio", result->seconds / floor_seconds);
    }
    json_end(json);
}

static int run_workloads(const selection *chosen, const bench_size *size, json_writer *json) {
    cli_progress(0, (size_t)chosen->count + 1, "memory floor");
    bench_floor floor = bench_measure_floor(size);
    cli_progress_clear();
    if (floor.problem[0])
        return cli_fail("cannot measure the memory floor: %s", floor.problem);
    if (json)
        write_heading(json, weft_current_device(), size, &floor);
    else
        print_heading(weft_current_device(), size, &floor);

    int failures = 0;
    for (int i = 0; i < chosen->count; i++) {
        fflush(stdout);
        if (!json)
            cli_progress((size_t)i + 1, (size_t)chosen->count + 1, chosen->workloads[i]->name);
        bench_result result = bench_measure(chosen->workloads[i], size);
        cli_progress_clear();
        failures += result.problem[0] != '\0';
        double floor_seconds = (double)result.bytes / floor.best.bytes_per_second;
        if (json)
            write_row(json, chosen->workloads[i], &result, floor_seconds);
        else
            print_row(chosen->workloads[i], &result, floor_seconds);
    }
    if (json) {
        json_end(json);
        json_end(json);
    }
    return failures ? cli_fail("%d of %d workloads failed", failures, chosen->count) : 0;
}

int bench_main(int argc, char **argv) {
    const char *backend = NULL, *size_name = NULL, *only = NULL;
    bool list = false, as_json = false;
    const cli_option options[] = {
        {"backend", 'b', "NAME", "the backend to use, in place of the configured one", NULL, &backend},
        {"size", 's', "SIZE", "small, cpu or gpu; by default gpu on a GPU, else cpu", NULL, &size_name},
        {"only", 0, "NAME,...", "run only these workloads", NULL, &only},
        {"list", 0, NULL, "describe the workloads and run none", &list, NULL},
        {0}};
    cli_parse(argc, argv, &(cli_command){.description = description, .options = options}, &as_json);
    selection chosen = only ? named_workloads(only) : all_workloads();
    const bench_size *size = size_name ? named_size(size_name) : NULL;
    json_writer writer = {0}, *json = as_json ? &writer : NULL;
    if (list) {
        list_workloads(&chosen, json);
        return 0;
    }

    weft_device *device = backend ? weft_device_get(backend, WEFT_CONFIGURED_DEVICE) : weft_current_device();
    if (!device)
        return cli_fail("%s", weft_last_error());
    weft_set_thread_device(device);
    if (!size)
        size = named_size(weft_device_describe(device)->type == WEFT_DEVICE_GPU ? "gpu" : "cpu");
    return run_workloads(&chosen, size, json);
}
