#!/usr/bin/env bash
# The types of libweft's functions, and the structs and enums of the public headers, are those of libweft.abi.
set -euo pipefail
here=$(dirname "$0") library=$1 source=$2
# shellcheck source=tests/abi/common.sh
source "$here/common.sh"
if ! command -v abidiff >/dev/null || [[ $(getconf LONG_BIT) != 64 ]]; then
    echo "skipped: this needs abidiff and a 64-bit system"
    exit 77
fi
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

describe_abi "$library" "$source" "$copy/now.abi"
abidiff "$here/libweft.abi" "$copy/now.abi" || fail "The ABI has changed. If that is meant, run scripts/refresh-abi."

# notices HEADER EDIT WORD: after that edit to a copy of the header, abidiff reports a change that names the word.
notices() {
    (cd "$source" && cp -r --parents {runtime,kernels}/include "$copy")
    sed -i "$2" "$copy/runtime/include/weft/$1"
    describe_abi "$library" "$copy" "$copy/edited.abi"
    if abidiff "$copy/now.abi" "$copy/edited.abi" >"$copy/report" || ! grep -q "$3" "$copy/report"; then
        fail "abidiff missed the edit '$2' to $1"
    fi
}
notices plugin.h 's/const char \*const \*settings;/void *inserted; &/' inserted
notices program.h 's/WEFT_CODE_STORE = 13/WEFT_CODE_STORE = 99/' WEFT_CODE_STORE
notices call_blas.h 's/WEFT_CALL_GEMM = 16/WEFT_CALL_GEMM = 31/' WEFT_CALL_GEMM
notices settings.h 's/weft_inspect(void)/weft_inspect(int flags)/' weft_inspect
