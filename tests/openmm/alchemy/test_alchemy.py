"""Couplings, derivatives and the energies of many states, against stock OpenMM with Custom forces."""

import numpy as np
import openmm as mm
import oracle
import pytest
from alchemical import PARAMETERS, AlchemicalRun, Twin, native
from harness import Run, Target, assert_close, integrator_keeping_forces
from systems import METHODS, TRICLINIC, Sample, mixture, nonbonded, with_offsets

import fastnb
from fastnb import FastNonbondedForce as Fast

OFF, ON = dict.fromkeys(PARAMETERS, 0.0), dict.fromkeys(PARAMETERS, 1.0)
PATH = [
    OFF,
    {"scale": 0.2, "mix": 0.9, "charge": 0.0},
    PARAMETERS,
    {"scale": 1.0, "mix": 0.0, "charge": 0.3},
    ON,
]


def corrected(sample: Sample) -> Sample:
    sample.force.setUseDispersionCorrection(True)
    return sample


def slope_tolerance(target: Target) -> float:
    """In kJ/mol, of derivatives that are tens to hundreds. Stock's CPU kernel has a mesh of its own."""
    return 2e-4 if target.tolerance < 1e-5 else 5e-3


def test_path_matches_custom_forces(target: Target) -> None:
    run = AlchemicalRun(target, corrected(mixture(shape=TRICLINIC)))
    for state in PATH:
        run.move_to(state)
        assert_close(run.evaluate(), run.stock(), target.tolerance)


@pytest.mark.parametrize("method", ["NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic", "Ewald"])
def test_other_methods_and_a_switch(host: Target, method: str) -> None:
    sample = corrected(mixture(METHODS[method]))
    sample.force.setUseSwitchingFunction(method != "NoCutoff")
    sample.force.setSwitchingDistance(0.6)
    run = AlchemicalRun(host, sample)
    assert_close(run.evaluate(), run.stock(), host.tolerance)
    assert run.evaluate(1 << 3).energy == pytest.approx(run.stock(1 << 3).energy, abs=1e-4)


def test_each_term_is_in_its_group(mixed: Target) -> None:
    sample = corrected(mixture())
    sample.force.setReciprocalSpaceForceGroup(1)
    run = AlchemicalRun(mixed, sample)
    for group in (0, 1, 3, 0):
        assert_close(run.evaluate(1 << group), run.stock(1 << group), mixed.tolerance)
    assert run.evaluate(1 << 3).energy == pytest.approx(run.stock(1 << 3).energy, abs=1e-4)
    parts = [run.derivatives(1 << group) for group in range(4)]
    assert set(parts[2].values()) == {0}
    for name, whole in run.derivatives().items():
        assert sum(part[name] for part in parts) == pytest.approx(whole, abs=slope_tolerance(mixed))


@pytest.mark.parametrize("state", [OFF, PARAMETERS, ON], ids=["off", "between", "on"])
def test_derivatives_match_differences_of_stock(target: Target, state: dict[str, float]) -> None:
    run = AlchemicalRun(target, mixture(shape=TRICLINIC))
    run.move_to(state)
    for name, derivative in run.derivatives().items():
        assert abs(derivative) > 0.01
        assert derivative == pytest.approx(run.twin.slope(name), abs=slope_tolerance(target))


def test_derivative_of_the_correction_matches_stock(host: Target) -> None:
    """Stock integrates in floats, so the difference takes a wide step."""
    runs = [AlchemicalRun(host, sample) for sample in (corrected(mixture()), mixture())]
    for name in ("scale", "mix"):
        states = [{name: PARAMETERS[name] + step} for step in (-0.05, 0.05)]
        below, above = runs[0].twin.energies(states) - runs[1].twin.energies(states)
        share = runs[0].derivatives()[name] - runs[1].derivatives()[name]
        assert abs(share) > 0.01
        assert share == pytest.approx((above - below) / 0.1, rel=2e-3)


