"""Custom forces that `accelerate` must leave as they are."""

from collections.abc import Callable

import openmm as mm
import pytest
from convert_checks import assert_left
from convert_forms import (
    PLAIN,
    chains,
    charges_force,
    charmm_switch,
    martini,
    one_four_force,
    table_force,
)
from convert_inputs import ATOMS, CUTOFF, SWITCH

import fastnb

UNKNOWN = "not of a form"
EXTRA_TERMS = {
    "small r^-8": "1e-7*b/r^8",
    "small constant": "1e-9",
    "narrow Gaussian": "exp(-((r - 0.51234)/1e-6)^2)",
    "narrow Gaussian for each pair": "exp(-((r - 0.51234 - b)/1e-6)^2)",
    "narrow Lorentzian": "1e-24/((r - 0.51234)^2 + 1e-22)",
    "narrow window": "step(r - 0.71)*step(0.7100001 - r)",
    "narrow parabola": "max(0, 1 - ((r - 0.6543)/1e-6)^2)",
    "wall at short range": "step(0.02 - r)*a/r^12",
    "just inside the cutoff": f"1e-3*step(r - {CUTOFF - 1e-7})",
    "one pair of types": "1e-6*delta(type1 + type2 - 5)/r^2",
}


@pytest.mark.parametrize("term", EXTRA_TERMS.values(), ids=EXTRA_TERMS.keys())
def test_extra_term(term: str) -> None:
    assert_left(chains(charges_force(), table_force(f"{PLAIN} + {term}")), 1, UNKNOWN)


@pytest.mark.parametrize(
    "energy",
    [
        pytest.param("a/r^12.000001 - b/r^6", id="exponent"),
        pytest.param("a/x^2 - b/x; x = r^6 + 1e-12", id="soft core"),
        pytest.param("a/r^9 - b/r^6", id="9-6"),
        pytest.param(f"({PLAIN})*(1 + 1e-6*type1)", id="asymmetric"),
        pytest.param(f"{PLAIN} - a/1.2^12 + b/1.2^6", id="shift at another distance"),
        pytest.param(f"{PLAIN} + b/{CUTOFF}^6", id="shift of one term"),
        pytest.param(charmm_switch("select", off=1.2), id="switch that ends beyond the cutoff"),
        pytest.param(charmm_switch("select", off=1), id="switch that goes on after its end"),
        pytest.param(f"({PLAIN})*(1 - 3*t^2 + 2*t^3); t = max(r - 0.9, 0)/0.2", id="cubic switch"),
    ],
)
def test_other_form(energy: str) -> None:
    assert_left(chains(charges_force(), table_force(energy)), 1, UNKNOWN)


Change = Callable[[mm.NonbondedForce, mm.Force], object]


def _give_lennard_jones(host: mm.NonbondedForce) -> None:
    host.setParticleParameters(0, 0.3, 0.3, 0.5)


def _switch(force: mm.Force) -> None:
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(SWITCH)


def _offset(host: mm.NonbondedForce, _: mm.Force) -> None:
    host.addGlobalParameter("scale", 0)
    host.addParticleParameterOffset("scale", 0, 0, 0, 1)
    for i in range(host.getNumExceptions()):
        host.addExceptionParameterOffset("scale", i, 0, 0, 1)


PAIR_SETTINGS: dict[str, Change] = {
    "global parameter": lambda _, custom: custom.addGlobalParameter("scale", 1),
    "interaction groups": lambda _, custom: custom.addInteractionGroup(range(20), range(ATOMS)),
    "exclusions differ": lambda _, custom: custom.setExclusionParticles(0, 0, 9),
    "cutoff is longer": lambda _, custom: custom.setCutoffDistance(1.2),
    "method differs": lambda _, custom: custom.setNonbondedMethod(custom.CutoffNonPeriodic),
    "another switch": lambda host, custom: (_give_lennard_jones(host), _switch(custom)),
    "only one of the two": lambda host, _: _give_lennard_jones(host),
    "depend on the parameter scale": _offset,
}


@pytest.mark.parametrize("reason", PAIR_SETTINGS)
def test_pair_settings(reason: str) -> None:
    host, custom = charges_force(), table_force(PLAIN)
    PAIR_SETTINGS[reason](host, custom)
    assert_left(chains(host, custom), 1, reason)


def test_host_with_a_dispersion_mesh() -> None:
    host = charges_force()
    host.setNonbondedMethod(host.LJPME)
    host.setLJPMEParameters(2.5, 20, 20, 20)
    assert_left(chains(host, table_force(PLAIN)), 1, "LJPME")


