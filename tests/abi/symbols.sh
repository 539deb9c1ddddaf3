#!/usr/bin/env bash
# libweft exports the listed names and needs no vendor library. Each plugin exports its entry and does not link libweft.
set -euo pipefail
# shellcheck source=tests/abi/common.sh
source "$(dirname "$0")/common.sh"
library=$1

needs() { objdump --private-headers "$1" | awk '$1 == "NEEDED" { print $2 }'; }

diff <(exports "$library") "$(dirname "$0")/exports.txt" ||
    fail "libweft's exports (<) differ from the list (>). If that is meant, run scripts/refresh-abi."
! needs "$library" | grep -Ev '^(lib(c|m|dl|pthread|inih|[a-z]*san)\.so|ld-linux)' || fail "libweft must not need that"

for plugin in "$(dirname "$library")"/weft/weft-*.so; do
    diff <(exports "$plugin") <(echo weft_plugin_entry) || fail "$plugin must export weft_plugin_entry alone"
    ! needs "$plugin" | grep libweft || fail "$plugin must not link libweft"
done
