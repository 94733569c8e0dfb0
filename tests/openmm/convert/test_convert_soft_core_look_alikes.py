"""Alchemical forces that `accelerate` must leave as they are."""

from collections.abc import Callable

import openmm as mm
import pytest
from convert_checks import fast_forces
from convert_forms import chains, charges_force, one_four_force, table_force
from convert_soft_cores import MIXING, SOFT, SOLUTE, Alchemical, alchemical, assert_same_along, report_on

import fastnb
from fastnb import FastNonbondedForce as Fast

UNKNOWN = "not of a form"
OTHER_PAIRS = "not those that the NonbondedForce"
Change = Callable[[Alchemical], object]


def assert_all_left(sample: Alchemical, reason: str, index: int = 1) -> None:
    def contents() -> list[str]:
        forces = sample.system.getForces()
        stock = [mm.NonbondedForce(f) if isinstance(f, mm.NonbondedForce) else f for f in forces]
        return [mm.XmlSerializer.serialize(force) for force in stock]

    before = contents()
    report = fastnb.accelerate(sample.system)
    assert not report.absorbed, str(report)
    assert reason in next(force.reason for force in report.left if force.index == index)
    assert contents() == before


def plus(term: str) -> str:
    return SOFT.replace(";", f" + {term};")


ENERGIES = {
    "another exponent": (SOFT.replace("1/d^2", "1/d^2.000001"), UNKNOWN),
    "softness without sigma": ("4*e*on*(s^12/d^2 - s^6/d); d = alpha*(1 - on)*0.001 + r^6", UNKNOWN),
    "softness of another shape": (SOFT.replace("(1 - on)", "(1 - on^2)"), UNKNOWN),
    "two scales": (SOFT.replace("*on*", "*on*spare/3*"), UNKNOWN),
    "never off": (SOFT.replace("*on*", "*"), UNKNOWN),
    "small constant": (plus("1e-9*on"), UNKNOWN),
    "only between the ends": (plus("1e-6*e*on*(1 - on)/d"), UNKNOWN),
    "only at another alpha": (plus("1e-6*e*on*(1 - on)*(alpha - 0.5)/d"), UNKNOWN),
    "only at another spare": (plus("1e-6*e*on*(1 - on)*(spare - 3)/d"), UNKNOWN),
    "narrow in r": (plus("e*on*(1 - on)*exp(-((r - 0.51234)/1e-6)^2)"), UNKNOWN),
    "narrow in lambda": (plus("e*on/d*1e-24/((on - 0.51234)^2 + 1e-22)"), UNKNOWN),
    "window in lambda": (plus("e*step(on - 0.371)*step(0.3711 - on)"), "arithmetic and powers"),
    "power that OpenMM cannot integrate": (
        "4*e*on*y*(y - 1); y = (alpha*(1 - on) + (r/s)^48)^(-1/8)",
        "too high",
    ),
    "another tail": (plus("step(r - 2)*e*on*(1 - on)/r^6"), UNKNOWN),
}


@pytest.mark.parametrize("name", ENERGIES)
def test_energy(name: str) -> None:
    energy, reason = ENERGIES[name]
    assert_all_left(alchemical(energy), reason)


@pytest.mark.parametrize(
    "mixing",
    [
        MIXING.replace("(size1 + size2)/2", "sqrt(size1*size2)"),
        MIXING.replace("sqrt(depth1*depth2)", "(depth1 + depth2)/2"),
        MIXING + "*(1 + 1e-6*(size1 - size2))",
        MIXING + "*(1 + 1e-6*delta(size1 - 0.315))",
    ],
    ids=["geometric", "arithmetic", "asymmetric", "one class"],
)
def test_mixing(mixing: str) -> None:
    assert_all_left(alchemical(mixing=mixing), OTHER_PAIRS)


def _switch(force: mm.Force) -> None:
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(0.7)


def _differentiate(forces: list[mm.Force], name: str) -> None:
    for force in forces:
        force.addEnergyParameterDerivative(name)


def _charge_follows_lambda(sample: Alchemical) -> None:
    sample.force.addGlobalParameter("on", 1)
    sample.force.addParticleParameterOffset("on", 0, 0.1, 0, 0)
    _differentiate(sample.customs, "on")


def _computed_lambda(sample: Alchemical) -> None:
    sample.outer.addComputedValue("faded", "depth*on")
    sample.outer.setEnergyFunction(SOFT + MIXING.replace("depth", "faded"))


def _many_groups(sample: Alchemical) -> None:
    for i in range(100, 170):
        sample.outer.addInteractionGroup([i], [])


