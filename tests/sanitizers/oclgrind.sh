#!/usr/bin/env bash
# oclgrind.sh WEFT MISUSE [OPTION...] runs cases of `weft check` in a simulator that reports races and stray accesses.
# Without options, those are the kernels whose threads share memory. With --run, the rest is a command to run instead.
set -euf
# shellcheck source=tests/check/helpers.sh
. "$(dirname "$0")/../check/helpers.sh"

if ! command -v oclgrind >/dev/null; then
    echo "skipped: Oclgrind is not installed"
    exit 77
fi
export WEFT_BACKEND=opencl WEFT_OPENCL_SCHEDULE=${WEFT_OPENCL_SCHEDULE:-gpu} WEFT_CACHE_DIR=off
log=$(mktemp)
trap 'rm -f "$log"' EXIT
simulated() { exits 0 oclgrind --data-races --uniform-writes --compute-units 4 --max-errors 5 --log "$log" "$@"; }

simulated "$2" stray_read
output=$(cat "$log")
says 'Invalid read'
simulated "$2" missing_barrier
output=$(cat "$log")
says 'data race'

cases=(
    'cumulative_sum/f32/*/5x257' 'cumulative_sum/f32/*/4099x3' 'argsort/f32/*/7' 'sort/f32/*/5x257' 'argsort/f32/*/4097'
    'scatter_add/f32/*/5x257' 'scatter_add/f32/scales-30011-bins/*' 'scatter/f32/*/5x257'
    'softmax/*/*/130x256' 'sum/f32/*-guarded/20011x3' 'inertia' 'stencil'
)
if [ "${3-}" = --run ]; then
    simulated "${@:4}"
    says 'PASSED'
elif (($# > 2)); then
    simulated weft check opencl --no-host "${@:3}"
    says 'Oclgrind'
else
    simulated weft check opencl --no-host --filter "$(IFS=, && echo "${cases[*]}")"
    says "^PASSED: ${#cases[@]} cases"
    says 'Oclgrind'
fi
tail -n 1 <<<"$output"
output=$(cat "$log")
[ -z "$output" ] || fail "the simulator found faults"
