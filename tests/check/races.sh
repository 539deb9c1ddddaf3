#!/usr/bin/env bash
# races.sh WEFT: the GPU kernels that share memory, in a simulator that reports races and stray accesses.
set -euf
# shellcheck source=tests/check/helpers.sh
. "$(dirname "$0")/helpers.sh"

if ! command -v oclgrind >/dev/null; then
    echo "skipped: Oclgrind is not installed"
    exit 77
fi
log=$(mktemp)
trap 'rm -f "$log"' EXIT

cases=(
    'cumulative_sum/f32/*/5x257' 'cumulative_sum/f32/*/4099x3' 'argsort/f32/*/7' 'sort/f32/*/5x257' 'argsort/f32/*/4097'
    'scatter_add/f32/*/5x257' 'softmax/*/*/130x256' 'sum/f32/*-guarded/20011x3' 'inertia' 'stencil'
)
exits 0 oclgrind --data-races --uniform-writes --compute-units 4 --max-errors 5 --log "$log" \
    weft check opencl --no-host --filter "$(IFS=, && echo "${cases[*]}")"
says 'Oclgrind'
says "^PASSED: ${#cases[@]} cases"
output=$(cat "$log")
[ -z "$output" ] || fail "the simulator found faults"
