"""libweft_cblas and f16 products against the reference BLAS, at sizes beyond those of its testers."""

import ctypes
import itertools
import platform
from pathlib import Path

import numpy as np
import pytest
import weft
from test_blas import draw, sample

REFERENCE = Path(f"/usr/lib/{platform.machine()}-linux-gnu/blas/libblas.so.3")
OURS = Path(weft.__file__).parents[2] / "lib/libweft_cblas.so"
pytestmark = pytest.mark.skipif(not (REFERENCE.exists() and OURS.exists()), reason=f"needs {REFERENCE} and {OURS}")

DTYPES = {"s": "float32", "d": "float64", "c": "complex64", "z": "complex128"}
SIZES = {"m": 261, "n": 133, "k": 67, "lead": 263, "step": -2, "0": 0}
OPTIONS = {"layout": (101, 102), "op": (111, 112, 113), "uplo": (121, 122), "diag": (131, 132), "side": (141, 142)}

# Each "data" is a buffer with room for any operand. "solvable" is one that is well conditioned as a triangle too.
SIGNATURES = {
    "axpy": "m scalar data step data 0",
    "gemv": "layout op m n scalar data lead data step scalar data step",
    "gbmv": "layout op m n k n scalar data lead data step scalar data step",
    "tpmv": "layout uplo op diag m data data step",
    "trsv": "layout uplo op diag m solvable lead data step",
    "tbsv": "layout uplo op 132 m k small lead data step",
    "gemm": "layout op op m n k scalar data lead data lead scalar data lead",
    "symm": "layout side uplo m n scalar data lead data lead scalar data lead",
    "syr2k": "layout uplo 112 n k scalar data lead data lead scalar data lead",
    "trmm": "layout side uplo op diag m n scalar data lead data lead",
    "trsm": "layout side uplo op diag m n scalar solvable lead data lead",
}


def argument(word, dtype, options):
    if word in OPTIONS:
        return next(options)
    if word == "scalar":
        value = draw(1, dtype)
        return value if value.dtype.kind == "c" else np.ctypeslib.as_ctypes_type(dtype)(value[0])
    if word not in ("data", "small", "solvable"):
        return SIZES[word] if word in SIZES else int(word)
    values = draw((SIZES["lead"],) * 2, dtype) / (1 if word == "data" else 64)
    return values + np.eye(SIZES["lead"], dtype=dtype) if word == "solvable" else values


def call(library, name, arguments):
    """The buffers after the routine has worked on copies of them."""
    arguments = [a.copy() if isinstance(a, np.ndarray) else a for a in arguments]
    getattr(ctypes.CDLL(library), f"cblas_{name}")(*(a.ctypes if isinstance(a, np.ndarray) else a for a in arguments))
    return [a for a in arguments if isinstance(a, np.ndarray)]


@pytest.mark.parametrize(("letter", "name"), sample(itertools.product(DTYPES, SIGNATURES), 3))
def test_large_odd_sizes(letter, name):
    words = SIGNATURES[name].split()
    choices = list(itertools.product(*(OPTIONS[word] for word in words if word in OPTIONS)))
    for options in map(iter, sample(choices[:: 1 if len(choices) < 7 else 5])):
        arguments = [argument(word, DTYPES[letter], options) for word in words]
        for got, want in zip(*(call(library, letter + name, arguments) for library in (OURS, REFERENCE)), strict=True):
            np.testing.assert_allclose(got, want, rtol=0, atol=50 * np.finfo(got.dtype).eps * abs(want).max())


@pytest.mark.parametrize("dtype", [weft.float16, weft.bfloat16])
def test_half_products_are_the_rounded_f32_ones(dtype):
    a, b = (weft.astype(weft.asarray(draw(shape, "float32")), dtype) for shape in [(131, 1027), (1027, 67)])
    left, right, got = (np.array(weft.astype(x, weft.float32)) for x in (a, b, a @ b))
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    want = call(REFERENCE, "sgemm", [101, 111, 111, 131, 67, 1027, one, left, 1027, right, 67, zero, 0 * got, 67])[-1]
    np.testing.assert_allclose(got, want, rtol=weft.finfo(dtype).eps / 2, atol=1e-4)
