#!/usr/bin/env bash
# The commands, CMake code and INI files in the docs that use an installed Weft.
# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/common.sh"
install_at_home
opencl=$(present opencl)

echo "The README's program prints what it says, however it is built"
cp "$blocks/README-1.c" program.c
quietly block README-2.sh '/^sudo /d' "s/=opencl /=$opencl  /"
states README-1.c
rm program
PKG_CONFIG_PATH='' quietly block installing-2.sh
quietly block configuration-1.sh "s/=opencl /=$opencl  /"
states README-1.c
printf 'cmake_minimum_required(VERSION 3.22)\nproject(program C)\nadd_executable(program program.c)\n' |
    cat - "$blocks/installing-1.cmake" >CMakeLists.txt
quietly cmake -B by-cmake "-DCMAKE_PREFIX_PATH=$HOME/weft"
quietly cmake --build by-cmake
quietly env WEFT_BACKEND=cpu by-cmake/program
states README-1.c

echo "The user's file is read, and a slip in it gets the message that is shown"
unset XDG_CONFIG_HOME
mkdir -p .config/weft
cp "$blocks/configuration-1.ini" .config/weft/weft.ini
prints "$HOME/.config/weft/weft.ini:6" weft doctor
sed -i s/backend/bakend/ .config/weft/weft.ini
refuses "$(sed "s|^/etc|$HOME/.config|" "$blocks/configuration-1.txt")" weft devices
rm .config/weft/weft.ini

echo "A CBLAS program runs"
cat >program.c <<'C'
#include <stdio.h>
float cblas_sasum(int count, const float *x, int step);
int main(void) { printf("asum %g\n", cblas_sasum(2, (float[]){3, -4}, 1)); }
C
prints "asum 7" block blas-1.sh "s/=cuda /=$(present cuda)  /"

echo "A program for ArrayFire runs"
cat >program.c <<'C'
#include <stdio.h>
int af_get_version(int *major, int *minor, int *patch);
int main(void) {
    int major, minor, patch;
    return af_get_version(&major, &minor, &patch) || printf("ArrayFire %d\n", major) < 0;
}
C
quietly cc program.c -o program "$HOME/weft/lib/weft-arrayfire/libafcpu.so.3"
prints "ArrayFire 3" block migrating-1.sh

echo "The installed pages link only to installed files"
find "$HOME/weft/share/doc" -name '*.md' >pages
grep -q /plugins.md pages
while read -r page; do
    for link in $(grep -oP '\]\(\K(?!https?:)[\w./-]+\.\w+(?=[#)])' "$page" || true); do
        [[ -e ${page%/*}/$link ]] || { echo "$page links to $link, which is not installed" && exit 1; }
    done
done <pages

echo "The plugin tutorial leads to a backend"
cp -r "$SOURCE/examples/plugin" tutorial
cd tutorial
prints "device: example" block plugins-1.sh
prints "native" block plugins-3.sh 's|$| --filter softmax|'
quietly block plugins-2.sh
sed "s|/opt/example|$PWD|" "$blocks/plugins-1.ini" >example.ini
prints "with 256 MiB" env WEFT_CONFIG=example.ini WEFT_BACKEND=example weft devices
