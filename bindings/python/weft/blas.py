"""The three levels of the BLAS. Each routine returns its result and changes no operand.

A vector is the last axis and a matrix the last two; leading axes are batches, which broadcast. What alpha or beta
scales by zero is left out, even if it is NaN. Of a symmetric, Hermitian or triangular matrix only the lower triangle
counts, or the upper one. A band holds element (i, j) at (i, below + j - i). A packed triangle is a vector of its rows.
"""

import copy

from . import _core
from ._core import Array, _blas
from ._errors import ShapeError, TypeMismatchError
from ._types import Operand


def _form(
    upper: bool, conjugate: bool = False, transpose: bool = False, unit: bool = False, right: bool = False
) -> int:
    """A weft_blas_form."""
    return sum(1 << bit for bit, chosen in enumerate((upper, unit, transpose, conjugate, right)) if chosen)


def dot(x: Operand, y: Operand, /) -> Array:
    """The sum of x * y."""
    return _blas("dot", 0, x, y)


def dotc(x: Operand, y: Operand, /) -> Array:
    """The sum of conj(x) * y."""
    return _blas("dotc", 0, x, y)


def nrm2(x: Operand, /) -> Array:
    """The Euclidean norm, without overflow or underflow on the way."""
    return _blas("nrm2", 0, x)


def asum(x: Operand, /) -> Array:
    """The sum of |re| + |im|."""
    return _blas("asum", 0, x)


def iamax(x: Operand, /) -> Array:
    """The position of the first NaN, else of the first largest |re| + |im|."""
    return _blas("iamax", 0, x)


def iamin(x: Operand, /) -> Array:
    """The position of the first NaN, else of the first smallest |re| + |im|."""
    return _blas("iamin", 0, x)


def scal(alpha: Operand, x: Operand, /) -> Array:
    """alpha x, which keeps NaN even when alpha is 0."""
    return _blas("scal", 0, alpha, x)


def axpy(alpha: Operand, x: Operand, y: Operand, /) -> Array:
    """alpha x + y."""
    return _blas("axpy", 0, alpha, x, y)


def swap(x: Array, y: Array, /) -> None:
    """Exchange the values of two arrays of one shape and type."""
    if not (isinstance(x, Array) and isinstance(y, Array)):
        raise TypeMismatchError(f"swap: both must be Weft arrays, not {type(x).__name__} and {type(y).__name__}")
    if x.shape != y.shape:
        raise ShapeError(f"swap: the shapes {x.shape} and {y.shape} do not fit together")
    if x.dtype != y.dtype:
        raise TypeMismatchError(f"swap: the types {x.dtype.name} and {y.dtype.name} differ")
    x[...], y[...] = copy.copy(y), copy.copy(x)


def rotg(a: Operand, b: Operand, /) -> tuple[Array, Array, Array]:
    """c, s and r of the plane rotation that takes (a, b) to (r, 0), for each element."""
    return _core._rotg(a, b)


def rot(x: Operand, y: Operand, c: Operand, s: Operand, /) -> tuple[Array, Array]:
    """c x + s y, and c y - conj(s) x."""
    return _core._rot(x, y, c, s)


def rotmg(d1: float, d2: float, x1: float, y1: float, /) -> tuple[float, float, float, tuple[float, ...]]:
    """The new d1, d2 and x1, and the five parameters of a modified rotation, computed on the host."""
    return _core._rotmg(d1, d2, x1, y1)


def rotm(x: Operand, y: Operand, parameters: Operand, /) -> tuple[Array, Array]:
    """h11 x + h12 y, and h21 x + h22 y, for the parameters (flag, h11, h21, h12, h22)."""
    return _core._rotm(x, y, parameters)


def gemv(a: Operand, x: Operand, /, *, alpha: Operand = 1, beta: Operand = 0, y: Operand = 0) -> Array:
    """alpha a x + beta y."""
    return _blas("gemv", 0, alpha, a, x, beta, y)


def gbmv(
    a: Operand,
    x: Operand,
    /,
    *,
    columns: int,
    below: int,
    alpha: Operand = 1,
    beta: Operand = 0,
    y: Operand = 0,
    conjugate: bool = False,
    transpose: bool = False,
) -> Array:
    """gemv for the band of a matrix with that many columns, and diagonals below the main one."""
    return _core._gbmv(_form(False, conjugate, transpose), columns, below, alpha, a, x, beta, y)


def symv(
    a: Operand,
    x: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    y: Operand = 0,
    upper: bool = False,
    conjugate: bool = False,
) -> Array:
    """gemv for a symmetric matrix."""
    return _blas("symv", _form(upper, conjugate), alpha, a, x, beta, y)


