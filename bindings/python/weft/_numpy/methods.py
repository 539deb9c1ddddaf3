"""The methods and attributes of numpy.ndarray. Importing this module adds them to Array; _core.pyi declares them."""

import math
import operator
import weakref
from collections.abc import Callable
from typing import Any

from .. import _core
from .._assigned import as_element
from .._core import Array
from .._errors import ArgumentError, TypeMismatchError
from . import (
    creation,
    elementwise,
    host,
    indexing,
    joining,
    printing,
    products,
    protocols,
    reductions,
    shapes,
    sorting,
    ufuncs,
)
from .exchange import can_lend, lent, to_numpy
from .operands import NUMBERS, ops

# These take the array first, and then the arguments of the function of their name.
_AS_FUNCTIONS = {
    reductions: "all any argmax argmin cumprod cumsum max mean min prod std sum var",
    shapes: "diagonal flatten ravel squeeze swapaxes view",
    indexing: "choose nonzero put take",
    sorting: "argpartition argsort searchsorted",
    products: "dot trace",
    joining: "repeat",
    elementwise: "round",
}
_ON_HOST = ("byteswap", "getfield", "setfield")
_WRITING_OUT = ("dump", "dumps", "tofile")


class Flags:
    """`x.flags`. Only `writeable` can be set."""

    __slots__ = ("_array",)
    aligned, writebackifcopy = True, False

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        return self._array._is_contiguous or self._array.size <= 1

    contiguous = c_contiguous

    @property
    def f_contiguous(self) -> bool:
        return Flags(self._array.T).c_contiguous

    fortran = f_contiguous

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    @property
    def forc(self) -> bool:
        return self.f_contiguous or self.c_contiguous

    @property
    def owndata(self) -> bool:
        return not self._array._is_view

    @property
    def writeable(self) -> bool:
        return not (self._array._is_read_only or self._array._is_scalar)

    @writeable.setter
    def writeable(self, allowed: bool) -> None:
        x = self._array
        if allowed and x._is_read_only and (x._is_shared or (x._is_view and x._base._is_read_only)):
            raise ArgumentError("cannot set WRITEABLE flag to True of this array")
        x._is_read_only = not allowed

    def _name(self, key: str) -> str:
        name = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable", "O": "owndata", "A": "aligned"}.get(
            key, key
        )
        if not key.isupper() or not hasattr(self, name.lower()):
            raise KeyError(key)
        return name.lower()

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, self._name(key)))

    def __setitem__(self, key: str, value: bool) -> None:
        setattr(self, self._name(key), value)

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __repr__(self) -> str:
        keys = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE", "ALIGNED", "WRITEBACKIFCOPY")
        return "".join(f"  {key} : {self[key]}\n" for key in keys)


def _strides(x: Array) -> tuple[int, ...]:
    """A layout has no use for the stride of an axis of extent 1. NumPy's is that of a contiguous array."""
    if not x._is_contiguous:
        return x._layout[1]
    return tuple(x.dtype.itemsize * math.prod(x.shape[axis + 1 :]) for axis in range(x.ndim))


def _setflags(self: Array, write: bool | None = None) -> None:
    if write is not None:
        Flags(self).writeable = write


def _fill(self: Array, value: Any) -> None:
    self[...] = value if type(value) in NUMBERS else _core.reshape(as_element(value, self), ())


def _item(self: Array, *index: Any) -> Any:
    if not index:
        return _only_item(self)
    key = index[0] if len(index) == 1 else index
    return _only_item(
        self[tuple(map(operator.index, key))]
        if isinstance(key, tuple)
        else indexing.FlatIterator(self)[operator.index(key)]
    )


def _scalar_method(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """For what NumPy's scalars can do, and its arrays cannot."""

    def method(self: Array, *args: Any) -> Any:
        if self.ndim > 0:
            raise TypeMismatchError(f"only a scalar has {name}, and this array has rank {self.ndim}")
        return function(self, *args)

    return method


def _rounded(x: Array, places: int | None = None) -> Any:
    return round(x.item()) if places is None else elementwise.round(x, places)  # type: ignore[arg-type]


def _on_host(name: str) -> Callable[..., Any]:
    work = f"numpy.ndarray.{name}" if name in _ON_HOST else None
    return lambda *args, **kwargs: host.run(host.find(f"ndarray.{name}"), args, kwargs, work)


def _ctypes(x: Array) -> Any:
    """An address may be kept as a plain number, so the memory stays lent for as long as the array lives."""
    if not can_lend(x):
        raise ArgumentError(f"ctypes needs host memory, which this array on {x.device} does not have; use to_numpy()")
    base, memory = x._base, lent(x)
    if id(base) not in _lent_for_life:
        _lent_for_life[id(base)] = memory
        weakref.finalize(base, _lent_for_life.pop, id(base))
    return memory.ctypes


_lent_for_life: dict[int, Any] = {}
_only_item = Array.item
_MEMBERS: dict[str, Any] = {
    **{name: getattr(module, name) for module, names in _AS_FUNCTIONS.items() for name in names.split()},
    **{name: _on_host(name) for name in (*_ON_HOST, *_WRITING_OUT)},
    **{"ctypes": property(_ctypes), "data": property(lambda self: lent(self).data)},
    **{"astype": creation.astype_method, "copy": creation.copy_method, "clip": elementwise.clip_method},
    **{"reshape": shapes.reshape_method, "transpose": shapes.transpose_method},
    **{"sort": sorting.sort_in_place, "partition": sorting.partition_in_place},
    **{"fill": _fill, "item": _item, "setflags": _setflags},
    **dict.fromkeys(("conj", "conjugate"), lambda self: ops.conj(self) if self.dtype.kind == "c" else self),
    "compress": lambda self, condition, *args, **kwargs: indexing.compress(condition, self, *args, **kwargs),
    "base": property(lambda self: self._base if self._is_view else None),
    "flags": property(Flags),
    "flat": property(
        indexing.FlatIterator, lambda self, value: indexing.FlatIterator(self).__setitem__(slice(None), value)
    ),
    "itemsize": property(lambda self: self.dtype.itemsize),
    "nbytes": property(lambda self: self.size * self.dtype.itemsize),
    "strides": property(_strides),
    "is_integer": _scalar_method("is_integer", lambda self: float(self).is_integer()),
    "as_integer_ratio": _scalar_method("as_integer_ratio", lambda self: self.item().as_integer_ratio()),
    "_as_buffer": lent,
    "to_numpy": lambda self: to_numpy(self, copy=True),  # by this name Matplotlib tells an array from a list of rows
    "__bytes__": lambda self: self.tobytes(),
    "__round__": _scalar_method("round", _rounded),
    "__trunc__": _scalar_method("trunc", int),
    "__contains__": lambda self, value: (equal := self.__eq__(value)) is not NotImplemented and bool(_core.any(equal)),
    "__divmod__": lambda self, other: (ufuncs.floor_divide(self, other), self % other),
    "__rdivmod__": lambda self, other: (ufuncs.floor_divide(other, self), other % self),
    **{"__str__": printing.as_text, "__repr__": printing.as_code, "__array__": to_numpy},
    **{
        "_array_ufunc": protocols.array_ufunc,
        "_operators_of_ufuncs": protocols.operators_of_ufuncs,
        "__array_function__": protocols.array_function,
    },
}

for _name, _member in _MEMBERS.items():
    setattr(Array, _name, _member)
