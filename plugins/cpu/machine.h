/* What this process may use of the machine. */
#ifndef WEFT_CPU_MACHINE_H
#define WEFT_CPU_MACHINE_H

#include <stddef.h>
#include <stdint.h>

typedef struct cpu_limits {
    int threads;
    uint64_t memory_bytes;
} cpu_limits;

/* The processors in the affinity mask and the physical memory, lowered to what the process's cgroups allow. */
cpu_limits cpu_machine_limits(void);

/* Lowers `limits` to those of each cgroup, of version 1 or 2, that the file `membership` lists, and of its ancestors.
 * `mount` is where the hierarchies are. */
void cpu_apply_cgroups(cpu_limits *limits, const char *membership, const char *mount);

/* The bytes by which a plain pass through memory should fetch ahead. Intel's cores gain a fifth by it; AMD's lose. */
static inline int64_t cpu_plain_lead(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("intel") ? 2048 : 0;
#else
    return 0;
#endif
}

void cpu_model_name(char *name, size_t size);

#endif
