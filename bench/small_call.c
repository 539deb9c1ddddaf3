/* The C side of SmallCall.java: prints the nanoseconds that each of its cases takes, as the best of many batches. */
#include <time.h>
#include <weft/weft.h>

enum { BATCHES = 400, CALLS = 2000 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static weft_status add(const weft_array *x, bool evaluated) {
    weft_array *sum = weft_add(x, x);
    weft_status status = evaluated || !sum ? weft_eval(sum) : WEFT_OK;
    weft_release(sum);
    return status;
}

static weft_status lazy_add(const weft_array *x) { return add(x, false); }
static weft_status evaluated_add(const weft_array *x) { return add(x, true); }

static weft_status evaluated_sum(const weft_array *x) {
    weft_array *sum = weft_sum(x, WEFT_DIMS(0), false);
    weft_status status = weft_eval(sum);
    weft_release(sum);
    return status;
}

int main(void) {
    weft_status (*const cases[])(const weft_array *) = {lazy_add, evaluated_add, evaluated_sum};
    weft_array *x = weft_from_host((float[16]){0}, WEFT_F32, WEFT_DIMS(16));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double best = 1e300;
        for (int batch = 0; batch < BATCHES; batch++) {
            double start = now();
            for (int call = 0; call < CALLS; call++)
                if (cases[i](x) != WEFT_OK) {
                    fprintf(stderr, "%s\n", weft_last_error());
                    return 1;
                }
            double each = (now() - start) / CALLS;
            best = each < best ? each : best;
        }
        printf("%.1f\n", best);
    }
    weft_release(x);
    return 0;
}
