/* What the subcommands of `weft` share: their table, options, errors and progress. */
#ifndef WEFT_CLI_CLI_H
#define WEFT_CLI_CLI_H

#include <stdbool.h>
#include <stddef.h>

/* X(name, summary). Each has `int NAME_main(int argc, char **argv)`, where argv[0] is its name. */
/* clang-format off */
#define CLI_COMMANDS(X) \
    X(devices, "List the backends and their devices") \
    X(doctor, "Show where each setting comes from, and why a backend did not load") \
    X(bench, "Time checked workloads against the memory floor") \
    X(check, "Test a backend against an independent oracle") \
    /* the end */
/* clang-format on */

#define CLI_DECLARE(name, summary) int name##_main(int argc, char **argv);
CLI_COMMANDS(CLI_DECLARE)
#undef CLI_DECLARE

/* Exit statuses besides 0. */
enum { CLI_FAILURE = 1, CLI_USAGE = 2 };

/* A switch, which sets `flag`; or, if it has an `argument`, an option that sets `value`. */
typedef struct cli_option {
    const char *name;     /* without the dashes; NULL ends a list */
    char letter;          /* the short form, or 0 */
    const char *argument; /* its name in the help, such as "TEXT" */
    const char *help;
    bool *flag;
    const char **value;
} cli_option;

typedef struct cli_command {
    const char *operands; /* for the help, such as "NAME|PATH"; NULL if there are none */
    int fewest_operands, most_operands;
    const char *description;   /* whole lines, without the last newline */
    const cli_option *options; /* besides --help and --json; may be NULL */
} cli_command;

/* Reads the options, wherever they stand, and returns the index in `argv` of the first operand; the others follow it.
 * Exits after --help, and with CLI_USAGE after a mistake. */
int cli_parse(int argc, char **argv, const cli_command *command, bool *json);

/* The value of an option as an integer in a range. Exits with CLI_USAGE if it is not one. */
long long cli_integer(const char *option, const char *text, long long least, long long most);

/* Prints "weft COMMAND: MESSAGE" and a pointer to --help on standard error, and exits with CLI_USAGE. */
_Noreturn void cli_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints "weft COMMAND: MESSAGE" on standard error and returns CLI_FAILURE. */
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Rewrites one line of standard error if that is a terminal, else does nothing. Clear it before other output. */
void cli_progress(size_t done, size_t total, const char *doing);
void cli_progress_clear(void);

#endif
