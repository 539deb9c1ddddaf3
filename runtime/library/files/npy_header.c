#include "runtime/library/files/npy_header.h"

#include "runtime/api/primitives.h"
#include "runtime/library/files/elements.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <weft/io.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, DATA_ALIGNMENT = 64, WORD_BYTES = 32 };

static const char host_order = WEFT_HOST_IS_BIG_ENDIAN ? '>' : '<';
static const char kind_letters[] = {[WEFT_KIND_BOOL] = 'b',
                                    [WEFT_KIND_UNSIGNED] = 'u',
                                    [WEFT_KIND_SIGNED] = 'i',
                                    [WEFT_KIND_REAL] = 'f',
                                    [WEFT_KIND_COMPLEX] = 'c'};

/* Skips white space, then `token` if it comes next. */
static bool accept(const char **at, const char *token) {
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

/* A short quoted string of printable ASCII, which is therefore safe to show in a message. */
static bool accept_word(const char **at, char word[WORD_BYTES]) {
    if (!accept(at, "'") && !accept(at, "\""))
        return false;
    const char *text = *at;
    for (int i = 0; i < WORD_BYTES && text[i] >= ' ' && text[i] <= '~'; i++) {
        word[i] = text[i];
        if (text[i] == text[-1]) {
            word[i] = '\0';
            *at += i + 1;
            return true;
        }
    }
    return false;
}

static weft_status damaged(const char *expected) {
    return weft_fail(WEFT_ERROR_FORMAT, "the header is damaged: expected %s", expected);
}

static weft_status parse_descr(const char **at, weft_array_info *header) {
    char descr[WORD_BYTES] = "";
    if (accept(at, "["))
        return weft_fail(WEFT_ERROR_FORMAT, "it holds a record array; save each field as an array of its own");
    if (!accept_word(at, descr) || !descr[0])
        return damaged("a type such as '<f4' after 'descr'");
    const char *code = descr + (strchr("<>|=", descr[0]) != NULL);
    bool is_foreign = (descr[0] == '<' || descr[0] == '>') && descr[0] != host_order;
    for (weft_dtype dtype = WEFT_BOOL; dtype < WEFT_DTYPE_END; dtype++) {
        char known[WORD_BYTES];
        snprintf(known, sizeof known, "%c%zu", kind_letters[weft_dtype_kind(dtype)], weft_dtype_size(dtype));
        if (dtype != WEFT_BF16 && strcmp(code, known) == 0) {
            header->dtype = dtype;
            header->swapped = is_foreign && weft_dtype_size(dtype) > 1;
            return WEFT_OK;
        }
    }
    const char *content = "a type that Weft does not have";
    switch (code[0]) {
    case 'O': content = "pickled Python objects"; break;
    case 'S':
    case 'U': content = "strings"; break;
    case 'M':
    case 'm': content = "dates or durations"; break;
    case 'V': content = "raw bytes of an unstated type"; break;
    default: break;
    }
    return weft_fail(WEFT_ERROR_FORMAT, "it holds %s ('%s'); convert it with astype, to float32 say, before saving",
                     content, descr);
}

static weft_status parse_order(const char **at, weft_array_info *header) {
    header->fortran_order = accept(at, "True");
    return header->fortran_order || accept(at, "False") ? WEFT_OK : damaged("True or False after 'fortran_order'");
}

static weft_status parse_shape(const char **at, weft_array_info *header) {
    if (!accept(at, "("))
        return damaged("a tuple after 'shape'");
    for (bool more = true; !accept(at, ")"); more = accept(at, ",")) {
        if (!more || **at < '0' || **at > '9')
            return damaged("extents of 0 or more, with commas between them, in 'shape'");
        if (header->rank == WEFT_MAX_RANK)
            return weft_fail(WEFT_ERROR_LIMIT, "its array has more than %d axes", WEFT_MAX_RANK);
        char *end;
        errno = 0;
        header->extents[header->rank++] = strtoll(*at, &end, 10);
        if (errno)
            return damaged("extents below 2^63 in 'shape'");
        *at = end + (*end == 'L'); /* Python 2 marked long integers. */
    }
    return WEFT_OK;
}

static weft_status parse_dict(const char *at, weft_array_info *header) {
    static const struct {
        const char *name;
        weft_status (*parse)(const char **at, weft_array_info *header);
    } keys[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    enum { KEY_COUNT = sizeof keys / sizeof *keys };
    bool seen[KEY_COUNT] = {false};

    if (!accept(&at, "{"))
        return damaged("'{'");
    for (bool more = true; !accept(&at, "}"); more = accept(&at, ",")) {
        char name[WORD_BYTES];
        if (!more || !accept_word(&at, name) || !accept(&at, ":"))
            return damaged("a key or '}'");
        int key = 0;
        while (key < KEY_COUNT && strcmp(name, keys[key].name) != 0)
            key++;
        if (key == KEY_COUNT || seen[key])
            return weft_fail(WEFT_ERROR_FORMAT, "the header is damaged: the key '%s' is %s", name,
                             key == KEY_COUNT ? "unknown" : "repeated");
        seen[key] = true;
        weft_status status = keys[key].parse(&at, header);
        if (status != WEFT_OK)
            return status;
    }
    for (int key = 0; key < KEY_COUNT; key++)
        if (!seen[key])
            return weft_fail(WEFT_ERROR_FORMAT, "the header is damaged: the key '%s' is missing", keys[key].name);
    return at[strspn(at, " \t\r\n")] ? damaged("nothing but spaces after '}'") : WEFT_OK;
}

/* Names what people most often have in place of a .npy file, from its first bytes. */
static const char *other_format(const unsigned char *start, size_t count) {
    if (count == 0)
        return "it is empty";
    if (count >= 4 && memcmp(start, "PK", 2) == 0 && start[2] < ' ')
        return "it is a zip archive, such as a .npz; open it as an archive and read its members";
    if (count >= 2 && start[0] == 0x80 && start[1] >= 2 && start[1] <= 5)
        return "it is a Python pickle; write the array with numpy.save";
    if (count >= 2 && start[0] == 0x1f && start[1] == 0x8b)
        return "it is compressed with gzip; unpack it first";
    size_t text = count >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (text < count && ((start[text] >= ' ' && start[text] <= '~') || (start[text] >= '\t' && start[text] <= '\r')))
        text++;
    return text == count ? "it is text; read it with numpy.loadtxt and write it with numpy.save"
                         : "it does not start with \\x93NUMPY";
}

static weft_status read_exactly(weft_input_stream *input, void *data, size_t bytes) {
    size_t count = 0;
    weft_status status = weft_input_read(input, data, bytes, &count);
    return status == WEFT_OK && count < bytes ? weft_fail(WEFT_ERROR_FORMAT, "it is truncated inside its header")
                                              : status;
}

/* Reads what comes before the dict. */
static weft_status read_dict_length(weft_input_stream *input, size_t *length) {
    unsigned char bytes[MAGIC_BYTES];
    size_t count = 0;
    if (weft_input_read(input, bytes, MAGIC_BYTES, &count) != WEFT_OK)
        return weft_failed();
    if (count == 0 || memcmp(bytes, magic, count) != 0)
        return weft_fail(WEFT_ERROR_FORMAT, "not a .npy file: %s", other_format(bytes, count));

    weft_status status = read_exactly(input, bytes, 2);
    if (status != WEFT_OK)
        return status;
    if (bytes[0] < 1 || bytes[0] > 3 || bytes[1] != 0)
        return weft_fail(WEFT_ERROR_FORMAT, "it has format version %d.%d; Weft reads 1.0, 2.0 and 3.0", bytes[0],
                         bytes[1]);

    count = bytes[0] == 1 ? 2 : 4;
    status = read_exactly(input, bytes, count);
    for (*length = 0; count > 0; count--)
        *length = *length << 8 | bytes[count - 1];
    if (status == WEFT_OK && *length > WEFT_MAX_NPY_HEADER)
        return weft_fail(WEFT_ERROR_LIMIT, "its header has %zu bytes; the limit is %d", *length, WEFT_MAX_NPY_HEADER);
    return status;
}

weft_status weft_npy_read_header(weft_input_stream *input, weft_array_info *header) {
    *header = (weft_array_info){.size = sizeof *header};
    size_t length = 0;
    weft_status status = read_dict_length(input, &length);
    if (status != WEFT_OK)
        return status;
    char *dict = weft_allocate(length + 1);
    if (!dict)
        return WEFT_ERROR_MEMORY;
    status = read_exactly(input, dict, length);
    if (status == WEFT_OK)
        status = parse_dict(dict, header);
    free(dict);
    header->offset = input->position;
    return status;
}

bool weft_npy_has_magic(const void *start, size_t bytes) {
    return bytes >= MAGIC_BYTES && memcmp(start, magic, MAGIC_BYTES) == 0;
}

weft_status weft_npy_check_dtype(weft_dtype dtype) {
    return dtype == WEFT_BF16
               ? weft_fail(WEFT_ERROR_TYPE, "the .npy format has no bf16; convert the array to f32 first")
               : WEFT_OK;
}

size_t weft_npy_format_header(char text[WEFT_NPY_HEADER_ROOM], weft_dtype dtype, weft_dims shape) {
    char dict[sizeof(weft_text) + 2 * DATA_ALIGNMENT];
    size_t size = weft_dtype_size(dtype);
    int length = snprintf(dict, sizeof dict, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                          size == 1 ? '|' : host_order, kind_letters[weft_dtype_kind(dtype)], size);
    for (int axis = 0; axis < shape.count; axis++)
        length += snprintf(dict + length, sizeof dict - length, "%s%" PRId64, axis ? ", " : "", shape.values[axis]);
    length += snprintf(dict + length, sizeof dict - length, "%s), }", shape.count == 1 ? "," : "");

    int prefix = MAGIC_BYTES + 4;
    int padded = ((prefix + length) / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT - prefix;
    return (size_t)snprintf(text, WEFT_NPY_HEADER_ROOM, "%s%c%c%c%c%-*s\n", magic, 1, 0, padded & 0xff, padded >> 8,
                            padded - 1, dict);
}
