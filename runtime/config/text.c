#include "runtime/config/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); }

static bool same_letter(char a, char b) {
    return lower(a) == lower(b) || (a == '-' && b == '_') || (a == '_' && b == '-');
}

bool weft_read_name(const char *text, char name[WEFT_NAME_BYTES]) {
    size_t length = strnlen(text, WEFT_NAME_BYTES);
    if (length == 0 || length == WEFT_NAME_BYTES)
        return false;
    for (size_t i = 0; i <= length; i++)
        name[i] = lower(text[i]);
    return strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") == length;
}

static size_t common_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && same_letter(a[length], b[length]))
        length++;
    return length;
}

bool weft_same_name(const char *a, const char *b) {
    size_t length = common_length(a, b);
    return !a[length] && !b[length];
}

int weft_find_name(const char *word, const char *const *names) {
    for (int i = 0; names && names[i]; i++)
        if (weft_same_name(word, names[i]))
            return i;
    return -1;
}

bool weft_contains_name(const char *text, const char *part) {
    for (; *text; text++)
        if (!part[common_length(part, text)])
            return true;
    return false;
}

/* An edit inserts, drops or changes a letter, or swaps two neighbours. The depth is at most `edits`. */
static bool within_edits(const char *a, const char *b, int edits) { /* NOLINT(misc-no-recursion) */
    size_t length = common_length(a, b);
    a += length;
    b += length;
    if (!*a && !*b)
        return true;
    if (edits-- == 0)
        return false;
    if (*a && *b && same_letter(a[0], b[1]) && same_letter(a[1], b[0]) && within_edits(a + 2, b + 2, edits))
        return true;
    return (*a && within_edits(a + 1, b, edits)) || (*b && within_edits(a, b + 1, edits)) ||
           (*a && *b && within_edits(a + 1, b + 1, edits));
}

bool weft_misspells(const char *word, const char *name) {
    return !weft_same_name(word, name) && within_edits(word, name, strlen(name) > 5 ? 2 : 1);
}

bool weft_is_slip(const char *word, const char *name) {
    return same_letter(word[0], name[0]) && !weft_same_name(word, name) && within_edits(word, name, 1);
}

void weft_append(char *buffer, size_t size, const char *format, ...) {
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

void weft_append_suggestion(char *buffer, size_t size, const char *word, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (weft_misspells(word, names[i])) {
            weft_append(buffer, size, "did you mean '%s'?", names[i]);
            return;
        }
    for (int i = 0; names[i]; i++)
        weft_append(buffer, size, "%s%s", i == 0 ? "expected " : names[i + 1] ? ", " : " or ", names[i]);
}

bool weft_next_item(const char **cursor, const char *separators, char *item, size_t size) {
    static const char padding[] = " \t\"'";
    while (**cursor) {
        const char *start = *cursor + strspn(*cursor, padding);
        size_t length = strcspn(start, separators);
        *cursor = start + length + (start[length] != '\0');
        while (length && strchr(padding, start[length - 1]))
            length--;
        if (length) {
            snprintf(item, size, "%.*s", (int)length, start);
            return true;
        }
    }
    return false;
}

bool weft_starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

bool weft_ends_with(const char *text, const char *end) {
    size_t length = strlen(text), tail = strlen(end);
    return length >= tail && strcmp(text + length - tail, end) == 0;
}
