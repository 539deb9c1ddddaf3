# shellcheck shell=bash
# What the install tests share. Each gets the source and build folders, and works in an empty folder with no settings.
set -euo pipefail
export LC_ALL=C SOURCE=$1 BUILD=$2
unset WEFT_CONFIG WEFT_BACKEND WEFT_PLUGIN_PATH DESTDIR
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CONFIG_HOME=$work/home XDG_CONFIG_DIRS=$work/system

fail() { echo "FAILED: $1" >&2 && exit 1; }
quietly() { "$@" >log 2>&1 || { cat log && fail "$*"; }; }

# prints TEXT COMMAND... and refuses TEXT COMMAND... run a command that must succeed, or fail, with that text.
prints() { quietly "${@:2}" && { grep -qF -- "$1" log || { cat log && fail "no '$1' from ${*:2}"; }; }; }
refuses() { if "${@:2}" >log 2>&1 || ! grep -qF -- "$1" log; then cat log && fail "no error '$1' from ${*:2}"; fi; }

# After `sudo cmake --install`, the next install could not write its manifest.
drop_manifests() { rm -f "$BUILD"/install_manifest*.txt; }

# The points 1, 3, 11 and 17: two clusters with an inertia of 20.
printf '\x93NUMPY\1\0\x46\0%-69s\n\1\3\13\21' "{'descr': '|u1', 'fortran_order': False, 'shape': (4, 1)}" >points.npy

# clusters_on BACKEND COMMAND... runs a kmeans binary, which must use that backend and get the right answer.
clusters_on() {
    prints "backend: $1" "${@:2}" points.npy -k 2
    grep -qx "inertia: 20" log || { cat log && fail "wrong inertia from ${*:2}"; }
}
