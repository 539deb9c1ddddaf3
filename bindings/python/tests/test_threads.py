"""Arrays under several Python threads."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import weft
from trials import COMPILES_SLOWLY


@pytest.fixture
def switch_interval():
    earlier = sys.getswitchinterval()
    yield sys.setswitchinterval
    sys.setswitchinterval(earlier)


def together(*functions):
    with ThreadPoolExecutor(len(functions)) as pool:
        return [future.result() for future in [pool.submit(function) for function in functions]]


def add_in_place(x):
    x += 1


@pytest.mark.parametrize("work", [lambda x: weft.eval(x + 1), lambda x: float(weft.sum(x)), add_in_place])
def test_other_threads_run_while_weft_works(work, switch_interval):
    # The interpreter then never takes the GIL away, so the other thread only runs if a call gives it up.
    switch_interval(1000)
    x = weft.asarray(np.ones(1 << 20, np.float32))
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    other.start()
    go.set()
    for _ in range(5000):
        work(x)
        if ran.is_set():
            break
    assert ran.is_set()
    other.join()


def test_readers_see_whole_assignments(switch_interval):
    switch_interval(1e-5)
    rounds = 10 if COMPILES_SLOWLY else 150
    x = weft.asarray(np.zeros(50_000, np.int32))

    def write():
        for _ in range(rounds):
            add_in_place(x)

    def read(view):
        for _ in range(rounds):
            values = np.asarray(view(x))
            assert values.min() == values.max()
            assert x.shape == (50_000,)

    together(write, write, lambda: read(lambda a: a), lambda: read(lambda a: a[::2]), lambda: read(lambda a: a * 2))
    assert np.all(np.asarray(x) == 2 * rounds)


def test_threads_read_one_unevaluated_array():
    lazy = weft.arange(10_000) * 3
    for values in together(*[lambda: np.asarray(lazy)] * 8):
        np.testing.assert_array_equal(values, np.arange(10_000) * 3)


def test_a_device_override_belongs_to_its_thread():
    default = weft.current_device()
    with weft.using(weft.Device(str(default), new_queue=True)) as queue:
        assert weft.zeros(1).device == queue != default
        assert together(weft.current_device) == [default]
    assert weft.zeros(1).device == default
