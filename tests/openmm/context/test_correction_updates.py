"""The dispersion correction is the one setting that stock's updateParametersInContext reads anew."""

import copy

import openmm as mm
import oracle
import pytest
from harness import AcceleratedRun, Run, Target
from systems import mixture

from fastnb import FastNonbondedForce as Fast

HISTORY = [
    lambda force: force.setUseDispersionCorrection(not force.getUseDispersionCorrection()),
    lambda force: force.setParticleParameters(0, force.getParticleParameters(0)[0], 0.35, 30),
    lambda force: force.setUseDispersionCorrection(True),
    lambda force: force.setCutoffDistance(force.getCutoffDistance() * 0.5),
    lambda force: force.setCutoffDistance(force.getCutoffDistance() * 2),
    lambda force: (force.setUseSwitchingFunction(True), force.setSwitchingDistance(0.5)),
    lambda force: force.setUseDispersionCorrection(False),
]


@pytest.mark.parametrize("starts_on", [False, True])
def test_as_on_stock(target: Target, starts_on: bool) -> None:
    sample = mixture(mm.NonbondedForce.CutoffPeriodic)
    sample.force.setUseDispersionCorrection(starts_on)
    run, stock = Run(target, sample), Target("Reference").context(copy.deepcopy(sample.system))
    stock.setPositions(sample.positions)
    start = run.evaluate().energy, oracle.evaluate(stock).energy
    for change in HISTORY:
        for context in (run.context, stock):
            force = context.getSystem().getForce(0)
            change(force)
            force.updateParametersInContext(context)
        expected = oracle.evaluate(stock).energy - start[1]
        assert run.evaluate().energy - start[0] == pytest.approx(expected, abs=100 * target.tolerance)


def test_refused_where_stock_has_no_formula() -> None:
    sample = mixture(mm.NonbondedForce.CutoffPeriodic)
    sample.force.setUseDispersionCorrection(False)
    run = AcceleratedRun(Target("Reference"), sample)
    Fast.cast(run.force).setMixingRule(Fast.Geometric)
    run.context.reinitialize(preserveState=True)
    run.force.setUseDispersionCorrection(True)
    with pytest.raises(mm.OpenMMException, match=r"correction was off.*reinitialize it"):
        run.force.updateParametersInContext(run.context)
