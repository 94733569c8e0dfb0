"""A barostat's trials go as with OpenMM's own kernel."""

import molecules
import numpy as np
import openmm as mm
import oracle
import pytest
import systems
from computations import custom
from harness import skip_before_openmm_8_6
from twins import Twins, assert_same_state, langevin, motion, start

import fastnb

Membrane = mm.MonteCarloMembraneBarostat
BAROSTATS = {
    "isotropic": lambda: mm.MonteCarloBarostat(1, 300, 2),
    "anisotropic": lambda: mm.MonteCarloAnisotropicBarostat(mm.Vec3(1, 100, 500), 300, True, True, True, 2),
    "membrane": lambda: Membrane(1, 50, 300, Membrane.XYIsotropic, Membrane.ZFree, 2),
    "flexible": lambda: mm.MonteCarloFlexibleBarostat(1, 300, 2),
    "flexible, by atom": lambda: mm.MonteCarloFlexibleBarostat(1, 300, 2, False),
}


def under(name):
    sample = molecules.solution()
    sample.set_box(systems.EDGE * np.array([[1, 0, 0], [1e-3, 1, 0], [1e-3, 1e-3, 1]]))
    barostat = BAROSTATS[name]()
    barostat.setRandomNumberSeed(11)
    sample.system.addForce(barostat)
    return sample, barostat


@pytest.mark.parametrize("name", BAROSTATS)
def test_trials_follow_stock(gpu, name, monkeypatch):
    """The barostats of a process share one generator, which each new Context seeds; so these run in turn."""
    monkeypatch.setenv("FASTNB_WHOLE_STEP", "stock-noise")
    sample, _ = under(name)
    sample.positions[:30] += [2 * systems.EDGE, 0, 0]  # which OpenMM wraps
    contexts, volumes = [], []
    for whole_step in (True, False):
        contexts.append(context := start(gpu, sample, langevin(), whole_step))
        assert fastnb.explain(context).forces[-1].engine == ("fastnb" if whole_step else "openmm")
        for _ in range(12):
            context.getIntegrator().step(2)
            volumes.append(np.linalg.det(oracle.box_of(context)))
    assert 1 < len(set(volumes)) < 12, "some trials are accepted, and some are not"
    assert_same_state(gpu, *contexts, slack=10)


def test_a_state_after_a_failed_trial_has_whole_energies(gpu):
    """Within a trial, the potential energy is measured from the first one, and there is no kinetic energy."""
    sample, barostat = under("isotropic")
    barostat.setFrequency(1)
    barostat.setDefaultPressure(1e7)
    context = start(gpu, sample, langevin())
    with pytest.raises(mm.OpenMMException, match="less than twice the nonbonded cutoff"):
        context.getIntegrator().step(500)
    stock = start(gpu, sample, langevin(), whole_step=False)
    for each in (context, stock):
        each.setPeriodicBoxVectors(*sample.system.getDefaultPeriodicBoxVectors())
        each.setPositions(sample.positions)
        each.setVelocitiesToTemperature(300, 1)
    own, expected = (each.getState(energy=True) for each in (context, stock))
    assert own.getPotentialEnergy() / expected.getPotentialEnergy() == pytest.approx(1, rel=1e-5)
    assert own.getKineticEnergy() / expected.getKineticEnergy() == pytest.approx(1, rel=1e-5)


def test_a_rejected_trial_leaves_every_bit(device):
    sample, barostat = under("isotropic")
    barostat.setFrequency(1)
    barostat.setDefaultPressure(1e7)
    sample.system.removeForce(sample.system.getNumForces() - 2)  # that removes the drift
    integrator = custom("addUpdateContextState")  # its seed replaces the barostat's
    context, rejections = start(device, sample, integrator), 0
    for _ in range(10):
        box, before = oracle.box_of(context), motion(context)
        integrator.step(1)
        if np.array_equal(box, oracle.box_of(context)):
            rejections += 1
            assert np.array_equal(before, motion(context))
    assert rejections > 0


def test_wrapped_molecules_keep_their_images(gpu):
    sample, barostat = under("isotropic")
    barostat.setFrequency(20)
    sample.positions[:30] += [5 * systems.EDGE, 0, 0]
    context = start(gpu, sample, langevin())
    context.setStepCount(49740)  # so that OpenMM gets to reorder
    for _ in range(30):
        before = motion(context)[0] / oracle.box_of(context)[0, 0]
        context.getIntegrator().step(10)
        assert np.abs(motion(context)[0] / oracle.box_of(context)[0, 0] - before).max() < 0.15


@pytest.mark.parametrize("name", ["isotropic", "membrane", "flexible"])
def test_the_pressure_equals_stocks(gpu, name):
    sample, barostat = under(name)
    twins = Twins(gpu, sample, langevin)
    before = motion(twins.own)
    own, stock = (
        oracle.plain(barostat.computeCurrentPressure(context) / mm.unit.bar * mm.unit.nanometer)
        for context in twins
    )
    np.testing.assert_allclose(own, stock, atol=10)
    np.testing.assert_allclose(motion(twins.own), before, atol=1e-6)


def test_the_stress_tensor_equals_stocks(gpu):
    skip_before_openmm_8_6("no barostat gives a stress tensor")
    sample, barostat = under("flexible")
    own, stock = (barostat.computeStressTensor(context, True) for context in Twins(gpu, sample, langevin))
    np.testing.assert_allclose(own._value, stock._value, atol=10)
