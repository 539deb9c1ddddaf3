#include "runtime/api/primitives.h"
#include "runtime/library/files/elements.h"
#include "runtime/library/files/npy_header.h"
#include "runtime/library/files/npz.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Deflate needs at least two bits for a run of 258 bytes, so no data inflates to more than this many times its size. */
enum { LARGEST_RATIO = 1032 };

typedef struct reader {
    weft_zip zip;
    const weft_archive *archive;
    pthread_mutex_t lock; /* libzip serves one thread at a time */
    int64_t position;     /* of libzip's next read */
    int64_t served;       /* the bytes that libzip has read since this was last cleared */
} reader;

static int64_t serve_file(void *context, void *data, uint64_t bytes, unsigned command) {
    reader *npz = context;
    int64_t size = npz->archive->bytes, start = npz->position;
    switch (command) {
    case WEFT_ZIP_SOURCE_SUPPORTS: return WEFT_ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case WEFT_ZIP_SOURCE_TELL: return start;
    case WEFT_ZIP_SOURCE_STAT: {
        weft_zip_stat *facts = data;
        facts->size = size;
        facts->valid |= WEFT_ZIP_STAT_SIZE;
        return sizeof *facts;
    }
    case WEFT_ZIP_SOURCE_SEEK: {
        int64_t target = npz->zip.api->source_seek_compute_offset(start, size, data, bytes, NULL);
        npz->position = target < 0 ? start : target;
        return target < 0 ? -1 : 0;
    }
    case WEFT_ZIP_SOURCE_READ: {
        int64_t count = bytes < (uint64_t)(size - start) ? (int64_t)bytes : size - start;
        npz->position += count;
        npz->served += count;
        return weft_zip_answer(&npz->zip, weft_archive_bytes(npz->archive, data, count, start), count);
    }
    default: return weft_zip_serve_default(&npz->zip, data, bytes, command);
    }
}

static weft_status damaged(reader *npz) {
    return weft_zip_fail(&npz->zip, npz->zip.api->get_error(npz->zip.archive), WEFT_ERROR_FORMAT);
}

/* A name that is not UTF-8 is in the zip format's older code page, from which libzip converts. */
static weft_status list_entry(weft_archive *archive, reader *npz, uint64_t entry) {
    const char *name = npz->zip.api->get_name(npz->zip.archive, entry, WEFT_ZIP_FL_ENC_RAW);
    if (name && !weft_is_utf8(name))
        name = npz->zip.api->get_name(npz->zip.archive, entry, WEFT_ZIP_FL_ENC_STRICT);
    if (!name)
        return damaged(npz);
    if (!weft_is_utf8(name))
        return weft_fail(WEFT_ERROR_FORMAT, "it is damaged: the name '%s' is not UTF-8", weft_printable(name).text);
    size_t length = strlen(name), ending = strlen(WEFT_NPZ_ENDING);
    if (length > 0 && name[length - 1] == '/') /* a folder */
        return WEFT_OK;
    if (length >= ending && strcmp(name + length - ending, WEFT_NPZ_ENDING) == 0)
        length -= ending;
    return weft_archive_add(archive, name, length, entry);
}

static weft_status open_npz(weft_archive *archive) {
    reader *npz = archive->state = weft_allocate(sizeof *npz);
    if (!npz)
        return WEFT_ERROR_MEMORY;
    npz->archive = archive;
    pthread_mutex_init(&npz->lock, NULL);
    if (weft_zip_open(&npz->zip, serve_file, npz, WEFT_ZIP_RDONLY) != WEFT_OK)
        return weft_failed();
    int64_t count = npz->zip.api->get_num_entries(npz->zip.archive, 0);
    archive->members = weft_allocate(count * sizeof *archive->members);
    weft_status status = archive->members ? WEFT_OK : WEFT_ERROR_MEMORY;
    for (int64_t entry = 0; entry < count && status == WEFT_OK; entry++)
        status = list_entry(archive, npz, entry);
    return status;
}

static void close_npz(void *state) {
    reader *npz = state;
    if (npz->zip.archive)
        npz->zip.api->discard(npz->zip.archive);
    pthread_mutex_destroy(&npz->lock);
    free(npz);
}

