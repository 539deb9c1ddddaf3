/* What a family of calls keeps on a queue between calls: a vendor's handle, plans. */
#ifndef WEFT_KIT_STATE_H
#define WEFT_KIT_STATE_H

#include <stdlib.h>
#include <weft/plugin.h>

typedef enum weft_family {
    WEFT_FAMILY_BLAS,
    WEFT_FAMILY_LINALG,
    WEFT_FAMILY_FFT,
    WEFT_FAMILY_SPARSE,
    WEFT_FAMILY_COUNT
} weft_family;

/* Starts zeroed. */
typedef struct weft_state {
    void *data;
    void (*close)(void *data);
} weft_state;

/* The state's data, zeroed the first time; NULL after failing for want of memory. `close`, which may be NULL, releases
 * what the data holds. */
static inline void *weft_state_get(const weft_host *host, weft_state *state, size_t bytes, void (*close)(void *data)) {
    if (!state->data)
        *state = (weft_state){calloc(1, bytes), close};
    if (!state->data)
        host->fail(host, WEFT_ERROR_MEMORY, "out of host memory for a queue's state");
    return state->data;
}

static inline void weft_states_close(weft_state states[WEFT_FAMILY_COUNT]) {
    for (weft_state *state = states; state < states + WEFT_FAMILY_COUNT; state++) {
        if (state->data && state->close)
            state->close(state->data);
        free(state->data);
    }
}

#endif
