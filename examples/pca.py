#!/usr/bin/env python3
"""Finds the principal components of a table with scikit-learn, which computes on Weft arrays through the array API."""

import argparse
import os

import weft

# SciPy reads this when it is first imported.
os.environ["SCIPY_ARRAY_API"] = "1"

import sklearn
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="a .npy file with the features on its last axis (default: digits)")
    parser.add_argument("-k", type=int, default=10, help="how many components to keep (default: 10)")
    options = parser.parse_args()
    sklearn.set_config(array_api_dispatch=True)

    try:
        table = weft.load(options.file) if options.file else weft.asarray(load_digits().data, dtype=weft.uint8)
        table = weft.astype(table, weft.float64 if table.dtype is weft.float64 else weft.float32)
        table = weft.reshape(table, (-1, *table.shape[-1:]))
        model = PCA(options.k, svd_solver="covariance_eigh")
        restored = model.inverse_transform(model.fit_transform(table))
        # The subtraction, the square and the mean are one kernel.
        error = float(weft.sqrt(weft.mean((restored - table) ** 2)))
    except (weft.Error, ValueError) as failure:
        parser.exit(1, f"pca: {failure}\n")

    print(f"backend: {table.device.backend}")
    print(f"device: {table.device.name}")
    print("variance explained:", *(f"{share:.4f}" for share in model.explained_variance_ratio_.tolist()))
    print(f"root mean square error: {error:.4f}")


if __name__ == "__main__":
    main()
