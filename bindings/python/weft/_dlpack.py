"""The DLPack protocol. Host memory is shared; that of other devices is copied through the host if the caller allows."""

import enum
from typing import Any

from . import _core
from ._core import Array, Device
from ._devices import resolve
from ._errors import ArgumentError
from ._types import DeviceLike

VERSION = (1, 3)


class DeviceType(enum.IntEnum):
    CPU = 1
    CUDA = 2
    CUDA_HOST = 3
    OPENCL = 4
    ROCM_HOST = 11
    OTHER = 12


_HOST = (DeviceType.CPU, 0)
_ON_HOST = (DeviceType.CPU, DeviceType.CUDA_HOST, DeviceType.ROCM_HOST)
_BACKEND_TYPES = {"cuda": DeviceType.CUDA, "opencl": DeviceType.OPENCL}


def _number(device_type: Any) -> int:
    """The standard allows any Enum, not only those that are integers."""
    return int(getattr(device_type, "value", device_type))


def device_of(x: Array) -> tuple[int, int]:
    device = x.device
    return _HOST if device.has_host_memory else (_BACKEND_TYPES.get(device.backend, DeviceType.OTHER), device.index)


def export(
    x: Array, stream: Any, max_version: tuple[int, int] | None, dl_device: tuple[Any, int] | None, copy: bool | None
) -> object:
    wanted = device_of(x) if dl_device is None else (_number(dl_device[0]), dl_device[1])
    if wanted != _HOST:
        raise BufferError(f"an array on {x.device} can only be exported to the host, which dl_device=(1, 0) asks for")
    if stream is not None:
        raise ArgumentError(f"__dlpack__: host memory has no stream, so stream must be None, not {stream!r}")
    return _core._to_capsule(x, max_version is not None and max_version[0] >= 1, None if copy is None else not copy)


def _same_device(device_type: int, index: int) -> Device:
    if device_type == DeviceType.CUDA:
        return Device("cuda", index)
    if device_type not in _ON_HOST:
        raise BufferError(f"from_dlpack: no backend stands for device type {device_type}; pass a device to copy to")
    current = _core.current_device()
    return current if current.has_host_memory else Device("cpu")


def from_dlpack(x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Array:
    """An array from another library's. Host memory is shared where it can be, unless copy is True."""
    if isinstance(x, Array):
        if copy is False and device is not None and resolve(device) != x.device:
            raise BufferError(f"from_dlpack: going from {x.device} to {device} needs a copy")
        return _core.astype(x, x.dtype, copy=bool(copy), device=device)
    device_type, index = x.__dlpack_device__()
    device_type = _number(device_type)
    if device_type not in _ON_HOST and copy is False:
        raise BufferError(f"from_dlpack: memory of device type {device_type} can only be copied, through the host")
    target = _same_device(device_type, index) if device is None else resolve(device)
    options: dict[str, Any] = {"max_version": VERSION}
    if device_type not in _ON_HOST:
        options["dl_device"] = _HOST
    if copy is False:
        options["copy"] = False
    try:
        capsule = x.__dlpack__(**options)
    except TypeError:  # a producer from before these arguments
        capsule = x.__dlpack__()
    return _core._from_capsule(capsule, None if copy is None else not copy, target)
