"""One exception for each status of the C API. Each is also the built-in exception that Python code would expect."""

from typing import ClassVar


class Error(Exception):
    """A failure in Weft. `code` is the status as it is spelt in C."""

    code: ClassVar[str] = ""

    def __init_subclass__(cls, *, code: str = "") -> None:
        if code:
            cls.code = f"WEFT_ERROR_{code}"
            cls.__module__ = "weft"


class ArgumentError(Error, ValueError, code="ARGUMENT"):
    """An argument is invalid."""


class ShapeError(Error, ValueError, code="SHAPE"):
    """Shapes do not fit together."""


class TypeMismatchError(Error, TypeError, code="TYPE"):
    """The operation does not take this element type, or this type of argument."""


class AxisError(Error, ValueError, IndexError, code="AXIS"):
    """An axis is out of range or repeated."""


class IndexingError(Error, IndexError, code="INDEX"):
    """An index is out of range or malformed."""


class ScalarOverflowError(Error, OverflowError, code="OVERFLOW"):
    """A scalar does not fit the element type."""


class MixedDevicesError(Error, ValueError, code="MIXED_DEVICES"):
    """Operands belong to different devices."""


class OutOfMemoryError(Error, MemoryError, code="MEMORY"):
    """Host or device memory is exhausted."""


class ConfigError(Error, ValueError, code="CONFIG"):
    """A setting or configuration file is invalid."""


class PluginError(Error, RuntimeError, code="PLUGIN"):
    """A backend is unknown or its plugin cannot be loaded."""


class NoDeviceError(Error, RuntimeError, code="NO_DEVICE"):
    """The backend has no such device."""


class DeviceError(Error, RuntimeError, code="DEVICE"):
    """The device or its driver failed."""


class UnsupportedError(Error, NotImplementedError, code="UNSUPPORTED"):
    """The backend cannot do this."""


class FallbackError(Error, RuntimeError, code="FALLBACK"):
    """The work would run on the host, and fallback is error."""


class FileError(Error, OSError, code="FILE"):
    """A file cannot be read or written."""


class FormatError(Error, ValueError, code="FORMAT"):
    """A file is damaged or in a format that is not supported."""


class LimitError(Error, ValueError, code="LIMIT"):
    """A stated limit is exceeded."""


class LinAlgError(ValueError):
    """What the three errors that come from a matrix's values have in common, under NumPy's name."""


class SingularError(Error, LinAlgError, code="SINGULAR"):
    """A matrix is singular."""


class IndefiniteError(Error, LinAlgError, code="INDEFINITE"):
    """A matrix is not positive definite."""


class ConvergenceError(Error, LinAlgError, code="CONVERGENCE"):
    """Eigenvalues or singular values cannot be found."""


class BuildError(Error, ValueError, code="BUILD"):
    """The source of a kernel does not compile. The message holds the compiler's log."""


def _class_of(code: str) -> type[Error]:
    """The extension raises what this returns."""
    return next((kind for kind in Error.__subclasses__() if kind.code == code), Error)
