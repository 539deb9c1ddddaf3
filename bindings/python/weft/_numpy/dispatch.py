"""How a call with NumPy's signature reaches Weft, and NumPy if Weft cannot take it.

An implementation names only the parameters that it honours, and raises for any value that it does not. The call is then
made again in NumPy, which either computes it or raises its own exception. So no argument is ever ignored. An
implementation writes to its arguments only as its last step, so that making the call again is safe.
"""

import functools
import importlib
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from .. import _core
from .._core import Array
from .._devices import using
from .._errors import AxisError, LinAlgError, MixedDevicesError
from . import host
from .exchange import has_numpy, numpy

_P = ParamSpec("_P")
_R = TypeVar("_R")

# The modules whose functions register themselves here.
_MODULES = [
    *("creation", "grids", "shapes", "joining", "indexing", "reductions", "statistics", "sorting", "elementwise"),
    *("products", "linalg", "fft", "inspection", "ufuncs"),
]

# By the name under `numpy`, such as "sum", "linalg.norm" or "ndarray.sort".
_implementations: dict[str, Any] = {}


class Declined(NotImplementedError):
    """Weft does not cover this call."""


class ForeignOperand(Declined):
    """An operand is another library's object, such as a data frame, to which NumPy hands the call."""


_NUMBERS_AND_LISTS = (list, tuple, range, int, float, complex)
REFUSALS = (TypeError, ValueError, IndexError, OverflowError, NotImplementedError)


def require(condition: object) -> None:
    if not condition:
        raise Declined("Weft leaves these arguments to NumPy")


def _allows_fallback(device: _core.Device | None) -> bool:
    try:
        _core._check_fallback("", device)
    except RuntimeError:
        return False
    return True


def _recover(name: str, failure: BaseException, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The result of a call whose implementation, `function`, has raised `failure`."""
    device = host.device_among(args, kwargs)
    if isinstance(failure, MixedDevicesError):
        if device is None or device == _core.current_device():
            raise failure
        with using(device):  # lists and NumPy's arrays go where the others are
            return function(*args, **kwargs)
    if not has_numpy():
        raise failure
    if isinstance(failure, LinAlgError):
        raise numpy().linalg.LinAlgError(str(failure)) from None
    if isinstance(failure, ForeignOperand) and device is None:
        return host.find(name)(*args, **kwargs)
    if not isinstance(failure, Declined) and not _allows_fallback(device):
        raise numpy().exceptions.AxisError(str(failure)) if isinstance(failure, AxisError) else failure
    return host.run(host.find(name), args, kwargs, f"numpy.{name}")


def for_callers(function: Callable[_P, _R], recover: Callable[..., Any] | None = None) -> Callable[_P, _R]:
    """The function, with results in the form that its caller expects under the launcher."""
    wrapper: Callable[_P, _R] = functools.update_wrapper(_core._Function(function, recover), function)
    return wrapper


def with_fallback(
    function: Callable[_P, _R], name_of: Callable[[tuple[Any, ...]], str], own: int = 0
) -> Callable[_P, _R]:
    """`for_callers`, and a refused call goes to NumPy. The first `own` arguments are not for NumPy's function."""

    def recover(failure: BaseException, arguments: tuple[Any, ...], keys: tuple[str, ...] = ()) -> Any:
        if not isinstance(failure, REFUSALS):
            raise failure
        args, named = arguments[: len(arguments) - len(keys)], arguments[len(arguments) - len(keys) :]
        bound = functools.partial(function, *args[:own])
        return _recover(name_of(args), failure, bound, args[own:], dict(zip(keys, named, strict=True)))

    return for_callers(function, recover)


def register(name: str, implementation: Any) -> None:
    _implementations[name] = implementation


def implements(*names: str) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Makes a function the implementation of these names of NumPy's."""

    def decorate(function: Callable[_P, _R]) -> Callable[_P, _R]:
        call = with_fallback(function, lambda args: names[0])
        for name in names:
            register(name, call)
        return call

    return decorate


def native(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """`implements`, for the function's own name."""
    return implements(function.__name__)(function)


def implements_as(function: Callable[_P, _R], *names: str) -> Callable[_P, _R]:
    """`implements`, for a function that a factory has made. It takes the first name, by which pickle finds it."""
    function.__name__ = function.__qualname__ = names[0].rpartition(".")[2]
    return implements(*names)(function)


def viewing(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """`native`, for a function that may give a view of its first argument, write to it, or read only a little of it.

    Weft would take a copy of another library's array, so for one of those NumPy's function is called.
    """

    @functools.wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> Any:
        first = args[0] if args else kwargs.get(function.__code__.co_varnames[0])
        if type(first) is Array or isinstance(first, _NUMBERS_AND_LISTS):
            return function(*args, **kwargs)
        return host.run(host.find(function.__name__), args, kwargs, None)

    return native(call)


@functools.cache
def implementations() -> dict[str, Any]:
    for module in _MODULES:
        importlib.import_module(f"{__package__}.{module}")
    return _implementations


def implementation_of(name: str) -> Any:
    """The function for a name, or None."""
    return implementations().get(name)


def also_as_numpy(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """For a function of Weft's with a name of NumPy's. Arguments that do not bind to it go to NumPy's form."""
    folder = function.__module__.removeprefix("weft.")
    name = function.__name__ if folder.startswith("_") else f"{folder}.{function.__name__}"

    @functools.wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            if error.__traceback__ is None or error.__traceback__.tb_next:
                raise
        if implementation := implementation_of(name):
            return implementation(*args, **kwargs)
        return host.run(host.find(name), args, kwargs, host.work_of(f"numpy.{name}"))

    return call
