/* The Gray-Scott model: chemical v feeds on chemical u while both diffuse, and a pattern like coral grows from a few
 * specks. Writes v as a greyscale picture.
 *
 * It uses only uniform random numbers and basic arithmetic, so every backend draws the same picture, to the bit.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

enum { SIDE = 256, SPECK = 8 };
static const double u_diffusion = 0.16, v_diffusion = 0.08, feed = 0.06, decay = 0.122;

static weft_array *times(double factor, const weft_array *a) { return weft_mul(weft_scalar(factor), a); }

/* One step of diffusion on a grid whose edges wrap. A roll copies nothing: the kernel reads `a` at five places. */
static weft_array *diffuse(const weft_array *a, double rate) {
    weft_array *laplacian = times(-4, a);
    for (int axis = 0; axis < 2; axis++)
        for (int shift = -1; shift <= 1; shift += 2)
            laplacian = weft_add(laplacian, weft_roll(a, WEFT_DIMS(shift), WEFT_DIMS(axis)));
    return weft_add(a, times(rate, laplacian));
}

static weft_status advance(weft_array *u, weft_array *v) {
    weft_scope scope = weft_scope_begin();
    weft_array *eaten = weft_mul(u, weft_square(v));
    const weft_array *next[] = {
        weft_add(weft_sub(diffuse(u, u_diffusion), eaten), times(feed, weft_sub(weft_scalar(1), u))),
        weft_sub(weft_add(diffuse(v, v_diffusion), eaten), times(decay, v))};
    weft_status status = weft_eval_many(next, 2); /* one kernel for both */
    if (status == WEFT_OK)
        status = weft_set(u, next[0]);
    if (status == WEFT_OK)
        status = weft_set(v, next[1]);
    weft_scope_end(scope);
    return status;
}

/* True in a few random squares of SPECK x SPECK cells. */
static weft_array *specks(void) {
    weft_random stream = {.seed = 1};
    weft_array *draws = weft_random_uniform(&stream, WEFT_F32, WEFT_DIMS(SIDE / SPECK, 1, SIDE / SPECK, 1));
    weft_array *cells = weft_broadcast_to(draws, WEFT_DIMS(SIDE / SPECK, SPECK, SIDE / SPECK, SPECK));
    return weft_less(weft_reshape(cells, WEFT_DIMS(SIDE, SIDE)), weft_scalar(0.03));
}

static weft_status simulate(long steps, uint8_t pixels[SIDE * SIDE]) {
    weft_scope scope = weft_scope_begin();
    weft_array *v = times(0.25, weft_astype(specks(), WEFT_F32)), *u = weft_sub(weft_scalar(1), times(2, v));
    weft_status status = weft_eval_many((const weft_array *[]){u, v}, 2);
    for (long step = 0; step < steps && status == WEFT_OK; step++)
        status = advance(u, v);
    if (status == WEFT_OK) /* The conversion saturates at white. */
        status = weft_to_host(weft_astype(times(640, v), WEFT_U8), pixels, SIDE * SIDE);
    weft_scope_end(scope);
    return status;
}

static bool write_pgm(const char *path, const uint8_t pixels[SIDE * SIDE]) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fprintf(file, "P5\n%d %d\n255\n", SIDE, SIDE) > 0 && fwrite(pixels, SIDE, SIDE, file) == SIDE;
    return fclose(file) == 0 && written;
}

int main(int argc, char **argv) {
    char *end = "";
    long steps = argc > 2 ? strtol(argv[2], &end, 10) : 8000;
    if (argc < 2 || argc > 3 || argv[1][0] == '-' || *end || steps < 1) {
        fputs("usage: reaction_diffusion OUT.pgm [STEPS]\nSTEPS is a whole number from 1; 8000 by default.\n", stderr);
        return EXIT_FAILURE;
    }
    static uint8_t pixels[SIDE * SIDE];
    if (simulate(steps, pixels) != WEFT_OK) {
        fprintf(stderr, "reaction_diffusion: %s\n", weft_last_error());
        return EXIT_FAILURE;
    }
    if (!write_pgm(argv[1], pixels)) {
        fprintf(stderr, "reaction_diffusion: %s: %s\n", argv[1], strerror(errno));
        return EXIT_FAILURE;
    }
    printf("backend: %s\nsteps: %ld\npicture: %s\n", weft_device_backend(weft_current_device()), steps, argv[1]);
    return EXIT_SUCCESS;
}
