"""Implicit solvent and vacuum on the kernels for all pairs, against OpenMM's Reference platform."""

from collections.abc import Callable

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, Run, Target, assert_close, rms
from openmm import app
from solvated import BOX, CUTOFF, MODELS, SKEWED_BOX, solvated, solvent_of
from systems import Sample, seeded_barostat
from twins import FUSED, Twins, assert_same_state, langevin, start, verlet

import fastnb

OWN = "it is part of fastnb's kernels for all pairs"
SOLVENT, DIRECT = 1 << 1, 1 << 2
SALT = 1.3  # the inverse of the Debye length, in 1/nm


def verdicts(context: mm.Context) -> dict[str, str]:
    """The reason for each force between all pairs."""
    names = ("NonbondedForce", "GBSAOBCForce", "CustomGBForce")
    return {force.name: force.reason for force in fastnb.explain(context).forces if force.name in names}


def grouped(sample: Sample) -> Sample:
    """Positions are rounded to floats, so that the comparison shows the kernels' error alone."""
    sample.force.setForceGroup(2)
    solvent_of(sample.system).setForceGroup(1)
    sample.positions = sample.positions.astype(np.float32).astype(float)
    return sample


def assert_accurate(run: Run, groups: int = SOLVENT | DIRECT) -> None:
    actual, expected = run.evaluate(groups), oracle.stock(run.context, groups)
    tolerance = 1e-7 if run.target.precision == "double" else 1e-5
    assert rms(actual.forces - expected.forces) <= tolerance * rms(expected.forces)
    assert_close(actual, expected, tolerance)


def start_run(target: Target, sample: Sample) -> Run:
    run = Run(target, grouped(sample))
    assert list(verdicts(run.context).values()) == [OWN, OWN]
    return run


@pytest.mark.parametrize("model", MODELS)
def test_model(gpu: Target, model: str) -> None:
    assert_accurate(start_run(gpu, solvated(model)))


def test_built_in_model(device: Target) -> None:
    assert_accurate(start_run(device, solvated(soluteDielectric=2, solventDielectric=40)))


def test_each_force_alone(gpu: Target) -> None:
    run = start_run(gpu, solvated("gbn2"))
    for groups in (SOLVENT, DIRECT, SOLVENT | DIRECT):
        assert_accurate(run, groups)


def test_the_energy_alone_leaves_no_trace(gpu: Target) -> None:
    run = start_run(gpu, solvated())
    energy = run.context.getState(energy=True, groups=SOLVENT | DIRECT).getPotentialEnergy()
    assert oracle.plain(energy) == pytest.approx(oracle.stock(run.context, SOLVENT | DIRECT).energy, rel=1e-5)
    assert_accurate(run)


@pytest.mark.parametrize(
    ("model", "method", "options"),
    [
        ("builtin", app.CutoffNonPeriodic, {}),
        ("gbn2", app.NoCutoff, {"implicitSolventKappa": SALT, "soluteDielectric": 2}),
        ("obc1", app.CutoffNonPeriodic, {"implicitSolventKappa": SALT, "solventDielectric": 30}),
    ],
    ids=["cutoff", "salt", "both"],
)
def test_options(gpu: Target, model: str, method: object, options: dict[str, float]) -> None:
    assert_accurate(start_run(gpu, solvated(model, method, **options)))


def test_a_cutoff_without_culling(gpu: Target, monkeypatch: pytest.MonkeyPatch) -> None:
    """As a GPU runs a small System, with its tiles cut into parts."""
    monkeypatch.setenv("FASTNB_TUNING", "small_atoms=1000")
    assert_accurate(start_run(gpu, solvated("builtin", app.CutoffNonPeriodic)))


