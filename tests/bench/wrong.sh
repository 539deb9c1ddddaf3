#!/usr/bin/env bash
# A wrong result shows no time and fails the run. So does a mistake in the options.
set -euo pipefail
weft=$1

# fails STATUS TEXT OPTION...
fails() {
    local status=0
    output=$("$weft" bench "${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $output == *"$2"* ]] || { echo "status $status from ${*:3}: $output" && exit 1; }
}

fails 1 "15 of 15 workloads failed" --backend garbling --size small
[[ $(grep -cE 'FAILED: (element|the position|the result)' <<<"$output") == 15 ]]
fails 1 '"right": false' --backend garbling --size small --only sqdist --json
[[ $output != *'"seconds"'* ]]

fails 2 "unknown workload 'tria'" --only triad,tria
fails 2 "unknown size 'huge'" --size huge
fails 1 nonesuch --backend nonesuch
WEFT_MEMORY_LIMIT=1000000 fails 1 "cannot measure the memory floor" --backend cpu
