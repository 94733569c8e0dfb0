"""The summary at the end of `run`."""

import re
from pathlib import Path

import pytest
from harness import REFERENCE, Target
from test_cli_run import RUN, charmm_script, python

from fastnb._cli import stopwatch
from fastnb._cli.stopwatch import COMPILING, MINIMIZING, PHASES, REST, SET_UP, STEPPING, Stopwatch


def summary_of(folder: Path, body: str, *options: str, target: Target = REFERENCE) -> str:
    done = python(*RUN, *options, charmm_script(folder, body, target))
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("fastnb's summary: ") <= 1
    return done.stderr.partition("fastnb's summary: ")[2]


def seconds_in(summary: str) -> dict[str, float]:
    return {phase: float(re.findall(rf"{phase} ([\d.]+)", summary)[0]) for phase in PHASES}


def test_each_moment_counts_once(monkeypatch: pytest.MonkeyPatch) -> None:
    now, compiled = [0.0], [0.0]
    monkeypatch.setattr(stopwatch, "perf_counter", lambda: now[0])
    watch = Stopwatch(0, lambda: compiled[0])
    for active, seconds, compiling in [
        ([], 3, 1),
        ([MINIMIZING, STEPPING], 5, 0),
        ([STEPPING], 9, 2),
        ([], 11, 0),
    ]:
        watch.active[:] = active
        now[0] += seconds
        compiled[0] += compiling
        watch.catch_up()
        watch.otherwise = REST
    assert watch.seconds == {SET_UP: 2, COMPILING: 3, MINIMIZING: 5, STEPPING: 7, REST: 11}


PROTOCOL = """
import time
time.sleep(0.5)
context = start()
class Slow(mm.MinimizationReporter):
    def report(self, iteration, *_):
        time.sleep(0.5 * (iteration == 0))
        return True
mm.LocalEnergyMinimizer.minimize(context, 10, 1, Slow())
context.getIntegrator().step(3)
context.getIntegrator().setStepSize(0.0005)
context.getIntegrator().step(4)
context.getState(energy=True)
del context
time.sleep(0.5)
"""


def test_says_where_the_time_went(tmp_path: Path) -> None:
    summary = summary_of(tmp_path, PROTOCOL)
    assert summary.startswith("5e-06 ns in 7 steps")
    seconds, wall = seconds_in(summary), float(re.findall(r"([\d.]+) s of wall time", summary)[0])
    assert min(seconds[SET_UP], seconds[MINIMIZING], seconds[REST]) >= 0.5
    assert seconds[COMPILING] == 0
    assert sum(seconds.values()) == pytest.approx(wall, abs=0.3)
    assert float(re.findall(r"(\S+) overall", summary)[0]) == pytest.approx(5e-6 * 86400 / wall, rel=0.05)
    assert "costly: NonbondedForce (fastnb is no faster on the Reference platform)" in summary
    assert "To gain more: use the CUDA or the OpenCL platform" in summary
    assert "cheap: CustomExternalForce" in summary


def test_counts_the_time_for_fastnbs_kernels(tmp_path: Path, gpu: Target) -> None:
    body = """
from fastnb._cli.summary import _compile_seconds
assert _compile_seconds() == 0
context = start()
context.getIntegrator().step(2)
show()
seconds = _compile_seconds()
assert seconds > 0
open(sys.argv[0] + ".txt", "w").write(str(seconds))
"""
    summary = summary_of(tmp_path, body, "--always", target=gpu)
    expected = float((tmp_path / "script.py.txt").read_text())
    assert seconds_in(summary)[COMPILING] == pytest.approx(expected, abs=0.06)
    assert "costly" not in summary


ON_REFERENCE = 'mm.Platform.getPlatform("Reference")'


@pytest.mark.parametrize(
    ("body", "start"),
    [
        (
            f"""
import fastnb
replicas = fastnb.Replicas(system, mm.VerletIntegrator(0.001), 3, {ON_REFERENCE})
for context in replicas:
    context.setPositions(sample.positions)
replicas.step(2)
""",
            "6e-06 ns in 6 steps",
        ),
        (
            f"""
context = mm.Context(system, mm.VariableVerletIntegrator(1e-5), {ON_REFERENCE})
context.setPositions(sample.positions)
context.getIntegrator().stepTo(0.0001)
""",
            "steps of varying size",
        ),
        (
            """
import os
context = start()
context.getIntegrator().step(1)
if not os.fork():
    import atexit
    atexit._run_exitfuncs()
    os._exit(0)
os.wait()
""",
            "1e-06 ns in 1 step",
        ),
    ],
    ids=["replicas", "variable", "fork"],
)
def test_other_ways_to_step(tmp_path: Path, body: str, start: str) -> None:
    assert summary_of(tmp_path, body).startswith(start)


def test_is_left_out(tmp_path: Path) -> None:
    body = "context = start()\ncontext.getIntegrator().step(1)\n"
    assert not summary_of(tmp_path, body, "--no-summary")
    failed = python(*RUN, charmm_script(tmp_path, body + "raise OSError('its own')"))
    assert failed.stderr.endswith("OSError: its own\n")
