/* check_backend WEFT [OPTION...] runs `weft check` on the backend of WEFT_BACKEND, or skips where it cannot run. */
#include "tests/support/libraries.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Every case must still be right, but one that needs a transform has to use the host. */
static int check_with_the_host(char **command) {
    pid_t child = 0;
    int status = 1;
    command[3] = NULL;
    if (posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0)
        waitpid(child, &status, 0);
    return status == 0 ? 77 : 1;
}

int main(int argc, char **argv) {
    require_backend();
    char *command[32] = {argv[1], "check", getenv("WEFT_BACKEND"), "--no-host"};
    for (int i = 2; i < argc && i < 29; i++)
        command[i + 2] = argv[i];
    if (argc == 2 && lacks_fft_library("the demand that nothing runs on the host"))
        return check_with_the_host(command);
    execv(command[0], command);
    perror(command[0]);
    return 1;
}
