#!/usr/bin/env bash
# reports.sh MISUSE FAULT PATTERN: a sanitizer stops the program at that fault, with a report that matches.
set -euf
# shellcheck source=tests/check/helpers.sh
. "$(dirname "$0")/../check/helpers.sh"

options=exitcode=66:log_path=stderr
exits 66 env "ASAN_OPTIONS=${ASAN_OPTIONS-}:$options" "UBSAN_OPTIONS=${UBSAN_OPTIONS-}:$options" \
    "TSAN_OPTIONS=${TSAN_OPTIONS-}:$options" misuse "$2"
says "$3"
