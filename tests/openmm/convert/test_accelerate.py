"""Making a FastNonbondedForce, and converting a System."""

import copy
import gc
import pickle
from collections.abc import Callable

import openmm as mm
import oracle
import pytest
from convert_checks import accelerated_routes, routes, started
from convert_forms import PLAIN, chains, charges_force, martini, one_four_force, table_force
from harness import REFERENCE, Target, assert_close
from openmm import NonbondedForce, XmlSerializer
from systems import mixture, with_offsets

import fastnb
from fastnb import FastNonbondedForce as Fast


def test_new_force() -> None:
    force = Fast()
    assert isinstance(force, NonbondedForce)
    assert (force.getName(), force.getMeshMethod()) == ("FastNonbondedForce", Fast.Auto)
    system = mm.System()
    system.addForce(force)
    del force
    gc.collect()
    assert Fast.isinstance(system.getForce(0))


def test_copy_of_a_force() -> None:
    stock = with_offsets(mixture())
    fast = Fast(stock.force)
    assert not Fast.isinstance(stock.force)
    assert XmlSerializer.serialize(NonbondedForce(fast)) == XmlSerializer.serialize(stock.force)

    fast.setMeshMethod(Fast.Prolate)
    second = Fast(fast)
    fast.setMeshMethod(Fast.BSpline)
    assert second.getMeshMethod() == Fast.Prolate


def test_cast_is_a_view() -> None:
    owner = XmlSerializer.clone(Fast())
    view = Fast.cast(owner)
    view.setMeshMethod(Fast.Prolate)
    assert Fast.cast(owner).getMeshMethod() == Fast.Prolate
    del owner
    gc.collect()
    assert view.getMeshMethod() == Fast.Prolate

    assert not Fast.isinstance(NonbondedForce())
    assert not Fast.isinstance(None)
    with pytest.raises(TypeError, match="not a FastNonbondedForce"):
        Fast.cast(NonbondedForce())


def test_conversion_keeps_everything() -> None:
    sample = with_offsets(mixture())
    system = sample.system
    system.addForce(mm.CustomNonbondedForce("r"))
    system.addForce(mm.CMMotionRemover())
    named = NonbondedForce()
    named.setName("a name that is too long for a short string")
    named.setForceGroup(7)
    system.addForce(named)
    before = [XmlSerializer.serialize(force) for force in system.getForces()]

    report = fastnb.accelerate(system)
    assert [(force.index, force.name) for force in report.converted] == [
        (0, "NonbondedForce"),
        (3, named.getName()),
    ]
    assert [force.index for force in report.left] == [1]
    assert "Left force 1 (CustomNonbondedForce): a Custom force needs no conversion" in str(report)
    assert [Fast.isinstance(force) for force in system.getForces()] == [True, False, False, True]
    after = [NonbondedForce(force) if Fast.isinstance(force) else force for force in system.getForces()]
    assert [XmlSerializer.serialize(force) for force in after] == before


def test_second_call_changes_nothing() -> None:
    sample = mixture()
    fastnb.accelerate(sample.system)
    Fast.cast(sample.force).setMeshMethod(Fast.Prolate)
    before = XmlSerializer.serialize(sample.system)
    report = fastnb.accelerate(sample.system)
    assert not report.converted
    assert "already" in report.left[0].reason
    assert XmlSerializer.serialize(sample.system) == before


def test_system_without_a_nonbonded_force() -> None:
    assert str(fastnb.accelerate(mm.System())) == "The System has no nonbonded force"


def test_earlier_references_and_contexts_stay_valid() -> None:
    sample = mixture()
    held = sample.force
    earlier = REFERENCE.context(sample.system)
    fastnb.accelerate(sample.system)
    Fast.cast(held).setMeshMethod(Fast.BSpline)
    later = REFERENCE.context(sample.system)
    assert [fastnb.describe(context)[0].engine for context in (earlier, later)] == ["openmm", "fastnb"]

    held.setParticleParameters(0, 1, 0.3, 0.5)
    assert sample.force.getParticleParameters(0) == held.getParticleParameters(0)
    for context in (earlier, later):
        context.setPositions(sample.positions)
        held.updateParametersInContext(context)
        assert_close(oracle.evaluate(context), oracle.stock(context), REFERENCE.tolerance)
    earlier.reinitialize()
    assert fastnb.describe(earlier)[0].engine == "fastnb"


