#include "tests/support/testing.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTES(text) text, sizeof(text) - 1
#define DICT(descr, order, shape) "{'descr': " descr ", 'fortran_order': " order ", 'shape': " shape ", }\n"
#define PLAIN(descr, shape) DICT("'" descr "'", "False", shape)

static void put_npy(FILE *file, int version, const char *dict, const void *data, size_t bytes) {
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    for (int i = 0; i < (version == 1 ? 2 : 4); i++)
        fputc((int)(strlen(dict) >> 8 * i & 0xff), file);
    fputs(dict, file);
    fwrite(data, 1, bytes, file);
    assert_int_equal(fflush(file), 0);
}

static weft_array *load_descriptor(int descriptor) {
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    return weft_load_npy(path);
}

static weft_array *load_and_close(FILE *file) {
    assert_int_equal(fflush(file), 0);
    weft_array *array = load_descriptor(fileno(file));
    fclose(file);
    return array;
}

static weft_array *load(int version, const char *dict, const void *data, size_t bytes) {
    FILE *file = tmpfile();
    put_npy(file, version, dict, data, bytes);
    return load_and_close(file);
}

static weft_array *load_raw(const void *data, size_t bytes) {
    FILE *file = tmpfile();
    fwrite(data, 1, bytes, file);
    return load_and_close(file);
}

static void all_three_versions_read_alike(void **state) {
    (void)state;
    for (int version = 1; version <= 3; version++)
        assert_values(load(version, PLAIN("<i2", "(2,)"), BYTES("\1\0\xfe\xff")), 1, -2);
    assert_error(!load(4, PLAIN("<i2", "(0,)"), BYTES("")), WEFT_ERROR_FORMAT, "version 4.0");
}

static void the_dict_may_be_written_in_any_style(void **state) {
    (void)state;
    const char *dicts[] = {"{'shape':(1,2),'fortran_order':False,'descr':'u1'}",
                           " {\"fortran_order\" : False,\r\n\t\"descr\": \"=u1\", \"shape\": ( 1 , 2 , ) , }    \n",
                           PLAIN("<u1", "(1L, 2L)")};
    for (size_t i = 0; i < sizeof dicts / sizeof *dicts; i++) {
        weft_array *array = load(1, dicts[i], BYTES("\7\xff"));
        assert_shape(array, WEFT_DIMS(1, 2));
        assert_values(array, 7, 255);
    }
}

static void each_descr_names_its_type(void **state) {
    (void)state;
    static const struct {
        const char *descr;
        weft_dtype dtype;
    } types[] = {{"|b1", WEFT_BOOL}, {"|i1", WEFT_I8},  {"<i2", WEFT_I16}, {"<i4", WEFT_I32},  {"<i8", WEFT_I64},
                 {"|u1", WEFT_U8},   {"<u2", WEFT_U16}, {"<u4", WEFT_U32}, {"<u8", WEFT_U64},  {"<f2", WEFT_F16},
                 {"<f4", WEFT_F32},  {"<f8", WEFT_F64}, {"<c8", WEFT_C64}, {"<c16", WEFT_C128}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        char dict[80], zeros[16] = {0};
        snprintf(dict, sizeof dict, PLAIN("%s", "(1,)"), types[i].descr);
        assert_int_equal(weft_dtype_of(load(1, dict, zeros, weft_dtype_size(types[i].dtype))), types[i].dtype);
    }
}

static void no_axes_is_one_element_and_an_empty_axis_is_none(void **state) {
    (void)state;
    weft_array *one = load(1, PLAIN("|i1", "()"), BYTES("\5"));
    assert_shape(one, WEFT_NO_DIMS);
    assert_values(one, 5);
    assert_values(load(1, DICT("'|i1'", "True", "()"), BYTES("\5")), 5);
    assert_shape(load(1, DICT("'<f4'", "True", "(3, 0)"), BYTES("")), WEFT_DIMS(3, 0));
}

static void fortran_order_gives_the_same_array(void **state) {
    (void)state;
    uint8_t data[24];
    double wanted[24];
    for (int i = 0; i < 24; i++) {
        data[i / 12 + i / 4 % 3 * 2 + i % 4 * 6] = (uint8_t)i;
        wanted[i] = i;
    }
    weft_array *array = load(1, DICT("'|u1'", "True", "(2, 3, 4)"), data, sizeof data);
    assert_shape(array, WEFT_DIMS(2, 3, 4));
    assert_elements(array, 0, wanted, 24);
}

