/* Stands in front of the allocator, which is a sanitizer's if there is one, and tells Weft's calls from others' by the
 * library that makes them. This runs before a sanitizer has started, so it is compiled without one. */
#include "tests/faults/faults.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SANITIZERS_OWN(name) extern __typeof__(name) __interceptor_##name __attribute__((weak));
#define BOTH(name) SANITIZERS_OWN(name) extern __typeof__(name) __libc_##name;
/* clang-format off */
BOTH(malloc) BOTH(calloc) BOTH(realloc) BOTH(memalign) BOTH(free)
SANITIZERS_OWN(mmap) SANITIZERS_OWN(munmap) SANITIZERS_OWN(pthread_create) SANITIZERS_OWN(pthread_join)
SANITIZERS_OWN(pthread_detach)
/* clang-format on */
#define ALLOCATOR(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)
#define NEXT(name) (__interceptor_##name ? __interceptor_##name : (__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define CALLER __builtin_return_address(0)

    /* The leak checker would no longer know the loader's own blocks by their caller. Leaks are counted here instead. */
    WEFT_API int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void) { return 1; }

static bool watching;
static _Thread_local bool inside;

/* Beside the two kinds of Weft's allocations. What the dynamic loader takes for Weft can fail, but is its to keep. */
enum { FOREIGN = 0, SYSTEM = 1 << 8, LOADER = 1 << 9 };

static int find_library(struct dl_phdr_info *library, size_t size, void *address) {
    (void)size;
    static const struct {
        const char *start;
        int kind;
    } kinds[] = {{"libweft.", RUNTIME_ALLOCATIONS},
                 {"weft-", PLUGIN_ALLOCATIONS},
                 {"ld-", SYSTEM | LOADER},
                 {"libc.", SYSTEM},
                 {"libasan.", SYSTEM},
                 {"libtsan.", SYSTEM}};
    const ElfW(Phdr) *part = library->dlpi_phdr, *end = part + library->dlpi_phnum;
    while (part < end && (uintptr_t)address - library->dlpi_addr - part->p_vaddr >= part->p_memsz)
        part++;
    for (size_t i = 0; part < end && i < sizeof kinds / sizeof *kinds; i++)
        if (strncmp(basename(library->dlpi_name), kinds[i].start, strlen(kinds[i].start)) == 0)
            return kinds[i].kind;
    return part < end ? -1 : 0;
}

static unsigned kind_of(void *address) {
    static _Thread_local struct {
        void *address;
        int kind;
    } known[509];
    size_t slot = (uintptr_t)address % 509;
    if (known[slot].address != address) {
        known[slot].address = address;
        known[slot].kind = dl_iterate_phdr(find_library, address);
    }
    return known[slot].kind > 0 ? (unsigned)known[slot].kind : FOREIGN;
}

/* The system's libraries allocate for whoever called them. */
static unsigned owner_of(void *caller) {
    if (!watching || inside)
        return FOREIGN;
    inside = true;
    unsigned kind = kind_of(caller), loader = kind & LOADER;
    if (kind & SYSTEM) {
        void *frames[32];
        int count = backtrace(frames, 32), frame = 0;
        while (frame < count && frames[frame] != caller)
            frame++;
        for (; frame < count && (kind = kind_of(frames[frame])) & SYSTEM; frame++)
            loader |= kind & LOADER;
    }
    inside = false;
    return kind & ALLOCATIONS ? kind | loader : FOREIGN;
}

/* The loader does not always recover from a failure part of the way through a library, so only its first step fails. */
static bool refuses(unsigned owner) {
    static _Thread_local bool loading;
    if (owner == FOREIGN || (loading && owner & LOADER))
        return false;
    loading = owner & LOADER;
    bool refused = fault_at(owner & ALLOCATIONS) != WEFT_OK;
    if (refused)
        errno = ENOMEM;
    return refused;
}

typedef struct block {
    struct block *next;
    uintptr_t address;
    size_t bytes;
} block;

