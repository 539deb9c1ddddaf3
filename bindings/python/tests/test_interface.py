"""The namespace, the array object, types, devices and errors."""

import ast
import inspect
import operator
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import test_elementwise
import test_reductions
import test_shapes
import weft
from trials import ANY, COMPILES_SLOWLY, FLOATING, INTEGER

HERE = Path(__file__).parent
PUBLIC = {name: value for name, value in vars(weft).items() if not name.startswith("_")}
many_kernels = pytest.mark.skipif(COMPILES_SLOWLY, reason="many kernels to compile, for what no backend changes")


def test_every_function_is_tested():
    with_properties = {name for m in (test_elementwise, test_reductions, test_shapes) for name in m.properties.by_name}
    mentioned = set(re.findall(r"weft\.(\w+)", "".join(path.read_text() for path in HERE.glob("test_*.py"))))
    assert {name for name, value in PUBLIC.items() if inspect.isroutine(value)} - with_properties - mentioned == set()


def test_the_stub_declares_what_the_extension_has():
    stub = ast.parse((Path(weft.__file__).parent / "_core.pyi").read_text())
    declared = {node.name: node for node in stub.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    assert {name for name in vars(weft._core) if name[0] != "_"} == {name for name in declared if name[0] != "_"}
    for kind in (weft.Array, weft.Device, weft.DType):
        body = declared[kind.__name__].body
        members = {node.name for node in body if isinstance(node, ast.FunctionDef)} - {"__getattr__"}
        members |= {node.target.id for node in body if isinstance(node, ast.AnnAssign)}
        assert members <= set(dir(kind))
        assert {name for name in dir(kind) if name[0] != "_"} <= members


def test_functions_have_signatures_and_docstrings():
    assert str(inspect.signature(weft.sum)) == "(x, /, *, axis=None, dtype=None, keepdims=False)"
    assert all(inspect.signature(f) and f.__doc__ for f in PUBLIC.values() if inspect.isroutine(f))


def test_every_status_has_an_exception():
    statuses = re.findall(r"X\(\d+, (ERROR_\w+)", (HERE.parents[2] / "runtime/include/weft/types.h").read_text())
    exported = [kind for kind in weft.Error.__subclasses__() if PUBLIC[kind.__name__] is kind]
    assert [kind.code for kind in exported] == [f"WEFT_{status}" for status in statuses[:-1]]
    assert statuses[-1] == "ERROR_INTERRUPTED"  # which is what the handler of SIGINT raises


X = weft.zeros((2, 3), dtype=weft.int8)
MISTAKES = [
    ("X + weft.zeros(4)", ValueError, "SHAPE", r"add: .*\(2, 3\).*\(4,\)"),
    ("X + 300", OverflowError, "OVERFLOW", "300"),
    ("X + 10**30", OverflowError, "OVERFLOW", "1e\\+30"),
    ("weft.ones(2) & weft.ones(2)", TypeError, "TYPE", "bitwise_and"),
    ("operator.iadd(X, 0.5)", TypeError, "TYPE", "in place in int8"),
    ("operator.iadd(X[0], X)", ValueError, "SHAPE", r"\(2, 3\)"),
    ("weft.sum(X, axis=2)", IndexError, "AXIS", "sum: .*2"),
    ("weft.sum(X, axis=(0, 0))", ValueError, "AXIS", "sum: "),
    ("weft.sum(X, axis=0.5)", TypeError, "TYPE", "axis must be made of integers, not float"),
    ("weft.sort(X, axis=-2**31)", IndexError, "AXIS", "-2147483648"),
    ("weft.softmax([1, 2])", TypeError, "TYPE", "x must be a Weft array.*not list"),
    ("weft.eval([X, 1])", TypeError, "TYPE", "eval: .*not int"),
    ("weft.exp('1')", TypeError, "TYPE", "exp: .*not str"),
    ("weft.cumulative_sum(X)", ValueError, "ARGUMENT", "rank 2 needs an axis"),
    ("weft.zeros((1,) * 33)", ValueError, "LIMIT", "33"),
    ("weft.zeros(2**70)", OverflowError, "OVERFLOW", "shape"),
    ("weft.zeros(2, dtype='U3')", TypeError, "TYPE", "dtype must be a type that Weft has.*'U3'"),
    ("weft.zeros(2, device='nowhere')", RuntimeError, "PLUGIN", "nowhere"),
    ("weft.Device('cpu', 99)", RuntimeError, "NO_DEVICE", "99"),
    ("weft.pad(X, 1, 'mirror')", ValueError, "ARGUMENT", "'symmetric' or 'wrap', not 'mirror'"),
    ("weft.unstack(X, axis=5)", IndexError, "AXIS", "unstack: .*5"),
    ("X[2]", IndexError, "INDEX", "2"),
    ("X[0, 0, 0]", IndexError, "INDEX", "slice: "),
    ("X[0.0]", IndexError, "INDEX", "not float"),
    ("X[[5]].tolist()", IndexError, "INDEX", "range"),
    ("bool(X)", ValueError, "SHAPE", "6 elements"),
    ("float(X[:1, 0])", TypeError, "TYPE", "rank 1"),
    ("operator.index(weft.zeros(()))", TypeError, "TYPE", "float"),
    ("weft.load('/nonexistent/x.npy')", OSError, "FILE", "/nonexistent/x.npy"),
    ("weft.load(__file__)", ValueError, "FORMAT", "test_interface.py"),
    ("weft.configure('runtime', 'fallback', 'maybe')", ValueError, "CONFIG", "maybe"),
]


@pytest.mark.parametrize(("source", "kind", "code", "message"), MISTAKES, ids=[mistake[0] for mistake in MISTAKES])
def test_a_mistake_raises_the_usual_kind_with_its_code(source, kind, code, message):
    with pytest.raises(kind, match=message) as caught:
        eval(source)
    assert caught.value.code == f"WEFT_ERROR_{code}"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("weft.softmax()", "missing required argument 'x'"),
        ("weft.softmax(X, 0)", "at most 1 positional argument "),
        ("weft.sum(x=X)", "unexpected keyword argument 'x'"),
        ("weft.reshape(X, 6, shape=6)", "multiple values for argument 'shape'"),
        ("weft.make_complex(X)", "exactly 2 positional arguments"),
        ("X + 'a'", "unsupported operand"),
        ("pow(X, 2, 3)", "unsupported operand"),
        ("operator.delitem(X, 0)", "cannot be deleted"),
        ("iter(X[0, 0])", "rank 0"),
        ("hash(X)", "unhashable"),
        ("weft.Array()", "cannot create"),
    ],
)
def test_a_malformed_call_is_a_type_error(source, message):
    with pytest.raises(TypeError, match=message):
        eval(source)


