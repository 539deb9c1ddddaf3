#include "platform/shared_library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void hold_nothing(bool is_held) { (void)is_held; }

/* Each use reads this once, since another thread may set it between a hold and its end. */
static weft_fork_holder *_Atomic holder = hold_nothing;

void weft_shared_hold_forks_by(weft_fork_holder *hold) { holder = hold; }

static void *open_with(const char *file, int flags) {
    weft_fork_holder *hold = holder;
    hold(true);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL | flags);
    hold(false);
    return library;
}

void *weft_shared_open(const char *file) { return open_with(file, 0); }

void *weft_shared_open_if_loaded(const char *file, bool *is_unfit) {
    void *library = open_with(file, RTLD_NOLOAD);
    *is_unfit = false;
#ifdef __GLIBC__
    /* glibc reports no error for a sound file that is merely not loaded. */
    *is_unfit = !library && dlerror();
#endif
    return library;
}

const char *weft_shared_failure(void) { return dlerror(); }

void *weft_shared_symbol(void *library, const char *name) { return dlsym(library, name); }

void weft_shared_close(void *library) {
    weft_fork_holder *hold = holder;
    hold(true);
    dlclose(library);
    hold(false);
}

const char *weft_shared_file_of(const void *address) {
    Dl_info place;
    return dladdr(address, &place) ? place.dli_fname : NULL;
}

static void each_library(int (*visit)(struct dl_phdr_info *library, size_t size, void *context), void *context) {
    weft_fork_holder *hold = holder;
    hold(true);
    dl_iterate_phdr(visit, context);
    hold(false);
}

typedef struct library_search {
    uintptr_t address;
    int passed;
} library_search;

static int holds_address(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    library_search *search = context;
    for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && search->address - (library->dlpi_addr + part->p_vaddr) < part->p_memsz)
            return 1;
    search->passed++;
    return 0;
}

int weft_shared_count_before(const void *address) {
    library_search search = {(uintptr_t)address, 0};
    each_library(holds_address, &search);
    return search.passed;
}

typedef struct id_search {
    library_search library;
    char *id;
} id_search;

/* A note is a header, a name and a description, of which the last two are padded to the segment's alignment. */
static void read_notes(const unsigned char *notes, size_t bytes, size_t alignment, char *id) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= bytes;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note, description = (name + note.n_namesz + alignment - 1) / alignment * alignment;
        bool is_id = description + note.n_descsz <= bytes && note.n_type == NT_GNU_BUILD_ID &&
                     note.n_namesz == sizeof ELF_NOTE_GNU && memcmp(notes + name, ELF_NOTE_GNU, note.n_namesz) == 0;
        for (size_t i = 0; is_id && i < note.n_descsz && i < WEFT_BUILD_ID_BYTES / 2; i++)
            snprintf(id + 2 * i, 3, "%02x", notes[description + i]);
        at = (description + note.n_descsz + alignment - 1) / alignment * alignment;
    }
}

static int find_build_id(struct dl_phdr_info *library, size_t size, void *context) {
    id_search *search = context;
    if (!holds_address(library, size, &search->library))
        return 0;
    for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; part++)
        if (part->p_type == PT_NOTE) /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number */
            read_notes((const unsigned char *)(library->dlpi_addr + part->p_vaddr), part->p_memsz,
                       part->p_align == 8 ? 8 : 4, search->id);
    return 1;
}

void weft_shared_build_id(const void *address, char id[WEFT_BUILD_ID_BYTES]) {
    id[0] = '\0';
    each_library(find_build_id, &(id_search){{(uintptr_t)address, 0}, id});
}

bool weft_shared_is_cut_short(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat facts;
    ElfW(Ehdr) header;
    bool cut = fstat(file, &facts) == 0 && read(file, &header, sizeof header) == (ssize_t)sizeof header &&
               memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ehsize == sizeof header &&
               header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > (uint64_t)facts.st_size;
    close(file);
    return cut;
}
