#!/usr/bin/env bash
# kmeans.sh JAR CLASSES JAVA...: the example finds the known inertias, with copies of itself and the jar elsewhere.
set -euo pipefail
if [[ ! -f $WEFT_TEST_DATA/cat.npy ]]; then
    echo "skipped: there is no cat.npy in $WEFT_TEST_DATA"
    exit 77
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "$1" "$2/KMeans.class" "$folder"
cd "$folder"
java=("${@:3}")

expect() {
    "${java[@]}" -cp weft.jar:. KMeans "$WEFT_TEST_DATA/$1" "$2" | tee output
    grep -qx "backend: $WEFT_BACKEND" output
    awk -v want="$3" '$1 == "inertia:" { got = $2 } END { exit !((got / want - 1) ^ 2 < 1e-12) }' output
}
expect digits.npy 10 1242999.33
expect cat.npy 8 39667896.4
