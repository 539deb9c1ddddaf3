"""Sparse matrices, under the names that scipy.sparse gives their parts."""

from collections.abc import Callable
from typing import Any, final

from . import _core
from ._convert import asarray
from ._core import Array, Device, DType
from ._types import Ints, Operand

__all__ = ["Matrix", "from_coo", "from_csr", "from_dense"]


@final
class Matrix:
    """A sparse matrix that never changes, from from_csr, from_coo or from_dense. It is both CSR and COO."""

    __slots__ = ("_capsule",)
    __array_ufunc__ = None

    def __init__(self, capsule: object, /) -> None:
        _core._sparse_shape(capsule)
        self._capsule = capsule

    @property
    def shape(self) -> tuple[int, int]:
        return _core._sparse_shape(self._capsule)

    @property
    def dtype(self) -> DType:
        return self.data.dtype

    @property
    def device(self) -> Device:
        return self.data.device

    @property
    def nnz(self) -> int:
        """The number of entries."""
        return self.data.shape[0]

    @property
    def data(self) -> Array:
        """The value of each entry, in row-major order."""
        return _core._sparse_read(self._capsule, "values")

    @property
    def row(self) -> Array:
        """The row of each entry."""
        return _core._sparse_read(self._capsule, "rows")

    @property
    def indices(self) -> Array:
        """The column of each entry."""
        return _core._sparse_read(self._capsule, "columns")

    col = indices

    @property
    def indptr(self) -> Array:
        """Where each row's entries start, and where the last one's end."""
        return _core._sparse_read(self._capsule, "offsets")

    @property
    def T(self) -> "Matrix":
        """The transpose, which is sorted anew each time."""
        return Matrix(_core._sparse_transpose(self._capsule))

    def todense(self) -> Array:
        return _core._sparse_read(self._capsule, "dense")

    def __matmul__(self, x: Operand, /) -> Array:
        return _core._sparse_matmul(self._capsule, x if isinstance(x, Array) else asarray(x, device=self.device))

    def __reduce__(self) -> tuple[Callable[..., "Matrix"], tuple[Any, ...]]:
        return from_coo, (self.data, self.row, self.col, self.shape)

    def __repr__(self) -> str:
        return f"<weft.sparse.Matrix of shape {self.shape} with {self.nnz} {self.dtype.name} entries>"


def from_csr(data: Operand, indices: Operand, indptr: Operand, /, shape: Ints) -> Matrix:
    """Row i has the entries from indptr[i] up to indptr[i + 1]. Those at one place are summed."""
    return Matrix(_core._sparse_from("csr", data, indices, indptr, shape))


def from_coo(data: Operand, row: Operand, col: Operand, /, shape: Ints) -> Matrix:
    """Entries in any order. Those at one place are summed."""
    return Matrix(_core._sparse_from("coo", data, row, col, shape))


def from_dense(x: Operand, /) -> Matrix:
    """The elements that are not zero."""
    return Matrix(_core._sparse_from_dense(x))
