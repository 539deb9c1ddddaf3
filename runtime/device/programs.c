#include "runtime/device/programs.h"

#include "kernels/hash.h"
#include "runtime/base/error.h"
#include "runtime/device/device.h"
#include <stdlib.h>

weft_prepared *weft_prepare(weft_device *device, const weft_program *program) {
    size_t bytes = program->instruction_count * sizeof(weft_instruction);
    weft_prepared **bucket =
        &device->programs.buckets[weft_hash_words(0, program->instructions, bytes) >> (64 - WEFT_PROGRAM_BUCKET_BITS)];
    for (weft_prepared *known = *bucket; known; known = known->next)
        if (known->program.instruction_count == program->instruction_count &&
            memcmp(known->instructions, program->instructions, bytes) == 0)
            return known;

    weft_prepared *prepared = weft_allocate(sizeof *prepared + bytes);
    if (!prepared)
        return NULL;
    memcpy(prepared->instructions, program->instructions, bytes);
    prepared->program = *program;
    prepared->program.instructions = prepared->instructions;
    weft_saved_error earlier;
    weft_error_save(&earlier);
    weft_status status = device->plugin.prepare(device->queue, &prepared->program, &prepared->kernel);
    prepared->declined = status == WEFT_ERROR_UNSUPPORTED;
    if (prepared->declined) {
        weft_error_restore(&earlier);
    } else if (status != WEFT_OK) {
        free(prepared);
        return NULL;
    }
    prepared->next = *bucket;
    *bucket = prepared;
    device->programs.count++;
    device->stats.programs += !prepared->declined;
    return prepared;
}

void weft_programs_clear(weft_device *device) {
    weft_plan_cache_clear(&device->plans);
    for (size_t i = 0; i < 1U << WEFT_PROGRAM_BUCKET_BITS; i++)
        while (device->programs.buckets[i]) {
            weft_prepared *prepared = device->programs.buckets[i];
            device->programs.buckets[i] = prepared->next;
            if (!prepared->declined)
                device->plugin.discard(device->queue, prepared->kernel);
            free(prepared);
        }
    device->programs.count = 0;
}
