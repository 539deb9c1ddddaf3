#include "tests/support/children.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 300 };

bool test_in_fork(bool (*part)(void *context), void *context) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        bool right = part(context);
        fflush(stdout);
        _exit(right ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    if (child < 0 || waitpid(child, &status, 0) != child)
        perror("no child");
    else if (status != 0)
        printf("the child ended with: %s\n", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failure");
    return status == 0;
}

/* The words of a command that runs programs of this build, each with a comma after it. */
#ifndef EMULATOR
#define EMULATOR
#endif

/* Debian 12's AddressSanitizer does not lock its allocator around a fork. So the child hangs if another thread was in
 * the middle of an allocation, as one that is just starting may be. */
#if defined(__clang__)
#define HAS_FORK_SAFE_MALLOC !__has_feature(address_sanitizer)
#else
#define HAS_FORK_SAFE_MALLOC 1
#endif

/* QEMU 7 aborts when a forked child starts a thread. */
bool test_can_fork(void) { return HAS_FORK_SAFE_MALLOC && !strstr((const char *[]){EMULATOR ""}[0], "qemu"); }

static bool start_again(void *argument) {
    char self[PATH_MAX];
    char *command[] = {EMULATOR self, argument, NULL};
    return realpath("/proc/self/exe", self) && execvp(command[0], command) == 0;
}

bool test_in_new_process(const char *argument) { return test_in_fork(start_again, (void *)argument); }
