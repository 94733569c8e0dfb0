"""A run that blows up looks as on stock: the energy is NaN, and a step raises only when stock's would."""

import molecules
import numpy as np
import openmm as mm
import pytest
from computations import DRIFT, KICK, custom
from openmm import unit
from oracle import plain
from twins import langevin, motion, start, verlet

import fastnb

CUTOFF = mm.NonbondedForce.CutoffPeriodic


def energy(context):
    return plain(context.getState(energy=True).getPotentialEnergy())


def assert_ran_here(context):
    explanation = fastnb.explain(context)
    assert {explanation.forces[0].engine, explanation.integrator.engine} == {"fastnb"}


def spoil_one_velocity(context):
    velocities = motion(context)[1]
    velocities[5] = np.nan
    context.setVelocities(velocities)


@pytest.mark.parametrize("whole_step", [False, True])
def test_the_energy_is_nan_until_the_state_is_set_again(gpu, whole_step):
    context = start(gpu, molecules.solution(), langevin(), whole_step)
    context.getIntegrator().step(3)
    state, expected = context.getState(positions=True, velocities=True), energy(context)
    spoil_one_velocity(context)
    context.getIntegrator().step(70)
    assert np.isnan(energy(context))
    forces = plain(context.getState(forces=True).getForces(asNumpy=True))
    assert np.median(np.abs(forces)) > 1e8
    context.setState(state)
    assert energy(context) == pytest.approx(expected, rel=1e-5)
    context.getIntegrator().step(300)
    assert np.isfinite(energy(context))
    assert fastnb.explain(context).forces[0].engine == "fastnb"


def test_a_derivative_is_nan_too(gpu):
    sample = molecules.solution(CUTOFF)
    pairs = mm.CustomNonbondedForce("scale*exp(-r/0.1)")
    pairs.setNonbondedMethod(pairs.CutoffPeriodic)
    pairs.setCutoffDistance(sample.force.getCutoffDistance())
    pairs.addGlobalParameter("scale", 1)
    pairs.addEnergyParameterDerivative("scale")
    for _ in sample.positions:
        pairs.addParticle([])
    sample.system.addForce(pairs)
    context = start(gpu, sample, verlet())
    assert fastnb.explain(context).forces[-1].engine == "fastnb"
    sample.positions[7, 0] = np.inf
    context.setPositions(sample.positions)
    assert np.isnan(context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()["scale"])


def test_without_a_cutoff_no_step_raises(gpu):
    context = start(gpu, molecules.solution(mm.NonbondedForce.NoCutoff), langevin())
    spoil_one_velocity(context)
    context.getIntegrator().step(300)
    assert np.isnan(energy(context))
    assert_ran_here(context)


def test_hybrid_monte_carlo_rejects_a_trial_that_blew_up(gpu):
    integrator = custom(
        *("v = sqrt(2.5/m)*gaussian", "old = x", "before = energy"),
        *4 * (*KICK, *DRIFT, *DRIFT, *KICK),
        *("after = energy", "if step(exp((before - after)/2.5) - uniform) != 1", "x = old", "endBlock"),
        per_dof=("x1", "old"),
        before=0,
        after=0,
    )
    integrator.setStepSize(0.05)
    context = start(gpu, molecules.solution(), integrator)
    expected = energy(context)
    integrator.step(20)
    assert np.isnan(integrator.getGlobalVariableByName("after"))
    assert energy(context) == pytest.approx(expected, rel=1e-5)
    assert_ran_here(context)


def test_the_forces_are_right_after_a_trial_whose_energy_was_nan(gpu):
    integrator = custom(
        *("old = x", "kept = f", "x = x/scale", "after = energy", "x = old", "kept = f"),
        per_dof=("old", "kept"),
        after=0,
        scale=1,
    )
    context = start(gpu, molecules.solution(), integrator)
    integrator.step(2)
    expected = np.array(integrator.getPerDofVariableByName("kept"))
    integrator.setGlobalVariableByName("scale", 0)
    integrator.step(1)
    assert np.isnan(integrator.getGlobalVariableByName("after"))
    np.testing.assert_allclose(integrator.getPerDofVariableByName("kept"), expected, atol=0.5)
    assert_ran_here(context)


def test_openmmtools_restarts_a_move(gpu):
    tools = pytest.importorskip("openmmtools")

    class Move(tools.mcmc.LangevinDynamicsMove):
        attempts = 0

        def _before_integration(self, context, _):
            assert_ran_here(context)
            self.attempts += 1
            if self.attempts == 1:
                spoil_one_velocity(context)

    fastnb.enable(always=True)
    sample = molecules.solution()
    box = sample.system.getDefaultPeriodicBoxVectors()
    state = tools.states.SamplerState(sample.positions * unit.nanometer, box_vectors=box)
    move = Move(n_steps=10, reassign_velocities=True, n_restart_attempts=2)
    cache = tools.cache.ContextCache(mm.Platform.getPlatform(gpu.platform), gpu.properties)
    move.apply(tools.states.ThermodynamicState(sample.system, 300 * unit.kelvin), state, context_cache=cache)
    assert move.attempts == 2
    assert not state.has_nan()


@pytest.mark.parametrize("atom", [1, 653], ids=["triangle", "star"])
@pytest.mark.parametrize("stars", ["small", "large"])
def test_constraints_that_cannot_be_met_give_nan(gpu, atom, stars):
    """The atom flies off at a right angle to its bond, further than a push along it can make good."""
    sample = molecules.solution()
    context = start(gpu, molecules.with_large_stars(sample) if stars == "large" else sample, verlet())
    positions, velocities = motion(context)
    across = np.cross(positions[atom] - positions[0 if atom == 1 else 648], [0.3, 0.5, 0.8])
    velocities[atom] = 400 * across / np.linalg.norm(across)
    context.setVelocities(velocities)
    context.getIntegrator().step(1)
    assert np.isnan(motion(context)[0][atom]).all()
    assert np.isnan(energy(context))
    assert_ran_here(context)
