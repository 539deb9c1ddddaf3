#!/usr/bin/env bash
# Each public header compiles alone as strict C11 and as C++11, and the macros work in a C++ program.
set -euo pipefail
source=$1 libraries=$2
read -ra cxx <<<"${CXX:-c++}"
if ! command -v "${cxx[0]}" >/dev/null; then
    echo "skipped: no C++ compiler"
    exit 77
fi
flags=(-Wall -Wextra -Wpedantic -Werror "-I$source/runtime/include" "-I$source/kernels/include")

headers=("$source"/{runtime,kernels}/include/weft/*.h)
for header in "${headers[@]}"; do
    echo "#include <weft/${header##*/}>" | "$CC" -std=c11 "${flags[@]}" -fsyntax-only -x c -
    echo "#include <weft/${header##*/}>" | "${cxx[@]}" -std=c++11 "${flags[@]}" -fsyntax-only -x c++ -
done

program=$(mktemp -p .)
trap 'rm -f "$program"' EXIT
"${cxx[@]}" -std=c++11 -O1 "${flags[@]}" "$source/tests/abi/formula.cpp" "-L$libraries" -lweft -o "$program"
diff <(LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$program") - <<'TEXT'
[3.5, 4.5]
10
1.+2.j
lists last
TEXT
