"""With array API dispatch on, scikit-learn and SciPy compute on Weft arrays and agree with what they give for NumPy."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import weft
from trials import COMPILES_SLOWLY

if COMPILES_SLOWLY:
    pytest.skip("the device would compile hundreds of kernels", allow_module_level=True)
sklearn = pytest.importorskip("sklearn", minversion="1.7")

from scipy.ndimage import uniform_filter  # noqa: E402
from scipy.signal import oaconvolve  # noqa: E402
from scipy.special import softmax  # noqa: E402
from sklearn.datasets import load_digits  # noqa: E402
from sklearn.decomposition import PCA  # noqa: E402
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis  # noqa: E402
from sklearn.linear_model import Ridge  # noqa: E402
from sklearn.mixture import GaussianMixture  # noqa: E402

pytestmark = pytest.mark.usefixtures("host_fallback_on_opencl")
EXAMPLE = Path(__file__).parents[3] / "examples/pca.py"


def components(solver):
    def fit(x, labels):
        model = PCA(5, svd_solver=solver, power_iteration_normalizer="QR", random_state=0)
        return model.fit_transform(x), model.components_, model.explained_variance_, model.get_precision()

    return fit


def ridge(x, labels):
    model = Ridge(alpha=100, solver="svd").fit(x, labels)
    return model.coef_, model.predict(x)


def discriminant(x, labels):
    model = LinearDiscriminantAnalysis().fit(x, labels)
    return model.coef_, model.predict_proba(x), model.predict(x)


USES = {
    **{f"PCA by {solver}": components(solver) for solver in ("full", "covariance_eigh", "randomized")},
    "Ridge": ridge,
    "LinearDiscriminantAnalysis": discriminant,
    "softmax": lambda x, labels: (softmax(x, axis=1), softmax(x / 16)),
}


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-3), ("float64", 1e-10)])
@pytest.mark.parametrize("name", USES)
def test_agrees_with_numpy(name, dtype, tolerance):
    if dtype == "float64" and not weft.current_device().has_float64:
        pytest.skip("the device has no float64")
    x, labels = load_digits(return_X_y=True)
    x = x.astype(dtype)
    with sklearn.config_context(array_api_dispatch=True):
        results = USES[name](weft.asarray(x), weft.asarray(labels))
    for got, wanted in zip(results, USES[name](x, labels), strict=True):
        assert isinstance(got, weft.Array)
        assert (got.device, got.dtype.name, got.shape) == (weft.current_device(), wanted.dtype.name, wanted.shape)
        np.testing.assert_allclose(np.asarray(got), wanted, rtol=0, atol=tolerance * np.abs(wanted).max())


def test_code_that_writes_through_views_is_right():
    assert float(weft.sum(oaconvolve(weft.ones(20), weft.ones(3)))) == pytest.approx(60, rel=1e-5)
    x = np.random.default_rng(0).normal(size=(50, 3)).astype(np.float32)
    model = GaussianMixture(2, reg_covar=1, init_params="random", random_state=0)
    wanted = sklearn.clone(model).fit(x).covariances_
    with sklearn.config_context(array_api_dispatch=True):
        np.testing.assert_allclose(np.asarray(model.fit(weft.asarray(x)).covariances_), wanted, atol=1e-3)


def test_an_output_that_cannot_be_reached_is_an_error():
    if not weft.current_device().has_host_memory:
        pytest.skip("SciPy filters only on the host")
    with pytest.raises((ValueError, RuntimeError), match=r"read-only|writeable"):
        uniform_filter(weft.arange(5.0), 3, output=weft.zeros(5))


def test_the_example_finds_the_spectrum_of_the_digits():
    file = Path(os.environ.get("WEFT_TEST_DATA", "")) / "digits.npy"
    if not file.exists():
        pytest.skip("WEFT_TEST_DATA names no folder with digits.npy")
    environment = os.environ | ({"WEFT_FALLBACK": "allow"} if weft.current_device().backend == "opencl" else {})
    output = subprocess.check_output([sys.executable, EXAMPLE, file, "-k", "4"], env=environment, text=True)
    printed = dict(line.split(": ", 1) for line in output.splitlines())
    spectrum = np.linalg.eigvalsh(np.cov(np.load(file).T, bias=True))[::-1]
    shares = [float(share) for share in printed["variance explained"].split()]
    assert printed["backend"] == weft.current_device().backend
    assert shares == pytest.approx(spectrum[:4] / spectrum.sum(), abs=1e-4)
    assert float(printed["root mean square error"]) == pytest.approx(np.sqrt(spectrum[4:].sum() / 64), abs=1e-3)
