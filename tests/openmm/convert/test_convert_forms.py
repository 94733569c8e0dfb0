"""Absorbing Custom forces that are written by hand, and what becomes of the System."""

import gc
import math

import numpy as np
import openmm as mm
import oracle
import pytest
from convert_checks import (
    accelerate_and_compare,
    assert_all_absorbed,
    assert_left,
    custom_forces,
    fast_forces,
)
from convert_forms import (
    PLAIN,
    chains,
    charges_force,
    charmm_switch,
    gromacs_switch,
    martini,
    one_four_force,
    table_force,
)
from convert_inputs import CHARGES, CUTOFF, EDGE, SWITCH
from harness import REFERENCE, Target
from systems import Sample

import fastnb
from fastnb import FastNonbondedForce as Fast

QUINTIC = f"({PLAIN})*(1 - 10*t^3 + 15*t^4 - 6*t^5); t = max(r - {SWITCH}, 0)/({CUTOFF} - {SWITCH})"


@pytest.mark.parametrize(
    ("energy", "modifier", "switch", "cutoff"),
    [
        pytest.param(PLAIN, Fast.NoModifier, None, 0, id="plain"),
        pytest.param("a*exp(-12*log(r)) - b/r^6", Fast.NoModifier, None, 0, id="odd spelling"),
        pytest.param(f"{PLAIN} - b/r^4", Fast.NoModifier, None, 0, id="12-6-4"),
        pytest.param("a/r^12", Fast.NoModifier, None, 0, id="repulsion"),
        pytest.param(f"step(0.95 - r)*({PLAIN})", Fast.NoModifier, None, 0.95, id="short"),
        pytest.param(f"{PLAIN} - a/1.1^12 + b/1.1^6", Fast.PotentialShift, None, 0, id="shift"),
        pytest.param(QUINTIC, Fast.NoModifier, SWITCH, 0, id="quintic"),
        pytest.param(charmm_switch("select"), Fast.CharmmForceSwitch, SWITCH, 0, id="CHARMM select"),
        pytest.param(charmm_switch("step"), Fast.CharmmForceSwitch, SWITCH, 0, id="CHARMM step"),
        pytest.param(charmm_switch("step", 0.8123, 1), Fast.CharmmForceSwitch, 0.8123, 1, id="CHARMM short"),
        pytest.param(gromacs_switch(), Fast.GromacsForceSwitch, SWITCH, 0, id="GROMACS"),
        pytest.param(gromacs_switch(on=0), Fast.GromacsForceSwitch, 0, 0, id="GROMACS from zero"),
    ],
)
def test_modifiers(energy: str, modifier: int, switch: float | None, cutoff: float) -> None:
    force = assert_all_absorbed(chains(charges_force(), table_force(energy), one_four_force()))
    assert force.getLJModifier() == modifier
    assert oracle.plain(force.getLJCutoffDistance()) == cutoff
    if switch is not None:
        assert oracle.plain(force.getSwitchingDistance()) == switch


def test_table_that_is_a_mixing_rule() -> None:
    force = assert_all_absorbed(chains(charges_force(), table_force(PLAIN, nbfix=False)))
    assert (force.getMixingRule(), force.getNumTypes()) == (Fast.LorentzBerthelot, 0)
    assert [oracle.plain(value) for value in force.getParticleParameters(1)] == [-0.4, 0.3, 0.7]


def test_settings_come_from_the_custom_force() -> None:
    host, custom = charges_force(), table_force(PLAIN)
    host.setUseDispersionCorrection(False)
    host.setSwitchingDistance(1.05)
    custom.setCutoffDistance(1)
    custom.setUseSwitchingFunction(True)
    custom.setSwitchingDistance(0.8)
    custom.setUseLongRangeCorrection(True)
    force = assert_all_absorbed(chains(host, custom))
    assert force.getUseDispersionCorrection()
    assert oracle.plain(force.getLJCutoffDistance()) == 1


def test_correction_of_an_energy_that_ends_at_the_cutoff() -> None:
    custom = table_force(charmm_switch("step"))
    custom.setUseLongRangeCorrection(True)
    assert not assert_all_absorbed(chains(charges_force(), custom)).getUseDispersionCorrection()


def test_computed_values() -> None:
    custom = table_force("s1*s2/r^12 - 0.001*s1*s2/r^6")
    custom.addComputedValue("s", "0.001*(type + 1)")
    assert assert_all_absorbed(chains(charges_force(), custom)).getMixingRule() == Fast.LorentzBerthelot


def test_terms_in_separate_forces_add_up() -> None:
    forces = (table_force("a/r^12"), table_force("-b/r^6"), one_four_force(), one_four_force())
    assert assert_all_absorbed(chains(charges_force(), *forces)).getNumTypes() == 4


def test_charge_offsets_are_kept() -> None:
    host = charges_force()
    host.addGlobalParameter("scale", 0.5)
    host.addParticleParameterOffset("scale", 0, 1, 0, 0)
    force = assert_all_absorbed(chains(host, table_force(PLAIN), one_four_force()))
    assert force.getNumParticleParameterOffsets() == 1


