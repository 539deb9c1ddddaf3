#include "platform/machine.h"

#include "platform/linux/cgroups.h"
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Number `which` on a file's first line; 0 if there is none, or it says "max" or is negative. */
static uint64_t number_in(const char *folder, const char *name, int which) {
    char path[PATH_MAX + 64], line[128] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *text = read(file, line, sizeof line - 1) > 0 ? line : NULL;
    close(file);
    text = text && which ? strchr(text, ' ') : text;
    long long number = text ? strtoll(text, NULL, 10) : 0;
    return number > 0 ? (uint64_t)number : 0;
}

static void apply_quota(weft_machine_limits *limits, const char *folder, int version) {
    uint64_t quota = number_in(folder, version == 2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    uint64_t period = quota ? number_in(folder, version == 2 ? "cpu.max" : "cpu.cfs_period_us", version == 2) : 0;
    if (period && (quota + period - 1) / period < (uint64_t)limits->threads)
        limits->threads = (int)((quota + period - 1) / period);
}

static void apply_memory_limit(weft_machine_limits *limits, const char *folder, int version) {
    uint64_t memory = number_in(folder, version == 2 ? "memory.max" : "memory.limit_in_bytes", 0);
    if (memory && memory < limits->memory_bytes)
        limits->memory_bytes = memory;
}

/* Whether a list such as "cpu,cpuacct" has that name. */
static bool has_controller(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

void weft_apply_cgroups(weft_machine_limits *limits, const char *membership, const char *mount) {
    FILE *file = fopen(membership, "re");
    char line[PATH_MAX / 2], folder[PATH_MAX];
    /* Each line is NUMBER:CONTROLLERS:PATH, with no controllers in version 2. */
    while (file && fgets(line, sizeof line, file)) {
        char *controllers = strchr(line, ':'), *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        path[strcspn(path, "\n")] = '\0';
        if (strcmp(path, "/") == 0)
            *path = '\0';
        int version = *controllers ? 1 : 2;
        for (char *cut = path + strlen(path); cut; cut = strrchr(path, '/')) {
            *cut = '\0';
            if (snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, path) >= (int)sizeof folder)
                continue;
            if (version == 2 || has_controller(controllers, "cpu"))
                apply_quota(limits, folder, version);
            if (version == 2 || has_controller(controllers, "memory"))
                apply_memory_limit(limits, folder, version);
        }
    }
    if (file)
        fclose(file);
}

int weft_all_processors(void) {
    long count = sysconf(_SC_NPROCESSORS_CONF);
    return count > 0 ? (int)count : 1;
}

int weft_allowed_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
}

int weft_current_processor(void) { return sched_getcpu(); }

/* A seccomp filter may end the process for a call that it forbids, and there is no way to ask which those are. It can
 * be added at any time, so each move asks anew. */
void weft_move_to_free_processor(bool (*is_taken)(const void *context, int processor), const void *context) {
    cpu_set_t allowed, chosen;
    int current = sched_getcpu();
    if (current < 0 || prctl(PR_GET_SECCOMP) != 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    for (int step = 1; step < CPU_SETSIZE; step++) {
        int processor = (current + step) % CPU_SETSIZE;
        if (!CPU_ISSET(processor, &allowed) || is_taken(context, processor))
            continue;
        CPU_ZERO(&chosen);
        CPU_SET(processor, &chosen);
        if (sched_setaffinity(0, sizeof chosen, &chosen) == 0)
            sched_setaffinity(0, sizeof allowed, &allowed);
        return;
    }
}

weft_machine_limits weft_usable_machine(void) {
    int allowed = weft_allowed_processors();
    long online = allowed ? allowed : sysconf(_SC_NPROCESSORS_ONLN);
    weft_machine_limits limits = {online > 0 ? (int)online : 1,
                                  (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE)};
    weft_apply_cgroups(&limits, "/proc/self/cgroup", "/sys/fs/cgroup");
    return limits;
}

void weft_processor_name(char *name, size_t size) {
    snprintf(name, size, "host processor");
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256], model[128];
    while (file && fgets(line, sizeof line, file) && line[0] != '\n')
        if (sscanf(line, "model name : %127[^\n]", model) == 1)
            snprintf(name, size, "%s", model);
    if (file)
        fclose(file);
}
