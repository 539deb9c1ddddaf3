#!/usr/bin/env bash
# A real driver's kernels through a cache that is cold, shared, damaged, stale or read-only, on WEFT_BACKEND.
backend=$WEFT_BACKEND
"$2/tests/cases/first_use" || exit
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/../install/common.sh"
export WEFT_CONFIG=/dev/null WEFT_BACKEND=absent WEFT_CACHE_DIR=$work/cache
first_use=("$BUILD/tests/cases/first_use" "$backend")
right="$backend: -3 9,"

echo "Eight processes share a cold cache, and each one's thread uses the backend that it chose"
for process in {1..8}; do "${first_use[@]}" >"output$process" & done
wait
[[ $(cat output? | grep -c "^$right") == 8 ]] || fail "$(cat output?)"
prints "$right 0 compiled" "${first_use[@]}"
[[ $backend != cpu ]] || exit 0 # It keeps nothing on disk.
entries=(cache/"$backend"-*)
((${#entries[@]} == 2)) || fail "the cache holds ${entries[*]}"

echo "An entry of other source text, as an older emitter's is, and one that is cut short are compiled again"
cp "${entries[0]}" "${entries[1]}"
truncate --size=-100 "${entries[0]}"
prints "$right 2 compiled" "${first_use[@]}"

echo "A read-only cache serves what it has"
rm "${entries[0]}"
chmod 500 cache
bound=()
((EUID != 0)) || bound=(setpriv --bounding-set=-all) # Without its capabilities, root too is bound by the mode.
for _ in 1 2; do prints "$right 1 compiled" "${bound[@]}" "${first_use[@]}"; done
chmod 700 cache