@pytest.mark.parametrize("small_atoms", [0, 1000], ids=["culled", "whole"])
def test_periodic(gpu: Target, small_atoms: int, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FASTNB_TUNING", f"small_atoms={small_atoms}")
    sample = solvated("gbn2", app.CutoffPeriodic)
    sample.set_box(SKEWED_BOX)
    sample.positions += [7, -3, 0]
    run = start_run(gpu, sample)
    assert_accurate(run)
    run.context.setPeriodicBoxVectors(*BOX.tolist())
    assert_accurate(run)
    run.context.setPeriodicBoxVectors(*(1.9 * CUTOFF * np.eye(3)).tolist())
    with pytest.raises(mm.OpenMMException, match="less than twice the nonbonded cutoff"):
        run.evaluate()


def test_copies_beyond_the_cutoff_fill_a_long_list_of_tiles(gpu: Target) -> None:
    """Over half a million tiles, so that a thread looks at several words of them."""
    one = solvated("builtin", app.CutoffNonPeriodic)
    given = solvent_of(one.system)
    rows = [given.getParticleParameters(index) for index in range(given.getNumParticles())]

    def copies(target: Target, shifts: np.ndarray) -> mm.Context:
        system, force = mm.System(), mm.GBSAOBCForce()
        force.setNonbondedMethod(force.CutoffNonPeriodic)
        force.setCutoffDistance(CUTOFF)
        for row in rows * len(shifts):
            system.addParticle(12)
            force.addParticle(*row)
        system.addForce(force)
        context = target.context(system)
        context.setPositions((shifts[:, None] + positions).reshape(-1, 3))
        return context

    positions = np.round(one.positions * 2**14) / 2**14  # which floats hold exactly after any shift
    shifts = 8.0 * np.indices((8, 8, 8)).reshape(3, -1).T[: 34000 // len(rows)]
    expected = oracle.evaluate(copies(REFERENCE, shifts[:1]))
    fastnb.enable(always=True)
    context = copies(gpu, shifts)
    actual = oracle.evaluate(context)
    assert verdicts(context) == {"GBSAOBCForce": OWN}
    assert actual.energy == pytest.approx(len(shifts) * expected.energy, rel=1e-5)
    errors = actual.forces.reshape(len(shifts), -1, 3) - expected.forces
    assert np.abs(errors).max() <= 1e-4 * rms(expected.forces)


def test_a_barostats_trials_follow_stock(gpu: Target, monkeypatch: pytest.MonkeyPatch) -> None:
    """The barostats of a process share one generator, so the Contexts run in turn."""
    monkeypatch.setenv("FASTNB_WHOLE_STEP", "stock-noise")
    sample = solvated("builtin", app.CutoffPeriodic)
    sample.system.addForce(seeded_barostat(1000, 2))
    contexts = []
    for whole_step in (True, False):
        contexts.append(start(gpu, sample, langevin(), whole_step))
        contexts[-1].getIntegrator().step(16)
    assert set(verdicts(contexts[0]).values()) == {OWN}
    assert oracle.box_of(contexts[0])[0, 0] < BOX[0, 0]
    assert_same_state(gpu, *contexts, slack=10)


@pytest.mark.parametrize("method", [app.NoCutoff, app.CutoffNonPeriodic], ids=str)
def test_vacuum(gpu: Target, method: object) -> None:
    run = Run(gpu, solvated("vacuum", method))
    assert verdicts(run.context) == {"NonbondedForce": OWN}
    run.assert_matches_stock()


@pytest.mark.parametrize("model", ["builtin", "obc2"])
def test_a_sphere_inside_another(gpu: Target, model: str) -> None:
    """The two forces disagree on what that adds to the integral."""
    sample = solvated(model)
    force = solvent_of(sample.system)
    if model == "builtin":
        force.setParticleParameters(4, 0.3, 0.45, 0.9)
    else:
        force.setParticleParameters(4, [0.3, 0.45, 0.4])
    assert_accurate(start_run(gpu, sample))


def test_update_of_the_built_in_model(gpu: Target) -> None:
    run = start_run(gpu, solvated())
    run.step(3)
    solvent = solvent_of(run.system)
    solvent.setParticleParameters(20, -0.7, 0.3, 1.1)  # now the largest sphere
    solvent.updateParametersInContext(run.context)
    run.force.setParticleParameters(33, 0.4, 0.2, 0.9)
    scaled = next(
        i for i in range(run.force.getNumExceptions()) if run.force.getExceptionParameters(i)[2]._value
    )
    run.force.setExceptionParameters(scaled, *run.force.getExceptionParameters(scaled)[:2], 0.5, 0.25, 2)
    run.force.updateParametersInContext(run.context)
    run.step(3)
    run.assert_matches_stock()


def test_update_of_a_custom_model(gpu: Target) -> None:
    run = start_run(gpu, solvated("gbn2"))
    run.evaluate()
    solvent = solvent_of(run.system)
    solvent.setParticleParameters(20, [-0.7, 0.2, 0.26, 0.9, 0.7, 0.3, 1])
    table = solvent.getTabulatedFunction(1)
    rows, columns, heights = table.getFunctionParameters()
    table.setFunctionParameters(rows, columns, [0.8 * height for height in heights])
    solvent.updateParametersInContext(run.context)
    assert_accurate(run)


def test_a_failed_update_changes_nothing(gpu: Target) -> None:
    run = start_run(gpu, solvated("gbn2"))
    before, solvent = run.evaluate(), solvent_of(run.system)
    solvent.setParticleParameters(3, [1, *solvent.getParticleParameters(3)[1:]])
    solvent.setParticleParameters(20, [*solvent.getParticleParameters(20)[:-1], 99])
    with pytest.raises(mm.OpenMMException, match="outside the tables"):
        solvent.updateParametersInContext(run.context)
    solvent.addParticle(solvent.getParticleParameters(0))
    with pytest.raises(mm.OpenMMException, match="number of particles has changed"):
        solvent.updateParametersInContext(run.context)
    assert_close(run.evaluate(), before, 1e-5)


def test_steps_follow_stock(gpu: Target) -> None:
    twins = Twins(gpu, solvated(), langevin)
    assert set(verdicts(twins.own).values()) == {OWN}
    assert OWN not in verdicts(twins.stock).values()
    twins.assert_follows()


def test_energy_is_conserved(gpu: Target) -> None:
    """Velocity Verlet's energy stays within a band whose width goes as the square of the step."""
    context = start(gpu, solvated("gbn2"), mm.VerletIntegrator(0.00025))
    context.applyConstraints(1e-8)
    context.applyVelocityConstraints(1e-8)
    totals, potentials = [], []
    for _ in range(12):
        context.getIntegrator().step(25)
        state = context.getState(energy=True)
        potentials.append(oracle.plain(state.getPotentialEnergy()))
        totals.append(potentials[-1] + oracle.plain(state.getKineticEnergy()))
    assert FUSED in fastnb.explain(context).integrator.reason
    assert np.ptp(totals) < 0.01 * np.ptp(potentials)


@pytest.mark.parametrize("method", [app.NoCutoff, app.CutoffNonPeriodic], ids=str)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_blow_up_passes(gpu: Target, method: object, value: float) -> None:
    sample = solvated("builtin", method)
    run = start_run(gpu, sample)
    run.evaluate()
    velocities = np.zeros_like(sample.positions)
    velocities[17] = value
    run.context.setVelocities(velocities)
    run.step(3)
    assert np.isnan(run.evaluate().energy)
    run.context.setPositions(sample.positions)
    assert_accurate(run)


def test_with_a_cutoff_a_step_raises_after_a_blow_up(gpu: Target) -> None:
    context = start(gpu, solvated("builtin", app.CutoffNonPeriodic), verlet())
    context.setVelocities(np.full((context.getSystem().getNumParticles(), 3), np.nan))
    with pytest.raises(mm.OpenMMException, match="NaN"):
        context.getIntegrator().step(260)


def add_switch(sample: Sample) -> None:
    sample.force.setUseSwitchingFunction(True)
    sample.force.setSwitchingDistance(0.9 * CUTOFF)


def add_custom_pairs(sample: Sample) -> None:
    pairs = mm.CustomNonbondedForce("3*exp(-r/0.2)")
    pairs.setNonbondedMethod(pairs.CutoffNonPeriodic)
    pairs.setCutoffDistance(CUTOFF)
    for _ in sample.positions:
        pairs.addParticle([])
    for index in range(sample.force.getNumExceptions()):
        pairs.addExclusion(*sample.force.getExceptionParameters(index)[:2])
    sample.system.addForce(pairs)


@pytest.mark.parametrize("change", [add_switch, add_custom_pairs])
def test_beside_a_pair_list(gpu: Target, change: Callable[[Sample], None]) -> None:
    sample = solvated("builtin", app.CutoffNonPeriodic)
    change(sample)
    fastnb.enable()
    context = gpu.context(sample.system)
    fastnb.disable()
    context.setPositions(sample.positions)
    context.getIntegrator().step(5)
    explanation = fastnb.explain(context)
    assert {force.engine for force in explanation.forces} == {"fastnb"}
    assert FUSED in explanation.integrator.reason
    assert verdicts(context)["GBSAOBCForce"] == OWN
    reference = mm.Context(sample.system, mm.VerletIntegrator(0.001), mm.Platform.getPlatform("Reference"))
    reference.setPositions(sample.positions)
    reference.getIntegrator().step(5)
    np.testing.assert_allclose(oracle.positions_of(context), oracle.positions_of(reference), atol=1e-5)
    assert_close(oracle.evaluate(context), oracle.stock(context), gpu.tolerance)


def test_deterministic_forces_repeat(cuda: Target) -> None:
    results = []
    for _ in range(2):
        context = start(cuda, solvated("gbn2"), langevin(), DeterministicForces="true")
        context.getIntegrator().step(50)
        results.append(oracle.evaluate(context))
    assert set(verdicts(context).values()) == {OWN}
    assert results[0].energy == results[1].energy
    np.testing.assert_array_equal(results[0].forces, results[1].forces)
