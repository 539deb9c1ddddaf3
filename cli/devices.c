/* `weft devices`: one row for each device. */
#include "cli/backends.h"
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>
#include <weft/error.h>

static const cli_command command = {
    .description =
        "Lists the devices of every backend, without opening any. A * marks the one that programs use under\n"
        "the current settings. The exit status is 1 if those settings give no device.",
};

static int wider(int width, const char *text) { return (int)strlen(text) > width ? (int)strlen(text) : width; }

static const char *why_none(const weft_backend_report *backend) {
    if (backend->status == WEFT_ERROR_PLUGIN)
        return backend->path[0] ? "its plugin does not load" : "not installed";
    if (backend->status == WEFT_ERROR_CONFIG)
        return "a setting is invalid";
    return backend->status == WEFT_ERROR_NO_DEVICE ? "no device" : "its driver failed";
}

static void print_table(const weft_report *report) {
    int backends = wider(0, "BACKEND"), types = wider(0, "TYPE"), names = wider(0, "NAME");
    for (const weft_backend_report *backend = report->backends; backend; backend = backend->next) {
        backends = wider(backends, backend->name);
        for (const weft_device_report *device = backend->devices; device; device = device->next) {
            types = wider(types, device_type_name(device->info));
            names = wider(names, device->info->name);
        }
    }
    printf("  %-*s  DEVICE  %-*s  %-*s  UNITS      MEMORY  F64  DRIVER\n", backends, "BACKEND", types, "TYPE", names,
           "NAME");
    for (const weft_backend_report *backend = report->backends; backend; backend = backend->next)
        for (const weft_device_report *device = backend->devices; device; device = device->next) {
            const weft_device_info *info = device->info;
            char memory[32] = "-";
            if (info->memory_bytes)
                snprintf(memory, sizeof memory, "%.1f GiB", (double)info->memory_bytes / (1 << 30));
            printf("%c %-*s  %-6d  %-*s  %-*s  %5u  %10s  %-3s  %s\n", is_chosen(report, backend, device) ? '*' : ' ',
                   backends, backend->name, device->index, types, device_type_name(info), names, info->name,
                   info->compute_units, memory, info->features & WEFT_FEATURE_F64 ? "yes" : "no", info->driver);
        }
}

static void print_unusable(const weft_report *report) {
    bool any = false;
    for (const weft_backend_report *backend = report->backends; backend; backend = backend->next)
        if (backend->status != WEFT_OK) {
            printf("%s%s (%s)", any ? ", " : "\nNot usable: ", backend->name, why_none(backend));
            any = true;
        }
    if (any)
        puts(". 'weft doctor' says why.");
}

int devices_main(int argc, char **argv) {
    bool as_json;
    cli_parse(argc, argv, &command, &as_json);
    weft_report *report = weft_inspect();
    if (!report)
        return cli_fail("%s", weft_last_error());
    if (as_json) {
        json_writer json = {0};
        json_object(&json, NULL);
        write_backends(&json, report);
        json_end(&json);
    } else if (report->backends) {
        print_table(report);
        print_unusable(report);
    }
    int status = report->status == WEFT_OK ? 0 : cli_fail("%s", report->error);
    weft_report_release(report);
    return status;
}