/* Holds the sizes that the directory states to what the file could give, before any memory is taken for them. */
static weft_status check_entry(const weft_zip_stat *facts, int64_t file_bytes) {
    bool is_stored = facts->comp_method == WEFT_ZIP_CM_STORE;
    if (facts->encryption_method != WEFT_ZIP_EM_NONE)
        return weft_fail(WEFT_ERROR_FORMAT, "it is encrypted");
    if (!is_stored && facts->comp_method != WEFT_ZIP_CM_DEFLATE)
        return weft_fail(WEFT_ERROR_FORMAT, "it is compressed by zip method %d; Weft reads stored and deflated members",
                         facts->comp_method);
    if (facts->comp_size > (uint64_t)file_bytes)
        return weft_fail(WEFT_ERROR_FORMAT, "it is said to take %" PRIu64 " bytes of a file that has %" PRId64,
                         facts->comp_size, file_bytes);
    if (is_stored ? facts->size != facts->comp_size
                  : facts->size > INT64_MAX || facts->size / LARGEST_RATIO > facts->comp_size)
        return weft_fail(WEFT_ERROR_FORMAT,
                         "its stated size of %" PRIu64 " bytes cannot come from %" PRIu64 " %s bytes", facts->size,
                         facts->comp_size, is_stored ? "stored" : "compressed");
    return WEFT_OK;
}

typedef struct open_member {
    reader *npz;
    struct zip_file *file;
    uint64_t size, done;
} open_member;

/* libzip inflates for as long as the data goes on, so this stops one byte past the stated size. libzip checks the CRC
 * when it meets the end, which weft_read_elements looks for. */
static weft_status inflate_some(void *data, size_t bytes, size_t *count, void *context) {
    open_member *member = context;
    weft_zip *zip = &member->npz->zip;
    uint64_t most = member->size - member->done + 1;
    int64_t got = zip->api->fread(member->file, data, bytes < most ? bytes : most);
    if (got < 0)
        return weft_zip_fail(zip, zip->api->file_get_error(member->file), WEFT_ERROR_FORMAT);
    *count = (size_t)got;
    member->done += (uint64_t)got;
    if (member->done > member->size)
        return weft_fail(WEFT_ERROR_FORMAT, "it inflates past its stated size of %" PRIu64 " bytes", member->size);
    return WEFT_OK;
}

static weft_status read_npy(open_member *member, bool is_stored, weft_array_info *info, unsigned char **data) {
    reader *npz = member->npz;
    weft_input_stream input = {.read = inflate_some, .context = member, .size = (int64_t)member->size};
    size_t bytes = 0;
    npz->served = 0;
    if (weft_npy_read_header(&input, info) != WEFT_OK ||
        weft_data_bytes(info->dtype, weft_info_shape(info), &bytes) != WEFT_OK)
        return weft_failed();
    if (member->size - member->done != bytes)
        return weft_fail(WEFT_ERROR_FORMAT,
                         "its stated size is %" PRIu64 " bytes, but with %s of shape %s it would have %" PRIu64,
                         member->size, weft_dtype_name(info->dtype), weft_dims_text(weft_info_shape(info)).text,
                         member->done + bytes);

    /* libzip has no call that tells where a member lies. But if it has read from the file only the header that it was
     * asked for, it now stands at the data. */
    info->offset = is_stored && npz->served == input.position ? npz->position : -1;
    if (info->offset >= 0 && bytes > (uint64_t)(npz->archive->bytes - info->offset))
        return weft_fail(WEFT_ERROR_FORMAT, "its %zu bytes of data go past the end of the file", bytes);
    return data ? weft_read_elements(&input, info, data) : WEFT_OK;
}

static weft_status read_entry(reader *npz, uint64_t entry, weft_array_info *info, unsigned char **data) {
    const weft_zip_api *api = npz->zip.api;
    weft_zip_stat facts;
    npz->zip.callback_failed = false;
    if (api->stat_index(npz->zip.archive, entry, 0, &facts) != 0)
        return damaged(npz);
    if (check_entry(&facts, npz->archive->bytes) != WEFT_OK)
        return weft_failed();
    open_member member = {.npz = npz, .file = api->fopen_index(npz->zip.archive, entry, 0), .size = facts.size};
    if (!member.file)
        return damaged(npz);
    weft_status status = read_npy(&member, facts.comp_method == WEFT_ZIP_CM_STORE, info, data);
    api->fclose(member.file);
    return status;
}

static weft_status read_npz(const weft_archive *archive, uint64_t entry, weft_array_info *info, unsigned char **data) {
    reader *npz = archive->state;
    pthread_mutex_lock(&npz->lock);
    weft_status status = read_entry(npz, entry, info, data);
    pthread_mutex_unlock(&npz->lock);
    return status;
}

const weft_archive_reader weft_npz_reader = {WEFT_ARCHIVE_NPZ, open_npz, read_npz, close_npz};
