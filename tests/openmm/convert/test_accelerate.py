"""Making a FastNonbondedForce, and converting a System."""

import gc

import openmm as mm
import oracle
import pytest
from harness import REFERENCE, assert_close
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
    assert "Left force 1 (CustomNonbondedForce): it does not have one entry" in str(report)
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