@pytest.mark.parametrize("method", ["CutoffPeriodic", "PME", "LJPME"])
def test_derivatives_by_offsets(mixed: Target, method: str) -> None:
    sample = with_offsets(corrected(mixture(METHODS[method])))
    fastnb.accelerate(sample.system)
    for name in "ab":
        Fast.cast(sample.force).addEnergyParameterDerivative(name)
    run = Run(mixed, sample)
    derivatives = run.context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()
    assert run.description.evaluations > 0
    stock = Twin(run.context, oracle.stock_system(run.context))
    for name in "ab":
        expected = stock.slope(name)
        assert derivatives[name] == pytest.approx(expected, rel=mixed.tolerance, abs=slope_tolerance(mixed))


def test_derivatives_add_to_other_forces_and_reach_an_integrator(mixed: Target) -> None:
    sample = mixture()
    alone = AlchemicalRun(mixed, sample).derivatives()
    bond = mm.CustomBondForce("other*r + 3*scale")
    for name, value in (("other", 2.0), ("scale", PARAMETERS["scale"])):
        bond.addGlobalParameter(name, value)
        bond.addEnergyParameterDerivative(name)
    bond.addBond(30, 31)
    system = mm.XmlSerializer.clone(native(sample))
    force = mm.XmlSerializer.clone(system.getForce(0))
    system.removeForce(0)
    system.addForce(bond)  # first, so that our derivatives are not the Context's first
    system.addForce(force)
    integrator = mm.CustomIntegrator(0.001)
    integrator.addGlobalVariable("slope", 0)
    integrator.addComputeGlobal("slope", "deriv(energy, scale)")
    context = mixed.context(system, integrator)
    context.setPositions(sample.positions)
    integrator.step(1)
    tolerance = slope_tolerance(mixed)
    assert integrator.getGlobalVariableByName("slope") == pytest.approx(alone["scale"] + 3, abs=tolerance)
    both = context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()
    assert both["charge"] == pytest.approx(alone["charge"], abs=tolerance)
    assert both["other"] == pytest.approx(
        np.linalg.norm(sample.positions[30] - sample.positions[31]), abs=1e-5
    )


def assert_same_states(actual, expected, target: Target) -> None:
    assert actual[0] == pytest.approx(expected[0], rel=target.tolerance, abs=1e-4)
    assert actual - actual[0] == pytest.approx(expected - expected[0], abs=slope_tolerance(target))


@pytest.mark.parametrize("groups", [-1, 1 << 3])
def test_state_energies_match_stock(target: Target, groups: int) -> None:
    run = AlchemicalRun(target, corrected(mixture(shape=TRICLINIC)))
    before = run.evaluate()
    evaluations = fastnb.describe(run.context)[0].evaluations
    energies = oracle.plain(fastnb.state_energies(run.context, PATH, groups))
    assert fastnb.describe(run.context)[0].evaluations == evaluations + 1
    assert dict(run.context.getParameters()) == PARAMETERS
    assert_close(run.evaluate(), before, target.tolerance / 10)
    assert_same_states(energies, run.twin.energies(PATH, groups), target)


def test_state_energies_have_the_other_forces(mixed: Target) -> None:
    sample = mixture()
    restraint = mm.CustomExternalForce("other*x + 5*scale^2*y")
    restraint.addGlobalParameter("other", 2)
    restraint.addGlobalParameter("scale", PARAMETERS["scale"])
    restraint.addParticle(200)
    sample.system.addForce(restraint)
    run = AlchemicalRun(mixed, sample)
    states = [*PATH, {"other": 7.0}, {"other": 7.0, "charge": 0.1}]
    energies = oracle.plain(fastnb.state_energies(run.context, states))
    assert dict(run.context.getParameters()) == PARAMETERS | {"other": 2}
    assert_same_states(energies, run.twin.energies(states), mixed)
    assert_close(run.evaluate(), run.stock(), mixed.tolerance)


