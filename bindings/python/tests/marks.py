"""Marks that several test modules share."""

import os

import pytest
from trials import COMPILES_SLOWLY

# Setting WEFT_TEST_FRACTION, to any value, runs these where compiling is slow too.
many_kernels = pytest.mark.skipif(
    COMPILES_SLOWLY and "WEFT_TEST_FRACTION" not in os.environ, reason="compiling is slow"
)
