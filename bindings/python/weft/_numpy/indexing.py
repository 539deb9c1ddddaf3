"""Selecting and placing elements, and making indices."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .. import _core, _functions
from .._assigned import as_assigned
from .._core import Array
from .._dtypes import result_type
from . import host
from .dispatch import for_callers, native, require, viewing
from .exchange import numpy
from .grids import along_own_axes
from .operands import (
    BOOL,
    INT64,
    ArrayLike,
    along,
    as_array,
    as_axis,
    as_indices,
    as_ints,
    as_mask,
    as_operand,
    assign,
    deliver,
    flat,
    in_bounds,
    is_fortran,
    promoted_dtype,
    unwrapped,
)


@native
def where(condition: ArrayLike, /, *values: ArrayLike) -> Any:
    if not values:
        return nonzero(condition)
    x, y = values
    return _core.where(as_array(condition), as_operand(x), as_operand(y))


@native
def select(condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0) -> Array:
    choices = [*map(as_operand, choicelist), as_operand(default)]
    require(len(condlist) > 0)
    dtype = promoted_dtype(choices)
    result = _core.astype(as_array(choices.pop()), dtype)
    for condition, choice in reversed(list(zip(condlist, choices, strict=True))):
        result = _core.where(as_mask(condition), choice, result)
    return result


@native
def nonzero(a: ArrayLike) -> tuple[Array, ...]:
    return _core.nonzero(as_array(a))


@native
def flatnonzero(a: ArrayLike) -> Array:
    return _core.nonzero(flat(as_array(a)))[0]


@native
def argwhere(a: ArrayLike) -> Array:
    return _core.stack(_core.nonzero(as_array(a)), axis=1)


def _in_mode(indices: ArrayLike, extent: int, mode: str) -> Any:
    """Indices from the host are checked at the call, so a Python integer or list stays as it is."""
    positions = as_indices(indices)
    if mode == "raise":
        return positions if type(indices) is Array or positions.size == 0 else indices
    require(mode in ("wrap", "clip") and extent > 0)
    positions = as_array(positions, INT64)
    return positions % extent if mode == "wrap" else _core.clip(positions, 0, extent - 1)


@viewing
def take(a: ArrayLike, indices: ArrayLike, axis: int | None = None, out: Any = None, mode: str = "raise") -> Array:
    x = as_array(a)
    positions = _in_mode(indices, x.size if axis is None else x.shape[as_axis(axis, x.ndim)], mode)
    return deliver(_core.take(x, positions, axis=axis), out)


def _beside(x: Array, indices: ArrayLike, axis: int) -> tuple[Array, ...]:
    """The index arrays that pair each of `indices` with its own place along the other axes."""
    positions, axis = as_indices(indices), as_axis(axis, x.ndim)
    require(positions.ndim == x.ndim)
    places = along_own_axes([_functions.arange(extent, device=x.device) for extent in x.shape], sparse=True)
    return (*places[:axis], positions, *places[axis + 1 :])


@native
def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> Array:
    x = as_array(arr) if axis is not None else flat(as_array(arr))
    return x[_beside(x, indices, axis or 0)]


@viewing
def put_along_axis(arr: Array, indices: ArrayLike, values: ArrayLike, axis: int) -> None:
    require(type(arr) is Array)
    arr[_beside(arr, indices, axis)] = values


@native
def choose(a: ArrayLike, choices: Sequence[ArrayLike], out: Any = None, mode: str = "raise") -> Array:
    require(not any(type(choice) in (int, float, complex) for choice in choices))
    picks = as_array(_in_mode(a, len(choices), mode))
    require(mode != "raise" or in_bounds(picks, len(choices)))
    picks, *options = _functions.broadcast_arrays(picks, *map(as_array, choices))
    return deliver(unwrapped(_core.take_along_axis(_core.stack(options), picks[None], axis=0)[0]), out)


@native
def compress(condition: ArrayLike, a: ArrayLike, axis: int | None = None, out: Any = None) -> Array:
    x, flags = as_array(a), as_array(condition)
    require(flags.ndim == 1 and flags.size <= (x.size if axis is None else x.shape[as_axis(axis, x.ndim)]))
    return deliver(_core.take(x, _core.nonzero(flags)[0], axis=axis), out)


@native
def extract(condition: ArrayLike, arr: ArrayLike) -> Array:
    return compress(flat(as_array(condition)), arr)


def _cycled(values: ArrayLike, like: Array, count: int) -> Array:
    """`count` of the values, which start again as often as needed."""
    source = flat(as_array(values, like.dtype))
    require(source.size > 0)
    return source if source.size in (1, count) else source[_functions.arange(count, device=like.device) % source.size]


def _put(x: Array, positions: Array, values: ArrayLike) -> None:
    """Assigns at row-major positions."""
    require(type(x) is Array and not x._is_scalar)
    values = _cycled(values, x, positions.size)
    if x.ndim < 2 or x._is_contiguous:
        flat(x)[flat(positions)] = values
    else:
        x[unravel_index(flat(_core.where(positions < 0, positions + x.size, positions)), x.shape)] = values


@viewing
def put(a: Array, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    _put(a, as_array(_in_mode(ind, as_array(a).size, mode)), v)


@viewing
def place(arr: Array, mask: ArrayLike, vals: ArrayLike) -> None:
    require(as_array(mask).size == as_array(arr).size)
    _put(arr, flatnonzero(mask), vals)


@viewing
def putmask(a: Array, /, mask: ArrayLike, values: ArrayLike) -> None:
    require(type(a) is Array and not a._is_scalar and as_array(values).dtype is a.dtype)
    source = _cycled(values, a, a.size)
    assign(a, _core.reshape(source, a.shape if source.size > 1 else ()), _core.reshape(as_array(mask, BOOL), a.shape))


@viewing
def copyto(dst: Array, src: ArrayLike, casting: str = "same_kind", where: ArrayLike = True) -> None:
    source = as_operand(src)
    require(type(dst) is Array and not dst._is_scalar)
    dtype = source.dtype if type(source) is Array else result_type(dst, source)
    require(dtype is dst.dtype or host.find("can_cast")(dtype, dst.dtype, casting))
    assign(dst, as_array(source, dst.dtype), where)


@viewing
def fill_diagonal(a: Array, val: ArrayLike, wrap: bool = False) -> None:
    require(type(a) is Array and a.ndim >= 2 and not wrap and (a.ndim == 2 or len(set(a.shape)) == 1))
    count = min(a.shape)
    _core._as_strided(a, count, sum(a._layout[1]) // a._base.dtype.itemsize)[...] = _cycled(val, a, count)


@native
def unravel_index(indices: ArrayLike, shape: Any, order: str = "C") -> tuple[Array, ...]:
    positions, extents = as_array(as_indices(indices), INT64), as_ints(shape)
    require(extents and math.prod(extents) < 1 << 63 and positions.size and in_bounds(positions, math.prod(extents)))
    coordinates = []
    for extent in extents if is_fortran(order) else reversed(extents):
        coordinates.append(positions % extent)
        positions = positions // extent
    return tuple(coordinates if is_fortran(order) else reversed(coordinates))


@native
def ravel_multi_index(multi_index: Sequence[ArrayLike], dims: Any, mode: str = "raise", order: str = "C") -> Array:
    pairs = list(zip(multi_index, as_ints(dims), strict=True))
    require(pairs and 0 < math.prod(as_ints(dims)) < 1 << 63)
    positions: Any = 0
    for coordinates, extent in reversed(pairs) if is_fortran(order) else pairs:
        own = as_array(_in_mode(coordinates, extent, mode), INT64)
        require(own.size and (mode != "raise" or in_bounds(own, extent)))
        positions = positions * extent + own
    return as_array(positions) if positions.ndim else unwrapped(positions)


@native
def ix_(*args: ArrayLike) -> tuple[Array, ...]:
    vectors = [as_array(x) for x in args]
    require(all(x.ndim == 1 and x.size for x in vectors))
    return tuple(along_own_axes([_core.nonzero(x)[0] if x.dtype is BOOL else x for x in vectors], sparse=True))


@native
def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    return (_functions.arange(n),) * ndim


@native
def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    return _core.nonzero(_core.tril(_core.ones((n, n if m is None else m), dtype=BOOL), k=k))


@native
def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    return _core.nonzero(_core.triu(_core.ones((n, n if m is None else m), dtype=BOOL), k=k))


@native
def trim_zeros(filt: Array, trim: str = "fb") -> Array:
    require(type(filt) is Array and filt.ndim == 1 and trim in ("f", "b", "fb"))
    (places,) = _core.nonzero(filt)
    if places.size == 0:
        return filt[:0]
    return filt[along(0, slice(places[0] if "f" in trim else None, places[-1] + 1 if "b" in trim else None))]


class FlatIterator:
    """`x.flat`: the elements of an array in row-major order, to read, assign to or iterate over."""

    def __init__(self, base: Array) -> None:
        self.base = base
        self.index = 0

    def _positions(self, key: Any) -> Array:
        if isinstance(key, slice):
            return _functions.arange(*key.indices(len(self)), device=self.base.device)
        return _functions.arange(len(self), device=self.base.device)[key]

    def _element(self, key: Any) -> tuple[int, ...]:
        position, coordinates = range(len(self))[operator.index(key)], []
        for extent in reversed(self.base.shape):
            position, coordinate = divmod(position, extent)
            coordinates.append(coordinate)
        return tuple(reversed(coordinates))

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Array]:
        return self

    @for_callers
    def __next__(self) -> Any:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    @for_callers
    def __getitem__(self, key: Any) -> Any:
        selected = self.base[self._element(key)] if type(key) is int else flat(self.base)[key]
        return selected if selected._is_scalar else _core.contiguous(selected)

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        if type(key) is int or isinstance(key, numpy().integer):
            self.base[self._element(key)] = value
        elif (values := as_assigned(value, self.base)).size and (positions := self._positions(key)).size:
            _put(self.base, positions, values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.copy().__array__(dtype, copy)

    @property
    def coords(self) -> tuple[int, ...]:
        return self._element(self.index)

    def copy(self) -> Array:
        return _core.reshape(self.base, -1, copy=True)


def _comparison(name: str) -> Callable[[FlatIterator, Any], Any]:
    return lambda self, other: getattr(self.copy(), name)(other)


for _name in ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"):
    setattr(FlatIterator, _name, _comparison(_name))
