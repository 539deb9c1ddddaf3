"""The array itself, as a program written for NumPy sees it."""

import copy
import math
import numbers
import operator
import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
import weft
import weft.numpy as np
from conftest import with_fallback
from marks import many_kernels


@many_kernels
@pytest.mark.parametrize(
    "values",
    [
        numpy.arange(6, dtype="i2").reshape(2, 3),
        numpy.array([0.1, numpy.nan, 1e9]),
        numpy.array(2.5),
        numpy.zeros((0, 3), "f4"),
        numpy.array([True, False]),
        numpy.array([1 + 2j], "c8"),
        numpy.arange(5000.0),
        numpy.arange(6000).reshape(2, 30, 100),
    ],
)
def test_it_prints_as_numpy_does(values):
    x = weft.asarray(values)
    for options in ({}, {"precision": 2, "edgeitems": 1}):
        with numpy.printoptions(**options):
            assert (str(x), repr(x), f"{x}", repr(x.dtype)) == (
                str(values),
                repr(values),
                f"{values}",
                repr(values.dtype),
            )
    if values.size:
        assert (str(x.flat[0]), repr(x.flat[0])) == (str(values.flat[0]), repr(values.flat[0]))


def test_a_summary_reads_only_what_it_shows():
    assert "shape=(1000000, 1000000)" in repr(weft.broadcast_to(weft.arange(10**6), (10**6, 10**6)))


