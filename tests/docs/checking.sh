#!/usr/bin/env bash
# The docs' commands that check a backend. All their cases would take hours, so most only have to select some.
# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/common.sh"
PATH=$BUILD/bin:$PATH
listed='s/weft check /&--list /'

prints reduce/sum/f16/ block check-1.sh "$listed"
prints graphs/ block check-2.sh "$listed" 's/^seq 8/seq 1/'
prints values/ block accuracy-1.sh "$listed"
if command -v oclgrind >/dev/null && [[ -e build/lib/weft/weft-opencl.so ]]; then
    prints softmax block check-3.sh "$listed"
else
    echo "Oclgrind or the OpenCL plugin is absent, so its command is skipped"
fi

ln -s "$SOURCE/tests" tests
status=0
block blas-2.sh 's/=opencl /=cpu /' 's/$/ s1/' >log || status=$?
cat log
((status == 77)) || grep -q "^s1 passed" log || fail "the CBLAS tester did not pass"
