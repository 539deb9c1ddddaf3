#!/usr/bin/env bash
# scripts/demo may configure the build before scripts/test installs a C++ compiler. The next run of CMake must find it.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
command -v "${CXX:-c++}" >/dev/null || { echo "skipped: no C++ compiler" && exit 77; }

# That value is what a failed search leaves in the cache.
quietly cmake -S "$SOURCE" -B again -DCMAKE_CXX_COMPILER:FILEPATH=NOTFOUND -DWEFT_BUILD_{TESTS,OPENCL,CUDA}=OFF
grep -q '^CMAKE_CXX_COMPILER:[A-Z]*=/' again/CMakeCache.txt || fail "the C++ compiler was not looked for again"
