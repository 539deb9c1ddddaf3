#!/usr/bin/env bash
# The program and the commands of distributed.md, on small data.
# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/common.sh"
if [[ ! -e build/lib/libweft_mpi.so ]] || ! command -v mpirun >/dev/null; then
    echo "skipped: this needs MPI"
    exit 77
fi
install_at_home
export WEFT_BACKEND=cpu OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
# Shared memory alone, in the way that containers allow.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none

cp "$blocks/distributed-1.c" program.c
quietly block distributed-1.sh
[[ $(grep -c '\[32\]' log) == 2 ]] || fail "two ranks did not print the sum: $(<log)"

prints "inertia: 20" block distributed-2.sh 's/-k 10/-k 2/' 's/2048 500/16 3/' "s/=opencl /=$(present opencl)  /"
[[ -s plate.npy ]] || fail "heat_mpi wrote no plate"

SLURM_CPUS_PER_TASK=1 prints "inertia: 20" block distributed-3.sh 's/^srun .* build/mpirun -n 2 build/' 's/-k 100/-k 2/' \
    "s/=cuda$/=$(present cuda) /"
[[ -s labels.npy ]] || fail "kmeans_mpi wrote no labels"
