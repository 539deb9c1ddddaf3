/* start TARGET: makes each allocation of a process's first use of Weft fail in turn: reading the settings, loading the
 * plugin and its libraries, and filling the disk cache. Trying again must work, and leave no more than a clean start
 * does. */
#include "tests/faults/faults.h"
#include "tests/support/children.h"
#include "tests/support/testing.h"
#include <dlfcn.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* In memory that the children share. */
typedef struct trial {
    fault kind;
    long step, clean_blocks;
    bool failed;
} trial;

static bool loads_libraries;

static weft_status compute(weft_device *device) {
    if (!device)
        return weft_last_status();
    weft_set_thread_device(device);
    weft_scope scope = weft_scope_begin();
    weft_array *m = weft_from_host((float[]){3, 0, 0, 4}, WEFT_F32, WEFT_DIMS(2, 2)), *values = m;
    if (loads_libraries)
        values = weft_svdvals(m);
    double total = 0;
    weft_status status = weft_item_real(weft_sum(values, WEFT_ALL_AXES, false), &total);
    /* A short sum is written out, and needs the CPU's interpreter only after a failure. A long one always does. */
    if (status == WEFT_OK)
        status = weft_eval(weft_sum(weft_from_host((float[100]){0}, WEFT_F32, WEFT_DIMS(100)), WEFT_ALL_AXES, false));
    weft_scope_end(scope);
    weft_device_close(weft_set_thread_device(NULL));
    return status != WEFT_OK || total == 7 ? status : weft_set_error(WEFT_ERROR_SHAPE, "the result is wrong");
}

/* The second queue finds its kernel on the disk. */
static weft_status first_use(void) {
    weft_status status = weft_configure("runtime", "memory_limit", "1G");
    const char *backend = status == WEFT_OK ? weft_setting("runtime", "backend") : NULL;
    if (!backend)
        return weft_last_status();
    status = compute(weft_current_device());
    return status == WEFT_OK ? compute(weft_device_open(backend, WEFT_CONFIGURED_DEVICE)) : status;
}

static bool complain(const trial *run, const char *what) {
    printf("when %s at step %ld: %s; the last error is %s: %s\n", run->kind.name, run->step, what,
           weft_status_name(weft_last_status()), weft_last_error());
    return false;
}

static bool attempt(void *context) {
    trial *run = context;
    heap_watch();
    weft_set_error(WEFT_ERROR_BUILD, "an earlier error");
    fault_plant(&run->kind, run->step);
    weft_status status = first_use();
    run->failed = fault_remove();
    if (status != WEFT_OK && (!run->failed || status != WEFT_ERROR_MEMORY))
        return complain(run, "it fails with the wrong error");
    if (first_use() != WEFT_OK)
        return complain(run, "it fails again");
    weft_trim(weft_current_device());
    if (!run->clean_blocks)
        run->clean_blocks = heap_holdings().blocks;
    /* There may be fewer: a kernel does without machine code that it had no room for. */
    return heap_holdings().blocks <= run->clean_blocks || complain(run, "it leaks");
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_tree(const char *path) { nftw(path, remove_one, 4, FTW_DEPTH | FTW_PHYS); }

static bool write_settings(const char *backend) {
    FILE *file = fopen("weft.ini", "w");
    return file &&
           fprintf(file, "[runtime]\nbackend = %s\ncache_dir = cache\n[cpu]\nthreads = 1\n[flaky]\nlibrary = %s\n",
                   backend, FLAKY_PLUGIN) > 0 &&
           fclose(file) == 0 && setenv("WEFT_CONFIG", "weft.ini", 1) == 0 && unsetenv("WEFT_CACHE_DIR") == 0;
}

int main(int argc, char **argv) {
    char folder[] = "start-XXXXXX";
    trial *run = mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc != 2 || run == MAP_FAILED || !mkdtemp(folder) || chdir(folder) != 0 || !write_settings(argv[1]))
        return EXIT_FAILURE;
    loads_libraries = strcmp(argv[1], "cpu") == 0;
    if (!loads_libraries)
        dlopen(CPU_PLUGIN, RTLD_NOW | RTLD_LOCAL); /* which the flaky plugin cannot do without */
    *run = (trial){{"memory runs out", ALLOCATIONS, WEFT_ERROR_MEMORY, false}, .step = INT32_MAX};
    int mistakes = !test_in_fork(attempt, run);
    for (int lasting = 0; lasting < 2 && run->clean_blocks; lasting++) {
        run->kind.name = lasting ? "memory runs out for good" : "memory runs out once";
        run->kind.lasting = lasting;
        run->failed = true;
        for (run->step = 0; run->failed; run->step++) {
            remove_tree("cache");
            if (!test_in_fork(attempt, run))
                printf("mistake %d is at step %ld\n", ++mistakes, run->step);
        }
        printf("%s: %ld steps\n", run->kind.name, run->step - 1);
        mistakes += run->step == 1;
    }
    if (chdir("..") == 0)
        remove_tree(folder);
    return mistakes ? EXIT_FAILURE : EXIT_SUCCESS;
}
