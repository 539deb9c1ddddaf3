/* The parts of a report that both `devices` and `doctor` print. */
#ifndef WEFT_CLI_BACKENDS_H
#define WEFT_CLI_BACKENDS_H

#include "cli/json.h"

#include <weft/settings.h>

const char *device_type_name(const weft_device_info *info);

/* Whether the `backend` setting picks this device. */
bool is_chosen(const weft_report *report, const weft_backend_report *backend, const weft_device_report *device);

/* The members status, error, default and backends of an open object. */
void write_backends(json_writer *json, const weft_report *report);

#endif
