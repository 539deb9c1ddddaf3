/* Which device a rank takes, and how many cores. */
#include "bindings/mpi/call.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Collective over `node`. Returns this rank's share of the cores, rounded down, and writes the number of cores in its
 * affinity mask to `allowed`. A core that is in the masks of n ranks counts as 1/n for each. So four unbound ranks on
 * eight cores get two each, and a rank that is bound to cores of its own gets all of those. */
static int share_of_cores(call *c, MPI_Comm node, int *allowed) {
    cpu_set_t own;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
    int ranks_on_core[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++)
        ranks_on_core[core] = CPU_ISSET(core, &own) != 0;
    check_mpi(c, MPI_Allreduce(MPI_IN_PLACE, ranks_on_core, CPU_SETSIZE, MPI_INT, MPI_SUM, node));
    double share = 1e-6; /* so that rounding errors cannot leave the sum just below a whole number */
    for (int core = 0; core < CPU_SETSIZE; core++)
        share += CPU_ISSET(core, &own) ? 1.0 / ranks_on_core[core] : 0;
    *allowed = CPU_COUNT(&own);
    return (int)share;
}

/* Collective over `node`. Returns this rank's number among the node's ranks that use the same backend. The colour for
 * MPI_Comm_split is a hash of the backend's name. */
static int rank_within_backend(call *c, MPI_Comm node, const char *backend) {
    unsigned colour = 0;
    for (const char *letter = backend; *letter; letter++)
        colour = colour * 31 + (unsigned char)*letter;
    MPI_Comm same_backend;
    int backend_rank = 0;
    if (MPI_Comm_split(node, (int)(colour >> 1), c->rank, &same_backend) == MPI_SUCCESS) {
        MPI_Comm_rank(same_backend, &backend_rank);
        MPI_Comm_free(&same_backend);
    }
    return backend_rank;
}

static const weft_device_report *devices_of(const weft_report *report, const char *name) {
    for (const weft_backend_report *backend = report->backends; backend; backend = backend->next)
        if (strcmp(backend->name, name) == 0)
            return backend->devices;
    return NULL;
}

/* Assigns devices to ranks round-robin, among those of the same type as the configured device. If the setting names a
 * particular device, every rank uses that one. */
static int device_for(const weft_report *report, int backend_rank) {
    const char *wanted = weft_setting(report->backend, "device");
    if (!wanted || (*wanted && strcasecmp(wanted, "gpu") != 0 && strcasecmp(wanted, "cpu") != 0 &&
                    strcasecmp(wanted, "accelerator") != 0))
        return WEFT_CONFIGURED_DEVICE;
    const weft_device_report *all = devices_of(report, report->backend);
    uint32_t type = 0;
    int same_type = 0;
    for (const weft_device_report *device = all; device; device = device->next)
        type = device->index == report->device ? device->info->type : type;
    for (const weft_device_report *device = all; device; device = device->next)
        same_type += device->info->type == type;
    backend_rank = same_type ? backend_rank % same_type : 0;
    for (const weft_device_report *device = all; device; device = device->next)
        if (device->info->type == type && backend_rank-- == 0)
            return device->index;
    return WEFT_CONFIGURED_DEVICE;
}

typedef struct count_text {
    char text[16];
} count_text;

static count_text at_least_one(int count) {
    count_text result;
    snprintf(result.text, sizeof result.text, "%d", count > 1 ? count : 1);
    return result;
}

/* Sets the cpu backend's number of threads unless the user has, then opens this rank's device as the default. */
static weft_device *configure_rank(const weft_report *report, int backend_rank, int cores, int allowed,
                                   int node_ranks) {
    const char *threads = weft_setting("cpu", "threads");
    const weft_device_report *cpu = devices_of(report, "cpu");
    if (threads && !*threads && cpu) {
        int quota = (int)cpu->info->compute_units; /* below `allowed` if a control group limits the host's ranks */
        if (quota < allowed && quota / node_ranks < cores)
            cores = quota / node_ranks;
        if (weft_configure("cpu", "threads", at_least_one(cores).text) != WEFT_OK)
            return NULL;
    }
    weft_device *device = weft_device_get(weft_setting("runtime", "backend"), device_for(report, backend_rank));
    return weft_set_default_device(device) == WEFT_OK ? device : NULL;
}

weft_device *weft_mpi_select_device(MPI_Comm comm) {
    call c;
    if (!begin_call(&c, "select_device", comm))
        return NULL;
    MPI_Comm node;
    weft_device *device = NULL;
    if (check_ranks_match(&c, NULL, -1, "()") &&
        check_mpi(&c, MPI_Comm_split_type(c.comm, MPI_COMM_TYPE_SHARED, c.rank, MPI_INFO_NULL, &node))) {
        int node_ranks = 1, allowed = 0, cores = share_of_cores(&c, node, &allowed);
        MPI_Comm_size(node, &node_ranks);
        /* These libraries start threads of their own, and read the number when they are loaded. */
        setenv("POCL_MAX_PTHREAD_COUNT", at_least_one(cores).text, false);
        setenv("OPENBLAS_NUM_THREADS", at_least_one(cores).text, false);

        weft_report *report = weft_inspect();
        int backend_rank = rank_within_backend(&c, node, report ? report->backend : "");
        if (!report)
            fail(&c, WEFT_ERROR_MEMORY, "out of host memory");
        else if (report->status != WEFT_OK)
            fail(&c, report->status, "%s", report->error);
        else
            check(&c, (device = configure_rank(report, backend_rank, cores, allowed, node_ranks)) != NULL);
        weft_report_release(report);
        MPI_Comm_free(&node);
    }
    return end_with_status(&c) == WEFT_OK ? device : NULL;
}
