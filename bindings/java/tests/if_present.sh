#!/usr/bin/env bash
# if_present.sh WEFT COMMAND...: runs the command, or skips if WEFT_BACKEND has no device here.
set -euo pipefail
if [[ $WEFT_BACKEND != cpu ]] && ! "$1" doctor >/dev/null 2>&1; then
    echo "skipped: $WEFT_BACKEND has no device"
    exit 77
fi
exec "${@:2}"
