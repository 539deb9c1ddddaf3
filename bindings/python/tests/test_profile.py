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
        (lambda x: x[weft.asarray([0, 1, -1])][0] + 1, "all of its indices must be checked"),
    ],
)
def test_explain_gives_the_reason_for_a_cut(capsys, formula, reason):
    assert reason in explained(capsys, formula(weft.asarray(np.ones((301, 300), np.float32))))


def test_explain_takes_arrays_that_turn_out_to_be_equal(capsys):
    a = weft.asarray([[1.0, 2, 3], [4, 5, 6]])
    p, q = (weft.cumulative_sum(a + 1, axis=1) for _ in range(2))
    weft.explain(p, q, p + q)
    assert "a scan" in capsys.readouterr().out
    assert (p + q).tolist() == [[4, 10, 18], [10, 22, 36]]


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
        weft.eval(weft.linalg.eigvalsh(x) + 1)
    assert re.search(r"fallback .* eigvalsh", str(profile)) and re.search(r"compile .*add f32", str(profile))


@pytest.mark.usefixtures("optimised")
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


@pytest.mark.usefixtures("optimised")
def test_a_trace_that_cannot_be_written_leaves_the_earlier_one(tmp_path):
    trace = tmp_path / "trace.json"
    trace.write_text("earlier")
    script = "import resource, weft; weft.eval(weft.arange(5) + 1); resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))"
    environment = os.environ | {"WEFT_PROFILE": str(trace)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "cannot write the trace" in done.stderr
    assert trace.read_text() == "earlier"


def assign_apart(x):
    x[5] = x[4] * 2


def assign_across(x):
    x[5, 1:] = x[5, :-1] * 2


def assign_interior(x):
    x[1:-1] = x[2:] + x[:-2]


def assign_while_held(x):
    old = weft.asarray(x, copy=True)
    x[5] = 0
    return old


def assign_while_read(x):
    element = x[5, 5]
    x[5] = 0
    return element


@pytest.mark.parametrize(
    ("change", "phrases"),
    [
        (assign_apart, ["in place of"]),
        (assign_across, ["assigned to elements that it reads at other offsets", "in place of"]),
        (assign_interior, ["in a new buffer: the new values read the old ones"]),
        (assign_while_held, ["a copy", "in a new buffer: the program still holds the old values"]),
        (assign_while_read, ["in place of"]),
    ],
)
def test_explain_tells_how_an_assignment_gets_its_memory(capsys, change, phrases):
    x = weft.asarray(np.ones((301, 300), np.float32))
    before = weft.stats()["launches"]
    held = change(x)
    text = explained(capsys, x)
    assert weft.stats()["launches"] == before
    assert all(phrase in text for phrase in phrases), text
    assert held is None or float(weft.min(held)) == 1


def test_explain_lists_calls_between_kernels(capsys):
    x = weft.asarray(np.ones((301, 300), np.float32))
    text = explained(capsys, weft.sort(x * 2) + 1)
    assert re.findall(r"^\w+ \d: .*", text, re.MULTILINE) == [
        "kernel 1: mul f32",
        "call 2: a sort",
        "kernel 3: add f32",
    ]
    assert "a call reads it" in text


def test_work_that_each_round_repeats_on_unchanged_arrays_is_done_once(capsys):
    keys, total = weft.asarray(np.arange(5000.0, 0, -1, dtype=np.float32)), 0
    for round_number in range(5):
        total = total + weft.sort(keys * 2) * round_number
    assert explained(capsys, total).count("a sort") == 1
    assert np.array_equal(np.asarray(total), np.arange(1, 5001) * 20)
