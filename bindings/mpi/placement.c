/* Which device a rank takes, and how many cores. */
#include "bindings/mpi/call.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each core that this rank may use counts in equal parts for all the ranks that may. Collective over `host`. */
static int share_of_cores(call *c, MPI_Comm host, int *allowed) {
    cpu_set_t own;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
    int users[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &own) != 0;
    note_mpi(c, MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, host));
    double share = 1e-6;
    for (int core = 0; core < CPU_SETSIZE; core++)
        share += CPU_ISSET(core, &own) ? 1.0 / users[core] : 0;
    *allowed = CPU_COUNT(&own);
    return (int)share;
}

/* How many lower ranks of `host` use this backend. Collective. */
static int place_among_peers(call *c, MPI_Comm host, const char *backend) {
    unsigned colour = 0;
    for (const char *letter = backend; *letter; letter++)
        colour = colour * 31 + (unsigned char)*letter;
    MPI_Comm peers;
    int place = 0;
    if (MPI_Comm_split(host, (int)(colour >> 1), c->rank, &peers) == MPI_SUCCESS) {
        MPI_Comm_rank(peers, &place);
        MPI_Comm_free(&peers);
    }
    return place;
}

static const weft_device_report *devices_of(const weft_report *report, const char *name) {
    for (const weft_backend_report *backend = report->backends; backend; backend = backend->next)
        if (strcmp(backend->name, name) == 0)
            return backend->devices;
    return NULL;
}

/* Ranks take turns among the devices of the configured one's type, unless the setting names a particular device. */
static int device_for(const weft_report *report, int place) {
    const char *wanted = weft_setting(report->backend, "device");
    if (!wanted || (*wanted && strcasecmp(wanted, "gpu") != 0 && strcasecmp(wanted, "cpu") != 0 &&
                    strcasecmp(wanted, "accelerator") != 0))
        return WEFT_CONFIGURED_DEVICE;
    const weft_device_report *all = devices_of(report, report->backend);
    uint32_t type = 0;
    int alike = 0;
    for (const weft_device_report *device = all; device; device = device->next)
        type = device->index == report->device ? device->info->type : type;
    for (const weft_device_report *device = all; device; device = device->next)
        alike += device->info->type == type;
    place = alike ? place % alike : 0;
    for (const weft_device_report *device = all; device; device = device->next)
        if (device->info->type == type && place-- == 0)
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

static weft_device *open_share(const weft_report *report, int place, int cores, int allowed, int neighbours) {
    const char *threads = weft_setting("cpu", "threads");
    const weft_device_report *cpu = devices_of(report, "cpu");
    if (threads && !*threads && cpu) {
        int quota = (int)cpu->info->compute_units; /* below `allowed` if a control group limits the host's ranks */
        if (quota < allowed && quota / neighbours < cores)
            cores = quota / neighbours;
        if (weft_configure("cpu", "threads", at_least_one(cores).text) != WEFT_OK)
            return NULL;
    }
    weft_device *device = weft_device_get(weft_setting("runtime", "backend"), device_for(report, place));
    return weft_set_default_device(device) == WEFT_OK ? device : NULL;
}

weft_device *weft_mpi_select_device(MPI_Comm comm) {
    call c;
    if (!begin(&c, "select_device", comm))
        return NULL;
    MPI_Comm host;
    weft_device *device = NULL;
    if (meet(&c, NULL, -1, "()") &&
        note_mpi(&c, MPI_Comm_split_type(c.comm, MPI_COMM_TYPE_SHARED, c.rank, MPI_INFO_NULL, &host))) {
        int neighbours = 1, allowed = 0, cores = share_of_cores(&c, host, &allowed);
        MPI_Comm_size(host, &neighbours);
        /* These libraries start threads of their own, and read the number when they are loaded. */
        setenv("POCL_MAX_PTHREAD_COUNT", at_least_one(cores).text, false);
        setenv("OPENBLAS_NUM_THREADS", at_least_one(cores).text, false);

        weft_report *report = weft_inspect();
        int place = place_among_peers(&c, host, report ? report->backend : "");
        if (!report)
            refuse(&c, WEFT_ERROR_MEMORY, "out of host memory");
        else if (report->status != WEFT_OK)
            refuse(&c, report->status, "%s", report->error);
        else
            note(&c, (device = open_share(report, place, cores, allowed, neighbours)) != NULL);
        weft_report_release(report);
        MPI_Comm_free(&host);
    }
    return end_status(&c) == WEFT_OK ? device : NULL;
}
