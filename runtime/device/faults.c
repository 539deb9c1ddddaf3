#include "runtime/device/faults.h"

#include "runtime/base/error.h"
#include "runtime/device/device.h"
#include <inttypes.h>

static weft_status clear_slots(weft_device *device, weft_buffer *buffer) {
    static const weft_fault clear[WEFT_FAULT_SLOTS];
    return weft_device_write(device, buffer, clear, sizeof clear);
}

static void unlist_suspect(weft_storage *storage) {
    if (storage->next_suspect)
        storage->next_suspect->suspect_link = storage->suspect_link;
    *storage->suspect_link = storage->next_suspect;
    storage->suspect_slots = 0;
    storage->in_doubt = storage->fault.raised != 0;
}

static weft_status read_slots(weft_device *device) {
    weft_faults *faults = &device->faults;
    weft_fault slots[WEFT_FAULT_SLOTS];
    weft_status status = weft_device_read(device, faults->buffer, 0, slots, sizeof slots);
    uint64_t raised = 0;
    for (int slot = 0; status == WEFT_OK && slot < faults->used; slot++)
        raised |= (uint64_t)(slots[slot].raised != 0) << slot;
    if (raised)
        status = clear_slots(device, faults->buffer);
    if (status != WEFT_OK)
        return status;
    pthread_mutex_lock(&device->pool.lock);
    while (faults->suspects) {
        weft_storage *storage = faults->suspects;
        uint64_t own_raised = storage->suspect_slots & raised;
        if (own_raised && !storage->fault.raised) {
            storage->fault = slots[__builtin_ctzll(own_raised)];
            storage->fault_operation = faults->operations[__builtin_ctzll(own_raised)];
        }
        unlist_suspect(storage);
    }
    pthread_mutex_unlock(&device->pool.lock);
    faults->used = 0;
    return WEFT_OK;
}

static weft_status create_slots(weft_device *device) {
    weft_buffer *buffer = NULL;
    weft_status status = device->plugin.alloc(device->queue, WEFT_FAULT_SLOTS * sizeof(weft_fault), &buffer);
    if (status != WEFT_OK)
        return status;
    status = clear_slots(device, buffer);
    if (status == WEFT_OK)
        device->faults.buffer = buffer;
    else
        device->plugin.free(device->queue, buffer);
    return status;
}

weft_status weft_faults_take_slot(weft_device *device, const char *operation, int64_t *slot) {
    weft_faults *faults = &device->faults;
    weft_status status = !faults->buffer                    ? create_slots(device)
                         : faults->used == WEFT_FAULT_SLOTS ? read_slots(device)
                                                            : WEFT_OK;
    if (status == WEFT_OK) {
        faults->operations[faults->used] = operation;
        *slot = faults->used++;
    }
    return status;
}

static void add_suspicion(weft_device *device, weft_storage *storage, uint64_t slots) {
    pthread_mutex_lock(&device->pool.lock);
    if (!storage->suspect_slots) {
        storage->next_suspect = device->faults.suspects;
        if (storage->next_suspect)
            storage->next_suspect->suspect_link = &storage->next_suspect;
        storage->suspect_link = &device->faults.suspects;
        device->faults.suspects = storage;
    }
    storage->suspect_slots |= slots;
    storage->in_doubt = true;
    pthread_mutex_unlock(&device->pool.lock);
}

void weft_faults_suspect(weft_device *device, weft_storage *output, int64_t slot) {
    add_suspicion(device, output, (uint64_t)1 << slot);
}

void weft_faults_pass_on(weft_device *device, weft_storage *output, const weft_storage *input) {
    if (input->suspect_slots)
        add_suspicion(device, output, input->suspect_slots);
    if (input->fault.raised && !output->fault.raised) {
        output->in_doubt = true;
        output->fault = input->fault;
        output->fault_operation = input->fault_operation;
    }
}

weft_status weft_faults_check(weft_device *device, const weft_storage *storage) {
    weft_status status = storage->suspect_slots ? read_slots(device) : WEFT_OK;
    if (status != WEFT_OK || !storage->fault.raised)
        return status;
    return weft_fail(WEFT_ERROR_INDEX,
                     "%s was given the index %" PRId64 ", which is out of range for an axis of extent %" PRId64,
                     storage->fault_operation, storage->fault.index, storage->fault.extent);
}

void weft_faults_forget(weft_storage *storage) {
    if (storage->suspect_slots)
        unlist_suspect(storage);
    storage->fault.raised = 0;
    atomic_store_explicit(&storage->in_doubt, false, memory_order_relaxed);
}
