"""A kernel that read ahead of its inputs would differ from one that begins after them.

Sums in integers do not depend on their order. Unlike DeterministicForces, they leave a step in one launch.
"""

import molecules
import numpy as np
import openmm as mm
import pytest
from computations import DRIFT, custom
from solvated import solvated
from twins import langevin, motion, start

import fastnb


def boosted():
    molecules.force_of((sample := molecules.solution()).system, mm.PeriodicTorsionForce).setForceGroup(2)
    steps = ("e = energy", "t = energy2", "addUpdateContextState", "v = v + dt*f2/m*(1 + sin(t)/9)")
    return sample, custom(*steps, "v = v + dt*f0/m*(1 + sin(e)/99)", *DRIFT, e=0, t=0)


def transferred():
    sample, force = molecules.solution(), mm.ATMForce(0.2, 0.7, 0.05, 10, 0, 200, 20, 0.0625, 1)
    force.addForce(mm.XmlSerializer.clone(sample.force))
    sample.force.setForceGroup(1)
    for index in range(sample.system.getNumParticles()):
        force.addParticle(mm.Vec3(0.05, 0, 0) * (index < 3))
    sample.system.addForce(force)
    integrator = langevin()
    integrator.setIntegrationForceGroups({0})
    return sample, integrator


JOBS = {
    "explicit": lambda: (molecules.solution(), langevin()),
    "implicit": lambda: (solvated(), langevin()),
    "boosted": boosted,
    "transferred": transferred,
}


@pytest.mark.parametrize("job", JOBS)
def test_overlapping_launches_changes_no_bit(cuda, job, monkeypatch):
    runs = []
    for tuning in ("sums=0,early_launch=0", "sums=0,line_waves=0", "sums=0"):
        monkeypatch.setenv("FASTNB_TUNING", tuning)
        context = start(cuda, *JOBS[job]())
        mm.LocalEnergyMinimizer.minimize(context, maxIterations=40)
        context.getIntegrator().step(400)
        assert fastnb.explain(context).integrator.engine == "fastnb"
        runs.append(motion(context))
    assert np.isfinite(runs[0]).all()
    assert np.array_equal(runs[0], runs[1])
    assert np.array_equal(runs[0], runs[2])
