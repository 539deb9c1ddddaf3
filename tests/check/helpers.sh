# shellcheck shell=bash
# For scripts that take the weft command as their first argument.

PATH=$(dirname "$1"):$PATH

fail() {
    printf 'FAILED: %s\n%s\n' "$1" "$output" >&2
    exit 1
}

# exits STATUS COMMAND... runs a command and keeps what it prints.
exits() {
    local wanted=$1 status=0
    shift
    echo "${WEFT_SPOILT_FAULT:-} $*"
    output=$("$@" 2>&1) || status=$?
    [ "$status" = "$wanted" ] || fail "exit status $status, expected $wanted"
}

says() { grep -Eq -- "$1" <<<"$output" || fail "nothing matches: $1"; }
never_says() { if grep -Eq -- "$1" <<<"$output"; then fail "something matches: $1"; fi; }
