/* The CPU plugin's limits, read from made-up cgroup trees, and its moves between processors. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "platform/linux/cgroups.h"
#include <cmocka.h>
#include <ftw.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ALL_THREADS = 64 };
static const uint64_t all_memory = UINT64_C(1) << 40;
static char root[32];

static int make_root(void **state) {
    (void)state;
    snprintf(root, sizeof root, "cgroups-XXXXXX");
    return !mkdtemp(root);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void assert_limits(int threads, uint64_t memory_bytes) {
    char membership[64];
    snprintf(membership, sizeof membership, "%s/membership", root);
    weft_machine_limits limits = {ALL_THREADS, all_memory};
    weft_apply_cgroups(&limits, membership, root);
    assert_int_equal(limits.threads, threads);
    assert_int_equal(limits.memory_bytes, memory_bytes);
}

static void the_tightest_ancestor_sets_each_limit(void **state) {
    (void)state;
    put("membership", "0::/pod/job\n");
    put("pod/cpu.max", "400000 100000\n");
    put("pod/memory.max", "8000000000\n");
    put("pod/job/cpu.max", "max 100000\n");
    put("pod/job/memory.max", "5000000000\n");
    put("pod/other/cpu.max", "100000 100000\n");
    assert_limits(4, 5000000000);
}

static void a_part_of_a_processor_counts_as_one(void **state) {
    (void)state;
    put("membership", "0::/\n");
    put("cpu.max", "125000 50000\n");
    assert_limits(3, all_memory);
    put("cpu.max", "1000 100000\n");
    assert_limits(1, all_memory);
}

static void version_1_has_a_tree_for_each_controller(void **state) {
    (void)state;
    put("membership", "7:pids:/job\n5:cpuset:/job\n4:cpu,cpuacct:/job\n3:memory:/job\n1:name=systemd:/job\n0::/job\n");
    put("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put("cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
    put("cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    put("memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/job/memory.limit_in_bytes", "1073741824\n");
    assert_limits(2, 1073741824);
}

static void a_container_may_see_its_own_group_as_the_root(void **state) {
    (void)state;
    put("membership", "3:memory:/docker/abc\n");
    put("memory/memory.limit_in_bytes", "536870912\n");
    assert_limits(ALL_THREADS, 536870912);
}

static void absent_damaged_and_generous_limits_change_nothing(void **state) {
    (void)state;
    assert_limits(ALL_THREADS, all_memory);
    put("membership", "nonsense\n\n0::/a/b\n");
    put("cpu.max", "100000\n");
    put("a/cpu.max", "100000 0\n");
    put("a/memory.max", "");
    put("a/b/cpu.max", "9223372036854775807 1\n");
    put("a/b/memory.max", "max\n");
    assert_limits(ALL_THREADS, all_memory);
}

static void the_affinity_mask_bounds_the_threads(void **state) {
    (void)state;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(weft_usable_machine().threads, 1);
}

static bool is_other_than(const void *wanted, int processor) { return processor != *(const int *)wanted; }

/* The system may move the thread again at once, so each processor gets several tries. */
static void a_thread_moves_to_the_free_processor_and_keeps_its_affinity(void **state) {
    (void)state;
    if (prctl(PR_GET_SECCOMP) != 0)
        skip();
    cpu_set_t before, after;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    for (int wanted = 0; wanted < weft_all_processors() && wanted < CPU_SETSIZE; wanted++) {
        bool has_arrived = false;
        for (int tries = 0; tries < 20 && !has_arrived; tries++) {
            weft_move_to_free_processor(is_other_than, &wanted);
            has_arrived = weft_current_processor() == wanted;
        }
        assert_int_equal(has_arrived, CPU_ISSET(wanted, &before) != 0);
        assert_int_equal(sched_getaffinity(0, sizeof after, &after), 0);
        assert_true(CPU_EQUAL(&before, &after));
    }
}

static bool is_never_taken(const void *unused, int processor) { return (void)unused, (void)processor, false; }

static void a_filter_that_forbids_moves_and_files_does_not_end_the_process(void **state) {
    (void)state;
    enum { HAS_NO_FILTERS = 77 };
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 1, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setaffinity, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    pid_t child = fork();
    if (child == 0) {
        weft_move_to_free_processor(is_never_taken, NULL);
        if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0 ||
            prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER,
                  &(struct sock_fprog){sizeof rules / sizeof *rules, rules}) != 0)
            _exit(HAS_NO_FILTERS);
        weft_move_to_free_processor(is_never_taken, NULL);
        _exit(EXIT_SUCCESS);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == HAS_NO_FILTERS)
        skip();
    assert_int_equal(status, 0);
}

#define IN_A_TREE(function) cmocka_unit_test_setup_teardown(function, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_TREE(the_tightest_ancestor_sets_each_limit),
        IN_A_TREE(a_part_of_a_processor_counts_as_one),
        IN_A_TREE(version_1_has_a_tree_for_each_controller),
        IN_A_TREE(a_container_may_see_its_own_group_as_the_root),
        IN_A_TREE(absent_damaged_and_generous_limits_change_nothing),
        cmocka_unit_test(a_thread_moves_to_the_free_processor_and_keeps_its_affinity),
        cmocka_unit_test(a_filter_that_forbids_moves_and_files_does_not_end_the_process),
        cmocka_unit_test(the_affinity_mask_bounds_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
