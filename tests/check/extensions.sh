#!/usr/bin/env bash
# extensions.sh WEFT TAMPERED_PLUGIN INNER: `weft check` finds each fault that is planted in an extension of INNER, which
# is cpu or opencl; or opengl for OpenCL with a driver that shares with OpenGL.
set -euf
# shellcheck source=tests/check/helpers.sh
. "$(dirname "$0")/helpers.sh"
# shellcheck source=tests/support/devices.sh
. "$(dirname "$0")/../support/devices.sh"
plugin=$2
export WEFT_TAMPERED_FAULT=none

# catches FAULT EXTENSION/VARIANT MESSAGE
catches() {
    WEFT_TAMPERED_FAULT=$1 exits 1 weft check "$plugin" --filter "weft.${2%/*}/f32/${2#*/}"
    says "^(wrong|crashed) +weft.${2%/*}$"
    says "$3"
}

if [ "$3" = opengl ]; then
    WEFT_BACKEND=opencl skip_without_device "$1"
    exits 0 weft check "$plugin" --filter weft.opengl
    says '^native +weft.opengl$'
    catches gl_offset opengl/buffer 'element 0 of the OpenGL buffer'
    catches gl_one_way opengl/buffer 'element \['
    MOCK_REFUSES_CONTEXT=1 exits 0 weft check "$plugin" --filter weft.opengl
    says '^Skipped: the plugin shares with no OpenGL driver'
    exit
fi

if [ "$3" = opencl ]; then
    WEFT_BACKEND=opencl skip_without_device "$1"
    exits 0 weft check opencl --filter weft.libraries
    exits 0 weft check "$plugin" --filter weft.memory,weft.order,weft.device_check,weft.hardware,weft.kernels
    never_says 'does not offer'
    catches wrong_handle memory/borrow 'borrow'
    catches wrong_queue memory/borrow 'another queue or context'
    # On a GPU the runtime runs the trial itself, so this fault shows as soon as the device is opened.
    WEFT_TAMPERED_FAULT=false_alarm exits 1 weft check "$plugin" --filter weft.device_check/f32/trial
    says 'a false alarm'
    catches adopts_only_the_context hardware/adopt 'another queue or index'
    catches open_gate order/gate 'while its queue waits'
    catches negative_time order/events 'is -1 s'
    catches download_offset order/pinned 'of the pinned memory'
    catches copy_offset order/queues 'element \[0\]'
    catches one_axis kernels/source 'expected'
    catches late_offset kernels/saved 'element \[0\]'
    catches texture_offset kernels/texture 'expected'
    exit
fi

# With two threads there is something to divide on any machine. The setting is the inner plugin's.
export WEFT_TAMPERED_THREADS=2
exits 0 weft check "$plugin" --filter extensions
says '^native +weft.hardware weft.kernels weft.libraries weft.lookahead weft.memory weft.replay$'
says '^skipped +weft.background weft.batch weft.call_support weft.device_check weft.opengl weft.order$'
says '^ +weft.sequence$'
says '^Skipped: the plugin does not offer weft.order$'
says '^Skipped: .* builds no kernels from source$'

catches wrong_pointer memory/borrow 'at the pointer from weft_lock'
catches borrows_a_copy memory/borrow 'element \[0\]'
catches endless_libraries libraries/probe 'has not ended'
catches spaced_property hardware/properties "no property 'clock'"
catches undivided hardware/parts 'two parts have 4 compute units'
catches range_twice kernels/parallel_for 'visited 2 times'
catches expected_program lookahead/new_plan 'died of signal'
catches expected_call lookahead/new_plan 'died of signal'
catches held_for_good replay/same_plan 'expected'
