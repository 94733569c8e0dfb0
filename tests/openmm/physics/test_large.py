"""Sizes at which an index could overflow, and enough Contexts for a leak to show."""

import gc
import os
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import Run, Target, assert_close
from oracle import Result
from systems import CUBE, EDGE, HYDROGEN, OXYGEN, particles, water

import fastnb
from fastnb import FastNonbondedForce as Fast

pytestmark = pytest.mark.large

TILES = 20  # along each axis: 5.2 million atoms


def test_five_million_atoms(gpu: Target) -> None:
    """Copies of a small box, on copies of its mesh, feel its forces."""
    tile = Run(Target("Reference"), water(), mesh=Fast.BSpline)
    alpha, *mesh = tile.force.getPMEParametersInContext(tile.context)
    copies = TILES**3

    shifts = np.indices((TILES,) * 3).reshape(3, -1).T * EDGE
    positions = (shifts[:, None] + tile.positions).reshape(-1, 3)
    sample = particles(mm.NonbondedForce.PME, [OXYGEN, HYDROGEN, HYDROGEN] * (len(positions) // 3), positions)
    sample.set_box(TILES * EDGE * CUBE)
    force = sample.force
    for oxygen in range(0, len(positions), 3):
        for first, second in ((oxygen, oxygen + 1), (oxygen, oxygen + 2), (oxygen + 1, oxygen + 2)):
            force.addException(first, second, 0.0, 1.0, 0.0)
    fastnb.accelerate(sample.system)

    # Single precision resolves 4e-6 nm at the far corner.
    for method, truth, tolerance in (
        (Fast.Prolate, oracle.converged, 3e-3),
        (Fast.BSpline, oracle.stock, 3e-4),
    ):
        one = truth(tile.context)
        expected = Result(one.energy * copies, np.tile(one.forces, (copies, 1)))
        Fast.cast(force).setMeshMethod(method)
        if method == Fast.BSpline:
            force.setPMEParameters(alpha, *(TILES * size for size in mesh))
        context = gpu.context(sample.system)
        context.setPositions(positions)
        assert_close(oracle.evaluate(context), expected, tolerance)
        assert fastnb.describe(context)[0].engine == "fastnb"
        del context


def test_mesh_of_530_cubed(gpu: Target) -> None:
    sample = water()
    sample.force.setPMEParameters(3.285, 530, 530, 530)
    run = Run(gpu, sample)
    assert run.description.mesh is not None
    assert min(run.description.mesh.size) >= 530
    sample.force.setPMEParameters(3.285, 96, 96, 96)  # converged already
    assert_close(run.evaluate(), oracle.evaluate_like(run.context, sample.system), gpu.tolerance)


def megabytes_in_use() -> tuple[float, float]:
    """By this process, on the host and on NVIDIA devices. A CPU device counts as host."""
    gc.collect()
    host = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6
    if not shutil.which("nvidia-smi"):
        return host, 0
    query = ["nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,noheader,nounits"]
    rows = [line.split(",") for line in subprocess.check_output(query, text=True).splitlines()]
    used = [float(megabytes) for process, megabytes in rows if int(process) == os.getpid()]
    assert used, "nvidia-smi does not list this process"
    return host, sum(used)


def test_contexts_leave_memory_level(gpu: Target) -> None:
    """Takes two minutes. It needs a real GPU: PoCL itself leaks with each Context, stock's too."""
    sample = water(side=9)
    sample.force.setPMEParameters(3.285, 243, 100, 81)  # so that a leak of OpenMM's FFT shows too
    witness = Run(gpu, sample)  # keeps the process on the device
    witness.evaluate()
    levels = []
    for count in (5, 200):
        for _ in range(count):
            run = Run(gpu, sample)
            run.evaluate()
            del run
        levels.append(megabytes_in_use())
    host, device = np.subtract(levels[1], levels[0])
    print(f"MB on the host and the device, before and after: {levels}")
    assert host < 20
    assert device < 10