@many_kernels
def test_subscripts_take_lists_numpy_values_and_huge_bounds():
    values = np.arange(6).reshape(2, 3)
    x = weft.asarray(values)
    for key in ([1, 0], [], True, np.int8(1), values > 2, (0, np.array([2])), slice(-(10**30)), slice(None, 10**30)):
        np.testing.assert_array_equal(np.asarray(x[key]), values[key], strict=True)


def test_an_empty_mask_fits_any_extent_and_selects_nothing():
    x = weft.ones((2, 3, 4))
    for shape, selected in {(0,): (0, 3, 4), (2, 0): (0, 4), (0, 3, 0): (0,)}.items():
        mask = weft.zeros(shape, dtype=weft.bool)
        assert x[mask].shape == selected
        x[mask] = 5
        x[mask] = weft.zeros(selected)
    assert np.all(np.asarray(x) == 1)
    with pytest.raises(IndexError, match="mask of shape"):
        x[weft.zeros((0, 2), dtype=weft.bool)]


@many_kernels
def test_operators_take_numpy_values_lists_and_wide_integers():
    x = weft.asarray([1, 2], dtype=weft.float32)
    for result in (np.float32(2) * x, x * np.int8(2), np.full(2, 2, np.float32) * x):
        assert (result.dtype, result.tolist()) == (weft.float32, [2, 4])
    assert (x * 2**70).tolist() == [2.0**70, 2.0**71]
    assert (weft.asarray([1, 2]) + [3, 4]).tolist() == [4, 6]  # noqa: RUF005
    assert (operator.eq(x, None).tolist(), x == object()) == ([False, False], False)
    assert weft.add(1, 2).tolist() == 3


