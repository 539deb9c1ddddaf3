import os
from pathlib import Path

import numpy as np
import pytest
import weft

# SciPy reads this when it is first imported.
os.environ["SCIPY_ARRAY_API"] = "1"


@pytest.fixture(scope="module")
def host_fallback_on_opencl():
    """OpenCL leaves eigenvalues and most SVDs to the host, so tests of them run on a queue that may use the host."""
    if weft.current_device().backend != "opencl":
        yield
        return
    weft.configure("runtime", "fallback", "allow")
    device = weft.Device("opencl", new_queue=True)
    weft.configure("runtime", "fallback", None)
    with weft.using(device):
        yield


@pytest.fixture(scope="session")
def cat():
    path = Path(os.environ.get("WEFT_TEST_DATA", "")) / "cat.npy"
    if not path.exists():
        pytest.skip("WEFT_TEST_DATA does not name a folder with cat.npy")
    return np.load(path)
