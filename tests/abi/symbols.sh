#!/usr/bin/env bash
# libweft exports the listed names and needs no vendor library. Each plugin exports its entry and does not link libweft.
set -euo pipefail
export LC_ALL=C
library=$1

exports() { nm --dynamic --defined-only --format=just-symbols "$1" | sort; }
needs() { objdump --private-headers "$1" | awk '$1 == "NEEDED" { print $2 }'; }
fail() { echo "$1" >&2 && exit 1; }

diff <(exports "$library") "$(dirname "$0")/exports.txt" ||
    fail "libweft's exports (<) differ from the list (>). If that is meant, run scripts/abi refresh."
! needs "$library" | grep -Ev '^(lib(c|m|dl|pthread|inih|[a-z]*san)\.so|ld-linux)' || fail "libweft must not need that"

for plugin in "$(dirname "$library")"/weft/weft-*.so; do
    diff <(exports "$plugin") <(echo weft_plugin_entry) || fail "$plugin must export weft_plugin_entry alone"
    ! needs "$plugin" | grep libweft || fail "$plugin must not link libweft"
done
