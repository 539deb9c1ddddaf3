/* `weft doctor`: all that decides which backend a program gets. */
#include "cli/backends.h"
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>
#include <weft/error.h>
#include <weft/plugin.h>

static const cli_command command = {
    .description = "Shows each setting with its origin, each place searched, and each backend with its devices or the\n"
                   "reason that it cannot be used and what to do about it. The exit status is 1 if a setting is\n"
                   "invalid or the settings give no device.",
};

static const char *const source_names[] = {"default", "file", "environment", "api"};
static const char *const place_names[] = {"file", "drop-ins", "plugins", "cache"};

/* Steps through the vendor libraries of a backend that has devices. */
static bool next_library(const weft_backend_report *backend, int *index, weft_library_info *info) {
    info->size = sizeof *info;
    return backend->devices && weft_inspect_library(backend->name, (*index)++, info);
}

static void write_libraries(json_writer *json, const weft_report *report) {
    json_array(json, "libraries");
    for (const weft_backend_report *backend = report->backends; backend; backend = backend->next) {
        weft_library_info library;
        for (int index = 0; next_library(backend, &index, &library);) {
            bool loads = library.status == WEFT_OK;
            json_object(json, NULL);
            json_string(json, "backend", backend->name);
            json_string(json, "name", library.name);
            json_string(json, "path", loads ? library.detail : NULL);
            json_string(json, "error", loads ? NULL : library.detail);
            json_string(json, "without", library.without);
            json_end(json);
        }
    }
    json_end(json);
}

static void write_report(const weft_report *report) {
    json_writer json = {0};
    json_object(&json, NULL);
    json_string(&json, "version", weft_version());
    write_backends(&json, report);
    write_libraries(&json, report);
    json_array(&json, "settings");
    for (const weft_setting_report *setting = report->settings; setting; setting = setting->next) {
        json_object(&json, NULL);
        json_string(&json, "section", setting->section);
        json_string(&json, "key", setting->key);
        json_string(&json, "value", setting->value);
        json_string(&json, "source", source_names[setting->source]);
        json_string(&json, "origin", setting->origin);
        json_integer(&json, "line", setting->line);
        json_end(&json);
    }
    json_end(&json);
    json_array(&json, "places");
    for (const weft_place_report *place = report->places; place; place = place->next) {
        json_object(&json, NULL);
        json_string(&json, "kind", place_names[place->kind]);
        json_string(&json, "path", place->path);
        json_bool(&json, "found", place->found);
        json_end(&json);
    }
    json_end(&json);
    json_array(&json, "warnings");
    for (const weft_warning_report *warning = report->warnings; warning; warning = warning->next)
        json_string(&json, NULL, warning->message);
    json_end(&json);
    json_end(&json);
}

static void print_settings(const weft_report *report) {
    enum { ORIGIN_COLUMN = 44 };
    puts("\nSettings");
    const char *section = "";
    for (const weft_setting_report *setting = report->settings; setting; setting = setting->next) {
        if (strcmp(section, setting->section) != 0)
            printf("  [%s]\n", setting->section);
        section = setting->section;
        int column = printf("  %s = ", setting->key);
        for (const char *c = setting->value; *c; c++) {
            putchar(*c == '\n' ? ':' : *c);
            column += (*c & 0xC0) != 0x80; /* the later bytes of a UTF-8 character take no room */
        }
        printf("%*s ; %s", column < ORIGIN_COLUMN ? ORIGIN_COLUMN - column : 0, "", setting->origin);
        if (setting->line)
            printf(":%d", setting->line);
        putchar('\n');
    }
}

static void print_places(const weft_report *report) {
    puts("\nPlaces searched, strongest first");
    for (const weft_place_report *place = report->places; place; place = place->next)
        printf("  %-9s %-7s %s\n", place_names[place->kind], place->found ? "found" : "absent", place->path);
}

static void print_backend(const weft_report *report, const weft_backend_report *backend) {
    printf("  %s: %s", backend->name, backend->path[0] ? backend->path : "no plugin");
    if (backend->abi_major || backend->abi_minor)
        printf(", ABI %d.%d", backend->abi_major, backend->abi_minor);
    putchar('\n');
    for (const weft_device_report *device = backend->devices; device; device = device->next)
        printf("  %c device %d: %s (%s; %s)\n", is_chosen(report, backend, device) ? '*' : ' ', device->index,
               device->info->name, device_type_name(device->info), device->info->driver);
    weft_library_info library;
    for (int index = 0; next_library(backend, &index, &library);) {
        if (library.status == WEFT_OK)
            printf("    %s: %s\n", library.name, library.detail);
        else if (library.status == WEFT_ERROR_CONFIG)
            printf("    problem: %s\n", library.detail);
        else
            printf("    note: %s\n          so %s\n", library.detail, library.without);
    }
    if (backend->status != WEFT_OK)
        printf("    problem: %s\n    to fix:  %s\n", backend->error, backend->advice);
}

static void print_report(const weft_report *report) {
    printf("Weft %s, plugin ABI %d.%d\n", weft_version(), WEFT_ABI_MAJOR, WEFT_ABI_MINOR);
    print_settings(report);
    print_places(report);
    if (report->backends)
        puts("\nBackends");
    for (const weft_backend_report *backend = report->backends; backend; backend = backend->next)
        print_backend(report, backend);
    if (report->warnings)
        puts("\nWarnings");
    for (const weft_warning_report *warning = report->warnings; warning; warning = warning->next)
        printf("  %s\n", warning->message);
    if (report->status == WEFT_OK)
        printf("\nPrograms run on %s, device %d.\n", report->backend, report->device);
    else
        printf("\nPrograms cannot run: %s\n", report->error);
}

static bool is_healthy(const weft_report *report) {
    for (const weft_backend_report *backend = report->backends; backend; backend = backend->next) {
        if (backend->status == WEFT_ERROR_CONFIG)
            return false;
        weft_library_info library;
        for (int index = 0; next_library(backend, &index, &library);)
            if (library.status == WEFT_ERROR_CONFIG)
                return false;
    }
    return report->status == WEFT_OK;
}

int doctor_main(int argc, char **argv) {
    bool as_json;
    cli_parse(argc, argv, &command, &as_json);
    weft_report *report = weft_inspect();
    if (!report)
        return cli_fail("%s", weft_last_error());
    if (as_json)
        write_report(report);
    else
        print_report(report);
    int status = is_healthy(report) ? 0 : CLI_FAILURE;
    weft_report_release(report);
    return status;
}
