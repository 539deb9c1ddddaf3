"""The methods of Array that are not hot. Importing this module adds them to the type; _core.pyi declares them."""

import importlib
import operator
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from . import _core, _dlpack, _sequences
from ._assigned import as_assigned
from ._core import Array, DType
from ._errors import ArgumentError, TypeMismatchError
from ._numpy.operands import NUMBERS, is_fortran, keeping_order
from ._types import DeviceLike, Operand

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

# Masked arrays, pandas and SciPy's sparse matrices hand their operators over to an operand with a higher priority.
Array.__array_priority__ = 100.0


def _method(function: Callable[..., Any]) -> None:
    function.__qualname__ = f"Array.{function.__name__}"
    setattr(Array, function.__name__, function)


def _part(take: Callable[[Array], Array]) -> None:
    def assign(self: Array, value: Operand) -> None:
        if self._is_scalar:
            raise TypeMismatchError(f"a scalar is a snapshot, so its {take.__name__} part cannot be set")
        part = take(self)
        part[...] = value if type(value) in NUMBERS else as_assigned(value, part)

    setattr(Array, take.__name__, property(take, assign, doc=f"weft.{take.__name__} of the array, which can be set."))


_part(_core.real)
_part(_core.imag)


@_method
def __format__(self: Array, format_spec: str, /) -> str:
    return format(self.item(), format_spec) if format_spec or self.ndim == 0 else str(self)


@_method
def __iter__(self: Array) -> Iterator[Array]:
    return map(self.__getitem__, range(len(self)))


@_method
def __copy__(self: Array) -> Array:
    return keeping_order(self, lambda x: _core.astype(x, x.dtype))


@_method
def __deepcopy__(self: Array, memo: Any, /) -> Array:
    return self.__copy__()


def _unpickle(data: bytes, dtype: DType, shape: tuple[int, ...]) -> Array:
    return _core._from_host(data, dtype, shape, None)


@_method
def __reduce__(self: Array) -> tuple[Any, ...]:
    if self._is_scalar:
        return operator.getitem, (_core.contiguous(self), ())
    if is_fortran("A", self):
        return getattr, (self.T, "T")
    return _unpickle, (self.tobytes(), self.dtype, self.shape)


@_method
def tobytes(self: Array, order: str = "C") -> bytes:
    """The elements in row-major order, or in another of NumPy's orders."""
    if order != "C":
        return self.ravel("A" if order == "K" else order).tobytes()
    data = bytearray(self.size * self.dtype.itemsize)
    _core._to_host(self, data)
    return bytes(data)


@_method
def tolist(self: Array) -> Any:
    """The elements as nested lists of Python scalars."""
    return _sequences.unpack(self)


@_method
def to_device(self: Array, device: DeviceLike, /, *, stream: None = None) -> Array:
    """A copy on another device, or the array itself on its own."""
    if stream is not None:
        raise ArgumentError(f"to_device: a device is one queue, so stream must be None, not {stream!r}")
    return _core.astype(self, self.dtype, copy=False, device=device)


@_method
def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> ModuleType:
    if api_version is not None and api_version not in API_VERSIONS:
        raise ArgumentError(f"version {api_version!r} of the array API is not one of {', '.join(API_VERSIONS)}")
    return importlib.import_module("weft")


@_method
def __dlpack__(
    self: Array,
    /,
    *,
    stream: Any = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[Any, int] | None = None,
    copy: bool | None = None,
) -> object:
    return _dlpack.export(self, stream, max_version, dl_device, copy)


@_method
def __dlpack_device__(self: Array, /) -> tuple[int, int]:
    return _dlpack.device_of(self)
