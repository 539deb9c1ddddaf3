/* A ticket lock for each array. Tickets keep a thread that assigns in a loop from starving the readers. While nobody
 * waits, the GIL alone guards the counters. */
#include "bindings/python/src/objects.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_ended = PTHREAD_COND_INITIALIZER;

void py_take_turn(py_array *array) {
    uint32_t ticket = array->tickets++;
    if (ticket == array->turn)
        return;
    PyThreadState *thread = PyEval_SaveThread();
    pthread_mutex_lock(&mutex);
    while (array->turn != ticket)
        pthread_cond_wait(&turn_ended, &mutex);
    pthread_mutex_unlock(&mutex);
    PyEval_RestoreThread(thread);
}

void py_end_turn(py_array *array) {
    if (array->turn + 1 == array->tickets) {
        array->turn++;
        return;
    }
    pthread_mutex_lock(&mutex);
    array->turn++;
    pthread_cond_broadcast(&turn_ended);
    pthread_mutex_unlock(&mutex);
}

bool py_begin_write(py_call *call, py_array *array) {
    if (array->read_only)
        return py_refuse(call, WEFT_ERROR_ARGUMENT, "the array shares memory that is read-only; assign to a copy");
    py_take_turn(array);
    py_detach(call);
    return true;
}

bool py_end_write(py_call *call, py_array *array, weft_status status) {
    py_attach(call);
    py_end_turn(array);
    return status == WEFT_OK;
}
