/* A sound entry of the disk cache, damaged as the input says: it gives the stored bytes or a miss, and can be stored
 * again. The input is the change in the file's length, then pairs of a place and the bits to flip there. */
#include "runtime/loader/disk_cache.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>

static const char key[] = "the source", code[] = "the compiled kernel";
static char folder[] = "/tmp/weft-fuzz-XXXXXX", *entry;
static uint8_t sound[UINT8_MAX + 1];
static size_t sound_size;

static void clean_up(void) {
    unlink(entry);
    rmdir(folder);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    REQUIRE(mkdtemp(folder) && weft_configure("runtime", "cache_dir", folder) == WEFT_OK);
    weft_disk_cache_store("acme", key, code, sizeof code);
    char pattern[sizeof folder + 2];
    static glob_t found;
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    REQUIRE(glob(pattern, 0, NULL, &found) == 0);
    entry = found.gl_pathv[0];
    atexit(clean_up);
    int file = open(entry, O_RDONLY);
    sound_size = (size_t)read(file, sound, sizeof sound);
    close(file);
    return 0;
}

static bool hits(void) {
    size_t bytes = 0;
    void *data = weft_disk_cache_load("acme", key, &bytes);
    bool hit = data != NULL;
    REQUIRE(!hit || (bytes == sizeof code && memcmp(data, code, bytes) == 0));
    free(data);
    return hit;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t damaged[sizeof sound];
    memcpy(damaged, sound, sizeof sound);
    size_t length = (uint8_t)(sound_size + (size ? data[0] : 0));
    for (size_t i = 1; i + 1 < size; i += 2)
        damaged[data[i] % sound_size] ^= data[i + 1];
    int file = open(entry, O_WRONLY);
    REQUIRE(write(file, damaged, length) == (ssize_t)length && ftruncate(file, (off_t)length) == 0);
    close(file);
    REQUIRE(hits() == (length == sound_size && memcmp(damaged, sound, length) == 0));
    if (size % 16 == 0) {
        weft_disk_cache_store("acme", key, code, sizeof code);
        REQUIRE(hits());
    }
    return 0;
}
