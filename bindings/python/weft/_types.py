"""Names for the kinds of argument. In _core.pyi each one also picks the C function that converts it."""

import os
from collections.abc import Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias

from ._core import Array, Device


class SupportsArray(Protocol):
    """A NumPy array or scalar, or anything else that can become one."""

    def __array__(self) -> Any: ...


Scalar: TypeAlias = bool | int | float | complex
Operand: TypeAlias = Array | Scalar | SupportsArray | list[Any] | tuple[Any, ...]
Arrays: TypeAlias = Array | list[Any] | tuple[Any, ...] | dict[Any, Any]
Indices: TypeAlias = Operand
Axis: TypeAlias = SupportsIndex
Ints: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
DeviceLike: TypeAlias = Device | str
FilePath: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# Objects with the buffer protocol, which has no type before Python 3.12.
Bytes: TypeAlias = Any
WritableBytes: TypeAlias = Any
