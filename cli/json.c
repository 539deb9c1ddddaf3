#include "cli/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The bytes in the UTF-8 character at `text`, or 0 if there is none. Paths and device names can hold anything. */
static int character_bytes(const unsigned char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0xC0 || *text >= 0xF8)
        return *text < 0x80;
    int bytes = *text >= 0xF0 ? 4 : *text >= 0xE0 ? 3 : 2;
    uint32_t point = *text & (0x7FU >> bytes);
    for (int i = 1; i < bytes; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3F);
    }
    return point >= least[bytes] && point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF) ? bytes : 0;
}

static void write_text(const char *text) {
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        int bytes = character_bytes(c);
        if (*c == '"' || *c == '\\' || *c == '\n')
            printf("\\%c", *c == '\n' ? 'n' : *c);
        else if (*c < ' ' || !bytes)
            printf("\\u%04x", bytes ? *c : 0xFFFD);
        else
            fwrite(c, 1, (size_t)bytes, stdout);
        c += bytes ? bytes : 1;
    }
    putchar('"');
}

static void begin_value(json_writer *json, const char *key) {
    if (json->depth)
        printf("%s\n%*s", json->has_members ? "," : "", 2 * json->depth, "");
    json->has_members = true;
    if (key) {
        write_text(key);
        fputs(": ", stdout);
    }
}

static void begin_container(json_writer *json, const char *key, bool array) {
    begin_value(json, key);
    putchar(array ? '[' : '{');
    *json = (json_writer){.depth = json->depth + 1, .arrays = json->arrays << 1 | array};
}

void json_object(json_writer *json, const char *key) { begin_container(json, key, false); }

void json_array(json_writer *json, const char *key) { begin_container(json, key, true); }

void json_end(json_writer *json) {
    if (json->has_members)
        printf("\n%*s", 2 * (json->depth - 1), "");
    putchar(json->arrays & 1 ? ']' : '}');
    *json = (json_writer){.depth = json->depth - 1, .arrays = json->arrays >> 1, .has_members = true};
    if (!json->depth)
        putchar('\n');
}

void json_string(json_writer *json, const char *key, const char *value) {
    begin_value(json, key);
    if (value)
        write_text(value);
    else
        fputs("null", stdout);
}

void json_integer(json_writer *json, const char *key, int64_t value) {
    begin_value(json, key);
    printf("%" PRId64, value);
}

void json_number(json_writer *json, const char *key, double value) {
    begin_value(json, key);
    if (isfinite(value))
        printf("%.9g", value);
    else
        fputs("null", stdout);
}

void json_bool(json_writer *json, const char *key, bool value) {
    begin_value(json, key);
    fputs(value ? "true" : "false", stdout);
}