def test_custom_forces_stay_as_they_are() -> None:
    for sample in (chains(charges_force(), table_force(PLAIN), one_four_force()), martini()):
        before = [XmlSerializer.serialize(force) for force in sample.system.getForces()]
        report = fastnb.accelerate(sample.system)
        after = [NonbondedForce(f) if Fast.isinstance(f) else f for f in sample.system.getForces()]
        assert [XmlSerializer.serialize(force) for force in after] == before
        assert report.absorbed == ()
        assert [force.new_index for force in report.left] == [force.index for force in report.left] != []


def write_parameters_again(system: mm.System) -> None:
    system.getForce(0).setParticleParameters(1, -0.4, 0.3, 0)


def replace_by_a_stock_copy(system: mm.System) -> None:
    system.addForce(NonbondedForce(system.getForce(0)))
    system.removeForce(0)


@pytest.mark.parametrize("edit", [write_parameters_again, replace_by_a_stock_copy])
def test_a_later_edit_acts_as_on_stock(mixed: Target, edit: Callable[[mm.System], None]) -> None:
    results = []
    for target in (REFERENCE, mixed):
        sample = chains(charges_force(), table_force(PLAIN, nbfix=edit is replace_by_a_stock_copy))
        sample.force.setPMEParameters(2.5, 20, 20, 20)
        if results:
            fastnb.accelerate(sample.system)
        edit(sample.system)
        results.append(oracle.evaluate(started(target, sample)))
    assert_close(results[1], results[0], mixed.tolerance)


def test_updates_of_both_forces(gpu: Target) -> None:
    charges, table = charges_force(), table_force(PLAIN)
    charges.setPMEParameters(2.5, 20, 20, 20)
    sample = chains(charges, table)
    stock = started(REFERENCE, sample)
    fastnb.accelerate(sample.system)
    context = started(gpu, sample)
    charges.setParticleParameters(0, 0.9, 1, 0)
    table.setParticleParameters(0, table.getParticleParameters(2))
    for force in (charges, table):
        for each in (context, stock):
            force.updateParametersInContext(each)
        assert_close(oracle.evaluate(context), oracle.evaluate(stock), gpu.tolerance)
    assert routes(context) == ["absorbed"]

    Fast.cast(charges).setRelativeDielectric(2)
    with pytest.raises(mm.OpenMMException, match="reinitialize"):
        charges.updateParametersInContext(context)


def test_custom_pair_forces_alone(gpu: Target) -> None:
    sample = martini()
    assert accelerated_routes(gpu, sample) == ["fastnb"]
    system = sample.system
    for each in (XmlSerializer.clone(system), copy.deepcopy(system), pickle.loads(pickle.dumps(system))):
        context = gpu.context(each)
        assert routes(context) == ["fastnb"]
        assert fastnb.explain(context).integrator.engine == "fastnb"
    assert routes(gpu.context(martini().system)) == ["openmm"]


def test_the_mark_of_such_a_system_is_one_attribute() -> None:
    """Stock OpenMM reads that file."""
    system = martini().system
    before = XmlSerializer.serialize(system)
    fastnb.accelerate(system)
    after = XmlSerializer.serialize(XmlSerializer.clone(system))
    assert after.replace(' fastnbAccelerated="1"', "") == before != after


def test_custom_pair_forces_can_still_be_left(gpu: Target, monkeypatch: pytest.MonkeyPatch) -> None:
    system = chains(charges_force(), table_force(PLAIN)).system
    fastnb.accelerate(system)
    monkeypatch.setenv("FASTNB_ABSORB", "0")
    assert routes(gpu.context(system)) == ["openmm"]
