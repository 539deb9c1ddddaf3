#!/usr/bin/env bash
# Runs each test program in a locale that writes 1.234,5.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
if ! localedef -i de_DE -f ISO-8859-1 "$folder/de_DE"; then
    echo "skipped: the German locale's source is not installed"
    exit 77
fi
german=(env "LOCPATH=$folder" LC_ALL=de_DE)
[[ $("${german[@]}" locale decimal_point) == , ]]
for program; do
    "${german[@]}" "$program"
done
