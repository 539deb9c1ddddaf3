/* Writes one JSON value to standard output, indented. `key` names a member inside an object, and is NULL elsewhere.
 *
 *     json_writer json = {0};
 *     json_object(&json, NULL);
 *     json_string(&json, "backend", "cpu");
 *     json_end(&json);
 */
#ifndef WEFT_CLI_JSON_H
#define WEFT_CLI_JSON_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. Values nest up to 64 deep. */
typedef struct json_writer {
    int depth;
    uint64_t arrays; /* a bit for each open container, the innermost lowest */
    bool has_members;
} json_writer;

void json_object(json_writer *json, const char *key);
void json_array(json_writer *json, const char *key);

/* Closes the innermost object or array. */
void json_end(json_writer *json);

/* NULL is written as null, and bytes that are not UTF-8 as U+FFFD. */
void json_string(json_writer *json, const char *key, const char *value);
void json_integer(json_writer *json, const char *key, int64_t value);

/* Nine significant digits. NaN and the infinities, which JSON lacks, are written as null. */
void json_number(json_writer *json, const char *key, double value);
void json_bool(json_writer *json, const char *key, bool value);

#endif
