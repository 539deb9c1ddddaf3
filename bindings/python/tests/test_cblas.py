"""libweft_cblas and f16 products against the reference BLAS, at sizes beyond those of its testers."""

import ctypes
import itertools
import platform
from pathlib import Path

import numpy as np
import pytest
import weft
from test_blas import draw, sample
from trials import COMPILES_SLOWLY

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
    "trmv": "layout uplo op diag m data lead data step",
    "tbmv": "layout uplo op diag m k data lead data step",
    "tpsv": "layout uplo op 132 m small data step",
    "sbmv": "layout uplo m k scalar data lead data step scalar data step",
    "syr2": "layout uplo m scalar data step data step data lead",
    "syrk": "layout uplo 112 n k scalar data lead scalar data lead",
    "trsv": "layout uplo op diag m solvable lead data step",
    "tbsv": "layout uplo op 132 m k small lead data step",
    "gemm": "layout op op m n k scalar data lead data lead scalar data lead",
    "symm": "layout side uplo m n scalar data lead data lead scalar data lead",
    "syr2k": "layout uplo 112 n k scalar data lead data lead scalar data lead",
    "trmm": "layout side uplo op diag m n scalar data lead data lead",
    "trsm": "layout side uplo op diag m n scalar solvable lead data lead",
}
REAL_ONLY = {"sbmv", "syr2"}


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


def argument_lists(signature, letter):
    words = signature.split()
    choices = list(itertools.product(*(OPTIONS[word] for word in words if word in OPTIONS)))
    for options in map(iter, sample(choices[:: 1 if len(choices) < 7 else 5])):
        yield [argument(word, DTYPES[letter], options) for word in words]


ROUTINES = [(letter, name) for letter in DTYPES for name in SIGNATURES if letter in "sd" or name not in REAL_ONLY]


@pytest.mark.parametrize(("letter", "name"), sample(ROUTINES, 3))
def test_large_odd_sizes(letter, name):
    for arguments in argument_lists(SIGNATURES[name], letter):
        for got, want in zip(*(call(library, letter + name, arguments) for library in (OURS, REFERENCE)), strict=True):
            np.testing.assert_allclose(got, want, rtol=0, atol=50 * np.finfo(got.dtype).eps * abs(want).max())


STRUCTURED = [
    *SIGNATURES.items(),
    ("tbsv", "layout uplo op 132 m 0 small lead data step"),
    ("tbsv", "layout uplo op 132 m 1 small lead data step"),
]
PLACES = [40, 100 * SIZES["lead"] + 1, 70 * SIZES["lead"] + 90]
if COMPILES_SLOWLY:
    STRUCTURED = STRUCTURED[-1:]


@pytest.mark.parametrize(("name", "signature"), STRUCTURED)
def test_one_infinity_reaches_what_it_does_in_the_reference(name, signature):
    for arguments in argument_lists(signature, "s"):
        for buffer in [a for a in arguments if isinstance(a, np.ndarray)]:
            for place in PLACES:
                kept, buffer.flat[place] = buffer.flat[place], np.inf
                results = [call(library, "s" + name, arguments) for library in (OURS, REFERENCE)]
                for got, want in zip(*results, strict=True):
                    np.testing.assert_allclose(got, want, rtol=0, atol=1e-4 * abs(want[np.isfinite(want)]).max())
                buffer.flat[place] = kept


@pytest.mark.parametrize("dtype", [weft.float16, weft.bfloat16])
def test_half_products_are_the_rounded_f32_ones(dtype):
    a, b = (weft.astype(weft.asarray(draw(shape, "float32")), dtype) for shape in [(131, 1027), (1027, 67)])
    left, right, got = (np.array(weft.astype(x, weft.float32)) for x in (a, b, a @ b))
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    want = call(REFERENCE, "sgemm", [101, 111, 111, 131, 67, 1027, one, left, 1027, right, 67, zero, 0 * got, 67])[-1]
    np.testing.assert_allclose(got, want, rtol=weft.finfo(dtype).eps / 2, atol=1e-4)