def test_methods_and_printing_need_no_numpy():
    code = """
import sys
sys.modules["numpy"] = None
import weft
x = weft.arange(6, dtype="float32").reshape(2, 3)
print(x.sum(0).astype("int8"), repr(x.T.copy().max(1)), x.dot([1, 0, 0]).tolist(), x.dtype.kind)"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout == "[3, 5, 7] array([3., 4., 5.], dtype=float32) [0.0, 3.0] f\n"


@pytest.mark.parametrize("spelling", ["float32", "f4", "<f4", "single", numpy.float32, numpy.dtype("f4")])
def test_every_spelling_of_a_type(spelling):
    x = weft.zeros(2, dtype=spelling)
    assert x.dtype is weft.astype(x, spelling).dtype is weft.asarray([1], dtype=spelling).dtype is weft.float32
    assert weft.finfo(spelling).bits == 32


@pytest.mark.parametrize("code", "?bBhHiIlLefdFD")
def test_a_type_stands_in_for_numpys(code):
    theirs = numpy.dtype(code)
    ours = weft.zeros(0, dtype=theirs).dtype
    assert (ours.kind, ours.type, ours.str, {theirs: 1}[ours]) == (theirs.kind, theirs.type, theirs.str, 1)
    assert isinstance(ours, numpy.dtype)


def test_a_scalar_acts_as_a_number():
    x = np.array([2.5, 4.0])
    total, count = x.sum(), (x > 0).sum()
    assert isinstance(total, float) and isinstance(count, numbers.Integral) and isinstance(count, np.int64)
    assert (isinstance(total, np.ndarray), isinstance(x, np.ndarray), isinstance(x, float)) == (False, True, False)
    assert (round(total), math.trunc(total), x[1].is_integer(), "abc"[count], len({total, 6.5})) == (6, 6, True, "c", 1)
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


def test_wefts_own_names_take_numpys_arguments():
    x = weft.asarray([[1.0, math.nan], [3.0, 5.0]], "float32")
    assert weft.nanmean(x, dtype="f8").dtype is weft.float64
    assert weft.nanvar(x, 1, ddof=1)[1] == 2
    assert weft.sum([1, 2], 0) == weft.max(numpy.arange(4)) == weft.dot(x[1], [1, 0]) == 3
    assert weft.negative(x[1], out=x[0]).tolist() == x[0].tolist() == [-3, -5]
    assert weft.zeros(2, int).dtype is weft.int64
    assert weft.fft.fft(x, 4, 0).shape == (4, 2)


@pytest.mark.usefixtures("host_fallback_on_opencl")
def test_lstsq_takes_rcond():
    assert weft.linalg.lstsq(weft.eye(2), weft.ones(2), rcond=None)[0].tolist() == [1, 1]


def test_a_shape_that_cannot_be_set_is_refused():
    x = np.zeros((2, 3))
    with pytest.raises(AttributeError, match="strides cannot express"):
        x.T.shape = 6
    with pytest.raises(ValueError, match="reshape"):
        x.shape = 4
    with weft.lock(x), pytest.raises(AttributeError, match="shared"):
        x.shape = 6


def test_a_read_only_array_refuses_writes():
    x = np.zeros(3)
    x.setflags(write=False)
    with pytest.raises(ValueError, match="read-only"):
        x[1:][0] = 1
    x.flags.writeable = True
    x[0] = 1
    assert x.tolist() == [1, 0, 0]


def test_strides_cannot_leave_the_base_even_where_numpy_may_take_over():
    with with_fallback("allow"), pytest.raises(BufferError, match="reach outside"):
        np.lib.stride_tricks.as_strided(np.zeros(4), (3,), (16,))


def test_a_mask_that_changes_is_searched_again():
    x, mask = np.arange(20), np.zeros(20, bool)
    for place in range(12):
        mask[place] = True
        assert x[mask].tolist() == x[mask].tolist() == list(range(place + 1))
    if x.device.has_host_memory:
        numpy.from_dlpack(mask)[:] = False
        assert x[mask].size == 0


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_short_dot_products_see_the_latest_writes(dtype):
    def factor(np):
        a = np.array(numpy.eye(19) * 30 + numpy.cos(numpy.arange(361)).reshape(19, 19), dtype)
        for i in range(19):
            for j in range(19):
                a[i, j] -= a[i, : min(i, j)] @ a[: min(i, j), j][::-1] / 30
        return a

    if weft.current_device().backend == "opencl":
        pytest.skip("each length would compile a kernel")
    numpy.testing.assert_allclose(numpy.asarray(factor(np)), factor(numpy), 1e-5, 1e-6)


WAYS_TO_ASSIGN = {
    "slice": lambda x, value: operator.setitem(x, slice(None), value),
    "list": lambda x, value: operator.setitem(x, [1, 0], value),
    "flat": lambda x, value: operator.setitem(x.flat, slice(None), value),
    "element": lambda x, value: operator.setitem(x, 0, value),
    "fill": lambda x, value: x.fill(value),
}
SINGLE_VALUES = ["1.5", b"3", None, Fraction(7, 2), Decimal(2), numpy.longdouble(2)]
PAIRS = [["1.5", "2"], [b"3", b"4"], [1, None], [Fraction(7, 2), 1], numpy.array([1, 2], "m8[s]")]


@pytest.mark.parametrize("way", WAYS_TO_ASSIGN)
def test_an_assignment_converts_what_numpy_converts(way):
    for value in SINGLE_VALUES + (PAIRS if way not in ("element", "fill") else []):
        x, wanted = np.zeros(2, "f4"), numpy.zeros(2, "f4")
        WAYS_TO_ASSIGN[way](x, value)
        WAYS_TO_ASSIGN[way](wanted, value)
        numpy.testing.assert_array_equal(x.to_numpy(), wanted, repr(value))


@pytest.mark.parametrize("way", WAYS_TO_ASSIGN)
@pytest.mark.parametrize(("value", "error"), [("one", ValueError), (1j, TypeError), ({}, TypeError)])
def test_an_assignment_refuses_what_numpy_refuses(way, value, error):
    x = np.ones(2, "f4")
    with pytest.raises(error):
        WAYS_TO_ASSIGN[way](x, value)
    assert x.tolist() == [1, 1]


@pytest.mark.parametrize("library", [np, numpy])
def test_integers_wrap_round_whichever_library_holds_them(library):
    values = library.array([-1, 300], "i4")
    for way in ("slice", "flat"):
        for value in (values, list(values), [values]):
            x = np.zeros(2, "u1")
            WAYS_TO_ASSIGN[way](x, value)
            assert x.tolist() == [255, 44]


class Kilometres(numpy.ndarray):
    def __float__(self):
        return 1000 * self.item()


WAYS_TO_ASSIGN_THE_FIRST = {
    "element": WAYS_TO_ASSIGN["element"],
    "fill": WAYS_TO_ASSIGN["fill"],
    "argmax": lambda x, value: operator.setitem(x, x.argmax(), value),
    "rank 0": lambda x, value: operator.setitem(x[0, ...], (), value),
    "flat": lambda x, value: operator.setitem(x.flat, numpy.int64(0), value),
    "beside an element": lambda x, value: operator.setitem(x, slice(None), [value, x[1]]),
}


@pytest.mark.parametrize("way", WAYS_TO_ASSIGN_THE_FIRST)
def test_a_subclass_of_numpys_array_converts_itself_for_one_element(way):
    assign, x, counts = WAYS_TO_ASSIGN_THE_FIRST[way], np.ones(2, "f4"), np.ones(2, "i4")
    assign(x, numpy.array(3.0).view(Kilometres))
    assert float(x[0]) == 3000
    mean_of_nothing = numpy.ma.array([1.0, 2.0], mask=True).mean()
    with pytest.warns(UserWarning, match="masked element"):
        assign(x, mean_of_nothing)
    assert np.isnan(x[0])
    with pytest.raises(numpy.ma.MaskError):
        assign(counts, mean_of_nothing)
    assert counts.tolist() == [1, 1]


@pytest.mark.parametrize("way", WAYS_TO_ASSIGN_THE_FIRST)
def test_numpys_scalars_must_fit_a_signed_integer(way):
    assign, x = WAYS_TO_ASSIGN_THE_FIRST[way], np.ones(2, "i4")
    with pytest.raises(ValueError, match="NaN"):
        assign(x, numpy.float32("nan"))
    for large in (numpy.int64(2**40 + 3), numpy.float64(1e30)):
        with pytest.raises(OverflowError):
            assign(x, large)
    assert x.tolist() == [1, 1]
    assign(x, numpy.float32(-2.75))
    assert int(x[0]) == -2


@pytest.mark.parametrize(
    ("value", "error"),
    [(numpy.float32("nan"), ValueError), (numpy.uint8(200), OverflowError), (numpy.int64(-129), OverflowError)],
)
def test_a_padding_and_an_item_of_a_list_must_fit_a_signed_integer(value, error):
    for xp in (np, numpy):
        x = xp.ones(2, "i1")
        with pytest.raises(error):
            xp.pad(x, 1, constant_values=value)
        with pytest.raises(error):
            xp.array([x[0], value], "i1")
        with pytest.raises(OverflowError):
            xp.pad(xp.ones(2, "i8"), 1, constant_values=numpy.float64(2**63))
        assert xp.pad(x, 1, constant_values=numpy.int64(-128)).tolist() == [-128, 1, 1, -128]
        assert xp.array([x[0], numpy.uint8(127)], "i1").tolist() == [1, 127]


def test_numpy_casts_where_a_value_does_not_convert_itself():
    def assigned(xp):
        reals, signed, unsigned = xp.ones(2, "f4"), xp.ones(2, "i4"), xp.ones(2, "u1")
        reals[:1] = reals[[1]] = numpy.ma.array(3.0, mask=True)
        signed[[0]] = unsigned[0] = numpy.int64(2**40 + 3)
        return reals.tolist(), signed.tolist(), unsigned.tolist()

    assert assigned(np) == assigned(numpy) == ([3, 3], [3, 1], [3, 1])


def test_setting_the_real_part_casts_numpys_scalars():
    """NumPy 2.4 does so too. Not every release does, so it is no reference here."""
    x = np.ones(2, "i1")
    x.real = numpy.uint8(200)
    assert x.tolist() == [-56, -56]


def test_a_missing_value_does_not_become_an_integer():
    pandas = pytest.importorskip("pandas")
    x = np.ones(2, "i4")
    for way in ("slice", "flat"):
        with pytest.raises(ValueError, match=r"missing values|NA"):
            WAYS_TO_ASSIGN[way](x, pandas.Series([2, None], dtype="Int64"))
    assert x.tolist() == [1, 1]


@pytest.mark.parametrize("library", [np, numpy])
def test_a_real_array_takes_the_real_part_with_a_warning(library):
    x, flags, values = np.zeros(2, "f4"), np.zeros(2, bool), library.array([1 + 2j, 3j], "c8")
    with pytest.warns(numpy.exceptions.ComplexWarning):
        x[:] = values
    flags[:] = values
    assert (x.tolist(), flags.tolist()) == ([1, 0], [True, True])
    with pytest.warns(numpy.exceptions.ComplexWarning):
        x[:] = [5, values[0]]
    assert x.tolist() == [5, 1]


@pytest.mark.parametrize(
    "view", [lambda x: x.T, lambda x: x.T[::-1], lambda x: x.transpose(1, 2, 0), lambda x: x[:, 1:, ::2]]
)
def test_copies_keep_the_order_of_the_axes_in_memory(view):
    def copies(xp):
        x = view(xp.arange(24, dtype="i4").reshape(2, 3, 4))
        made = [copy.copy(x), copy.deepcopy(x), xp.copy(x), xp.array(x), x.astype("f4"), xp.ones_like(x)]
        return [(each.strides, each.tolist(), each.ravel("K").tolist()) for each in made]

    assert copies(np) == copies(numpy)


def test_a_pickle_keeps_fortran_order():
    x = pickle.loads(pickle.dumps(np.arange(6, dtype="i4").reshape(2, 3).T))
    assert (x.strides, x.tolist()) == ((4, 12), [[0, 3], [1, 4], [2, 5]])
