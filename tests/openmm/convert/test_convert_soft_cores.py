"""Absorbing soft cores that are written by hand."""

import numpy as np
import openmm as mm
import oracle
import pytest
import systems
from convert_checks import fast_forces
from convert_forms import chains, charges_force, one_four_force, table_force
from convert_soft_cores import (
    MIXING,
    PATH,
    PLAIN,
    SOFT,
    SOLUTE,
    STERICS_GROUP,
    alchemical,
    assert_absorbed,
    report_on,
    stock_context,
)
from harness import Target

import fastnb
from fastnb import FastNonbondedForce as Fast

SHORT_PATH = [{"on": 0.6, "charged": 0.3}, {"on": 0}]


@pytest.mark.parametrize("inner", [SOFT, PLAIN], ids=["annihilated", "decoupled"])
def test_path(target: Target, inner: str) -> None:
    assert_absorbed(alchemical(inner=inner), [*PATH, {"on": 0.5, "alpha": 0.3}], target)


def beutler(alpha: object, a: object, b: object, c: object, on: str = "on") -> str:
    return f"4*e*{on}^{a}*y*(y - 1); y = ({alpha}*(1 - {on})^{b} + (r/s)^{c})^(-6/{c})"


@pytest.mark.parametrize(
    "knobs", [(0.3, 2, 2, 6), (1 / 3, 1.5, 1, 2), (0.0025, 1, 1, 48), (2, 4, 3, 1), (0, 1, 1, 6)]
)
def test_literal_knobs(knobs: tuple[float, ...]) -> None:
    sample = alchemical(beutler(*knobs))
    for force in (sample.outer, sample.inner):
        force.setUseLongRangeCorrection(knobs[3] < 48)  # OpenMM's integral overflows with that power
    run = assert_absorbed(sample, SHORT_PATH)
    assert fast_forces(run.system)[0].getSoftCore(0)[1:] == pytest.approx(knobs, rel=1e-12)


def test_one_global_for_two_knobs() -> None:
    run = assert_absorbed(alchemical(beutler("alpha", "spare", "spare", 6)), [{"on": 0.6}, {"spare": 2}])
    assert list(fast_forces(run.system)[0].getSoftCoreGlobals(0)) == ["alpha", "spare", "spare", ""]


def test_reversed_lambda() -> None:
    assert_absorbed(alchemical(beutler("alpha", 1, 1, 6, on="(1 - on)")), SHORT_PATH)


@pytest.mark.parametrize("method", ["NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic"])
def test_methods(method: str) -> None:
    assert_absorbed(alchemical(method=systems.METHODS[method]), SHORT_PATH)


def test_one_force_for_all_pairs_of_the_solute() -> None:
    sample = alchemical()
    sample.outer.setInteractionGroupParameters(0, SOLUTE, range(sample.system.getNumParticles()))
    for i in range(sample.inner_bonds.getNumBonds()):
        sample.outer_bonds.addBond(*sample.inner_bonds.getBondParameters(i))
    sample.system.removeForce(4)
    sample.system.removeForce(2)
    assert_absorbed(sample, SHORT_PATH)


def test_exception_without_a_bond_stays_off() -> None:
    sample = alchemical()
    sample.system.removeForce(3)
    assert_absorbed(sample, SHORT_PATH)


def test_corrections_differ() -> None:
    sample = alchemical()
    sample.outer.setUseLongRangeCorrection(False)
    assert_absorbed(sample, SHORT_PATH)


def test_geometric_host() -> None:
    sample = alchemical(mixing=MIXING.replace("(size1 + size2)/2", "sqrt(size1*size2)"))
    sample.system.addForce(Fast(sample.force))
    sample.system.removeForce(0)
    fast_forces(sample.system)[0].setMixingRule(Fast.Geometric)
    assert_absorbed(sample, SHORT_PATH)


def test_a_force_marks_each_group() -> None:
    """Even without global parameters, and beside a force that does not declare them."""
    sample = alchemical(inner=PLAIN)
    for index, force in ((4, sample.inner_bonds), (2, sample.inner)):
        xml = mm.XmlSerializer.serialize(force)
        bare = mm.XmlSerializer.deserialize(
            xml[: xml.index("<GlobalParameters>")]
            + "<GlobalParameters>"
            + xml[xml.index("</GlobalParameters>") :]
        )
        bare.setForceGroup(3)
        sample.system.removeForce(index)
        sample.system.addForce(bare)
    neighbour = mm.CustomExternalForce("x")
    neighbour.setForceGroup(STERICS_GROUP)
    sample.system.addForce(neighbour)
    run = assert_absorbed(sample, SHORT_PATH)
    markers = run.system.getForces()[2:]
    assert [(f.getForceGroup(), f.getNumBonds(), f.getNumGlobalParameters()) for f in markers] == [
        (STERICS_GROUP, 0, 3),
        (3, 0, 0),
    ]


def test_derivative(mixed: Target) -> None:
    sample = alchemical()
    for force in sample.customs:
        force.addEnergyParameterDerivative("on")
    run, stock = assert_absorbed(sample, [{"on": 0.6}], mixed), stock_context(sample)
    stock.setParameter("on", 0.6)
    actual, expected = (
        dict(context.getState(parameterDerivatives=True).getEnergyParameterDerivatives())
        for context in (run.context, stock)
    )
    assert actual == pytest.approx(expected, rel=1e-4)


def test_state_of_the_stock_system_loads() -> None:
    sample = alchemical()
    stock = stock_context(sample)
    stock.setParameter("on", 0.4)
    run = assert_absorbed(sample, PATH[:1])
    run.context.setState(stock.getState(positions=True, parameters=True))
    assert run.evaluate().energy == pytest.approx(oracle.evaluate(stock).energy, abs=1e-3)


def test_earlier_context_refuses_an_update() -> None:
    sample = alchemical()
    context = stock_context(sample)
    before = oracle.evaluate(context)
    fastnb.accelerate(sample.system)
    with pytest.raises(mm.OpenMMException, match="reinitialize"):
        sample.force.updateParametersInContext(context)
    context.reinitialize(preserveState=True)
    np.testing.assert_allclose(oracle.evaluate(context).forces, before.forces, atol=1e-3)


def test_host_keeps_its_subsets() -> None:
    host = Fast(charges_force())
    host.setParticleSubset(5, 3)
    sample = chains(host, table_force("a/r^12 - b/r^6"), one_four_force())
    assert len(fastnb.accelerate(sample.system).absorbed) == 2
    assert fast_forces(sample.system)[0].getParticleSubset(5) == 3


def test_report() -> None:
    sample = alchemical(inner=PLAIN)
    assert [(force.index, force.new_index, force.reason) for force in report_on(sample).absorbed] == [
        (1, 0, "as a soft core between subsets, scaled by on"),
        (2, 0, "as plain Lennard-Jones terms between subsets"),
        (3, 0, "as the exceptions between subsets"),
        (4, 0, "as the exceptions between subsets"),
    ]