enum { BUCKETS = 65521 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static block *blocks[BUCKETS];
static holdings held;

static void note(unsigned owner, uintptr_t address, size_t bytes) {
    if (!address || owner == FOREIGN || owner & LOADER)
        return;
    block *added = __libc_malloc(sizeof *added);
    pthread_mutex_lock(&lock);
    *added = (block){blocks[address % BUCKETS], address, bytes};
    blocks[address % BUCKETS] = added;
    held = (holdings){held.blocks + 1, held.bytes + bytes};
    pthread_mutex_unlock(&lock);
}

static void forget(uintptr_t address) {
    if (!watching || !address || !blocks[address % BUCKETS])
        return;
    pthread_mutex_lock(&lock);
    block **link = &blocks[address % BUCKETS];
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    block *found = *link;
    if (found) {
        *link = found->next;
        held = (holdings){held.blocks - 1, held.bytes - found->bytes};
    }
    pthread_mutex_unlock(&lock);
    __libc_free(found);
}

void heap_watch(void) {
    backtrace(&(void *){NULL}, 1); /* loads the unwinder */
    watching = true;
}

holdings heap_holdings(void) {
    pthread_mutex_lock(&lock);
    holdings now = held;
    pthread_mutex_unlock(&lock);
    return now;
}

static void *noted(unsigned owner, void *memory, size_t bytes) {
    note(owner, (uintptr_t)memory, bytes);
    return memory;
}

WEFT_API void *malloc(size_t bytes) {
    unsigned owner = owner_of(CALLER);
    return refuses(owner) ? NULL : noted(owner, ALLOCATOR(malloc)(bytes), bytes);
}

WEFT_API void *calloc(size_t count, size_t bytes) {
    unsigned owner = owner_of(CALLER);
    return refuses(owner) ? NULL : noted(owner, ALLOCATOR(calloc)(count, bytes), count * bytes);
}

WEFT_API void *realloc(void *memory, size_t bytes) {
    unsigned owner = owner_of(CALLER);
    if (refuses(owner))
        return NULL;
    forget((uintptr_t)memory);
    return noted(owner, ALLOCATOR(realloc)(memory, bytes), bytes);
}

static void *aligned_for(unsigned owner, size_t alignment, size_t bytes) {
    return refuses(owner) ? NULL : noted(owner, ALLOCATOR(memalign)(alignment, bytes), bytes);
}

WEFT_API void *aligned_alloc(size_t alignment, size_t bytes) { return aligned_for(owner_of(CALLER), alignment, bytes); }

WEFT_API int posix_memalign(void **memory, size_t alignment, size_t bytes) {
    void *made = aligned_for(owner_of(CALLER), alignment, bytes);
    if (made)
        *memory = made;
    return made ? 0 : ENOMEM;
}

WEFT_API void free(void *memory) {
    forget((uintptr_t)memory);
    ALLOCATOR(free)(memory);
}

WEFT_API void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
    unsigned owner = owner_of(CALLER);
    void *pages = refuses(owner) ? MAP_FAILED : NEXT(mmap)(address, bytes, protection, flags, file, offset);
    return pages == MAP_FAILED ? pages : noted(owner, pages, bytes);
}

WEFT_API int munmap(void *pages, size_t bytes) {
    forget((uintptr_t)pages);
    return NEXT(munmap)(pages, bytes);
}

WEFT_API int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *), void *context) {
    unsigned owner = owner_of(CALLER);
    int code = refuses(owner) ? EAGAIN : NEXT(pthread_create)(thread, attributes, work, context);
    note(owner, code == 0 ? *thread : 0, 0);
    return code;
}

WEFT_API int pthread_join(pthread_t thread, void **result) {
    forget(thread);
    return NEXT(pthread_join)(thread, result);
}

WEFT_API int pthread_detach(pthread_t thread) {
    forget(thread);
    return NEXT(pthread_detach)(thread);
}
