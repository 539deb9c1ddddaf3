"""From Python scalars and nested sequences to a shape, an element type and packed elements."""

import array
import functools
import math
from collections.abc import Sequence, Sized
from itertools import chain
from typing import Any

from . import _core
from ._core import Array, Device, DType
from ._devices import default_dtype
from ._dtypes import by_name, iinfo, part_type
from ._errors import LimitError, ScalarOverflowError, ShapeError, TypeMismatchError
from ._types import Scalar

_TYPE_CODES = {
    **{"int8": "b", "int16": "h", "int32": "i", "int64": "q", "float32": "f"},
    **{"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q", "float64": "d"},
}


def is_nesting(kind: type) -> bool:
    return issubclass(kind, Sequence) and not issubclass(kind, str | bytes | bytearray | memoryview | array.array)


def flatten(obj: Any) -> tuple[list[int], list[Any]]:
    """The shape that the nested sequences have in common, and the items at that depth."""
    # Following the first items finds a list that holds itself before it is unfolded.
    first, depth = obj, 0
    while is_nesting(type(first)):
        first, depth = first[0] if first else None, depth + 1
        if depth > _core._max_rank:
            raise LimitError(f"asarray: the sequences nest deeper than {_core._max_rank}")
    shape: list[int] = []
    items = [obj]
    while items and all(map(is_nesting, set(map(type, items)))):
        lengths = set(map(len, items))
        if len(lengths) > 1:
            raise ShapeError(f"asarray: along axis {len(shape)} are sequences of {min(lengths)} and {max(lengths)}")
        shape.append(lengths.pop())
        items = list(chain.from_iterable(items))
    return shape, items


def join(shape: list[int], parts: list[Array]) -> Array:
    """The reverse of `flatten`, once each item has become an array."""
    return _core.reshape(_core.stack(parts), (*shape, *parts[0].shape))


def _scalar_dtype(sample: Any, device: Device) -> DType | None:
    if isinstance(sample, Sized):
        return None
    if hasattr(sample, "__array__"):
        return _core._from_buffer(sample, False, False, device).dtype if hasattr(sample, "itemsize") else None
    if isinstance(sample, int):
        return by_name["bool" if isinstance(sample, bool) else "int64"]
    if isinstance(sample, Scalar):
        return default_dtype("real floating" if isinstance(sample, float) else "complex floating", device)
    return None


def common_dtype(items: list[Any], device: Device) -> DType | None:
    """The type that Python and NumPy scalars promote to. None if some item is not one."""
    found = []
    for sample in dict(zip(map(type, items), items, strict=True)).values():
        if (dtype := _scalar_dtype(sample, device)) is None:
            return None
        found.append(dtype)
    if not found:
        return default_dtype("real floating", device)
    dtype = functools.reduce(_core._promote_types, found)
    return by_name["uint64"] if dtype is by_name["int64"] and max(items) >= 1 << 63 and min(items) >= 0 else dtype


def pack(items: list[Any], natural: DType, dtype: DType, shape: list[int], device: Device) -> Array:
    """`items`, whose common type is `natural`, as an array of `dtype`."""
    if dtype._kind == "bool":
        return _core._from_host(bytes(map(bool, items)), dtype, shape, device)
    if dtype._kind == "complex floating":
        items = [part for value in map(complex, items) for part in (value.real, value.imag)]
    elif natural._kind == "complex floating":
        raise TypeMismatchError(f"asarray: complex values do not convert to {dtype}")
    elif dtype._kind != "real floating":
        items = list(map(int, items))
        limits = iinfo(dtype)
        for value in (min(items, default=0), max(items, default=0)):
            if not limits.min <= value <= limits.max:
                raise ScalarOverflowError(f"asarray: {value} does not fit {dtype}")
    elif dtype.name not in _TYPE_CODES:
        return _core.astype(pack(items, natural, default_dtype(dtype._kind, device), shape, device), dtype)
    packed: Any = _core._in_default_float_mode(lambda: array.array(_TYPE_CODES[part_type(dtype).name], items))
    return _core._from_host(packed, dtype, shape, device)


def unpack(x: Array) -> Any:
    """The elements as nested lists of Python scalars."""
    if x.dtype._kind == "real floating" and x.dtype.name not in _TYPE_CODES:
        x = _core.astype(x, by_name["float32"])
    packed = array.array(_TYPE_CODES.get(part_type(x.dtype).name, "B"), x.tobytes())
    items: Any = _core._in_default_float_mode(packed.tolist)
    if x.dtype._kind == "bool":
        items = list(map(bool, items))
    elif x.dtype._kind == "complex floating":
        items = list(map(complex, items[::2], items[1::2]))
    for axis in reversed(range(x.ndim)):
        extent, count = x.shape[axis], math.prod(x.shape[:axis])
        items = [items[i * extent : (i + 1) * extent] for i in range(count)]
    return items[0]
