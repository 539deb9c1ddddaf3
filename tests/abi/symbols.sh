#!/usr/bin/env bash
# Each library has the promised soname and exports, and libweft needs no vendor library. Each plugin exports its entry
# and does not link libweft.
set -euo pipefail
export LC_ALL=C
here=$(dirname "$0") libraries=$1 version=$2

fail() { echo "$1" >&2 && exit 1; }
exports() { nm --dynamic --defined-only --format=just-symbols "$1" | sort; }
tagged() { objdump --private-headers "$2" | awk -v tag="$1" '$1 == tag { print $2 }'; }
promised() { sed -En "s/^$1: .*/\1/p" "$here/promised.txt" | sort; }

major=$(sed -n 's/^constant WEFT_SOVERSION: //p' "$here/promised.txt")
for library in "$libraries"/libweft*.so; do
    [[ $(tagged SONAME "$library") == "${library##*/}.$major" ]] || fail "the soname of $library must end in .$major"
done
stated=$(sed -n 's/^#define WEFT_VERSION_[A-Z]* //p' "$here/../../runtime/include/weft/types.h" | paste -sd.)
[[ $stated == "$version" ]] || fail "types.h has version $stated, and CMakeLists.txt $version"
grep -q "^  <version>$version<" "$here/../../bindings/java/pom.xml" || fail "pom.xml must have version $version"

diff <(exports "$libraries/libweft.so") <(promised 'function (\w+)' | grep -Ev '^weft_(mpi_|plugin_entry)') ||
    fail "libweft's exports (<) differ from the promised functions (>)"
if [[ -e $libraries/libweft_mpi.so ]]; then
    diff <(exports "$libraries/libweft_mpi.so") <(promised 'function (weft_mpi_\w+)') ||
        fail "libweft_mpi's exports (<) differ from the promised functions (>)"
fi
! exports "$libraries/libweft_cblas.so" | grep -Ev '^(cblas_|RowMajorStrg$)' || fail "libweft_cblas must not export that"
! tagged NEEDED "$libraries/libweft.so" | grep -Ev '^(lib(c|m|dl|pthread|inih|[a-z]*san)\.so|ld-linux)' ||
    fail "libweft must not need that"

for plugin in "$libraries"/weft/weft-*.so; do
    diff <(exports "$plugin") <(echo weft_plugin_entry) || fail "$plugin must export weft_plugin_entry alone"
    ! tagged NEEDED "$plugin" | grep libweft || fail "$plugin must not link libweft"
done
