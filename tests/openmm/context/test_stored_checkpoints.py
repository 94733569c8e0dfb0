"""Checkpoints of earlier runs load, and the runs go on as they did then.

Both are of OpenCL in mixed precision, with OpenMM 8.6. Stock wrote one, and fastnb 0.1 the other, with its
generator. data/checkpoint-runs.json has every 40th atom as saved, and three steps later.
"""

import json
import lzma
import struct
from pathlib import Path

import numpy as np
import openmm as mm
import pytest
from harness import Target, skip_before_openmm_8_6
from systems import CUBE, EDGE, water
from twins import langevin, motion, start

import fastnb

DATA = Path(__file__).parents[1] / "data"
RUNS = json.loads((DATA / "checkpoint-runs.json").read_text())


def end_of_noise(checkpoint: bytes) -> int:
    """After the box come a place in OpenMM's buffer of random numbers, its size, and the buffer."""
    box = (EDGE * CUBE).tobytes()
    place = checkpoint.index(box) + len(box)
    _, size = struct.unpack_from("ii", checkpoint, place)
    return place + 8 + 16 * size


def for_this_device(stored: bytes, local: bytes) -> bytes:
    """The seeds from which OpenMM refills that buffer follow it, and their number depends on the device. The
    recorded steps need no refill."""
    return stored[: end_of_noise(stored)] + local[end_of_noise(local) :]


def assert_as_recorded(context: mm.Context, record: dict) -> None:
    """Other noise would change a velocity by about 0.1 nm/ps."""
    positions, velocities = motion(context)
    assert context.getStepCount() == record["step"]
    np.testing.assert_allclose(positions[::40], record["positions"], rtol=0, atol=1e-5)
    np.testing.assert_allclose(velocities[::40], record["velocities"], rtol=0, atol=2e-3)


@pytest.mark.parametrize(
    ("writer", "whole_step", "run"),
    [
        ("fastnb-0.1", "1", "with noise"),
        ("openmm", "0", "with noise"),
        ("openmm", "stock-noise", "with noise"),
        # After a move from one generator to the other, the noise is new.
        ("fastnb-0.1", "0", "without friction"),
        ("openmm", "1", "without friction"),
    ],
)
def test_a_run_goes_on(
    opencl: Target, writer: str, whole_step: str, run: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    skip_before_openmm_8_6("these checkpoints may not load on stock either")
    sample, integrator = water(mm.NonbondedForce.CutoffPeriodic), langevin(seed=9)
    local = opencl.context(sample.system, langevin()).createCheckpoint()
    monkeypatch.setenv("FASTNB_WHOLE_STEP", whole_step)
    context = start(opencl, sample, integrator)
    stored = lzma.decompress((DATA / f"checkpoint-{writer}.chk.xz").read_bytes())
    context.loadCheckpoint(for_this_device(stored, local))
    assert_as_recorded(context, RUNS[writer]["saved"])

    if run == "without friction":
        integrator.setFriction(0)
    integrator.step(3)
    assert_as_recorded(context, RUNS[writer][run])
    explanation = fastnb.explain(context)
    assert explanation.forces[0].engine == "fastnb"
    assert explanation.integrator.engine == ("openmm" if whole_step == "0" else "fastnb")
