"""Questions about element types."""

import functools
import importlib
from typing import Any, NamedTuple

from . import _core
from ._core import Array, DType
from ._errors import ArgumentError, TypeMismatchError
from ._types import Scalar

by_name = _core._dtypes

_KINDS = {
    **{dtype._kind: {dtype._kind} for dtype in by_name.values()},
    "integral": {"signed integer", "unsigned integer"},
    "numeric": {"signed integer", "unsigned integer", "real floating", "complex floating"},
}
_PYTHON_TYPES: dict[Any, Any] = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}
_FRACTION_BITS = {"float16": 10, "bfloat16": 7, "float32": 23, "float64": 52}


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntegerInfo(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def dtype_of(operation: str, value: Any) -> DType:
    """The type of an array, or the one that any spelling names."""
    dtype = named_by(value) or named_by(getattr(value, "dtype", None))
    if dtype is None:
        raise TypeMismatchError(f"{operation}: expected a type that Weft has, such as float32, not {value!r}")
    return dtype


def named_by(name: Any) -> DType | None:
    """The type that one of NumPy's spellings, such as "f4", float or numpy.float32, stands for; or None."""
    if type(name) is DType:
        return name
    is_spelling = isinstance(name, str | type) or type(name).__module__.startswith("numpy.dtype")
    return _spelt(name) if is_spelling else None


@functools.lru_cache(maxsize=256, typed=True)
def _spelt(name: Any) -> DType | None:
    if (plain := _PYTHON_TYPES.get(name, name) if isinstance(name, str | type) else None) in by_name:
        return by_name[plain]
    try:
        dtype = importlib.import_module("numpy").dtype(name)
    except (ImportError, TypeError, ValueError, SyntaxError):
        return None
    return by_name.get(dtype.name) if dtype.isnative and dtype.fields is None else None


def part_type(dtype: DType) -> DType:
    """The type of the parts of a complex value; any other type itself."""
    return by_name[f"float{4 * dtype.itemsize}"] if dtype._kind == "complex floating" else dtype


def finfo(type: DType | Array, /) -> FloatInfo:
    """The limits of a real type, or of the parts of a complex one."""
    dtype = part_type(dtype_of("finfo", type))
    if dtype._kind != "real floating":
        raise TypeMismatchError(f"finfo: {dtype} is not a floating type")
    bits, fraction = 8 * dtype.itemsize, _FRACTION_BITS[dtype.name]
    largest_exponent = (1 << (bits - fraction - 2)) - 1
    eps = 2.0**-fraction
    largest = (2 - eps) * 2.0**largest_exponent
    return FloatInfo(bits, eps, largest, -largest, 2.0 ** (1 - largest_exponent), dtype)


def iinfo(type: DType | Array, /) -> IntegerInfo:
    """The limits of an integer type."""
    dtype = dtype_of("iinfo", type)
    if dtype._kind not in _KINDS["integral"]:
        raise TypeMismatchError(f"iinfo: {dtype} is not an integer type")
    bits = 8 * dtype.itemsize
    smallest = -(1 << (bits - 1)) if dtype._kind == "signed integer" else 0
    return IntegerInfo(bits, smallest + (1 << bits) - 1, smallest, dtype)


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> bool:
    """Whether a type is the given one, of the named kind, or any of a tuple of these."""
    if isinstance(kind, tuple):
        return True in [isdtype(dtype, one) for one in kind]
    if not isinstance(kind, str):
        return dtype_of("isdtype", dtype) is dtype_of("isdtype", kind)
    if kind not in _KINDS:
        raise ArgumentError(f"isdtype: {kind!r} is not one of {', '.join(map(repr, _KINDS))}")
    return dtype_of("isdtype", dtype)._kind in _KINDS[kind]


def can_cast(from_: DType | Array, to: DType, /) -> bool:
    """Whether promotion can lead from one type to the other."""
    target = dtype_of("can_cast", to)
    return _core._promote_types(dtype_of("can_cast", from_), target) is target


def result_type(*arrays_and_dtypes: Array | Scalar | DType) -> DType:
    """The type that arrays, types and Python scalars promote to."""
    scalars: list[Any] = [value for value in arrays_and_dtypes if type(value) in _PYTHON_TYPES]
    typed: list[Any] = [value for value in arrays_and_dtypes if type(value) not in _PYTHON_TYPES]
    dtypes = [dtype_of("result_type", value) for value in typed]
    if not dtypes:
        raise ArgumentError("result_type: at least one array or type is needed")
    # From the highest kind down, so that the order of the arguments cannot matter.
    dtypes.sort(key=list(by_name.values()).index, reverse=True)
    return functools.reduce(_core._promote_scalar, scalars, functools.reduce(_core._promote_types, dtypes))
