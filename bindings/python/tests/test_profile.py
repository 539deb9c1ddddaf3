"""weft.explain tells the plan without running it, and a profile tells what ran and which line caused it."""

import itertools
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
import weft


def explained(capsys, *arrays):
    weft.explain(*arrays)
    return capsys.readouterr().out


def test_explain_gives_the_kernels_that_then_run(capsys):
    u = weft.asarray(np.ones((300, 200), np.float32))
    raised = weft.exp(u)
    steps = raised[1:] - raised[:-1]
    before = weft.stats()["launches"]
    text = explained(capsys, {"steps": steps})
    assert weft.stats()["launches"] == before
    first, second = text.split("kernel 2: ")
    assert "exp f32" in first and "read at several offsets" in first
    assert "moves 240000 bytes in and 240000 out" in first
    assert second.startswith("sub f32") and "f32(299, 200): it was asked for" in second
    weft.eval([{"steps": (steps,)}])
    assert weft.stats()["launches"] == before + 2
    assert explained(capsys, steps, u[1:]) == "nothing is left to compute\n"


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (lambda x: x / weft.sum(x), "it is broadcast"),
        (lambda x: weft.roll(x + 1, 1, axis=0), "a gather or a roll reads it"),
        (lambda x: weft.reshape((x + 1).T, (3, -1)) * 2, "strides cannot express"),
        (lambda x: x[weft.arange(3)][0] + 1, "all of its indices must be checked"),
    ],
)
def test_explain_gives_the_reason_for_a_cut(capsys, formula, reason):
    assert reason in explained(capsys, formula(weft.asarray(np.ones((301, 300), np.float32))))


def test_eval_refuses_what_is_no_array():
    circle = []
    circle.append(circle)
    with pytest.raises(TypeError, match="not str"):
        weft.eval({"a": [weft.ones(1), "b"]})
    with pytest.raises(RecursionError):
        weft.eval(circle)


def test_a_profile_has_each_piece_of_work_with_its_line(tmp_path):
    values = np.ones(1000, np.float32)
    weft.eval(weft.asarray(values) + 1)
    line = sys._getframe().f_lineno
    with weft.profile() as profile:
        x = weft.asarray(values)
        for _ in range(3):
            weft.eval(x + 1)
        with weft.profile() as inner:
            x.tolist()
    weft.eval(x + 1)
    place = f"{os.path.basename(__file__)}:"
    rows = {re.split(r"\s\s+", row)[-1]: row for row in str(profile).splitlines()[1:-1]}
    assert rows.keys() == {"from the host", "add f32, over (1000,)", "to the host"}
    assert re.search(rf" 3 +0\.024 +\d+%  kernel .* {place}{line + 4} ", rows["add f32, over (1000,)"])
    assert f"{place}{line + 2} " in rows["from the host"]
    assert len(str(inner).splitlines()) == 3 and f"{place}{line + 6} " in str(inner)
    profile.save_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [(event["cat"], event["args"]["bytes"]) for event in events] == [
        ("transfer", 4000),
        *[("kernel", 8000)] * 3,
        ("transfer", 4000),
    ]
    assert all(a["ts"] + a["dur"] <= b["ts"] + 0.001 for a, b in itertools.pairwise(events))


@pytest.mark.skipif(weft.current_device().backend != "opencl", reason="it needs a backend that compiles and declines")
@pytest.mark.usefixtures("host_fallback_on_opencl")
def test_compiles_and_fallbacks_are_told_apart():
    x = weft.asarray(np.eye(3, dtype=np.float32))
    with weft.profile() as profile:
        weft.eval(weft.linalg.cholesky(x) + 1)
    assert re.search(r"fallback .* cholesky", str(profile)) and re.search(r"compile .*add f32", str(profile))


def test_the_setting_reports_at_exit(tmp_path):
    def run(setting):
        script = tmp_path / 'a "quoted" name.py'
        script.write_text("import weft\nweft.eval(weft.arange(5) + 1)\n")
        environment = os.environ | {"WEFT_PROFILE": setting}
        return subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True).stderr

    assert 'a "quoted" name.py:2' in run(str(tmp_path / "trace.json"))
    (event,) = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert event["args"]["source"] == 'a "quoted" name.py:2'
    assert "cannot write the trace" in run(str(tmp_path / "absent/trace.json"))
    assert "expected on, off, or the path" in run("onn")
    assert run("off") == ""


def test_a_trace_that_cannot_be_written_leaves_the_earlier_one(tmp_path):
    trace = tmp_path / "trace.json"
    trace.write_text("earlier")
    script = "import resource, weft; weft.eval(weft.arange(5) + 1); resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))"
    environment = os.environ | {"WEFT_PROFILE": str(trace)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "cannot write the trace" in done.stderr
    assert trace.read_text() == "earlier"
