"""Values at the edges of their types, and the ways in which NumPy's users spell things."""

import io
import operator

import numpy as np
import pytest
import weft
from trials import COMPILES_SLOWLY, assert_same

needs_float64 = pytest.mark.skipif(not weft.current_device().has_float64, reason="the device has no float64")
BYTES = np.array([255, 0, 2, 0, 128, 1], np.uint8)


def written_by_another():
    x = weft.zeros(6, dtype=weft.bool)
    np.from_dlpack(x).view(np.uint8)[:] = BYTES
    return x


def loaded(path):
    with io.FileIO(path, "w") as file:
        np.save(file, BYTES.view(bool))
    return weft.load(path)


SOURCES = {
    "copied": lambda path: weft.asarray(BYTES.view(bool)),
    "loaded": loaded,
    "shared": lambda path: weft.asarray(BYTES.view(bool), copy=False),
    "strided": lambda path: weft.from_dlpack(np.repeat(BYTES, 2).view(bool)[::2]),
    "constant": lambda path: weft.borrow(BYTES.view(bool), constant=True),
    "exported": lambda path: written_by_another(),
}
USES = [
    lambda xp, m: xp.sum(m),
    lambda xp, m: ~m,
    lambda xp, m: m[1:] == m[:-1],
    lambda xp, m: xp.roll(m, 1) & m,
    lambda xp, m: xp.astype(m[[0, 2]], xp.int32),
    lambda xp, m: xp.argsort(m, stable=True),
    lambda xp, m: xp.nonzero(m)[0],
    lambda xp, m: xp.cumulative_sum(m),
    lambda xp, m: xp.argmin(m[::-1]),
]


@pytest.mark.parametrize("source", SOURCES)
def test_any_byte_but_0_is_true(source, tmp_path):
    if source not in ("copied", "loaded") and not weft.current_device().has_host_memory:
        pytest.skip("the device has memory of its own")
    mask = SOURCES[source](tmp_path / "mask.npy")
    for use in USES[:2] if COMPILES_SLOWLY else USES:
        assert_same(use(weft, mask), use(np, BYTES != 0))
    assert mask.tobytes() == (BYTES != 0).tobytes()


@pytest.mark.parametrize("dtype", ["uint8"] if COMPILES_SLOWLY else ["uint8", "int8", "int64", "uint64"])
def test_any_integer_can_be_compared(dtype):
    values = [np.iinfo(dtype).min, 7, np.iinfo(dtype).max]
    x = weft.asarray(np.array(values, dtype))
    relations = [operator.lt, operator.ge, operator.eq, operator.ne]
    for relation in relations[:1] if COMPILES_SLOWLY else relations:
        for number in (256, -129, -1, 2**63, 2**64 - 1, 2**64, -(2**63) - 1, 10**400):
            assert relation(x, number).tolist() == [relation(value, number) for value in values]
            assert relation(number, x).tolist() == [relation(number, value) for value in values]


def test_random_integers_reach_the_ends_of_their_types():
    for low, high, dtype in [(0, 2**63, None), (-(2**63), 2**63, None), (0, 2**64, weft.uint64)]:
        draws = weft.Random(1).integers(low, high, 64, dtype=dtype).tolist()
        assert low <= min(draws) < low + (high - low) // 4 and high - (high - low) // 4 < max(draws) < high
    assert weft.Random(1).integers(2**64 - 1, 2**64, dtype=weft.uint64).item() == 2**64 - 1
    with pytest.raises(OverflowError, match="does not fit i64"):
        weft.Random(1).integers(0, 2**63 + 1)
    with pytest.raises(ValueError, match="empty"):
        weft.Random(1).integers(2**63, 5, dtype=weft.uint64)


@needs_float64
@pytest.mark.parametrize("start", [-(2**63) + 3000, 2**53 + 1, 2**70])
def test_a_range_is_counted_before_its_ends_are_rounded(start):
    values = weft.arange(start, start + 5500, 171.875)
    assert values.shape == (32,)
    assert values.tolist() == pytest.approx([start + 171.875 * i for i in range(32)], rel=1e-15)


@needs_float64
def test_a_clipped_value_is_within_its_bounds():
    x = np.array([0, 1, 200], np.uint8)
    for low, high in [(0.5, None), (None, 0.5), (1e30, None), (np.array([300]), None), (-1, 300), (1, 2.5)]:
        assert_same(weft.clip(weft.asarray(x), low, high), np.clip(x, low, high))
    with pytest.raises(OverflowError, match="300"):
        weft.clip(weft.asarray(x), 300, None)


def test_a_type_equals_its_other_spellings():
    for name in (np.float64, "float64", float, np.dtype("float64"), "f8", "=f8", "double"):
        assert weft.float64 == name and name == weft.float64 and weft.float32 != name
        assert not operator.ne(weft.float64, name)
    assert (weft.bool, weft.int64, weft.complex128, weft.bfloat16) == (bool, int, complex, "bfloat16")
    for name in (None, "no type", "(", 8, [], np.floating, np.dtype(np.float64).newbyteorder(), np.float64(1).item()):
        assert weft.float64 != name
