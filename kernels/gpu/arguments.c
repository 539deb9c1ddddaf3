#include "kernels/gpu/arguments.h"

/* Granlund and Montgomery's (1994) multiplier in the low half, and its shift in the high half. */
static uint64_t inverse_of(uint64_t divisor) {
    if (divisor < 2 || divisor > INT32_MAX)
        return 0;
    uint64_t shift = 64 - (uint64_t)__builtin_clzll(divisor - 1);
    return shift << 32 | (((((uint64_t)1 << shift) - divisor) << 32) / divisor + 1);
}

static const weft_seam *seam_of(const weft_launch *launch, weft_gpu_word word) {
    const weft_seam *seam = launch->operands[word.owner].seams;
    while (seam->axis != word.axis || word.nth-- > 0)
        seam++;
    return seam;
}

uint64_t weft_gpu_word_value(const weft_gpu_layout *layout, weft_gpu_word word) {
    const weft_launch *launch = layout->launch;
    switch ((weft_gpu_word_kind)word.kind) {
    case WEFT_GPU_EXTENT: return launch->extents[word.axis];
    case WEFT_GPU_AXIS_STEPS: return weft_gpu_axis_steps(layout, word.owner, word.axis);
    case WEFT_GPU_AXIS_INVERSE: return inverse_of(weft_gpu_axis_steps(layout, word.owner, word.axis));
    case WEFT_GPU_STEPS: return weft_gpu_steps_of(layout, word.owner);
    case WEFT_GPU_PART_STEPS: return weft_gpu_part_steps(layout, word.owner);
    case WEFT_GPU_PARTS: return layout->parts;
    case WEFT_GPU_ROWS: return weft_loop_size(launch, 0);
    case WEFT_GPU_ROW_GROUPS: return weft_gpu_row_groups(layout);
    case WEFT_GPU_FIRST_GROUP: return layout->first_group;
    case WEFT_GPU_OFFSET: return launch->operands[word.owner].offset;
    case WEFT_GPU_LENGTH: return launch->operands[word.owner].length;
    case WEFT_GPU_STRIDE: return launch->operands[word.owner].strides[word.axis];
    case WEFT_GPU_SEAM_FROM: return seam_of(launch, word)->from;
    case WEFT_GPU_SEAM_JUMP: return seam_of(launch, word)->jump;
    case WEFT_GPU_SCALAR: return launch->scalars[word.owner].words[word.nth];
    case WEFT_GPU_FAULT_SLOT: return launch->fault_slot;
    case WEFT_GPU_ZERO: break;
    }
    return 0;
}
