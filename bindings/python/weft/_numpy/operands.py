"""NumPy's arguments in Weft's terms."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from .. import _core, _sequences
from .._convert import asarray
from .._core import Array, Device, DType
from .._dtypes import by_name, named_by
from .._errors import AxisError
from .._users import is_users
from . import host
from .dispatch import Declined, ForeignOperand, require
from .exchange import has_numpy, numpy, numpy_dtype, to_numpy

# What NumPy takes for an array, a type and one or more axes.
ArrayLike: TypeAlias = Any
DTypeLike: TypeAlias = Any
Axes: TypeAlias = Any

# The extension, with the functions of the op table, which are declared only in the built copy of its stub.
ops: Any = _core

NUMBERS = frozenset({bool, int, float, complex})
BOOL, INT64, FLOAT64 = by_name["bool"], by_name["int64"], by_name["float64"]


def as_dtype(dtype: DTypeLike) -> DType | None:
    if dtype is None or type(dtype) is DType:
        return dtype
    named = named_by(dtype)
    require(named)
    return named


def as_device(device: Any, like: Any = None) -> Device | None:
    """NumPy has one device, "cpu", so that name means the current one."""
    require(like is None or type(like) is Array)
    require(device is None or type(device) is Device or device == "cpu")
    return device if type(device) is Device else None if like is None else like.device


def as_item(value: Any, dtype: DType) -> Any:
    """One of NumPy's values of rank 0, converted as in a list, where a masked one gives NaN. Any other stays."""
    is_numpys = type(value) is not Array and has_numpy() and isinstance(value, numpy().ndarray | numpy().generic)
    return numpy().array([value], numpy_dtype(dtype))[0] if is_numpys and value.ndim == 0 else value


def _from_sequence(sequence: Any, dtype: DType | None) -> Array:
    shape, items = _sequences.flatten(sequence)
    kinds = set(map(type, items))
    if kinds <= NUMBERS:
        return asarray(sequence, dtype=dtype)
    if host.device_among(items, {}) is None:
        return _from_host(numpy().array(sequence, dtype))
    return _sequences.join(shape, [as_array(as_item(item, dtype) if dtype else item, dtype) for item in items])


def _from_host(array: Any) -> Array:
    require(host.can_hold(array))
    return _core._from_buffer(array, False, False, None)


def cast(x: Array, dtype: DType) -> Array:
    """A copy in that type. As in NumPy, a real value wraps round if a narrow or unsigned integer cannot hold it."""
    if x.dtype.kind != "f" or not (dtype.kind == "u" or dtype.name in ("int8", "int16")):
        return _core.astype(x, dtype)
    wrapped = _core.astype(_core.astype(x, by_name["int32"] if dtype.itemsize < 4 else INT64), dtype)
    return wrapped if dtype.itemsize < 8 else _core.where(x < 0, wrapped, _core.astype(x, dtype))


def has_users_conversion(x: Any) -> bool:
    """Whether its __array__ is the user's own code. That may give a Weft array, which NumPy would refuse."""
    return is_users(getattr(getattr(type(x), "__array__", None), "__globals__", {}))


def as_array(x: ArrayLike, dtype: DType | None = None) -> Array:
    """x itself if it is a Weft array of that type, and otherwise a copy."""
    kind = type(x)
    if kind is Array:
        array: Array = x
    elif kind in NUMBERS:
        return asarray(x, dtype=dtype)
    elif isinstance(x, list | tuple | range):
        return _from_sequence(x, dtype)
    elif kind is numpy().ndarray or isinstance(x, numpy().generic):
        array = _from_host(numpy().asarray(x))
    elif not hasattr(x, "__array_ufunc__") and has_users_conversion(x):
        return as_array(x.__array__(), dtype)
    elif isinstance(x, numpy().ndarray) or not hasattr(x, "__array_ufunc__"):
        raise Declined(f"Weft does not take a {kind.__name__}")
    else:
        raise ForeignOperand(f"Weft does not take a {kind.__name__}")
    return array if dtype is None or dtype is array.dtype else cast(array, dtype)


def as_operand(x: ArrayLike) -> Any:
    """as_array, except that a Python number stays a weak scalar."""
    return x if type(x) is Array or type(x) in NUMBERS else as_array(x)


def as_indices(x: ArrayLike) -> Array:
    """An empty list has no reason to be real."""
    indices = as_array(x)
    require(indices.dtype.kind in "iu" or (indices.size == 0 and isinstance(x, list | tuple)))
    return indices if indices.size else _core.astype(indices, INT64)


def in_bounds(indices: Array, extent: int) -> bool:
    """Whether every index is from 0 to extent - 1."""
    return not _core.any((indices < 0) | (indices >= extent))


