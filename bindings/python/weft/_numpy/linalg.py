"""numpy.linalg."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, TypeVar

from .. import _core, _products
from .. import linalg as own
from .._core import Array
from .._dtypes import finfo
from . import host
from .dispatch import implements, implements_as, require
from .operands import (
    FLOAT64,
    ArrayLike,
    Axes,
    DTypeLike,
    as_array,
    as_dtype,
    as_floating,
    as_ints,
    deliver,
    flat,
    inexact,
    ops,
)

_P = ParamSpec("_P")
_R = TypeVar("_R")


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


def _native(function: Callable[_P, _R]) -> Callable[_P, _R]:
    return implements(f"linalg.{function.__name__}")(function)


def _matrices(a: ArrayLike) -> Array:
    x = as_floating(a)
    require(x.ndim >= 2)
    return x


def _finite(a: ArrayLike) -> Array:
    """NumPy has its own answer to a NaN or an infinity in an iterative method, which is mostly an exception."""
    x = _matrices(a)
    require(_core.all(ops.isfinite(x)))
    return x


def _lower(a: ArrayLike, triangle: str) -> Array:
    """The Hermitian matrix, with the triangle that is to be read as its lower one."""
    require(triangle.upper() in ("L", "U"))
    return _finite(a) if triangle.upper() == "L" else as_array(ops.conj(_finite(a).mT))


def _real_if_possible(values: Array, x: Array, *others: Array) -> tuple[Array, ...]:
    """NumPy gives real eigenvalues a real type up to its release 2.4."""
    narrows = host.find("linalg.eigvals")([[1.0]]).dtype.kind == "f"
    is_real = narrows and x.dtype.kind == "f" and not _core.any(values.imag)
    return tuple(_core.contiguous(part.real) if is_real else part for part in (values, *others))


@_native
def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Array:
    return _core._cholesky(_matrices(a), upper)


@_native
def det(a: ArrayLike) -> Array:
    return _core._det(_matrices(a))


@_native
def slogdet(a: ArrayLike) -> own.SlogdetResult:
    return own.slogdet(_matrices(a))


@_native
def inv(a: ArrayLike) -> Array:
    return _core._inv(_matrices(a))


@_native
def solve(a: ArrayLike, b: ArrayLike) -> Array:
    right = as_floating(b)
    return _core._solve(_matrices(a), right)


@_native
def eig(a: ArrayLike) -> own.EigResult:
    x = _finite(a)
    values, vectors = _core._eig(x)
    return own.EigResult(*_real_if_possible(values, x, vectors))


@_native
def eigvals(a: ArrayLike) -> Array:
    x = _finite(a)
    return _real_if_possible(_core._eigvals(x), x)[0]


@_native
def eigh(a: ArrayLike, UPLO: str = "L") -> EighResult:
    return EighResult(*_core._eigh(_lower(a, UPLO)))


@_native
def eigvalsh(a: ArrayLike, UPLO: str = "L") -> Array:
    return _core._eigvalsh(_lower(a, UPLO))


@_native
def qr(a: ArrayLike, mode: Any = "reduced") -> Any:
    return _core._qr(_matrices(a), "reduced")[1] if mode == "r" else own.QRResult(*_core._qr(_matrices(a), mode))


@_native
def svd(a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    require(not hermitian)
    return own.SVDResult(*_core._svd(_finite(a), full_matrices)) if compute_uv else _core._svdvals(_finite(a))


@_native
def svdvals(x: ArrayLike, /) -> Array:
    return _core._svdvals(_finite(x))


@_native
def pinv(a: ArrayLike, rcond: ArrayLike = None, hermitian: bool = False, **options: Any) -> Array:
    require(not hermitian and set(options) <= ({"rtol"} if rcond is None else set()))
    tolerance = options.get("rtol", 1e-15 if rcond is None else rcond)
    require(tolerance is None or _core.all(as_array(tolerance) >= 0))
    return _core._pinv(_finite(a), -1.0 if tolerance is None else as_array(tolerance))


@_native
def matrix_rank(A: ArrayLike, tol: ArrayLike = None, hermitian: bool = False, *, rtol: ArrayLike = None) -> Array:
    require(not hermitian and (tol is None or rtol is None))
    if tol is not None:
        return _core.count_nonzero(svdvals(_finite(A)) > as_array(tol)[..., None], axis=-1)
    return _core._matrix_rank(_finite(A), -1.0 if rtol is None else as_array(rtol))


@_native
def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> tuple[Array, Array, Array, Array]:
    x, right = _finite(a), inexact(as_array(b))
    require(x.ndim == 2 and right.ndim in (1, 2) and right.size > 0)
    # NumPy solves in double precision, so its tolerances are of that type.
    eps, (rows, columns) = finfo(FLOAT64).eps, x.shape
    dtype = _core._promote_types(x.dtype, right.dtype)
    wide = _core._promote_types(dtype, FLOAT64)
    tolerance = eps * max(rows, columns) if rcond is None else rcond if 0 < rcond < 1 else eps / 2
    solution, residuals, rank, values = _core._lstsq(as_array(x, wide), as_array(right, wide), tolerance)
    residuals = flat(residuals) if rows > columns and rank == columns else flat(residuals)[:0]
    part = finfo(dtype).dtype
    return (
        as_array(solution, dtype),
        as_array(residuals, part),
        as_array(rank, as_dtype("int32")),
        as_array(values, part),
    )


@_native
def matrix_power(a: ArrayLike, n: int) -> Array:
    x = as_array(a)
    require(n != 1 and x.size > 0)
    return _core._matrix_power(_matrices(x) if n < 0 else x, n)


@_native
def multi_dot(arrays: Any, *, out: Any = None) -> Array:
    factors = [as_array(x) for x in arrays]
    require(
        len(factors) > 1 and all(x.ndim == 2 for x in factors[1:-1]) and {factors[0].ndim, factors[-1].ndim} <= {1, 2}
    )
    labels = [[i, i + 1] for i in range(len(factors))]
    labels[0], labels[-1] = labels[0][-factors[0].ndim :], labels[-1][: factors[-1].ndim]
    require(all(left.shape[-1] == right.shape[0] for left, right in itertools.pairwise(factors)))
    return deliver(_products.einsum(*[item for pair in zip(factors, labels, strict=True) for item in pair]), out)


@_native
def norm(x: ArrayLike, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Array:
    values = inexact(as_array(x))
    axes = tuple(range(values.ndim)) if axis is None else as_ints(axis)
    require(values.size > 0 and (len(axes) in (1, 2) or (axis is None and ord is None)))
    if len(axes) != 2 or ord is None:
        return _core._vector_norm(values, axes, keepdims, 2 if ord is None else ord)
    norms = own.matrix_norm(_core.moveaxis(values, axes, (-2, -1)), ord=ord)
    return _core.expand_dims(norms, axes) if keepdims else norms


@_native
def vector_norm(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    return _core._vector_norm(inexact(as_array(x)), axis, keepdims, ord)


@_native
def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: Any = "fro") -> Array:
    return norm(as_array(x), ord, (-2, -1), keepdims)


@_native
def cond(x: ArrayLike, p: Any = None) -> Array:
    require(p in (None, 2, -2))
    values = svdvals(_finite(x))
    ratios = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    return _core.where(ratios != ratios, math.inf, ratios)[()]


@_native
def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike = None) -> Array:
    return _core.sum(_core._diagonal(as_array(x), offset), axis=-1, dtype=as_dtype(dtype))


def _same(name: str, function: Callable[..., Array]) -> Callable[..., Array]:
    """For a function of the array API standard, whose signature NumPy shares."""

    @functools.wraps(function)
    def call(*arrays: ArrayLike, **options: Any) -> Array:
        require(len(arrays) > 1 or type(arrays[0]) is Array)  # a function of one array gives a view
        return function(*map(as_array, arrays), **options)

    call.__module__ = __name__
    return implements_as(call, f"linalg.{name}")


matmul, vecdot = _same("matmul", _core.matmul), _same("vecdot", _core.vecdot)
matrix_transpose, diagonal = _same("matrix_transpose", _core.matrix_transpose), _same("diagonal", own.diagonal)
cross, outer, tensordot = _same("cross", own.cross), _same("outer", own.outer), _same("tensordot", own.tensordot)
