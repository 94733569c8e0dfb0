"""Steps are queued, and whatever reads or changes the Context must first see them done.

One Context is stepped in whole calls. Its twin is asked for a State after each step, so it never queues one.
"""

import molecules
import numpy as np
import openmm as mm
import pytest
from computations import DRIFT, KICK, custom
from oracle import box_of, plain
from systems import nonbonded, seeded_barostat
from twins import FUSED, assert_same_state, langevin, motion, start, verlet

import fastnb

STEPS = 12  # which leaves seven in the queue


def splitting():
    noise = "v = 0.9*v + sqrt(kT*0.19/m)*gaussian"
    return custom("addUpdateContextState", *KICK, *DRIFT, noise, *DRIFT, *KICK, kT=2.5)


def make(target, make_integrator, periodic=False):
    sample = molecules.with_restraints(molecules.solution(), periodic)
    sample.force.setPMEParameters(3.285, 20, 20, 20)
    sample.system.addForce(seeded_barostat(1, 0))
    context = start(target, sample, make_integrator())
    assert FUSED in fastnb.explain(context).integrator.reason
    return context


def step_at_once(context, steps):
    context.getIntegrator().step(steps)


def step_singly(context, steps):
    for _ in range(steps):
        context.getIntegrator().step(1)
        context.getState(velocities=True)


def force(context, kind):
    return molecules.force_of(context.getSystem(), kind)


def state_of(**wanted):
    def read(context):
        state = context.getState(**wanted)
        (name,) = wanted
        if name == "energy":
            return [plain(state.getPotentialEnergy()), plain(state.getKineticEnergy())]
        return plain(getattr(state, "get" + name.title())(asNumpy=True))

    return read


def update_stock_terms(context):
    restraint = force(context, mm.CustomExternalForce)
    restraint.setParticleParameters(1, 31, [1.5, 1, 0.5])
    restraint.updateParametersInContext(context)


def update_own_terms(context):
    bonds = force(context, mm.HarmonicBondForce)
    bonds.setBondParameters(2, *bonds.getBondParameters(2)[:2], 0.14, 1e5)
    bonds.updateParametersInContext(context)


def update_pairs(context):
    pairs = nonbonded(context.getSystem())
    pairs.setParticleParameters(600, -0.5, 0.315, 0.636)
    pairs.updateParametersInContext(context)


def restart(context):
    context.loadCheckpoint(context.createCheckpoint())


def come_to_a_reorder(context):
    """It falls among the steps that follow."""
    positions = context.getState(positions=True).getPositions(True)
    context.setStepCount(49750)
    for _ in range(250 - 4):
        context.setPositions(positions)


def widen_the_box(context):
    context.setPeriodicBoxVectors(*(1.002 * box_of(context)).tolist())


def set_temperature(context):
    integrator = context.getIntegrator()
    if isinstance(integrator, mm.CustomIntegrator):
        integrator.setGlobalVariableByName("kT", 5)
    elif isinstance(integrator, mm.LangevinMiddleIntegrator):
        integrator.setTemperature(600)


def use_variables(context):
    integrator = context.getIntegrator()
    return np.array(integrator.getPerDofVariable(0)) if isinstance(integrator, mm.CustomIntegrator) else None


CALLS = {
    "positions": state_of(positions=True),
    "velocities": state_of(velocities=True),
    "forces": state_of(forces=True),
    "energy": state_of(energy=True),
    "pressure": lambda context: plain(force(context, mm.MonteCarloBarostat).computeCurrentPressure(context)),
    "state energies": lambda context: plain(fastnb.state_energies(context, [{"spring": 0}, {"spring": 90}])),
    "variables": use_variables,
    "parameter": lambda context: context.setParameter("spring", 5000),
    "step size": lambda context: context.getIntegrator().setStepSize(0.001),
    "temperature": set_temperature,
    "stock terms": update_stock_terms,
    "own terms": update_own_terms,
    "pairs": update_pairs,
    "box": widen_the_box,
    "new velocities": lambda context: context.setVelocitiesToTemperature(200, 3),
    "new vectors": lambda context: context.setVelocities(
        np.zeros((context.getSystem().getNumParticles(), 3))
    ),
    "constraints": lambda context: context.applyVelocityConstraints(1e-8),
    "checkpoint": restart,
    "reorder": come_to_a_reorder,
    "stage timer": fastnb.time_stages,
}


@pytest.mark.parametrize("make_integrator", [langevin, verlet, splitting])
def test_each_call_sees_the_queued_steps(gpu, make_integrator):
    queued, single = make(gpu, make_integrator), make(gpu, make_integrator)
    for name, call in CALLS.items():
        single.loadCheckpoint(checkpoint := queued.createCheckpoint())
        queued.loadCheckpoint(checkpoint)
        results = []
        for context, step in ((queued, step_at_once), (single, step_singly)):
            step(context, STEPS)
            results.append(call(context))
            step(context, 6)
        if results[1] is not None:
            scale = np.abs(results[1]).max()
            np.testing.assert_allclose(*results, atol=1e-3 * scale, rtol=0, err_msg=name)
        for actual, expected, tolerance in zip(motion(queued), motion(single), (1e-5, 2e-3), strict=True):
            np.testing.assert_allclose(actual, expected, atol=tolerance, rtol=0, err_msg=name)


@pytest.mark.parametrize("make_integrator", [langevin, splitting])
def test_a_barostat_sees_them(gpu, make_integrator):
    contexts = []
    for step in (step_at_once, step_singly):  # in turn, since the barostats share a generator
        context = make(gpu, make_integrator, periodic=True)
        before = box_of(context)
        force(context, mm.MonteCarloBarostat).setFrequency(8)
        step(context, 45)
        assert not np.array_equal(box_of(context), before)
        contexts.append(context)
    assert_same_state(gpu, *contexts, slack=3)


def test_a_context_may_go_with_steps_in_its_queue(gpu):
    staying, leaving = make(gpu, langevin), make(gpu, langevin)
    leaving.getIntegrator().step(STEPS)
    expected = motion(leaving)[0]
    leaving.getIntegrator().step(STEPS)
    del leaving
    staying.getIntegrator().step(STEPS)
    staying.reinitialize(preserveState=True)
    np.testing.assert_allclose(motion(staying)[0], expected, atol=1e-5, rtol=0)
