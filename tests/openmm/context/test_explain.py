"""`explain`, and the options of `enable` that it reports."""

import openmm as mm
import pytest
from convert_forms import PLAIN, chains, charges_force, table_force
from harness import REFERENCE
from systems import water

import fastnb


def with_table():
    return chains(charges_force(), table_force(PLAIN)).system


def engines(explanation):
    return [force.engine for force in explanation.forces]


def test_a_record_for_each_force_and_the_integrator():
    system = water().system
    system.addForce(mm.CMMotionRemover())
    system.getForce(1).setName("still")
    explanation = fastnb.explain(REFERENCE.context(system, mm.LangevinMiddleIntegrator(300, 1, 0.002)))
    nonbonded, other = explanation.forces
    assert (nonbonded.name, nonbonded.engine) == ("NonbondedForce", "openmm")
    assert "not enabled" in nonbonded.reason
    assert "enable()" in nonbonded.advice
    assert (other.name, other.engine, other.advice) == ("still", "openmm", "")
    assert (explanation.integrator.name, explanation.integrator.engine) == (
        "LangevinMiddleIntegrator",
        "openmm",
    )
    assert explanation.builds_host_list
    for part in (
        nonbonded.reason,
        nonbonded.advice,
        other.reason,
        explanation.integrator.reason,
        "Force 1: still",
    ):
        assert part in str(explanation)
    with pytest.raises(TypeError, match="Context"):
        fastnb.explain(system)


def test_it_tells_cheap_leftovers_from_costly_ones():
    sample = water()
    for force in (mm.CustomExternalForce("x"), mm.CMMotionRemover(), mm.RMSDForce(sample.positions)):
        sample.system.addForce(force)
    fastnb.enable(always=True)
    explanation = fastnb.explain(REFERENCE.context(sample.system))
    assert [force.is_costly for force in explanation.forces] == [False, False, False, True]
    assert explanation.integrator.is_costly
    ours, cheap, _, costly = map(str, explanation.forces)
    assert (ours[-1] != ")", cheap[-7:], costly[-8:]) == (True, "(cheap)", "(costly)")


@pytest.mark.parametrize("method", [mm.NonbondedForce.NoCutoff, mm.NonbondedForce.Ewald])
def test_it_advises_no_other_method(gpu, method):
    fastnb.enable()
    force = fastnb.explain(gpu.context(water(method).system)).forces[0]
    assert force.is_costly == (force.engine == "openmm")
    assert not {"cutoff", "PME"} & set(force.advice.split())


def test_it_agrees_with_describe(host):
    """On the CPU platform OpenMM's kernel stands in for this engine."""
    fastnb.enable(always=True)
    context = host.context(water().system)
    explanation, (description,) = fastnb.explain(context), fastnb.describe(context)
    assert (explanation.forces[0].engine, explanation.forces[0].reason) == (
        description.engine,
        description.reason,
    )
    assert explanation.builds_host_list == (host.platform == "CPU")


def test_no_cutoff_needs_no_list():
    assert not fastnb.explain(REFERENCE.context(water(mm.NonbondedForce.NoCutoff).system)).builds_host_list


def test_an_integrator_that_needs_the_list():
    compound = mm.CompoundIntegrator()
    compound.addIntegrator(mm.VerletIntegrator(0.001))
    compound.addIntegrator(mm.DPDIntegrator(300, 1, 0.8, 0.001))
    fastnb.enable(always=True)
    explanation = fastnb.explain(REFERENCE.context(water().system, compound))
    assert "needs OpenMM's neighbour list" in explanation.integrator.reason
    assert explanation.builds_host_list


@pytest.mark.parametrize("always", [False, True])
def test_forces_that_hold_forces(always):
    system = water().system
    variables, transfer = mm.CustomCVForce("u"), mm.ATMForce("u0")
    variables.addCollectiveVariable("u", mm.NonbondedForce(system.getForce(0)))
    transfer.addForce(mm.NonbondedForce(system.getForce(0)))
    for _ in range(system.getNumParticles()):
        transfer.addParticle()
    system.removeForce(0)
    system.addForce(variables)
    system.addForce(transfer)
    fastnb.enable(always)
    explanation = fastnb.explain(REFERENCE.context(system))
    assert engines(explanation) == 2 * ["fastnb" if always else "openmm"]
    assert all(force.reason.count("it holds NonbondedForce") == 1 for force in explanation.forces)
    assert explanation.builds_host_list != always


def test_it_answers_for_the_context_as_it_was_made():
    system = with_table()
    fastnb.enable(always=True)
    context = REFERENCE.context(system)
    before = fastnb.explain(context)
    assert engines(before) == ["fastnb", "openmm"]
    assert "on the Reference platform" in before.forces[1].reason
    fastnb.disable()
    for _ in range(2):
        system.removeForce(0)
    assert fastnb.explain(context) == before


@pytest.mark.parametrize("way", ["argument", "variable"])
def test_custom_forces_can_be_left_to_openmm(mixed, way, monkeypatch):
    if way == "variable":
        monkeypatch.setenv("FASTNB_ABSORB", "0")
    fastnb.enable(always=True, absorb=way != "argument")
    explanation = fastnb.explain(mixed.context(with_table()))
    assert engines(explanation) == ["fastnb", "openmm"]
    assert "as asked" in explanation.forces[1].reason
    assert explanation.builds_host_list


def test_an_unknown_value_of_the_variable(monkeypatch):
    monkeypatch.setenv("FASTNB_ABSORB", "no")
    fastnb.enable()
    with pytest.raises(mm.OpenMMException, match='FASTNB_ABSORB is "no"'):
        REFERENCE.context(with_table())
