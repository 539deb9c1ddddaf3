#include "tests/support/testing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "npy_save.XXXXXX";

/* Removes the working directory's files, and returns how many there were. */
static int remove_files(void) {
    int count = 0;
    DIR *here = opendir(".");
    for (struct dirent *entry; here && (entry = readdir(here));)
        count += strspn(entry->d_name, ".") < strlen(entry->d_name) && remove(entry->d_name) == 0;
    if (here)
        closedir(here);
    return count;
}

static int enter_folder(void **state) {
    (void)state;
    return !mkdtemp(folder) || chdir(folder);
}

static int leave_folder(void **state) {
    (void)state;
    remove_files();
    return chdir("..") || rmdir(folder);
}

static mode_t mode_of(const char *path) {
    struct stat facts;
    assert_int_equal(lstat(path, &facts), 0);
    return facts.st_mode;
}

static void a_pipe_receives_the_bytes_that_the_format_specifies(void **state) {
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_ok(weft_save_npy("pipe", VECTOR(WEFT_U8, 'a', 'b', 'c')));
    char got[200], wanted[200];
    int length = snprintf(wanted, sizeof wanted, "\x93NUMPY\1%cv%c%-117s\nabc", 0, 0,
                          "{'descr': '|u1', 'fortran_order': False, 'shape': (3,), }");
    assert_int_equal(read(reader, got, sizeof got), length);
    assert_memory_equal(got, wanted, (size_t)length);
    assert_true(S_ISFIFO(mode_of("pipe")));
    close(reader);
}

static void every_type_but_bf16_comes_back_bit_for_bit(void **state) {
    (void)state;
    uint8_t sent[6 * 16], got[sizeof sent];
    for (weft_dtype dtype = WEFT_BOOL; dtype < WEFT_DTYPE_END; dtype++) {
        for (size_t i = 0; i < sizeof sent; i++)
            sent[i] = dtype == WEFT_BOOL ? i % 2 : (uint8_t)(i * 37);
        weft_status status = weft_save_npy("a.npy", weft_from_host(sent, dtype, WEFT_DIMS(2, 3)));
        if (dtype == WEFT_BF16) {
            assert_error(status != WEFT_OK, WEFT_ERROR_TYPE, "no bf16");
            continue;
        }
        assert_ok(status);
        weft_array *loaded = weft_load_npy("a.npy");
        assert_shape(loaded, WEFT_DIMS(2, 3));
        assert_int_equal(weft_dtype_of(loaded), dtype);
        assert_ok(weft_to_host(loaded, got, sizeof got));
        assert_memory_equal(got, sent, 6 * weft_dtype_size(dtype));
    }
}

static void views_formulas_scalars_and_empty_arrays_are_saved_as_their_values(void **state) {
    (void)state;
    weft_array *matrix = ARRAY(WEFT_I32, WEFT_DIMS(2, 3), 1, 2, 3, 4, 5, 6);
    assert_ok(weft_save_npy("a.npy", weft_negative(weft_matrix_transpose(matrix))));
    assert_values(weft_load_npy("a.npy"), -1, -4, -2, -5, -3, -6);
    assert_ok(weft_save_npy("a.npy", weft_scalar(2.5)));
    assert_shape(weft_load_npy("a.npy"), WEFT_NO_DIMS);
    assert_values(weft_load_npy("a.npy"), 2.5);
    assert_ok(weft_save_npy("a.npy", weft_zeros(WEFT_F32, WEFT_DIMS(1234567, 0))));
    assert_shape(weft_load_npy("a.npy"), WEFT_DIMS(1234567, 0));
}

static void a_new_file_obeys_the_umask_and_an_old_one_keeps_its_mode(void **state) {
    (void)state;
    mode_t earlier = umask(027);
    assert_ok(weft_save_npy("mode.npy", VECTOR(WEFT_U8, 1)));
    assert_int_equal(mode_of("mode.npy") & 0777, 0640);
    assert_int_equal(chmod("mode.npy", 0664), 0);
    assert_ok(weft_save_npy("mode.npy", VECTOR(WEFT_U8, 2)));
    assert_int_equal(mode_of("mode.npy") & 0777, 0664);
    umask(earlier);
}