@pytest.mark.parametrize("method", ["PME", "LJPME"])
def test_state_energies_of_offsets_alone(mixed: Target, method: str) -> None:
    run = Run(mixed, with_offsets(mixture(METHODS[method])))
    states = [{"a": a, "b": b} for a in (0.0, 0.4, 1.0) for b in (0.0, 0.5)]
    energies = oracle.plain(fastnb.state_energies(run.context, states))
    assert_same_states(energies, Twin(run.context, oracle.stock_system(run.context)).energies(states), mixed)
    run.assert_matches_stock()


def test_states_and_derivatives_on_openmms_transform(gpu: Target, monkeypatch: pytest.MonkeyPatch) -> None:
    """As for a mesh that our own transform can't take."""
    monkeypatch.setenv("FASTNB_TUNING", "transform=0")
    run = AlchemicalRun(gpu, mixture())
    assert run.derivatives()["charge"] == pytest.approx(run.twin.slope("charge"), abs=slope_tolerance(gpu))
    energies = oracle.plain(fastnb.state_energies(run.context, PATH))
    assert_same_states(energies, run.twin.energies(PATH), gpu)


def test_state_energies_leave_an_integrators_forces_right(mixed: Target) -> None:
    ends = []
    for scans in (False, True):
        integrator = integrator_keeping_forces()
        run = AlchemicalRun(mixed, mixture(), integrator)
        for _ in range(2):
            integrator.step(1)
            if scans:
                fastnb.state_energies(run.context, PATH)
        ends.append(oracle.positions_of(run.context))
    assert np.abs(ends[1] - ends[0]).max() < 1e-6


def test_a_bad_state_changes_nothing(mixed: Target) -> None:
    run = AlchemicalRun(mixed, with_offsets(mixture()))
    before = run.evaluate()
    with pytest.raises(mm.OpenMMException, match=r"state 1: .* epsilon of particle 0 negative"):
        fastnb.state_energies(run.context, [{"scale": 0.1}, {"a": -50}])
    assert_close(run.evaluate(), before, mixed.tolerance / 10)


def test_prolate_mesh_agrees_with_its_own_energies(mixed: Target) -> None:
    sample = corrected(mixture())
    context = mixed.context(native(sample, Fast.Prolate))
    context.setPositions(sample.positions)
    states = [{"charge": PARAMETERS["charge"] + step} for step in (-0.5, 0.5)]
    below, above = oracle.plain(fastnb.state_energies(context, states))
    slope = context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()["charge"]
    assert fastnb.describe(context)[0].mesh.method == "Prolate"
    assert slope == pytest.approx(above - below, abs=slope_tolerance(mixed))  # exact for a parabola
    context.setParameter("charge", states[1]["charge"])
    assert oracle.evaluate(context).energy == pytest.approx(above, abs=4 * slope_tolerance(mixed))


def test_switching_at_every_step_builds_no_more_lists(gpu: Target) -> None:
    run = AlchemicalRun(gpu, corrected(mixture()), mm.VerletIntegrator(1e-5))
    run.evaluate()
    builds = fastnb.describe(run.context)[0].pair_list.builds
    for step in range(30):  # more changes than can be in flight at once
        run.move_to(dict.fromkeys(PARAMETERS, step / 40))
        run.context.getIntegrator().step(1)
    assert_close(run.evaluate(), run.stock(), gpu.tolerance)
    assert fastnb.describe(run.context)[0].pair_list.builds == builds


