"""Custom forces that must not be absorbed. No Context is evaluated, so none of their kernels is compiled."""

from collections.abc import Callable

import openmm as mm
import pytest
from convert_checks import routes, started
from convert_forms import PLAIN, chains, charges_force, charmm_switch, martini, table_force
from convert_inputs import ATOMS, CUTOFF, SWITCH
from harness import REFERENCE, Target
from systems import Sample

import fastnb


def assert_general(gpu: Target, custom: mm.Force, charges: mm.NonbondedForce | None = None) -> None:
    fastnb.enable(always=True)
    assert routes(gpu.context(chains(charges or charges_force(), custom).system)) == ["fastnb"]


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
def test_extra_term(gpu: Target, term: str) -> None:
    assert_general(gpu, table_force(f"{PLAIN} + {term}"))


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
def test_other_form(gpu: Target, energy: str) -> None:
    assert_general(gpu, table_force(energy))


Change = Callable[[mm.NonbondedForce, mm.Force], object]


def _give_lennard_jones(charges: mm.NonbondedForce) -> None:
    charges.setParticleParameters(0, 0.3, 0.3, 0.5)


def _switch(force: mm.Force) -> None:
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(SWITCH)


def _offset(charges: mm.NonbondedForce, _: mm.Force) -> None:
    charges.addGlobalParameter("scale", 0)
    charges.addParticleParameterOffset("scale", 0, 0, 0, 1)


PAIR_SETTINGS: dict[str, Change] = {
    "global parameter": lambda _, custom: custom.addGlobalParameter("scale", 1),
    "interaction groups": lambda _, custom: custom.addInteractionGroup(range(20), range(ATOMS)),
    "exclusions differ": lambda _, custom: custom.setExclusionParticles(0, 0, 9),
    "cutoff is longer": lambda _, custom: custom.setCutoffDistance(1.2),
    "method differs": lambda _, custom: custom.setNonbondedMethod(custom.CutoffNonPeriodic),
    "another switch": lambda charges, custom: (_give_lennard_jones(charges), _switch(custom)),
    "only one of the two": lambda charges, _: _give_lennard_jones(charges),
    "depend on the parameter scale": _offset,
}


@pytest.mark.parametrize("reason", PAIR_SETTINGS)
def test_pair_settings(gpu: Target, reason: str) -> None:
    charges, custom = charges_force(), table_force(PLAIN)
    PAIR_SETTINGS[reason](charges, custom)
    assert_general(gpu, custom, charges)


def test_nonbonded_force_with_a_dispersion_mesh(gpu: Target) -> None:
    charges = charges_force()
    charges.setNonbondedMethod(charges.LJPME)
    charges.setLJPMEParameters(2.5, 20, 20, 20)
    assert_general(gpu, table_force(PLAIN), charges)


def test_correction_of_another_tail(gpu: Target) -> None:
    custom = table_force(f"{PLAIN} + step(r - 2)*b/r^6")
    custom.setUseLongRangeCorrection(True)
    assert_general(gpu, custom)


def test_force_that_is_only_a_correction(gpu: Target) -> None:
    custom = table_force(f"-step(r - {CUTOFF})*b/r^6")
    custom.setUseLongRangeCorrection(True)
    assert_general(gpu, custom)


def test_two_switches(gpu: Target) -> None:
    custom = table_force(charmm_switch("select"))
    _switch(custom)
    assert_general(gpu, custom)


def test_table_of_the_distance(gpu: Target) -> None:
    custom = table_force(f"{PLAIN} + bump(1e5*r)")
    custom.addTabulatedFunction("bump", mm.Discrete1DFunction([0] * 50001 + [1, 0]))
    assert_general(gpu, custom)


def test_second_set_of_charges(gpu: Target) -> None:
    assert_general(gpu, table_force(f"q1*q2*(1/r - 1/{CUTOFF})"))


def assert_has_no_pressure(sample: Sample) -> None:
    """The Reference platform has a virial only for a force that is recognised."""
    fastnb.accelerate(sample.system)
    with pytest.raises(mm.OpenMMException, match="'CustomNonbondedForce': it may act between molecules"):
        fastnb.pressure_tensor(started(REFERENCE, sample))


def test_too_many_kinds_to_check_each_pair() -> None:
    system, custom = mm.System(), mm.CustomNonbondedForce("(1 + delta(id1*id2 - 701*907))/r^12 - 1/r^6")
    custom.setNonbondedMethod(custom.CutoffPeriodic)
    custom.addPerParticleParameter("id")
    for i in range(1100):
        system.addParticle(1)
        custom.addParticle([i])
    system.addForce(custom)
    assert_has_no_pressure(Sample(system, [(i, 0, 0) for i in range(1100)]))


def test_charges_that_are_not_products() -> None:
    sample = martini()
    pairs = sample.system.getForce(0)
    pairs.setEnergyFunction(pairs.getEnergyFunction().replace("q1*q2", "(q1*q2 + 1e-6*delta(type1 - type2))"))
    assert_has_no_pressure(sample)


@pytest.mark.parametrize(
    "damage",
    [
        lambda force: force.setEnergyFunction("1/r^"),
        lambda force: force.setEnergyFunction("x/r^6"),
        lambda force: force.setParticleParameters(3, [0]),
        lambda force: force.addParticle([0, 0]),
        lambda force: force.addExclusion(0, ATOMS),
        lambda force: force.addExclusion(1, 0),
        lambda force: force.setUseSwitchingFunction(True),
    ],
)
def test_invalid_force_raises_stocks_error(mixed: Target, damage: Callable[[mm.Force], object]) -> None:
    system = chains(charges_force(), table_force(PLAIN)).system
    damage(system.getForce(1))
    with pytest.raises(Exception) as stock:  # noqa: PT011
        REFERENCE.context(system)
    fastnb.accelerate(system)
    with pytest.raises(stock.type, match=str(stock.value)[:15]):
        mixed.context(system)
