# shellcheck shell=bash
# What the tests of the docs' commands share. They work in a new home folder, where build/ is the build under test.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../install/common.sh"
export HOME=$work
blocks=$BUILD/tests/docs/blocks
ln -s "$BUILD" build

# block NAME [SED_EXPRESSION...] runs a block of shell commands after those edits, and stops at the first that fails.
block() {
    local code edit edited
    code=$(<"$blocks/$1")
    for edit in "${@:2}"; do
        edited=$(sed -E "$edit" <<<"$code")
        [[ $edited != "$code" ]] || fail "$edit changes nothing in $1"
        code=$edited
    done
    # A failure before && would not stop the shell.
    bash -euo pipefail -c "${code// && /$'\n'}"
}

# states NAME: that block quotes the last line that the last command printed.
states() {
    local line
    line=$(tail -n 1 log)
    if [[ -z $line ]] || ! grep -qF -- " $line" "$blocks/$1"; then fail "$1 does not state the output '$line'"; fi
}

# The backend to use where a block names that one: itself if it has a device, else cpu, with a word.
present() {
    if WEFT_BACKEND=$1 "$BUILD/bin/weft" devices >/dev/null 2>&1; then
        echo "$1"
    else
        echo "$1 has no device here, so cpu stands in" >&2 && echo cpu
    fi
}

# Installs in ~/weft as the manual says, but for the build, which is done. The variables stand in for ldconfig.
install_at_home() {
    drop_manifests
    prints cpu block installing-1.sh '/^cmake (-B|--build) /d'
    local libraries
    libraries=$(dirname "$(find "$HOME/weft" -name libweft.so)")
    [[ -e weft/lib ]] || ln -s "$libraries" weft/lib
    export PATH=$HOME/weft/bin:$PATH PKG_CONFIG_PATH=$libraries/pkgconfig LIBRARY_PATH=$libraries
    export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}