def test_virial_and_energy_terms_have_the_soft_terms(mixed: Target) -> None:
    sample = corrected(mixture())
    run, reference = (AlchemicalRun(each, sample, mesh=Fast.BSpline) for each in (mixed, Target("Reference")))
    force = Fast.cast(nonbonded(run.system))
    terms = force.getEnergyTerms(run.context)
    assert oracle.plain(terms.coulomb + terms.lennard_jones) == pytest.approx(
        run.stock().energy, rel=mixed.tolerance
    )
    box, step = oracle.box_of(run.context), 1e-8  # so small that no pair crosses the cutoff
    energies = []
    for factor in (1 - step, 1 + step):
        reference.context.setPeriodicBoxVectors(*(factor * box).tolist())
        reference.context.setPositions(factor * sample.positions)
        energies.append(reference.evaluate().energy)
    trace = np.trace(oracle.plain(force.getVirial(run.context)))
    assert trace == pytest.approx((energies[0] - energies[1]) / (2 * step), rel=mixed.tolerance, abs=0.03)


def test_two_devices(gpu: Target) -> None:
    run = AlchemicalRun(gpu, corrected(mixture()), DeviceIndex="0,0")
    one = AlchemicalRun(gpu, corrected(mixture()))
    for state in PATH[1:3]:
        for each in (run, one):
            each.move_to(state)
        for groups in (-1, 1 << 3):
            assert_close(run.evaluate(groups), run.stock(groups), gpu.tolerance)
        assert run.derivatives() == pytest.approx(one.derivatives(), abs=slope_tolerance(gpu))
    energies = oracle.plain(fastnb.state_energies(run.context, PATH))
    assert_same_states(energies, run.twin.energies(PATH), gpu)


def test_soft_core_settings_update(target: Target) -> None:
    sample = corrected(mixture(shape=TRICLINIC))
    run = AlchemicalRun(target, sample)
    before = run.evaluate()
    force = Fast.cast(nonbonded(run.system))
    force.setSoftCore(0, Fast.Gapsys, 0.9, 2, 1)
    force.setParticleEndState(9, 0.2, 0.1)
    force.setExceptionEndState(11, 0.12, 0.1)
    force.setParticleParameters(12, 0.2, 0.3, 0.5)
    force.setExceptionParameters(5, 4, 5, 0, 0.1, 0.3)
    force.updateParametersInContext(run.context)
    updated = run.evaluate()
    assert abs(updated.energy - before.energy) > 1
    run.context.reinitialize(preserveState=True)
    assert_close(updated, run.evaluate(), target.tolerance / 10)


def test_unknown_parameter_is_named(mixed: Target) -> None:
    system = native(mixture())
    Fast.cast(nonbonded(system)).addCoupling(0, 0, "missing")
    with pytest.raises(mm.OpenMMException, match="coupling 5 uses the global parameter 'missing'"):
        mixed.context(system)


def test_inside_a_collective_variable(mixed: Target) -> None:
    sample = mixture()
    alone = AlchemicalRun(mixed, sample)
    system = native(sample)
    variable = Fast.cast(mm.XmlSerializer.clone(system.getForce(0)))
    holder = mm.CustomCVForce("2*u")
    holder.addCollectiveVariable("u", variable)
    holder.addGlobalParameter("scale", PARAMETERS["scale"])
    holder.addEnergyParameterDerivative("scale")
    system.removeForce(0)
    system.addForce(holder)
    with pytest.raises(mm.OpenMMException, match="inside a CustomCVForce can't have a force group"):
        mixed.context(system)

    Fast.cast(holder.getCollectiveVariable(0)).setCouplingForceGroup(0, -1)
    context = mixed.context(system)
    context.setPositions(sample.positions)
    expected = alone.stock()
    assert_close(
        oracle.evaluate(context), oracle.Result(2 * expected.energy, 2 * expected.forces), mixed.tolerance
    )
    slope = context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()["scale"]
    assert slope == pytest.approx(2 * alone.twin.slope("scale"), abs=2 * slope_tolerance(mixed))
    energies = oracle.plain(fastnb.state_energies(context, PATH))
    assert energies == pytest.approx(2 * alone.twin.energies(PATH), rel=mixed.tolerance)
