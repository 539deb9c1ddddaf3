"""Times the MPI examples on 1 to 16 ranks of this host, with one thread a rank. WEFT_BACKEND picks the backend."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

BIN = Path(__file__).resolve().parents[1] / "build/bin"


def run(ranks: int, command: list[str]) -> dict[str, str]:
    launcher = ["mpirun", "--host", "localhost", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    output = subprocess.check_output([*launcher, *command], env=os.environ | {"WEFT_CPU_THREADS": "1"}, text=True)
    return dict(line.split(": ", 1) for line in output.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        points = f"{folder}/points.npy"
        np.save(points, np.random.default_rng(1).integers(0, 16, (1 << 17, 16), np.uint8))
        print("ranks  k-means ms/round  heat 4096 ms/step  heat 16 us/step")
        for ranks in chosen.ranks:
            kmeans = run(ranks, [str(BIN / "kmeans_mpi"), points, "-k", "4"])
            large, small = (run(ranks, [str(BIN / "heat_mpi"), *job]) for job in (["4096", "20"], ["16", "1000"]))
            per_round = 1e3 * float(kmeans["seconds"]) / int(kmeans["iterations"])
            per_step, latency = 1e3 * float(large["seconds"]) / 20, 1e3 * float(small["seconds"])
            print(f"{ranks:5}  {per_round:16.2f}  {per_step:17.2f}  {latency:15.1f}", flush=True)


if __name__ == "__main__":
    main()
