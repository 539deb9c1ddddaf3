/* The loop kernels that a device keeps, and the count of work that decides when one is compiled and waited for.
 *
 * A loop's first kernel is worth a pause once the loop has taken some milliseconds, and each further one when that time
 * has doubled. A loop may need several, since its sequences can start at any step of a round. Where other threads can
 * compile, they start well before that, and the loop runs step by step meanwhile. It then waits only if it has come
 * back after the host waited for results, or has queued so much work that the device stays busy during the wait. */
#include "kernels/gpu/loop.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_LOOPS = 64, ACCOUNTS = 64, MOST_KEY_WORDS = 4096 };

/* In nanoseconds. A tiled kernel takes about twice as long to compile as a persistent one. */
enum { PERSISTENT_WARM_UP = 4000000, TILED_WARM_UP = 8000000, COMPILE_TIME = 300000000 };

/* Other threads start at this fraction of the work that is worth a pause. */
enum { HEAD_START = 8 };

typedef struct kept_loop {
    struct kept_loop *next; /* the latest used come first */
    weft_gpu_loop loop;
    double due, seen;   /* of its account, when it was begun */
    int64_t wait_count; /* the device's, likewise */
    size_t key_words;
    int64_t key[]; /* all that the text depends on */
} kept_loop;

typedef struct account {
    uint64_t name; /* a hash of the loop's programs and sizes, whichever step comes first */
    double seen, due;
    int longest;
} account;

struct weft_gpu_loops {
    kept_loop *kept;
    account accounts[ACCOUNTS];
    /* The current rounds. A key that is too long is counted but not written. */
    account *account;
    size_t key_words;
    int64_t key[MOST_KEY_WORDS];
};

static void put(struct weft_gpu_loops *loops, int64_t word) {
    if (loops->key_words++ < MOST_KEY_WORDS)
        loops->key[loops->key_words - 1] = word;
}

static void put_piece(struct weft_gpu_loops *loops, const weft_rounds *rounds, const weft_round_piece *piece) {
    const weft_launch *launch = piece->launch;
    put(loops, piece->executable->number);
    put(loops, (int64_t)launch->axis_count * WEFT_ROUND_STEPS + piece->step);
    for (uint32_t axis = 0; axis < launch->axis_count; axis++)
        put(loops, launch->extents[axis]);
    for (int i = 0; i < piece->outline->operand_count; i++) {
        const weft_operand *operand = &launch->operands[i];
        bool slides = rounds->slides[piece->first_operand + i];
        put(loops, (operand->seam_count * 2 + slides) << 16 | (rounds->operand_roles[piece->first_operand + i] + 1));
        put(loops, slides ? 0 : operand->offset);
        for (uint32_t axis = 0; axis < launch->axis_count; axis++)
            put(loops, operand->strides[axis]);
        for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++) {
            put(loops, seam->axis);
            put(loops, seam->from);
            put(loops, seam->jump);
        }
    }
}

static void write_key(struct weft_gpu_loops *loops, const weft_rounds *rounds, weft_gpu_loop_kind kind) {
    loops->key_words = 0;
    put(loops, kind);
    put(loops, rounds->role_count);
    for (const weft_role *role = rounds->roles; role < rounds->roles + rounds->role_count; role++)
        put(loops, role->length * WEFT_ROUND_ROLES + role->source);
    for (int i = 0; i < rounds->piece_count; i++)
        put_piece(loops, rounds, &rounds->pieces[i]);
}

static void count_work(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop_kind kind) {
    static const uint64_t ODD = 0x9e3779b97f4a7c15;
    uint64_t name = 1;
    for (const weft_round_piece *piece = rounds->pieces; piece < rounds->pieces + rounds->piece_count; piece++)
        name += ((uint64_t)piece->executable->number * ODD ^ (uint64_t)weft_loop_size(piece->launch, 0)) * ODD;
    /* A loop that has no account takes the one with the least work. */
    account *own = gpu->loops->accounts;
    for (account *other = own; other < gpu->loops->accounts + ACCOUNTS && own->name != name; other++)
        own = other->name == name || other->seen < own->seen ? other : own;
    if (own->name != name)
        *own = (account){name, .due = kind == WEFT_GPU_TILED ? TILED_WARM_UP : PERSISTENT_WARM_UP};
    own->seen += weft_gpu_round_time(gpu, rounds) * rounds->count;
    own->longest = (int)weft_most(own->longest, rounds->count);
    gpu->loops->account = own;
}

static void drop(weft_gpu *gpu, kept_loop **link) {
    kept_loop *dropped = *link;
    *link = dropped->next;
    weft_gpu_drop_build(gpu, &dropped->loop.build);
    free(dropped);
}

weft_gpu_loop *weft_gpu_recall_loop(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop_kind kind) {
    struct weft_gpu_loops *loops = gpu->loops;
    count_work(gpu, rounds, kind);
    write_key(loops, rounds, kind);
    for (kept_loop **link = &loops->kept; *link; link = &(*link)->next) {
        kept_loop *found = *link;
        if (found->key_words != loops->key_words ||
            memcmp(found->key, loops->key, loops->key_words * sizeof *loops->key) != 0)
            continue;
        *link = found->next;
        found->next = loops->kept;
        loops->kept = found;
        return &found->loop;
    }
    return NULL;
}

int weft_gpu_loop_is_due(const weft_gpu *gpu) {
    const account *own = gpu->loops->account;
    double start = weft_gpu_has_threads(gpu) ? own->due / HEAD_START : own->due;
    bool is_warm = gpu->sequence_mode != WEFT_GPU_SEQUENCES_AUTO || own->seen >= start;
    return is_warm && gpu->loops->key_words <= MOST_KEY_WORDS ? own->longest : 0;
}

weft_gpu_loop *weft_gpu_keep_loop(weft_gpu *gpu, const weft_gpu_loop *loop) {
    struct weft_gpu_loops *loops = gpu->loops;
    kept_loop *kept = malloc(sizeof *kept + loops->key_words * sizeof *kept->key);
    if (!kept)
        return NULL;
    *kept =
        (kept_loop){loops->kept, *loop, loops->account->due, loops->account->seen, gpu->wait_count, loops->key_words};
    memcpy(kept->key, loops->key, loops->key_words * sizeof *kept->key);
    loops->kept = kept;
    loops->account->due *= 2;
    kept_loop **link = &loops->kept;
    for (int count = 0; *link && count < MOST_LOOPS; count++)
        link = &(*link)->next;
    if (*link)
        drop(gpu, link);
    return &kept->loop;
}

bool weft_gpu_loop_should_wait(const weft_gpu *gpu) {
    const kept_loop *own = gpu->loops->kept;
    double seen = gpu->loops->account->seen;
    bool has_come_back = own->wait_count != gpu->wait_count && seen >= own->due;
    return gpu->sequence_mode != WEFT_GPU_SEQUENCES_AUTO || has_come_back || seen - own->seen >= COMPILE_TIME;
}

bool weft_gpu_open_loops(weft_gpu *gpu) { return gpu->loops || (gpu->loops = calloc(1, sizeof *gpu->loops)); }

void weft_gpu_close_loops(weft_gpu *gpu) {
    while (gpu->loops && gpu->loops->kept)
        drop(gpu, &gpu->loops->kept);
    free(gpu->loops);
    gpu->loops = NULL;
}