def as_mask(x: ArrayLike) -> Array:
    mask = as_array(x)
    require(mask.dtype is BOOL)
    return mask


def as_axis(axis: Any, rank: int) -> int:
    """The axis, counted from the front."""
    position = operator.index(axis)
    if not -rank <= position < rank:
        raise AxisError(f"axis {position} is out of bounds for array of dimension {rank}")
    return position % rank


def is_single(values: Any) -> bool:
    """Whether an argument that takes one value or several has been given one, not in a sequence."""
    return not isinstance(values, list | tuple | range) and getattr(values, "ndim", 0) == 0


def as_ints(values: Any) -> tuple[int, ...]:
    """One integer, or several."""
    return tuple(map(operator.index, [values] if is_single(values) else values))


def as_axes(axis: Axes, rank: int) -> list[int]:
    """One axis or several, counted from the front. None stands for all."""
    return list(range(rank)) if axis is None else [as_axis(one, rank) for one in as_ints(axis)]


def along_or_flat(a: ArrayLike, axis: int | None) -> tuple[Array, int]:
    """An array and one of its axes. With no axis, the array is flattened."""
    x = as_array(a)
    return (flat(x), 0) if axis is None else (x, as_axis(axis, x.ndim))


def flat(x: Array) -> Array:
    return _core.reshape(x, -1)


def along(axis: int, index: Any) -> tuple[Any, ...]:
    """The subscript that applies an index to one axis, which is counted from the front."""
    return (*[slice(None)] * axis, index)


def inexact(x: Array) -> Array:
    """Bools and integers become float64, as in NumPy's statistics."""
    return x if x.dtype.kind in "fc" else _core.astype(x, FLOAT64)


def as_floating(x: ArrayLike) -> Array:
    """An operand of a transform or of linear algebra. Empty arrays and 16-bit floats are left to NumPy."""
    array = inexact(as_array(x))
    require(array.size > 0 and array.dtype.itemsize > 2)
    return array


def promoted_dtype(operands: list[Any]) -> Any:
    """The NumPy type that these arrays and Python numbers promote to. The numbers are weak scalars."""
    return host.find("result_type")(*[x.dtype if type(x) is Array else x for x in operands])


def unwrapped(x: Array) -> Array:
    """A result of rank 0 as a scalar."""
    return x[()] if x.ndim == 0 else x


def assign(target: Any, value: Array, where: ArrayLike = True) -> Any:
    """Writes `target`, which may be NumPy's, and returns it. Elements outside the mask `where` are not touched."""
    if type(target) is Array:
        require(not target._is_scalar)
        if where is True:
            target[...] = value
        else:
            _core.replace(target, ~as_mask(where), value)
    else:
        require(type(target) is numpy().ndarray and host.can_hold(target) and target.flags.writeable)
        require(value.dtype.kind != "c" or target.dtype.kind == "c")
        numpy().copyto(target, to_numpy(value), "unsafe", where is True or to_numpy(as_mask(where)))
    return target


def deliver(result: Array, out: Any) -> Array:
    """The result of a function with the parameter `out`. With another type there, NumPy may also compute in that."""
    if out is None:
        return result
    require(getattr(out, "shape", None) == result.shape and result.dtype == out.dtype)
    written: Array = assign(out, result)
    return written


def is_fortran(order: str | None, like: Array | None = None) -> bool:
    """Whether an `order` asks for Fortran's. "A" follows the array `like`."""
    if order == "A" and like is not None:
        return like.ndim > 1 and like.T._is_contiguous and not like._is_contiguous
    require(order in (None, "C", "F"))
    return order == "F"


def axes_in_memory(x: Array) -> list[int]:
    """Its axes from the largest stride to the smallest, which is the order "K". One that does not move stays put."""
    strides = x._layout[1]
    if all(map(operator.ge, strides, strides[1:])) and min(strides, default=0) >= 0:
        return list(range(len(strides)))
    moving = [axis for axis, extent in enumerate(x.shape) if extent > 1 and strides[axis] != 0]
    ranked = iter(sorted(moving, key=lambda axis: -abs(strides[axis])))
    return [next(ranked) if axis in moving else axis for axis in range(x.ndim)]


def keeping_order(x: Array, make: Callable[[Array], Array]) -> Array:
    """make(x), with its axes in memory as those of x are. `make` gives a row-major array of its argument's shape."""
    if x.ndim < 2 or x._is_contiguous or (axes := axes_in_memory(x)) == sorted(axes):
        return make(x)
    return _core.permute_dims(make(_core.permute_dims(x, axes)), [axes.index(axis) for axis in range(x.ndim)])
