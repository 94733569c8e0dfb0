"""Absorbing Custom forces that are written by hand."""

import pytest
from convert_checks import assert_all_absorbed
from convert_forms import PLAIN, chains, charges_force, charmm_switch, gromacs_switch, table_force
from convert_inputs import CUTOFF, SWITCH
from harness import Target

QUINTIC = f"({PLAIN})*(1 - 10*t^3 + 15*t^4 - 6*t^5); t = max(r - {SWITCH}, 0)/({CUTOFF} - {SWITCH})"
ENERGIES = {
    "plain": PLAIN,
    "odd spelling": "a*exp(-12*log(r)) - b/r^6",
    "12-6-4": f"{PLAIN} - b/r^4",
    "repulsion": "a/r^12",
    "short": f"step(0.95 - r)*({PLAIN})",
    "shift": f"{PLAIN} - a/1.1^12 + b/1.1^6",
    "quintic": QUINTIC,
    "CHARMM select": charmm_switch("select"),
    "CHARMM step": charmm_switch("step"),
    "CHARMM short": charmm_switch("step", 0.8123, 1),
    "GROMACS": gromacs_switch(),
    "GROMACS from zero": gromacs_switch(on=0),
}


@pytest.mark.parametrize("form", ENERGIES)
def test_modifiers(gpu: Target, form: str) -> None:
    assert_all_absorbed(gpu, chains(charges_force(), table_force(ENERGIES[form])))


def test_table_that_is_a_mixing_rule(gpu: Target) -> None:
    assert_all_absorbed(gpu, chains(charges_force(), table_force(PLAIN, nbfix=False)))


def test_settings_come_from_the_custom_force(gpu: Target) -> None:
    charges, custom = charges_force(), table_force(PLAIN)
    charges.setUseDispersionCorrection(False)
    charges.setSwitchingDistance(1.05)
    custom.setCutoffDistance(1)
    custom.setUseSwitchingFunction(True)
    custom.setSwitchingDistance(0.8)
    custom.setUseLongRangeCorrection(True)
    assert_all_absorbed(gpu, chains(charges, custom))


def test_correction_of_an_energy_that_ends_at_the_cutoff(gpu: Target) -> None:
    custom = table_force(charmm_switch("step"))
    custom.setUseLongRangeCorrection(True)
    assert_all_absorbed(gpu, chains(charges_force(), custom))


def test_computed_values(gpu: Target) -> None:
    custom = table_force("s1*s2/r^12 - 0.001*s1*s2/r^6")
    custom.addComputedValue("s", "0.001*(type + 1)")
    assert_all_absorbed(gpu, chains(charges_force(), custom))


def test_terms_in_separate_forces_add_up(gpu: Target) -> None:
    assert_all_absorbed(gpu, chains(charges_force(), table_force("a/r^12"), table_force("-b/r^6")))


def test_charmm_gui(gpu: Target) -> None:
    """Its scripts may leave a force that is always zero."""
    switch = charmm_switch("step")
    zero = table_force(switch)
    for i in range(2):
        zero.getTabulatedFunction(i).setFunctionParameters(5, 5, [0] * 25)
    assert_all_absorbed(gpu, chains(charges_force(), table_force(switch), zero))
