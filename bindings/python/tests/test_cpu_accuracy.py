"""The CPU's functions against NumPy's validation sets, and its own f64 functions against long double."""

import csv
from pathlib import Path

import numpy as np
import pytest
import weft

if weft.current_device().backend != "cpu":
    pytest.skip("other backends have the bounds of their drivers", allow_module_level=True)

SETS = Path(np.__file__).parent / "_core/tests/data"
# With the largest argument to try.
OWN = {"exp": 750, "sinh": 712, "asin": 1, "atanh": 1, "acosh": 1e200, "sin": 1e8, "cos": 1e8, "tan": 1e8}
OTHERS = ["acos", "asinh", "atan", "cbrt", "cosh", "expm1", "log", "log10", "log1p", "log2", "tanh"]
needs_fma = pytest.mark.skipif(weft.current_device().driver == "baseline", reason="the loops are the C library's")


def numpy_name(name):
    return f"arc{name[1:]}" if name.startswith("a") else name


def computed(name, values):
    return np.array(getattr(weft, name)(weft.asarray(values)))


@needs_fma
@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("name", [*OWN, *OTHERS])
def test_numpys_validation_set(name, bits):
    file = SETS / f"umath-validation-set-{numpy_name(name)}.csv"
    if not file.exists():
        pytest.skip("NumPy was installed without its tests")
    rows = [row for row in csv.reader(file.read_text().splitlines()) if row and row[0] == f"np.float{bits}"]
    inputs, wanted = (np.array([int(row[i], 16) for row in rows], f"uint{bits}").view(f"float{bits}") for i in (1, 2))
    got = computed(name, inputs)
    assert rows
    np.testing.assert_array_equal(np.isnan(got), np.isnan(wanted))
    numbers = ~np.isnan(wanted)
    np.testing.assert_array_max_ulp(got[numbers], wanted[numbers], max(int(row[3]) for row in rows))


def arguments(largest):
    """Of every size, with the neighbours of multiples of pi/2 and of the points where a method changes."""
    random = np.random.default_rng(0)
    spread = random.uniform(-1, 1, 100_000)
    quarters = np.rint(2 ** random.uniform(0, 26, 20_000)) * np.arccos(np.longdouble(0))
    edges = np.array([0.5, 1, 708, 2**24])[:, None] * (1 + np.arange(-8, 9) * 2.0**-53)
    small = spread * 2 ** random.uniform(-60, 5, spread.size)
    values = np.concatenate(
        [spread, spread * largest, small, 1 + small, quarters.astype(float), edges.ravel(), [5e-324]]
    )
    return random.permutation(values[np.abs(values) <= largest])


@needs_fma
@pytest.mark.parametrize("name", OWN)
def test_own_functions_are_within_one_and_a_half_ulps(name):
    values = arguments(OWN[name])
    with np.errstate(all="ignore"):
        exact = getattr(np, numpy_name(name))(values.astype(np.longdouble))
        rounded, got = exact.astype(float), computed(name, values)
        errors = np.where(got == rounded, 0, np.abs(got - exact) / np.spacing(np.abs(rounded)))
    np.testing.assert_array_equal(np.isnan(got), np.isnan(exact))
    assert np.nanmax(errors) < 1.5


@pytest.mark.parametrize("name", OWN)
def test_a_result_depends_neither_on_its_neighbours_nor_on_fusion(name):
    values = np.random.default_rng(0).uniform(-1, 1, 1000)
    mixed = np.repeat(values, 3)
    mixed[1::3] = np.resize([1e300, np.nan, -np.inf, 709.5, -0.0], values.size)
    alone = computed(name, mixed)
    assert alone[::3].tobytes() == computed(name, values).tobytes()
    np.testing.assert_array_equal(np.array(getattr(weft, name)(weft.asarray(mixed * 0.5) * 2) / 2), alone / 2)
