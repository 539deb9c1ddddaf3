"""Sorting, searching and sets. Weft's sort is stable, so it serves for every `kind`, and for a partition."""

from typing import Any

from .. import _core, _functions
from .._core import Array
from .dispatch import implements, native, require, viewing
from .operands import ArrayLike, along_or_flat, as_array, as_axis, as_indices, as_ints, flat, in_bounds

_KINDS = (None, "quicksort", "mergesort", "heapsort", "stable")


def _to_sort(a: ArrayLike, axis: int | None, kind: Any, order: Any, stable: Any) -> tuple[Array, int]:
    require(kind in _KINDS and order is None and (kind is None or stable is None))
    return along_or_flat(a, axis)


@native
def sort(a: ArrayLike, axis: int | None = -1, kind: Any = None, order: Any = None, *, stable: Any = None) -> Array:
    x, axis = _to_sort(a, axis, kind, order, stable)
    return _core.sort(x, axis=axis)


@implements("ndarray.sort")
def sort_in_place(self: Array, axis: int = -1, kind: Any = None, order: Any = None, *, stable: Any = None) -> None:
    x, axis = _to_sort(self, as_axis(axis, self.ndim), kind, order, stable)
    self[...] = _core.sort(x, axis=axis)


@native
def argsort(a: ArrayLike, axis: int | None = -1, kind: Any = None, order: Any = None, *, stable: Any = None) -> Array:
    x, axis = _to_sort(a, axis, kind, order, stable)
    return _core.argsort(x, axis=axis)


def _to_partition(a: ArrayLike, kth: Any, axis: int | None, kind: str, order: Any) -> tuple[Array, int]:
    x, axis = _to_sort(a, axis, None, order, None)
    require(kind == "introselect" and as_indices(kth).ndim <= 1)
    require(all(-x.shape[axis] <= k < x.shape[axis] for k in as_ints(kth)))
    return x, axis


@native
def partition(a: ArrayLike, kth: Any, axis: int | None = -1, kind: str = "introselect", order: Any = None) -> Array:
    return sort(*_to_partition(a, kth, axis, kind, order))


@implements("ndarray.partition")
def partition_in_place(self: Array, kth: Any, axis: int = -1, kind: str = "introselect", order: Any = None) -> None:
    sort_in_place(*_to_partition(self, kth, as_axis(axis, self.ndim), kind, order))


@native
def argpartition(a: ArrayLike, kth: Any, axis: int | None = -1, kind: str = "introselect", order: Any = None) -> Array:
    return argsort(*_to_partition(a, kth, axis, kind, order))


@native
def lexsort(keys: Any, axis: int = -1) -> Array:
    first, *others = map(as_array, keys)
    order = _core.argsort(first, axis=as_axis(axis, first.ndim))
    for key in others:
        require(key.shape == first.shape)
        order = _core.sort_by_key(_core.take_along_axis(key, order, axis=axis), order, axis=axis)[1]
    return order


@viewing
def searchsorted(a: ArrayLike, v: ArrayLike, side: Any = "left", sorter: ArrayLike = None) -> Array:
    x, order = as_array(a), None if sorter is None else as_indices(sorter)
    require(order is None or (order.shape == x.shape and in_bounds(order, x.size)))
    return _core.searchsorted(x, as_array(v), side=side, sorter=order)


@native
def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    x = as_array(ar)
    require((axis is None or (x.ndim == 1 and axis in (0, -1))) and x.dtype.kind != "c")
    wanted = (True, return_index, return_inverse, return_counts)
    results = _functions.unique_all(x) if any(wanted[1:]) else (_core.unique_values(x),)
    values = results[0]
    # Weft keeps each NaN apart.
    require(not equal_nan or x.dtype.kind != "f" or values.size < 2 or values[-2] == values[-2])
    return values if len(results) == 1 else tuple(part for part, flag in zip(results, wanted, strict=True) if flag)


@native
def unique_values(x: ArrayLike, /) -> Array:
    return _core.unique_values(as_array(x))


@native
def unique_counts(x: ArrayLike, /) -> _functions.UniqueCounts:
    return _functions.unique_counts(as_array(x))


@native
def unique_inverse(x: ArrayLike, /) -> _functions.UniqueInverse:
    return _functions.unique_inverse(as_array(x))


@native
def unique_all(x: ArrayLike, /) -> _functions.UniqueAll:
    return _functions.unique_all(as_array(x))


@native
def isin(
    element: ArrayLike, test_elements: ArrayLike, assume_unique: bool = False, invert: bool = False, *, kind: Any = None
) -> Array:
    require(kind in (None, "sort"))
    return _core.isin(as_array(element), as_array(test_elements), invert=invert)


@native
def union1d(ar1: ArrayLike, ar2: ArrayLike) -> Array:
    return as_array(unique(_core.concat([as_array(ar1), as_array(ar2)], axis=None)))


@native
def intersect1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    first, second = as_array(ar1), as_array(ar2)
    dtype = _core._promote_types(first.dtype, second.dtype)
    return _core.intersect1d(as_array(first, dtype), as_array(second, dtype))


@native
def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    values = flat(as_array(ar1 if assume_unique else unique(as_array(ar1))))
    return values[_core.isin(values, as_array(ar2), invert=True)]


@native
def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    return _core.sort(_core.concat([setdiff1d(ar1, ar2, assume_unique), setdiff1d(ar2, ar1, assume_unique)]))
