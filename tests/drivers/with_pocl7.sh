#!/usr/bin/env bash
# usage: with_pocl7.sh PREFIX COMMAND...
# Runs the command with PoCL 7 as the only OpenCL driver. WEFT_TEST_POCL7 overrides the prefix that it is installed in.
set -euo pipefail
prefix=${WEFT_TEST_POCL7:-$1}
if [[ ! -f $prefix/etc/OpenCL/vendors/pocl.icd ]]; then
    echo "skipped: there is no PoCL 7 in $prefix; WEFT_TEST_POCL7 can name its prefix"
    exit 77
fi
OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors exec "${@:2}"