SETTINGS: dict[str, tuple[Change, str]] = {
    "overlap": (lambda s: s.outer.addInteractionGroup([0], [30]), "two interaction groups"),
    "overlap of forces": (lambda s: s.inner.addInteractionGroup([0], [30]), "two interaction groups"),
    "missing solvent": (lambda s: s.outer.setInteractionGroupParameters(0, SOLUTE, range(30, 648)), "gain"),
    "missing solute": (lambda s: s.system.removeForce(2), "gain"),
    "unknown solute": (lambda s: s.inner.setEnergyFunction("on/r"), "gain"),
    "bad group": (lambda s: s.outer.addInteractionGroup([0], [648]), "the System lacks"),
    "many groups": (_many_groups, "more than 64"),
    "counted twice": (lambda s: s.force.setParticleParameters(0, 0, 0.3, 0.5), "pairs too"),
    "another solvent": (lambda s: s.outer.setParticleParameters(300, [0.315, 0.637]), OTHER_PAIRS),
    "another solute": (lambda s: s.inner.setParticleParameters(0, [0.3, 0.5]), OTHER_PAIRS),
    "hard exception": (lambda s: s.force.setExceptionParameters(0, 0, 1, 0, 0.1, 0.1), "take over"),
    "exception offset": (lambda s: s.force.addExceptionParameterOffset("charged", 0, 0, 0, 1), "take over"),
    "particle offset": (lambda s: s.force.addParticleParameterOffset("charged", 0, 0, 0, 1), "depend on"),
    "exclusions": (lambda s: s.outer.addExclusion(0, 30), "exclusions differ"),
    "shorter cutoff": (lambda s: s.outer.setCutoffDistance(0.7), "another switch or cutoff"),
    "longer cutoff": (lambda s: s.outer.setCutoffDistance(0.9), "cutoff is longer"),
    "own switch": (lambda s: _switch(s.outer), "another switch"),
    "host's switch": (lambda s: _switch(s.force), "another switch"),
    "periodicity": (lambda s: s.outer.setNonbondedMethod(s.outer.CutoffNonPeriodic), "periodicity"),
    "LJPME": (lambda s: s.force.setNonbondedMethod(s.force.LJPME), "LJPME"),
    "correction": (lambda s: s.force.setUseDispersionCorrection(False), "has none"),
    "no direct space": (lambda s: s.force.setIncludeDirectSpace(False), "no NonbondedForce"),
    "two defaults": (lambda s: s.inner.setGlobalParameterDefaultValue(1, 0.4), "two default values"),
    "bad default": (lambda s: s.outer.setGlobalParameterDefaultValue(0, 1.5), "out of range"),
    "computed value": (_computed_lambda, "computed value"),
    "one derivative": (lambda s: _differentiate([s.outer], "on"), "only some of the terms"),
    "derivative of offsets": (_charge_follows_lambda, "only some of the terms"),
    "derivative by alpha": (lambda s: _differentiate(s.customs, "alpha"), "shapes a soft core"),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_settings(name: str) -> None:
    change, reason = SETTINGS[name]
    sample = alchemical()
    change(sample)
    assert_all_left(sample, reason)


BONDS: dict[str, tuple[Change, str]] = {
    "no soft core": (lambda s: s.outer_bonds.setEnergyFunction(SOFT.replace("alpha", "0")), "not the soft"),
    "fixed alpha": (lambda s: s.outer_bonds.setEnergyFunction(SOFT.replace("alpha", "0.5")), "not the soft"),
    "cut off": (lambda s: s.outer_bonds.setEnergyFunction("step(0.8 - r)*" + SOFT), "not the soft"),
    "no exception": (lambda s: s.outer_bonds.addBond(0, 30, [0.3, 0.2]), "not exceptions"),
    "solvent": (lambda s: s.outer_bonds.addBond(300, 301, [0.1, 0.2]), "outside"),
    "twice": (lambda s: s.outer_bonds.addBond(9, 6, [0.3, 0.2]), "other Lennard-Jones terms"),
    "group": (lambda s: s.outer_bonds.setForceGroup(5), "force group"),
    "periodicity": (lambda s: s.outer_bonds.setUsesPeriodicBoundaryConditions(True), "periodicity"),
    "own derivative": (lambda s: _differentiate([s.outer_bonds], "on"), "other pairs lack"),
    "no derivative": (lambda s: _differentiate([s.outer, s.inner, s.inner_bonds], "on"), "it lacks"),
}


@pytest.mark.parametrize("name", BONDS)
def test_bonds_stay_while_the_pairs_go(name: str) -> None:
    change, reason = BONDS[name]
    sample = alchemical()
    change(sample)
    (left,) = report_on(sample).left
    assert left.index == 3
    assert reason in left.reason
    assert_same_along(sample, [{"on": 0.6, "alpha": 0.3}])


def test_empty_restraint_stays() -> None:
    sample = alchemical()
    restraint = mm.CustomBondForce("on*r^2")
    restraint.addGlobalParameter("on", 1)
    restraint.setForceGroup(sample.outer.getForceGroup())
    index = sample.system.addForce(restraint)
    assert [force.index for force in report_on(sample).absorbed] == list(range(1, index))


HOSTS: dict[str, Callable[[Fast], object]] = {
    "coupling": lambda host: host.addCoupling(0, 1, ""),
    "particle": lambda host: host.setParticleEndState(0, 0.3, 0.1),
    "exception": lambda host: host.setExceptionEndState(0, 0.3, 0.1),
}


@pytest.mark.parametrize("name", HOSTS)
def test_alchemical_host_takes_nothing(name: str) -> None:
    host = Fast(charges_force())
    HOSTS[name](host)
    report = fastnb.accelerate(chains(host, table_force("a/r^12 - b/r^6"), one_four_force()).system)
    assert ["already has couplings or end states" in force.reason for force in report.left] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (HOSTS["coupling"], "already has couplings"),
        (lambda host: host.setParticleSubset(30, 1), "subsets of its own"),
        (lambda host: host.setMixingRule(Fast.PairTable), "pair table"),
        (lambda host: host.setLJModifier(Fast.PotentialShift), "another switch"),
    ],
)
def test_host_with_settings_of_its_own(change: Callable[[Fast], object], reason: str) -> None:
    sample = alchemical()
    sample.system.addForce(Fast(sample.force))
    sample.system.removeForce(0)
    change(fast_forces(sample.system)[0])
    assert_all_left(sample, reason, index=0)