def hemv(
    a: Operand,
    x: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    y: Operand = 0,
    upper: bool = False,
    conjugate: bool = False,
) -> Array:
    """gemv for a Hermitian matrix."""
    return _blas("hemv", _form(upper, conjugate), alpha, a, x, beta, y)


def sbmv(
    a: Operand,
    x: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    y: Operand = 0,
    upper: bool = False,
    conjugate: bool = False,
) -> Array:
    """gemv for a symmetric band."""
    return _blas("sbmv", _form(upper, conjugate), alpha, a, x, beta, y)


def hbmv(
    a: Operand,
    x: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    y: Operand = 0,
    upper: bool = False,
    conjugate: bool = False,
) -> Array:
    """gemv for a Hermitian band."""
    return _blas("hbmv", _form(upper, conjugate), alpha, a, x, beta, y)


def spmv(
    a: Operand,
    x: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    y: Operand = 0,
    upper: bool = False,
    conjugate: bool = False,
) -> Array:
    """gemv for a packed symmetric matrix."""
    return _blas("spmv", _form(upper, conjugate), alpha, a, x, beta, y)


def hpmv(
    a: Operand,
    x: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    y: Operand = 0,
    upper: bool = False,
    conjugate: bool = False,
) -> Array:
    """gemv for a packed Hermitian matrix."""
    return _blas("hpmv", _form(upper, conjugate), alpha, a, x, beta, y)


def trmv(
    a: Operand,
    x: Operand,
    /,
    *,
    upper: bool = False,
    conjugate: bool = False,
    transpose: bool = False,
    unit: bool = False,
) -> Array:
    """a x for a triangular matrix."""
    return _blas("trmv", _form(upper, conjugate, transpose, unit), a, x)


def tbmv(
    a: Operand,
    x: Operand,
    /,
    *,
    upper: bool = False,
    conjugate: bool = False,
    transpose: bool = False,
    unit: bool = False,
) -> Array:
    """a x for a triangular band."""
    return _blas("tbmv", _form(upper, conjugate, transpose, unit), a, x)


def tpmv(
    a: Operand,
    x: Operand,
    /,
    *,
    upper: bool = False,
    conjugate: bool = False,
    transpose: bool = False,
    unit: bool = False,
) -> Array:
    """a x for a packed triangular matrix."""
    return _blas("tpmv", _form(upper, conjugate, transpose, unit), a, x)


def trsv(
    a: Operand,
    b: Operand,
    /,
    *,
    upper: bool = False,
    conjugate: bool = False,
    transpose: bool = False,
    unit: bool = False,
) -> Array:
    """The x for which a x = b, for a triangular matrix."""
    return _blas("trsv", _form(upper, conjugate, transpose, unit), a, b)


def tbsv(
    a: Operand,
    b: Operand,
    /,
    *,
    upper: bool = False,
    conjugate: bool = False,
    transpose: bool = False,
    unit: bool = False,
) -> Array:
    """The x for which a x = b, for a triangular band."""
    return _blas("tbsv", _form(upper, conjugate, transpose, unit), a, b)


def tpsv(
    a: Operand,
    b: Operand,
    /,
    *,
    upper: bool = False,
    conjugate: bool = False,
    transpose: bool = False,
    unit: bool = False,
) -> Array:
    """The x for which a x = b, for a packed triangular matrix."""
    return _blas("tpsv", _form(upper, conjugate, transpose, unit), a, b)


def ger(x: Operand, y: Operand, a: Operand, /, *, alpha: Operand = 1) -> Array:
    """a + alpha x y.T."""
    return _blas("ger", 0, alpha, x, y, a)


def gerc(x: Operand, y: Operand, a: Operand, /, *, alpha: Operand = 1) -> Array:
    """a + alpha x conj(y).T."""
    return _blas("gerc", 0, alpha, x, y, a)


def syr(x: Operand, a: Operand, /, *, alpha: Operand = 1, upper: bool = False) -> Array:
    """Add alpha x x.T to one triangle of a symmetric matrix."""
    return _blas("syr", _form(upper), alpha, x, a)


def syr2(x: Operand, y: Operand, a: Operand, /, *, alpha: Operand = 1, upper: bool = False) -> Array:
    """Add alpha x y.T and its transpose to one triangle of a symmetric matrix."""
    return _blas("syr2", _form(upper), alpha, x, y, a)


def her(x: Operand, a: Operand, /, *, alpha: Operand = 1, upper: bool = False) -> Array:
    """Add alpha x conj(x).T to one triangle of a Hermitian matrix."""
    return _blas("her", _form(upper), alpha, x, a)


