"""Joining, repeating and padding: the rearrangements that give new arrays."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from .. import _core, _functions
from .._core import Array
from . import host
from .dispatch import implements, native, require
from .exchange import numpy
from .operands import (
    BOOL,
    ArrayLike,
    Axes,
    DTypeLike,
    along,
    along_or_flat,
    as_array,
    as_dtype,
    as_indices,
    as_item,
    as_operand,
    deliver,
    flat,
    promoted_dtype,
)
from .shapes import with_rank


def _parts(arrays: Any, dtype: DTypeLike = None, casting: str = "same_kind") -> list[Array]:
    require(isinstance(arrays, Sequence) or type(arrays) is Array or host.can_hold(arrays))
    parts, target = [as_array(x) for x in arrays], as_dtype(dtype)
    if target is None:
        require(casting == "same_kind")
        return parts
    require(all(host.find("can_cast")(part.dtype, target, casting) for part in parts))
    return [as_array(part, target) for part in parts]


@implements("concatenate", "concat")
def concatenate(
    arrays: Sequence[ArrayLike],
    /,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: DTypeLike = None,
    casting: str = "same_kind",
) -> Array:
    require(out is None or dtype is None)
    # With no axis, a Python number is a weak scalar to NumPy.
    require(axis is not None or not any(type(x) in (int, float, complex) for x in arrays))
    return deliver(_core.concat(_parts(arrays, dtype, casting), axis=axis), out)


@native
def stack(
    arrays: Sequence[ArrayLike], axis: int = 0, out: Any = None, *, dtype: DTypeLike = None, casting: str = "same_kind"
) -> Array:
    require(out is None or dtype is None)
    return deliver(_core.stack(_parts(arrays, dtype, casting), axis=axis), out)


@native
def hstack(tup: Sequence[ArrayLike], *, dtype: DTypeLike = None, casting: str = "same_kind") -> Array:
    parts = [with_rank(x, 1) for x in _parts(tup, dtype, casting)]
    return _core.concat(parts, axis=0 if parts[0].ndim == 1 else 1)


@native
def vstack(tup: Sequence[ArrayLike], *, dtype: DTypeLike = None, casting: str = "same_kind") -> Array:
    return _core.concat([with_rank(x, 2) for x in _parts(tup, dtype, casting)], axis=0)


@native
def dstack(tup: Sequence[ArrayLike]) -> Array:
    return _core.concat([with_rank(x, 3) for x in _parts(tup)], axis=2)


@native
def column_stack(tup: Sequence[ArrayLike]) -> Array:
    return _core.concat([x if x.ndim > 1 else with_rank(x, 2).T for x in _parts(tup)], axis=1)


def _depth(blocks: Any) -> int:
    if not isinstance(blocks, list):
        require(not isinstance(blocks, tuple))
        return 0
    (depth,) = set(map(_depth, blocks))
    return depth + 1


def _joined_blocks(blocks: Any, depth: int) -> Array:
    if depth == 0:
        return as_array(blocks)
    parts = [_joined_blocks(item, depth - 1) for item in blocks]
    rank = max(depth, *[part.ndim for part in parts])
    return _core.concat([part[(None,) * (rank - part.ndim) + (...,)] for part in parts], axis=-depth)


@native
def block(arrays: Any) -> Array:
    return _core.contiguous(_joined_blocks(arrays, _depth(arrays)))


def _listed(key: Any) -> list[Array]:
    """The operands of r_ and c_, in the type that they promote to when Python's numbers are weak."""
    items = list(map(as_operand, key if isinstance(key, tuple) else (key,)))
    dtype = promoted_dtype(items)
    return [as_array(item, as_dtype(dtype)) for item in items]


@implements("r_.__getitem__")
def joined_rows(key: Any) -> Array:
    return _core.concat([with_rank(x, 1) for x in _listed(key)])


@implements("c_.__getitem__")
def joined_columns(key: Any) -> Array:
    return _core.concat([x if x.ndim > 1 else with_rank(x, 2).T for x in _listed(key)], axis=-1)


@native
def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> Array:
    return _core.concat([as_array(arr), as_array(values)], axis=axis)


@native
def insert(arr: ArrayLike, obj: int, values: ArrayLike, axis: int | None = None) -> Array:
    x, axis = along_or_flat(arr, axis)
    require(type(obj) is int and -x.shape[axis] <= obj <= x.shape[axis])
    new = as_array(values, x.dtype)
    new = _core.moveaxis(new[(None,) * (x.ndim - new.ndim) + (...,)], 0, axis)
    new = _core.broadcast_to(new, (*x.shape[:axis], new.shape[axis], *x.shape[axis + 1 :]))
    return _core.concat([x[along(axis, slice(obj))], new, x[along(axis, slice(obj, None))]], axis=axis)


@native
def delete(arr: ArrayLike, obj: Any, axis: int | None = None) -> Array:
    x, axis = along_or_flat(arr, axis)
    if type(obj) is int:
        place = range(x.shape[axis])[obj]
        return _core.concat([x[along(axis, slice(place))], x[along(axis, slice(place + 1, None))]], axis=axis)
    kept = _core.ones(x.shape[axis], dtype=BOOL, device=x.device)
    kept[obj if isinstance(obj, slice) else as_indices(obj)] = False
    return x[along(axis, kept)]


@native
def tile(A: ArrayLike, reps: Any) -> Array:
    return _core.tile(as_array(A), reps)


@native
def repeat(a: ArrayLike, repeats: ArrayLike, axis: int | None = None) -> Array:
    return _core.repeat(as_array(a), repeats if type(repeats) is int else as_indices(repeats), axis=axis)


@native
def resize(a: ArrayLike, new_shape: Any) -> Array:
    x = flat(as_array(a))
    count = math.prod(_core.empty(new_shape).shape)
    require(x.size > 0)
    return _core.reshape(_core.tile(x, -(-count // x.size))[:count], new_shape, copy=True)


@native
def roll(a: ArrayLike, shift: Any, axis: Axes = None) -> Array:
    return _core.roll(as_array(a), shift, axis=axis)


@native
def pad(array: ArrayLike, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Array:
    x, widths = as_array(array), pad_width.tolist() if hasattr(pad_width, "tolist") else pad_width
    given = kwargs.pop("constant_values", 0) if mode == "constant" else 0
    if type(given) is not Array and isinstance(given, numpy().ndarray | numpy().generic):
        given = as_item(numpy().asarray(given)[()], x.dtype)
    value = as_array(given, x.dtype)
    require(not kwargs and value.ndim == 0 and x.size > 0 and x.ndim > 0)
    widths = widths if isinstance(widths, list | tuple) else operator.index(widths)
    return _functions.pad(x, widths, mode, constant_values=value)
