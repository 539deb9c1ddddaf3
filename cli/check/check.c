/* `weft check`: the conformance suite for backends. */
#include "cli/check/report.h"
#include "cli/cli.h"
#include "cli/json.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    bool full, accuracy, no_host, list, json;
    const char *filter, *shape, *shard, *graphs, *seed, *device, *timeout;
} given;

static const cli_option options[] = {
    {"full", 0, NULL, "Run more types, operand forms and sizes; takes minutes", &given.full, NULL},
    {"filter", 'f', "PATTERN,...", "Run only the cases that a pattern matches", NULL, &given.filter},
    {"list", 'l', NULL, "Print the names of the cases, and run none", &given.list, NULL},
    {"shape", 0, "AxB...", "Run the cases of this rank at these extents", NULL, &given.shape},
    {"shard", 0, "I/N", "Run part I of N, counted from 1", NULL, &given.shard},
    {"graphs", 0, "COUNT", "Random graphs to run (6, or 64 with --full)", NULL, &given.graphs},
    {"seed", 0, "NUMBER", "The seed of the first random graph (1)", NULL, &given.seed},
    {"accuracy", 0, NULL, "Report the largest ulp error of each function and type", &given.accuracy, NULL},
    {"no-host", 0, NULL, "Fail if work other than a factorization falls back to the host", &given.no_host, NULL},
    {"device", 'd', "INDEX", "The backend's device (the configured one)", NULL, &given.device},
    {"timeout", 0, "SECONDS", "Call a case hung after this long (300)", NULL, &given.timeout},
    {0}};

static const cli_command command = {
    .operands = "NAME|PATH",
    .fewest_operands = 1,
    .most_operands = 1,
    .description = "Checks a backend, given by name or by the path of its plugin, against an independent oracle.\n"
                   "Each operation is reported as native, composed (cut into plainer programs), host (declined, so\n"
                   "run on the host), wrong, crashed or hung. The exit status is 1 for any of the last three.\n"
                   "\n"
                   "Cases are named family/operation/type/variant/shape. A pattern matches whole parts of a name and\n"
                   "may use * and ?: 'where', 'reduce/*/f16', 'exp/f32,log/f32'.",
    .options = options,
};

enum { SHAPE_SIZE_LIMIT = 1 << 25 };

static shape parse_shape(const char *text) {
    shape result = {0};
    long long size = 1;
    for (const char *next = text; strcmp(text, "scalar") != 0;) {
        char *end;
        long long extent = strtoll(next, &end, 10);
        if (!isdigit((unsigned char)*next) || extent < 1 || (*end && *end != 'x') || result.rank == SHAPE_MAX_RANK)
            cli_usage_error("--shape takes up to %d positive extents, such as 2x3x5, not '%s'", SHAPE_MAX_RANK, text);
        if (extent > SHAPE_SIZE_LIMIT / size)
            cli_usage_error("--shape %s has more than %d elements", text, SHAPE_SIZE_LIMIT);
        size *= extent;
        result.extents[result.rank++] = extent;
        if (!*end)
            break;
        next = end + 1;
    }
    return result;
}

static void parse_shard(const char *text, suite_options *selection) {
    const char *slash = strchr(text, '/');
    char part[16];
    if (!slash || slash - text >= (int)sizeof part)
        cli_usage_error("--shard takes a part and a count, such as 2/8, not '%s'", text);
    snprintf(part, sizeof part, "%.*s", (int)(slash - text), text);
    selection->shard_count = (int)cli_integer("--shard", slash + 1, 1, 1024);
    selection->shard = (int)cli_integer("--shard", part, 1, selection->shard_count);
}

static long long integer_or(long long fallback, const char *option, const char *text, long long least, long long most) {
    return text ? cli_integer(option, text, least, most) : fallback;
}

static void print_names(const suite *list) {
    if (!given.json) {
        for (int i = 0; i < list->count; i++)
            puts(list->cases[i].name);
        return;
    }
    json_writer json = {0};
    json_array(&json, NULL);
    for (int i = 0; i < list->count; i++)
        json_string(&json, NULL, list->cases[i].name);
    json_end(&json);
}

static int check(worker *child) {
    const suite *list = child->list;
    outcome started = worker_start(child);
    if (started.verdict != VERDICT_NATIVE)
        return cli_fail("cannot open %s: %s", child->backend, started.message);
    findings results = {.of = calloc((size_t)list->count + 1, sizeof(finding))};
    if (!results.of) {
        worker_stop(child);
        return cli_fail("out of memory");
    }
    run_suite(child, &results);
    report all = {child, &results, given.accuracy, .passed = results.ending.verdict == VERDICT_NATIVE};
    for (int i = 0; i < list->count; i++)
        all.passed &=
            results.of[i].verdict < (given.no_host && !list->cases[i].may_use_host ? VERDICT_HOST : VERDICT_WRONG);
    (given.json ? report_json : report_text)(&all);
    free(results.of);
    return all.passed ? 0 : CLI_FAILURE;
}

int check_main(int argc, char **argv) {
    int operand = cli_parse(argc, argv, &command, &given.json);
    shape resized = given.shape ? parse_shape(given.shape) : (shape){0};
    suite_options selection = {.full = given.full,
                               .filter = !given.filter && given.accuracy ? "values" : given.filter,
                               .shape = given.shape ? &resized : NULL,
                               .shard_count = 1,
                               .seed = (uint64_t)integer_or(1, "--seed", given.seed, 0, LLONG_MAX),
                               .graphs = (int)integer_or(given.full ? 64 : 6, "--graphs", given.graphs, 0, 100000)};
    if (given.shard)
        parse_shard(given.shard, &selection);
    suite list;
    worker child = {.list = &list,
                    .backend = argv[operand],
                    .device = (int)integer_or(WEFT_CONFIGURED_DEVICE, "--device", given.device, 0, INT_MAX),
                    .timeout_seconds = (int)integer_or(300, "--timeout", given.timeout, 1, 86400)};
    int status = 0;
    if (!suite_make(&list, selection))
        status = cli_fail("out of memory");
    else if (list.batch == 0)
        cli_usage_error("no case is selected; --list without --filter and --shape names them all");
    else if (given.list)
        print_names(&list);
    else
        status = check(&child);
    free(list.cases);
    return status;
}
