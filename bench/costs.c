/* Prints what each loop of cost_loops.h costs at one size, 1,000 unless an argument gives it, and at ten times that.
 * Each row has a queue of its own and runs twice. The time is that of the second run, which compiles nothing. */
#include "cost_loops.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static bool print_row(cost_loop loop, int64_t size) {
    const weft_device *shared = weft_current_device();
    weft_device *queue = shared ? weft_device_open(weft_device_backend(shared), weft_device_index(shared)) : NULL;
    if (!queue)
        return false;
    weft_set_thread_device(queue);
    weft_array *array = cost_loop_input(loop, size);
    weft_stats before = {.size = sizeof before}, after = before;
    bool ok = weft_trim(queue) == WEFT_OK && weft_device_stats(queue, &before) == WEFT_OK &&
              cost_loop_run(loop, size, array) == WEFT_OK && weft_device_stats(queue, &after) == WEFT_OK;
    double began = milliseconds();
    ok = ok && cost_loop_run(loop, size, array) == WEFT_OK;
    if (ok)
        printf("| %s | %lld | %.1f | %.2f | %.2f | %d |\n", cost_loop_name(loop), (long long)size,
               milliseconds() - began, 4e-6 * (double)weft_size(array), 1e-6 * (double)after.bytes_peak,
               (int)(after.programs - before.programs));
    fflush(stdout);
    weft_release(array);
    weft_device_close(weft_set_thread_device(NULL));
    return ok;
}

int main(int argc, char **argv) {
    int64_t size = argc > 1 ? strtoll(argv[1], NULL, 10) : 1000;
    if (size < 10) {
        fputs("usage: costs [SIZE], where SIZE is at least 10\n", stderr);
        return 2;
    }
    puts("| Loop | Size | ms | Array, MB | Peak, MB | Programs |\n|---|--:|--:|--:|--:|--:|");
    for (cost_loop loop = 0; loop < LOOP_COUNT; loop++)
        if (!print_row(loop, size) || !print_row(loop, 10 * size)) {
            fprintf(stderr, "%s: %s\n", cost_loop_name(loop), weft_last_error());
            return 1;
        }
    return 0;
}