static void big_endian_numbers_are_swapped_part_by_part(void **state) {
    (void)state;
    assert_values(load(1, PLAIN(">i2", "(2,)"), BYTES("\1\2\xff\xfe")), 258, -2);
    assert_values(load(1, PLAIN(">f8", "(1,)"), BYTES("\x3f\xf8\0\0\0\0\0\0")), 1.5);
    float parts[2];
    assert_ok(weft_to_host(load(1, PLAIN(">c8", "()"), BYTES("\x3f\x80\0\0\xc0\0\0\0")), parts, sizeof parts));
    assert_true(parts[0] == 1 && parts[1] == -2);
}

static void a_wrong_length_is_found_without_allocating_what_the_header_claims(void **state) {
    (void)state;
    assert_error(!load(1, PLAIN("<f4", "(1000000, 1000000000)"), BYTES("abcd")), WEFT_ERROR_FORMAT,
                 "needs 4000000000000000 bytes of data, and it has 4");
    assert_error(!load(1, PLAIN("|u1", "(3,)"), BYTES("abcd")), WEFT_ERROR_FORMAT, "goes on after the 3 bytes");
    assert_null(load(1, PLAIN("<f8", "(4294967296, 4294967296)"), BYTES("")));
    assert_non_null(strstr(weft_last_error(), "(4294967296, 4294967296)"));
}

static weft_array *load_piped(const char *command) {
    FILE *pipe = popen(command, "r");
    weft_array *array = load_descriptor(fileno(pipe));
    pclose(pipe);
    return array;
}

static void a_pipe_reads_like_a_file(void **state) {
    (void)state;
#define PIPED(extent, bytes) \
    load_piped("printf '\\223NUMPY\\1\\0\\120\\0%-80s' \"" PLAIN("|u1", "(" extent ",)") "\"; head -c " bytes \
                                                                                         " /dev/zero | tr '\\0' a")
    weft_array *array = PIPED("300001", "300001");
    assert_shape(array, WEFT_DIMS(300001));
    assert_values(weft_slice(array, WEFT_INDEX(WEFT_AT(-1))), 'a');
    assert_error(!PIPED("1000000000000000", "70000"), WEFT_ERROR_FORMAT, "and it has 70000");
    assert_error(!PIPED("3", "4"), WEFT_ERROR_FORMAT, "goes on after");
}

static void a_file_cut_anywhere_is_truncated(void **state) {
    (void)state;
    char *whole;
    size_t length;
    FILE *memory = open_memstream(&whole, &length);
    put_npy(memory, 2, PLAIN("<i2", "(2,)"), BYTES("abcd"));
    fclose(memory);
    for (size_t cut = 1; cut < length; cut++)
        assert_error(!load_raw(whole, cut), WEFT_ERROR_FORMAT, "truncated");
    free(whole);
}

static void limits_are_stated(void **state) {
    (void)state;
    static char dict[WEFT_MAX_NPY_HEADER + 2];
    snprintf(dict, sizeof dict, "%-*s", WEFT_MAX_NPY_HEADER, PLAIN("|u1", "()"));
    assert_values(load(2, dict, BYTES("\3")), 3);
    dict[WEFT_MAX_NPY_HEADER] = ' ';
    assert_error(!load(2, dict, BYTES("\3")), WEFT_ERROR_LIMIT, "the limit is 65535");
    assert_error(!load_raw(BYTES("\x93NUMPY\2\0\xff\xff\xff\xff")), WEFT_ERROR_LIMIT, "4294967295 bytes");
#define AXES_16 "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,"
    assert_int_equal(weft_rank(load(1, PLAIN("|u1", "(" AXES_16 AXES_16 ")"), BYTES("a"))), 32);
    assert_error(!load(1, PLAIN("|u1", "(" AXES_16 AXES_16 "1)"), BYTES("a")), WEFT_ERROR_LIMIT, "more than 32 axes");
}

