"""The interpreter may end while a daemon thread is inside the BLAS or LAPACK."""

import subprocess
import sys

import pytest
import weft

if weft.current_device().backend != "cpu":
    pytest.skip("only the CPU calls the host's libraries", allow_module_level=True)

PROGRAM = """
import threading, time, weft
a, begun = weft.eye(1400) + 0.5, threading.Event()
def work():
    while True:
        weft.eval({})
        begun.set()
threading.Thread(target=work, daemon=True).start()
begun.wait()
time.sleep({})
"""


@pytest.mark.parametrize("delay", [0.02, 0.1])
@pytest.mark.parametrize("call", ["a @ a", "weft.linalg.inv(a)"])
def test_the_process_ends_quietly(call, delay):
    ended = subprocess.run([sys.executable, "-c", PROGRAM.format(call, delay)], capture_output=True, timeout=300)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")