static void symbolic_links_are_followed_and_kept(void **state) {
    (void)state;
    assert_int_equal(mkdir("inner", 0700) || symlink("inner/second", "first") || symlink("../end.npy", "inner/second"),
                     0);
    for (int value = 1; value <= 2; value++) { /* The first time, the chain ends at no file. */
        assert_ok(weft_save_npy("first", VECTOR(WEFT_U8, value)));
        assert_values(weft_load_npy("end.npy"), value);
        assert_true(S_ISLNK(mode_of("first")) && S_ISLNK(mode_of("inner/second")));
    }
    assert_int_equal(unlink("inner/second") || symlink("loop", "loop"), 0);
    assert_error(weft_save_npy("loop", VECTOR(WEFT_U8, 1)) != WEFT_OK, WEFT_ERROR_FILE, "loop: ");
}

static void a_failed_save_leaves_the_earlier_file_and_nothing_else(void **state) {
    (void)state;
    remove_files();
    assert_ok(weft_save_npy("a.npy", VECTOR(WEFT_U8, 7)));
    static const float data[10000];
    weft_array *large = weft_from_host(data, WEFT_F32, WEFT_DIMS(10000));

    struct rlimit earlier;
    getrlimit(RLIMIT_FSIZE, &earlier);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, earlier.rlim_max});
    weft_status status = weft_save_npy("a.npy", large);
    setrlimit(RLIMIT_FSIZE, &earlier);
    assert_error(status != WEFT_OK, WEFT_ERROR_FILE, "save_npy: a.npy: ");

    assert_error(weft_save_npy("a.npy", weft_add(large, VECTOR(WEFT_F32, 1, 2))) != WEFT_OK, WEFT_ERROR_SHAPE, "add");
    assert_error(weft_save_npy("absent/a.npy", large) != WEFT_OK, WEFT_ERROR_FILE, "absent/a.npy: ");
    assert_error(weft_save_npy(".", large) != WEFT_OK, WEFT_ERROR_FILE, ".: ");
    assert_error(weft_save_npy("", large) != WEFT_OK, WEFT_ERROR_FILE, "save_npy");
    assert_values(weft_load_npy("a.npy"), 7);
    assert_int_equal(remove_files(), 1);
}

/* The three functions below take the place of the C library's, so that a signal comes at a chosen moment. */
#define VISIBLE __attribute__((visibility("default")))
typedef enum moment { NEVER, AT_SYNC, AT_SYNC_WITH_A_NAME, AT_RENAME } moment;
static struct {
    moment when;
    int signal_number;
    bool no_links;
} planted;

VISIBLE int fsync(int descriptor) {
    struct stat facts;
    if (planted.when == AT_SYNC ||
        (planted.when == AT_SYNC_WITH_A_NAME && !fstat(descriptor, &facts) && facts.st_nlink))
        kill(getpid(), planted.signal_number);
    return (int)syscall(SYS_fsync, descriptor);
}

