#include "cli/backends.h"

#include <string.h>
#include <weft/error.h>

const char *device_type_name(const weft_device_info *info) {
    switch (info->type) {
    case WEFT_DEVICE_CPU: return "cpu";
    case WEFT_DEVICE_GPU: return "gpu";
    case WEFT_DEVICE_ACCELERATOR: return "accelerator";
    default: return "other";
    }
}

bool is_chosen(const weft_report *report, const weft_backend_report *backend, const weft_device_report *device) {
    return device->index == report->device && strcmp(backend->name, report->backend) == 0;
}

static const char *or_null(const char *text) { return text[0] ? text : NULL; }

static void write_device(json_writer *json, const weft_backend_report *backend, const weft_device_report *device) {
    const weft_device_info *info = device->info;
    json_object(json, NULL);
    json_integer(json, "index", device->index);
    json_string(json, "name", info->name);
    json_string(json, "type", device_type_name(info));
    json_string(json, "driver", info->driver);
    json_integer(json, "compute_units", info->compute_units);
    json_integer(json, "memory_bytes", (int64_t)info->memory_bytes);
    json_bool(json, "f64", info->features & WEFT_FEATURE_F64);
    json_bool(json, "exact", info->features & WEFT_FEATURE_EXACT);
    json_bool(json, "configured", device->index == backend->configured_device);
    json_end(json);
}

static void write_backend(json_writer *json, const weft_backend_report *backend) {
    json_object(json, NULL);
    json_string(json, "name", backend->name);
    json_string(json, "path", or_null(backend->path));
    if (backend->abi_major || backend->abi_minor) {
        json_object(json, "abi");
        json_integer(json, "major", backend->abi_major);
        json_integer(json, "minor", backend->abi_minor);
        json_end(json);
    } else {
        json_string(json, "abi", NULL);
    }
    json_string(json, "status", weft_status_name(backend->status));
    json_string(json, "error", or_null(backend->error));
    json_string(json, "advice", or_null(backend->advice));
    json_array(json, "devices");
    for (const weft_device_report *device = backend->devices; device; device = device->next)
        write_device(json, backend, device);
    json_end(json);
    json_end(json);
}

void write_backends(json_writer *json, const weft_report *report) {
    json_string(json, "status", weft_status_name(report->status));
    json_string(json, "error", or_null(report->error));
    if (report->status == WEFT_OK) {
        json_object(json, "default");
        json_string(json, "backend", report->backend);
        json_integer(json, "device", report->device);
        json_end(json);
    } else {
        json_string(json, "default", NULL);
    }
    json_array(json, "backends");
    for (const weft_backend_report *backend = report->backends; backend; backend = backend->next)
        write_backend(json, backend);
    json_end(json);
}
