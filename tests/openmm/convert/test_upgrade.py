"""Files and scripts from version 0.1.0, whose accelerate moved Custom forces into the FastNonbondedForce."""

from collections.abc import Callable

import openmm as mm
import oracle
import pytest
from convert_checks import started
from convert_forms import PLAIN, chains, charges_force, force_switched, martini, stored, table_force
from convert_inputs import ATOMS, SWITCH
from convert_soft_cores import PATH, alchemical
from harness import REFERENCE, Target, assert_close
from systems import Sample

import fastnb
from fastnb import FastNonbondedForce as Fast

UPGRADE = "since version 0.2.0, accelerate leaves"


@pytest.mark.parametrize(
    ("name", "make", "path"),
    [("table", force_switched, [{}]), ("martini", martini, [{}]), ("soft-cores", alchemical, PATH)],
)
def test_stored_system(name: str, make: Callable[[], Sample], path: list[dict[str, float]]) -> None:
    sample, system = make(), stored(name)
    assert not fastnb.accelerate(system).converted
    context, stock = started(REFERENCE, Sample(system, sample.positions)), started(REFERENCE, sample)
    for state in path:
        for each in (context, stock):
            for parameter, value in state.items():
                each.setParameter(parameter, value)
        assert_close(oracle.evaluate(context), oracle.evaluate(stock), REFERENCE.tolerance)
    assert fastnb.describe(context)[0].evaluations > 0
    assert Fast.cast(system.getForce(0)).getEnergyTerms(context).lennard_jones._value != 0


def with_ion_terms() -> Sample:
    """As 12-6-4 ions have it: both forces have Lennard-Jones terms."""
    charges = charges_force()
    charges.setUseDispersionCorrection(False)
    for i in range(ATOMS):
        charges.setParticleParameters(i, 0, 0.3, 0.5)
    return chains(charges, table_force("-b/r^4"))


def in_another_group() -> Sample:
    sample = force_switched()
    sample.system.getForce(1).setForceGroup(3)
    return sample


def accelerated(make: Callable[[], Sample]) -> tuple[Sample, Fast]:
    sample = make()
    fastnb.accelerate(sample.system)
    sample = Sample(mm.XmlSerializer.clone(sample.system), sample.positions)
    sample.force.setSwitchingDistance(0.6)
    return sample, Fast.cast(sample.force)


@pytest.mark.parametrize("make", [force_switched, in_another_group, with_ion_terms, alchemical])
@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("setLJModifier", (Fast.CharmmForceSwitch,)),
        ("setLJModifier", (Fast.NoModifier,)),
        ("setLJCutoffDistance", (0.7,)),
        ("setLJCutoffDistance", (0,)),
        ("setMixingRule", (Fast.LorentzBerthelot,)),
        ("setMixingRule", (Fast.Geometric,)),
        ("setNumTypes", (2,)),
        ("setParticleType", (0, 1)),
        ("getTypePairParameters", (0, 0)),
        ("setTypePairParameters", (0, 0, 1, 1)),
        ("setParticleSubset", (0, 1)),
        ("addCoupling", (0, 1, "")),
        ("getCouplingParameters", (0,)),
        ("setSoftCore", (0, Fast.Gapsys, 0.85)),
        ("setParticleEndState", (0, 0.3, 1)),
        ("addEnergyParameterDerivative", ("on",)),
    ],
)
def test_a_setting_for_those_terms_is_refused(
    make: Callable[[], Sample], method: str, arguments: tuple[object, ...]
) -> None:
    sample, force = accelerated(make)
    with pytest.raises(mm.OpenMMException, match=UPGRADE):  # noqa: PT012
        getattr(force, method)(*arguments)
        REFERENCE.context(sample.system)


def test_what_would_miss_them_in_a_context_is_refused(mixed: Target) -> None:
    sample, force = accelerated(force_switched)
    context = started(mixed, sample)
    for method in (force.getEnergyTerms, force.getVirial):
        with pytest.raises(mm.OpenMMException, match=f"{UPGRADE}.*pressure_tensor"):
            method(context)
    force.setLJModifier(Fast.PotentialShift)
    with pytest.raises(mm.OpenMMException, match="has changed"):
        force.updateParametersInContext(context)


@pytest.mark.parametrize("source", ["accelerated", "stored", "accelerated last"])
def test_a_factory_that_would_miss_them_is_refused(source: str) -> None:
    system = stored("table") if source == "stored" else force_switched().system
    if source == "accelerated":
        fastnb.accelerate(system)
    system = mm.XmlSerializer.clone(system)
    soft_cores = table_force("lambda_sterics*b*exp(-r)")
    soft_cores.addGlobalParameter("lambda_sterics", 1)
    system.addForce(soft_cores)
    fastnb.accelerate(system)
    if source == "accelerated last":
        REFERENCE.context(system)
    else:
        with pytest.raises(mm.OpenMMException, match=f"made alchemical after accelerate.*{UPGRADE}"):
            REFERENCE.context(system)


def test_a_derivative_needs_every_force_to_ask() -> None:
    sample, force = accelerated(alchemical)
    force.addGlobalParameter("on", 1)
    force.addEnergyParameterDerivative("on")
    force.addEnergyParameterDerivative("charged")
    for custom in sample.system.getForces()[1:]:
        with pytest.raises(mm.OpenMMException, match=f"{UPGRADE}.*Call addEnergyParameterDerivative"):
            REFERENCE.context(sample.system)
        custom.addEnergyParameterDerivative("on")
    context = started(REFERENCE, sample)
    context.setParameter("on", 0.5)
    context.setParameter("charged", 0)
    low, high = fastnb.state_energies(context, [{"on": 0.4999}, {"on": 0.5001}])._value
    slope = context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()["on"]
    assert slope == pytest.approx((high - low) / 2e-4, rel=1e-4)


@pytest.mark.parametrize("how", ["other form", "own copy", "set before"])
def test_settings_for_the_forces_own_terms_are_kept(mixed: Target, how: str) -> None:
    charges = with_ion_terms()
    force, custom = Fast(charges.force), table_force("b*exp(-r)" if how == "other form" else PLAIN)
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setSwitchingDistance(SWITCH)
    sample = chains(force, custom)
    if how == "other form":
        fastnb.accelerate(sample.system)
    force.setLJModifier(Fast.CharmmForceSwitch)
    if how == "set before":
        fastnb.accelerate(sample.system)
    own = oracle.evaluate(started(REFERENCE, chains(Fast(force)))).energy
    terms = force.getEnergyTerms(started(mixed, sample))
    assert (terms.coulomb + terms.lennard_jones)._value == pytest.approx(own, rel=mixed.tolerance)