def test_correction_of_another_tail() -> None:
    custom = table_force(f"{PLAIN} + step(r - 2)*b/r^6")
    custom.setUseLongRangeCorrection(True)
    assert_left(chains(charges_force(), custom), 1, "long-range correction")


def test_force_that_is_only_a_correction() -> None:
    custom = table_force(f"-step(r - {CUTOFF})*b/r^6")
    custom.setUseLongRangeCorrection(True)
    assert_left(chains(charges_force(), custom), 1, "long-range correction")


def test_two_switches() -> None:
    custom = table_force(charmm_switch("select"))
    _switch(custom)
    assert_left(chains(charges_force(), custom), 1, "switching function")


def test_table_of_the_distance() -> None:
    custom = table_force(f"{PLAIN} + bump(1e5*r)")
    custom.addTabulatedFunction("bump", mm.Discrete1DFunction([0] * 50001 + [1, 0]))
    assert_left(chains(charges_force(), custom), 1, "tabulates")


def test_too_many_kinds_to_check_each_pair() -> None:
    system, custom = mm.System(), mm.CustomNonbondedForce("(1 + delta(id1*id2 - 701*907))/r^12 - 1/r^6")
    custom.addPerParticleParameter("id")
    for i in range(1100):
        system.addParticle(1)
        custom.addParticle([i])
    system.addForce(custom)
    assert "too many to verify" in fastnb.accelerate(system).left[0].reason


def test_charges_that_are_not_products() -> None:
    sample = martini()
    pairs = sample.system.getForce(0)
    pairs.setEnergyFunction(pairs.getEnergyFunction().replace("q1*q2", "(q1*q2 + 1e-6*delta(type1 - type2))"))
    assert_left(sample, 0, "not products")


def test_second_set_of_charges() -> None:
    assert_left(chains(charges_force(), table_force(f"q1*q2*(1/r - 1/{CUTOFF})")), 1, "electrostatic")


BOND_SETTINGS: dict[str, Change] = {
    "has the global parameter": lambda _, bonds: bonds.addGlobalParameter("scale", 1),
    "periodicity": lambda _, bonds: bonds.setUsesPeriodicBoundaryConditions(True),
    "not exceptions": lambda _, bonds: bonds.addBond(0, 9, [1e-6, 1e-3]),
    "no sigma and epsilon": lambda _, bonds: bonds.setBondParameters(53, 131, 134, [1e-6, 0]),
    "force group": lambda _, bonds: bonds.setForceGroup(1),
    "depends on a global parameter": _offset,
    UNKNOWN: lambda _, bonds: bonds.setEnergyFunction(f"{PLAIN} + 1e-9*step(r - 3)"),
}


@pytest.mark.parametrize("reason", BOND_SETTINGS)
def test_bond_settings(reason: str) -> None:
    host, bonds = charges_force(), one_four_force()
    BOND_SETTINGS[reason](host, bonds)
    sample = chains(host, bonds)
    sample.force.setPMEParameters(2.5, 20, 20, 20)
    before = mm.XmlSerializer.serialize(host)
    assert_left(sample, 1, reason)
    assert mm.XmlSerializer.serialize(mm.NonbondedForce(host)) == before


def test_restraints_are_not_mentioned() -> None:
    idle, empty = (mm.CustomBondForce("k*(r - 1)^2") for _ in range(2))
    for force in (idle, empty):
        force.addPerBondParameter("k")
    idle.addBond(0, 50, [0])
    sample = chains(charges_force(), idle, empty)
    report = fastnb.accelerate(sample.system)
    assert (report.absorbed, report.left, sample.system.getNumForces()) == ((), (), 3)


def test_force_inside_another() -> None:
    holder = mm.CustomCVForce("2*x")
    holder.addCollectiveVariable("x", table_force(PLAIN))
    assert_left(chains(charges_force(), holder), 1, "inside another force")


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda force: force.setEnergyFunction("1/r^"), "expression is invalid"),
        (lambda force: force.setEnergyFunction("x/r^6"), "x is not defined"),
        (lambda force: force.setParticleParameters(3, [0]), "wrong number of parameters"),
        (lambda force: force.setParticleParameters(3, [float("nan"), 0]), "not finite"),
        (lambda force: force.addExclusion(0, ATOMS), "is invalid"),
        (lambda force: force.addExclusion(1, 0), "twice"),
        (lambda force: force.setCutoffDistance(-1), "out of range"),
        (lambda force: force.setUseSwitchingFunction(True), "switching distance"),
    ],
)
def test_invalid_force(damage: Callable[[mm.Force], object], reason: str) -> None:
    sample = chains(charges_force(), table_force(PLAIN))
    damage(sample.system.getForce(1))
    report = fastnb.accelerate(sample.system)
    assert reason in report.left[0].reason
    assert sample.system.getNumForces() == 2