@many_kernels
def test_arange_reaches_the_ends_of_the_integer_types():
    assert weft.arange(2**64 - 2, 2**64, dtype=weft.uint64).tolist() == [2**64 - 2, 2**64 - 1]
    assert weft.arange(2**63 - 1, 2**63).tolist() == [2**63 - 1]
    with pytest.raises(OverflowError):
        weft.arange(2**63, 2**63 + 2)


@many_kernels
def test_a_diagonal_may_lie_at_any_distance():
    assert weft.eye(2, k=2**70).tolist() == weft.eye(2, k=-(2**70)).tolist() == [[0, 0], [0, 0]]


def test_type_functions_agree_with_numpy():
    for name in FLOATING:
        ours, theirs = weft.finfo(PUBLIC[name]), np.finfo(name)
        assert ours == (*(getattr(theirs, field) for field in ours._fields[:-1]), PUBLIC[theirs.dtype.name])
    assert weft.finfo(weft.bfloat16)[:3] == (16, 2**-7, 3.3895313892515355e38)
    for name in INTEGER:
        assert weft.iinfo(PUBLIC[name])[:3] == (np.iinfo(name).bits, np.iinfo(name).max, np.iinfo(name).min)
    for a in ANY:
        for kind in ("bool", "integral", "numeric", "real floating", ("signed integer", "complex floating")):
            assert weft.isdtype(PUBLIC[a], kind) == np.isdtype(np.dtype(a), kind)
        for b in ANY:
            assert weft.can_cast(PUBLIC[a], PUBLIC[b]) == weft.can_cast(a, np.dtype(b)) == np.can_cast(a, b)
            assert weft.result_type(PUBLIC[a], PUBLIC[b], 1).name == np.result_type(a, b, 1).name


def test_eval_queues_its_arguments_together_and_once():
    a = weft.asarray(np.ones(1000, np.float32))
    b, c = a + 1, a * 3
    launches = weft.stats()["launches"]
    weft.eval(b, c)
    weft.eval()
    weft.eval(b)
    weft.sync()
    assert weft.stats()["launches"] == launches + 1


def test_a_scalar_is_read_back_without_a_kernel():
    launches = weft.stats()["launches"]
    assert [weft.asarray(value).item() for value in (True, -3, 0.5, 1 - 2j)] == [True, -3, 0.5, 1 - 2j]
    assert weft.stats()["launches"] == launches


def test_an_in_place_operator_needs_no_second_buffer():
    queue = weft.Device(str(weft.current_device()), new_queue=True)
    a = weft.asarray(np.ones(1 << 18, np.float32), device=queue)
    a *= 2
    a += a
    weft.eval(a)
    assert weft.stats(queue)["bytes_peak"] < 1.5 * a.size * 4
    del a
    weft.trim(queue)
    assert weft.stats(queue)["bytes_cached"] == 0


def test_arrays_stay_on_their_device():
    default = weft.current_device()
    x = weft.asarray([1, 2], device=weft.Device(default.backend, default.index, new_queue=True))
    assert default != x.device == weft.zeros_like(x).device == (x + np.arange(2)).device == x[[0]].device
    assert weft.ones_like(x, device=default).device == x.to_device(str(default)).device == default
    with pytest.raises(weft.MixedDevicesError):
        x + weft.asarray([1, 2])
    assert weft.current_device() == default


def test_inspection_lists_the_default_device_and_its_types():
    info = weft.__array_namespace_info__()
    assert info.default_device() in weft.devices() == info.devices()
    assert info.default_dtypes()["real floating"] is weft.zeros(1).dtype
    assert list(info.dtypes(kind="unsigned integer")) == ["uint8", "uint16", "uint32", "uint64"]
    assert X.__array_namespace__(api_version="2023.12") is weft


def test_a_program_chooses_its_backend_and_exits_with_live_arrays():
    program = """if True:
        import numpy, weft
        weft.configure("runtime", "backend", "cpu")
        assert weft.setting("runtime", "backend") == weft.zeros(1).device.backend == "cpu"
        queue = weft.Device("cpu", new_queue=True)
        weft.set_default_device(queue)
        assert weft.zeros(1).device == queue
        exported = numpy.from_dlpack(weft.from_dlpack(numpy.ones(3)))
        lazy = weft.borrow(numpy.ones(3), constant=True) + 1
    """
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"WEFT_BACKEND": "nowhere"}, check=True)