def test_each_particle_with_its_own_parameters() -> None:
    noise, count = np.random.default_rng(2), 11**3
    system = mm.System()
    custom = mm.CustomNonbondedForce("4*sqrt(e1*e2)*(x^2 - x); x = (s1*s2/r^2)^3")
    custom.addPerParticleParameter("s")
    custom.addPerParticleParameter("e")
    for _ in range(count):
        system.addParticle(1)
        custom.addParticle(noise.uniform(0.2, 0.4, 2))
    system.addForce(custom)
    positions = 0.4 * np.array(list(np.ndindex(11, 11, 11))) + noise.uniform(0, 0.1, (count, 3))
    assert assert_all_absorbed(Sample(system, positions)).getMixingRule() == Fast.Geometric


def test_charmm_gui() -> None:
    switch = charmm_switch("step")
    zero = table_force(switch)
    for i in range(2):
        zero.getTabulatedFunction(i).setFunctionParameters(5, 5, [0] * 25)
    sample = chains(charges_force(), table_force(switch), zero, one_four_force(switch))
    report = accelerate_and_compare(sample)
    assert [(force.index, force.new_index) for force in report.absorbed] == [(1, 0), (2, None)]
    assert str(report).splitlines() == [
        "Converted force 0 (NonbondedForce): it is now a FastNonbondedForce",
        "Absorbed force 1 (CustomNonbondedForce) into what is now force 0, as Lennard-Jones terms with a "
        "table of 4 types, CHARMM's force switch",
        "Dropped force 2 (CustomNonbondedForce): its energy is always zero",
        "Left force 3 (CustomBondForce), now force 1: its pairs are switched, shifted or cut off, which "
        "exceptions never are",
    ]


@pytest.mark.parametrize(("field", "dielectric"), [("1/(2*rc^3)", math.inf), ("63/171/rc^3", 78), ("0", 15)])
def test_martini(field: str, dielectric: float) -> None:
    sample = martini(field)
    sample.positions[::7] += [EDGE, 0, 0]  # the excluded pairs are not periodic
    force = assert_all_absorbed(sample)
    assert (force.getLJModifier(), force.getNumTypes()) == (Fast.PotentialShift, 4)
    assert force.getUseFullReactionField()
    assert force.getReactionFieldDielectric() == pytest.approx(dielectric)
    assert force.getRelativeDielectric() == pytest.approx(15)
    assert [oracle.plain(force.getParticleParameters(i)[0]) for i in range(5)] == list(CHARGES)


def test_martini_with_periodic_bonds() -> None:
    sample = martini()
    sample.system.getForce(1).setUsesPeriodicBoundaryConditions(True)
    sample.positions[::7] += [EDGE, 0, 0]
    assert assert_all_absorbed(sample).getExceptionsUsePeriodicBoundaryConditions()


def test_martini_with_an_exception() -> None:
    sample = martini()
    excluded, coulomb = sample.system.getForce(1), sample.system.getForce(2)
    last = excluded.getNumBonds() - 1
    first, second, product = excluded.getBondParameters(last)
    excluded.setBondParameters(last, first, second, [0])
    coulomb.addBond(first, second, product)
    assert_left(sample, 1, "not that of each particle and each excluded pair")
    assert len(custom_forces(sample.system)) == 2
    assert not fast_forces(sample.system)[0].getUseFullReactionField()


def test_martini_on_a_device(gpu: Target) -> None:
    assert assert_all_absorbed(martini(), gpu).getUseFullReactionField()


def test_force_in_another_group() -> None:
    custom, bonds = table_force(PLAIN), one_four_force()
    custom.setName("dispersion")
    custom.setUseLongRangeCorrection(True)
    for force in (custom, bonds):
        force.setForceGroup(3)
    sample = chains(custom, bonds, charges_force())
    report = accelerate_and_compare(sample)
    assert [(force.index, force.new_index) for force in report.absorbed] == [(0, 1), (1, 1)]
    assert [(force.getName(), force.getForceGroup()) for force in fast_forces(sample.system)] == [
        ("NonbondedForce", 0),
        ("dispersion", 3),
    ]


def test_references_to_absorbed_forces_stay_valid() -> None:
    custom, bonds = table_force(PLAIN), one_four_force()
    sample = chains(custom, bonds, charges_force())
    host, table = sample.force, custom.getTabulatedFunction(0)
    before = [mm.XmlSerializer.serialize(held) for held in (custom, bonds, table)]
    assert len(fastnb.accelerate(sample.system).absorbed) == 2
    gc.collect()
    assert [mm.XmlSerializer.serialize(held) for held in (custom, bonds, table)] == before
    assert Fast.cast(host).getNumTypes() == 4

    context = REFERENCE.context(sample.system)
    custom.setParticleParameters(0, [1, 0])
    for held in (custom, bonds):
        with pytest.raises(mm.OpenMMException, match="not present in the Context"):
            held.updateParametersInContext(context)


def test_earlier_context_keeps_its_forces() -> None:
    sample = chains(charges_force(), table_force(PLAIN), one_four_force())
    sample.force.setPMEParameters(2.5, 20, 20, 20)
    context = REFERENCE.context(sample.system)
    context.setPositions(sample.positions)
    energy = oracle.evaluate(context).energy
    assert len(fastnb.accelerate(sample.system).absorbed) == 2
    with pytest.raises(mm.OpenMMException, match="reinitialize it"):
        sample.force.updateParametersInContext(context)
    assert oracle.evaluate(context).energy == energy
    context.reinitialize(preserveState=True)
    assert oracle.evaluate(context).energy == pytest.approx(energy, rel=1e-7)
    assert [record.engine for record in fastnb.describe(context)] == ["fastnb"]