def her2(x: Operand, y: Operand, a: Operand, /, *, alpha: Operand = 1, upper: bool = False) -> Array:
    """Add alpha x conj(y).T and its conjugate transpose to one triangle of a Hermitian matrix."""
    return _blas("her2", _form(upper), alpha, x, y, a)


def spr(x: Operand, a: Operand, /, *, alpha: Operand = 1, upper: bool = False) -> Array:
    """Add alpha x x.T to one triangle of a packed symmetric matrix."""
    return _blas("spr", _form(upper), alpha, x, a)


def spr2(x: Operand, y: Operand, a: Operand, /, *, alpha: Operand = 1, upper: bool = False) -> Array:
    """Add alpha x y.T and its transpose to one triangle of a packed symmetric matrix."""
    return _blas("spr2", _form(upper), alpha, x, y, a)


def hpr(x: Operand, a: Operand, /, *, alpha: Operand = 1, upper: bool = False) -> Array:
    """Add alpha x conj(x).T to one triangle of a packed Hermitian matrix."""
    return _blas("hpr", _form(upper), alpha, x, a)


def hpr2(x: Operand, y: Operand, a: Operand, /, *, alpha: Operand = 1, upper: bool = False) -> Array:
    """Add alpha x conj(y).T and its conjugate transpose to one triangle of a packed Hermitian matrix."""
    return _blas("hpr2", _form(upper), alpha, x, y, a)


def gemm(a: Operand, b: Operand, /, *, alpha: Operand = 1, beta: Operand = 0, c: Operand = 0) -> Array:
    """alpha a b + beta c."""
    return _blas("gemm", 0, alpha, a, b, beta, c)


def symm(
    a: Operand,
    b: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    c: Operand = 0,
    upper: bool = False,
    conjugate: bool = False,
    right: bool = False,
) -> Array:
    """gemm for a symmetric matrix a, on the left or the right."""
    return _blas("symm", _form(upper, conjugate, right=right), alpha, a, b, beta, c)


def syrk(
    a: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    c: Operand = 0,
    upper: bool = False,
    transpose: bool = False,
) -> Array:
    """c with one triangle replaced by alpha a a.T + beta c. transpose exchanges the factors."""
    return _blas("syrk", _form(upper, transpose=transpose), alpha, a, beta, c)


def syr2k(
    a: Operand,
    b: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    c: Operand = 0,
    upper: bool = False,
    transpose: bool = False,
) -> Array:
    """syrk with alpha a b.T, or alpha a.T b, and its transpose."""
    return _blas("syr2k", _form(upper, transpose=transpose), alpha, a, b, beta, c)


def hemm(
    a: Operand,
    b: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    c: Operand = 0,
    upper: bool = False,
    conjugate: bool = False,
    right: bool = False,
) -> Array:
    """gemm for a Hermitian matrix a, on the left or the right."""
    return _blas("hemm", _form(upper, conjugate, right=right), alpha, a, b, beta, c)


def herk(
    a: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    c: Operand = 0,
    upper: bool = False,
    transpose: bool = False,
) -> Array:
    """c with one triangle replaced by alpha a conj(a).T + beta c. transpose exchanges the factors."""
    return _blas("herk", _form(upper, transpose=transpose), alpha, a, beta, c)


def her2k(
    a: Operand,
    b: Operand,
    /,
    *,
    alpha: Operand = 1,
    beta: Operand = 0,
    c: Operand = 0,
    upper: bool = False,
    transpose: bool = False,
) -> Array:
    """herk with alpha a conj(b).T, or alpha conj(a).T b, and its conjugate transpose."""
    return _blas("her2k", _form(upper, transpose=transpose), alpha, a, b, beta, c)


def trmm(
    a: Operand,
    b: Operand,
    /,
    *,
    alpha: Operand = 1,
    upper: bool = False,
    conjugate: bool = False,
    transpose: bool = False,
    unit: bool = False,
    right: bool = False,
) -> Array:
    """alpha a b for a triangular a, on the left or the right."""
    return _blas("trmm", _form(upper, conjugate, transpose, unit, right), alpha, a, b)


def trsm(
    a: Operand,
    b: Operand,
    /,
    *,
    alpha: Operand = 1,
    upper: bool = False,
    conjugate: bool = False,
    transpose: bool = False,
    unit: bool = False,
    right: bool = False,
) -> Array:
    """The x for which a x, or x a, is alpha b, for a triangular a."""
    return _blas("trsm", _form(upper, conjugate, transpose, unit, right), alpha, a, b)
