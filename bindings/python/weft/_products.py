"""The products whose arguments take more than one form."""

import operator
from collections.abc import Sequence

from . import _core
from ._core import Array
from ._errors import AxisError
from ._types import Operand


def tensordot(x1: Array, x2: Array, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """Sum products over two lists of axes, or over that many last axes of x1 and first axes of x2."""
    if isinstance(axes, Sequence):
        first, second = axes
        return _core._tensordot(x1, x2, first, second)
    count = operator.index(axes)
    if not 0 <= count <= _core._max_rank:
        raise AxisError(f"tensordot: {count} is not a number of axes")
    return _core._tensordot(x1, x2, tuple(range(-count, 0)), tuple(range(count)))


def attention(
    queries: Array,
    keys: Array,
    values: Array,
    /,
    *,
    mask: Operand | None = None,
    scale: float | None = None,
    causal: bool = False,
) -> Array:
    """softmax(scale * queries @ keys.mT) @ values, without storing the scores. The default scale is 1 / sqrt(d).

    A real mask is added to the scores, and a bool one is true where a query sees a key. With `causal`, the last query
    sees all keys, and each earlier one sees one key fewer.
    """
    if scale is None:
        scale = max((1, *getattr(queries, "shape", ())[-1:])) ** -0.5
    return _core._attention(queries, keys, values, mask, scale, causal)