VISIBLE int rename(const char *from, const char *to) {
    if (planted.when == AT_RENAME)
        kill(getpid(), planted.signal_number);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

VISIBLE int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    errno = EPERM;
    return planted.no_links ? -1 : (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

static int count_hidden_files(void) {
    glob_t found;
    int count = glob(".[!.]*", 0, NULL, &found) == 0 ? (int)found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void require_unnamed_files(void) {
    int descriptor = open(".", O_WRONLY | O_TMPFILE, 0600);
    if (descriptor < 0 || close(descriptor) != 0)
        skip();
}

/* Saves an 8 over a 7 in a child, which the signal must end. */
static void save_until(moment when, int signal_number, bool no_links) {
    remove_files();
    assert_ok(weft_save_npy("a.npy", VECTOR(WEFT_U8, 7)));
    weft_array *eight = VECTOR(WEFT_U8, 8);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        planted.when = when;
        planted.signal_number = signal_number;
        planted.no_links = no_links;
        _exit(weft_save_npy("a.npy", eight));
    }
    int status = 0;
    assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == signal_number);
}

static void a_save_that_is_killed_leaves_the_earlier_file_and_nothing_else(void **state) {
    (void)state;
    require_unnamed_files();
    for (int hard = 0; hard < 2; hard++) {
        save_until(AT_SYNC, hard ? SIGKILL : SIGTERM, false);
        assert_values(weft_load_npy("a.npy"), 7);
        assert_int_equal(remove_files(), 1);
    }
}

static void a_request_to_end_waits_while_the_draft_has_a_name(void **state) {
    (void)state;
    for (int no_links = 0; no_links < 2; no_links++) {
        save_until(no_links ? AT_SYNC_WITH_A_NAME : AT_RENAME, SIGTERM, no_links);
        assert_values(weft_load_npy("a.npy"), 8);
        assert_int_equal(remove_files(), 1);
    }
}

static void the_next_save_removes_a_draft_that_was_killed_with_a_name(void **state) {
    (void)state;
    for (int no_links = 0; no_links < 2; no_links++) {
        save_until(no_links ? AT_SYNC_WITH_A_NAME : AT_RENAME, SIGKILL, no_links);
        assert_values(weft_load_npy("a.npy"), 7);
        assert_int_equal(count_hidden_files(), 1);
        assert_ok(weft_save_npy("a.npy", VECTOR(WEFT_U8, 9)));
        assert_values(weft_load_npy("a.npy"), 9);
        assert_int_equal(remove_files(), 1);
    }
}

static weft_status append_text(const char *draft, int64_t offset, void *text) {
    int descriptor = open(draft, O_WRONLY);
    bool written = text && pwrite(descriptor, text, strlen(text), offset) >= 0;
    close(descriptor);
    return written ? WEFT_OK : weft_set_error(WEFT_ERROR_DEVICE, "no text");
}

static weft_status save_another_first(const char *draft, int64_t offset, void *text) {
    weft_status status = weft_save_npy("a.npy", VECTOR(WEFT_U8, 1));
    return status == WEFT_OK ? append_text(draft, offset, text) : status;
}

static void a_save_spares_the_draft_of_another_that_is_running(void **state) {
    (void)state;
    assert_ok(weft_save_npy("a.npy", VECTOR(WEFT_U8, 7)));
    assert_ok(weft_save_npy_with("a.npy", WEFT_U8, WEFT_DIMS(2), save_another_first, "ab"));
    assert_values(weft_load_npy("a.npy"), 'a', 'b');
    assert_int_equal(remove_files(), 1);
}

static void a_writers_file_counts_only_if_it_is_complete(void **state) {
    (void)state;
    assert_ok(weft_save_npy_with("a.npy", WEFT_U8, WEFT_DIMS(3), append_text, "abc"));
    assert_error(weft_save_npy_with("a.npy", WEFT_U8, WEFT_DIMS(3), append_text, "x"), WEFT_ERROR_FILE, "needs 3");
    assert_error(weft_save_npy_with("a.npy", WEFT_U8, WEFT_DIMS(3), append_text, NULL), WEFT_ERROR_DEVICE, "no text");
    int64_t rows = 0;
    assert_values(weft_load_npy_part("a.npy", 1, 2, &rows), 'b', 'c');
    assert_int_equal(rows, 3);
    assert_error(!weft_load_npy_part("a.npy", 2, 2, &rows), WEFT_ERROR_ARGUMENT, "no part 2 of 2");
    assert_int_equal(remove_files(), 1);
}

int main(void) {
    setlocale(LC_ALL, "");
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_pipe_receives_the_bytes_that_the_format_specifies),
        SCOPED_TEST(every_type_but_bf16_comes_back_bit_for_bit),
        SCOPED_TEST(views_formulas_scalars_and_empty_arrays_are_saved_as_their_values),
        SCOPED_TEST(a_new_file_obeys_the_umask_and_an_old_one_keeps_its_mode),
        SCOPED_TEST(symbolic_links_are_followed_and_kept),
        SCOPED_TEST(a_failed_save_leaves_the_earlier_file_and_nothing_else),
        SCOPED_TEST(a_save_that_is_killed_leaves_the_earlier_file_and_nothing_else),
        SCOPED_TEST(a_request_to_end_waits_while_the_draft_has_a_name),
        SCOPED_TEST(the_next_save_removes_a_draft_that_was_killed_with_a_name),
        SCOPED_TEST(a_save_spares_the_draft_of_another_that_is_running),
        SCOPED_TEST(a_writers_file_counts_only_if_it_is_complete),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
