#include "platform/machine.h"

#include "platform/windows/wide.h"
#include <stdio.h>

int weft_all_processors(void) {
    DWORD count = GetMaximumProcessorCount(ALL_PROCESSOR_GROUPS);
    return count > 0 ? (int)count : 1;
}

/* The mask is that of one group of up to 64 processors, which is where new threads start before Windows 11. */
int weft_allowed_processors(void) {
    DWORD_PTR allowed;
    return GetProcessAffinityMask(GetCurrentProcess(), &allowed, &(DWORD_PTR){0}) ? __builtin_popcountll(allowed) : 0;
}

weft_machine_limits weft_usable_machine(void) {
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    int allowed = weft_allowed_processors();
    weft_machine_limits limits = {allowed ? allowed : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS),
                                  memory.ullTotalPhys};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    if (!QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL))
        return limits;
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY && job.JobMemoryLimit < limits.memory_bytes)
        limits.memory_bytes = job.JobMemoryLimit;
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY &&
        job.ProcessMemoryLimit < limits.memory_bytes)
        limits.memory_bytes = job.ProcessMemoryLimit;
    return limits;
}

void weft_processor_name(char *name, size_t size) {
    char model[128];
    bool is_known = RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                                 "ProcessorNameString", RRF_RT_REG_SZ, NULL, model, &(DWORD){sizeof model}) == 0;
    size_t length = is_known ? strlen(model) : 0;
    while (length > 0 && model[length - 1] == ' ')
        model[--length] = '\0';
    snprintf(name, size, "%s", length > 0 ? model : "host processor");
}

int weft_current_processor(void) { return -1; }

void weft_move_to_free_processor(bool (*is_taken)(const void *context, int processor), const void *context) {
    (void)is_taken, (void)context;
}