static void a_file_beyond_the_memory_limit_is_refused_unread(void **state) {
    (void)state;
    test_use_queue("runtime", "memory_limit", "1M");
    FILE *file = tmpfile();
    put_npy(file, 1, PLAIN("|u1", "(1099511627776,)"), BYTES(""));
    assert_int_equal(ftruncate(fileno(file), ftello(file) + ((off_t)1 << 40)), 0);
    char path[32];
    int64_t rows;
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    assert_error(!weft_load_npy(path), WEFT_ERROR_MEMORY, "1099511627776 bytes of data exceed");
    assert_error(!weft_load_npy_part(path, 1, 2, &rows), WEFT_ERROR_MEMORY, "memory_limit of 1048576");
    assert_shape(weft_load_npy_part(path, 7, 1 << 30, &rows), WEFT_DIMS(1024));
    fclose(file);
}

static void a_bad_header_says_what_is_wrong(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {PLAIN("|O", "(0,)"), "pickled Python objects"},
        {PLAIN("<U8", "(0,)"), "strings ('<U8')"},
        {PLAIN("<M8[ns]", "(0,)"), "dates"},
        {PLAIN("<f16", "(0,)"), "does not have ('<f16')"},
        {DICT("[('x', '<f4')]", "False", "(0,)"), "record array"},
        {PLAIN("", "(0,)"), "after 'descr'"},
        {DICT("'<f4'", "0", "(0,)"), "True or False"},
        {PLAIN("<f4", "(-1,)"), "extents of 0 or more"},
        {PLAIN("<f4", "(0 0)"), "commas"},
        {PLAIN("<f4", "(99999999999999999999,)"), "below 2^63"},
        {"{'descr': '<f4', 'shape': (0,)}", "'fortran_order' is missing"},
        {"{'shape': (0,), 'shape': (0,)}", "'shape' is repeated"},
        {"{'order': 1}", "'order' is unknown"},
        {"{'shape': (0,", "extents"},
        {"{'descr", "a key"},
        {"", "expected '{'"},
        {PLAIN("<f4", "(0,)") "x", "after '}'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_error(!load(1, cases[i][0], BYTES("")), WEFT_ERROR_FORMAT, cases[i][1]);
}

static void other_kinds_of_file_are_named(void **state) {
    (void)state;
    assert_error(!load_raw(BYTES("PK\3\4\x14\0\0\0")), WEFT_ERROR_FORMAT, ".npz");
    assert_error(!load_raw(BYTES("\x80\4\x95\0\0\0\0")), WEFT_ERROR_FORMAT, "pickle");
    assert_error(!load_raw(BYTES("\x1f\x8b\x08\0\0\0\0")), WEFT_ERROR_FORMAT, "gzip");
    assert_error(!load_raw(BYTES("1,2\r\n3,4\r\n")), WEFT_ERROR_FORMAT, "it is text");
    assert_error(!load_raw(BYTES("\xef\xbb\xbfx,y\n1,2\n")), WEFT_ERROR_FORMAT, "it is text");
    assert_error(!load_raw(BYTES("\0\1\2\3\4\5\6")), WEFT_ERROR_FORMAT, "does not start with");
    assert_error(!load_raw(BYTES("")), WEFT_ERROR_FORMAT, "empty");
    assert_error(!weft_load_npy("."), WEFT_ERROR_FILE, "load_npy: .: ");
    assert_error(!weft_load_npy("absent.npy"), WEFT_ERROR_FILE, "load_npy: absent.npy: ");
    assert_error(!weft_load_npy(NULL), WEFT_ERROR_ARGUMENT, "NULL");
}

int main(void) {
    setlocale(LC_ALL, "");
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(all_three_versions_read_alike),
        SCOPED_TEST(the_dict_may_be_written_in_any_style),
        SCOPED_TEST(each_descr_names_its_type),
        SCOPED_TEST(no_axes_is_one_element_and_an_empty_axis_is_none),
        SCOPED_TEST(fortran_order_gives_the_same_array),
        SCOPED_TEST(big_endian_numbers_are_swapped_part_by_part),
        SCOPED_TEST(a_wrong_length_is_found_without_allocating_what_the_header_claims),
        SCOPED_TEST(a_pipe_reads_like_a_file),
        SCOPED_TEST(a_file_cut_anywhere_is_truncated),
        SCOPED_TEST(limits_are_stated),
        SCOPED_TEST(a_file_beyond_the_memory_limit_is_refused_unread),
        SCOPED_TEST(a_bad_header_says_what_is_wrong),
        SCOPED_TEST(other_kinds_of_file_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
