"""An alchemical System of stock forces, made without openmmtools, and its comparison along a path."""

from dataclasses import dataclass

import numpy as np
import openmm as mm
import oracle
import systems
from convert_checks import fast_forces
from harness import REFERENCE, Run, Target, assert_close, rms
from systems import Sample

import fastnb

# Three molecules of a mixture. An exception joins the first two, and another the third to its neighbour.
SOLUTE = range(9)
STERICS_GROUP = 2

MIXING = "; s = (size1 + size2)/2; e = sqrt(depth1*depth2)"
SOFT = "4*e*on*(1/d^2 - 1/d); d = alpha*(1 - on) + (r/s)^6"
PLAIN = "4*e*((s/r)^12 - (s/r)^6)"
GLOBALS = {"on": 1.0, "alpha": 0.5, "spare": 3.0}
PATH = [{"on": on, "charged": charged} for on, charged in [(1, 1), (1, 0.4), (0.7, 0), (0.2, 0), (0, 0)]]


def base(method: int = mm.NonbondedForce.PME) -> Sample:
    sample = systems.mixture(method)
    sample.force.setUseDispersionCorrection(True)
    sample.force.setPMEParameters(3.2, 18, 18, 18)
    return sample


@dataclass
class Alchemical(Sample):
    """The forces follow the NonbondedForce in this order."""

    outer: mm.CustomNonbondedForce
    inner: mm.CustomNonbondedForce
    outer_bonds: mm.CustomBondForce
    inner_bonds: mm.CustomBondForce

    @property
    def customs(self) -> list[mm.Force]:
        return [self.outer, self.inner, self.outer_bonds, self.inner_bonds]


def _pairs(host: mm.NonbondedForce, energy: str, others: list[int]) -> mm.CustomNonbondedForce:
    force = mm.CustomNonbondedForce(energy)
    force.setNonbondedMethod(min(host.getNonbondedMethod(), force.CutoffPeriodic))
    force.setCutoffDistance(systems.CUTOFF)
    force.setUseLongRangeCorrection(True)
    force.addPerParticleParameter("size")
    force.addPerParticleParameter("depth")
    force.addInteractionGroup(SOLUTE, others)
    for i in range(host.getNumParticles()):
        force.addParticle(host.getParticleParameters(i)[1:])
    for i in range(host.getNumExceptions()):
        force.addExclusion(*host.getExceptionParameters(i)[:2])
    return force


def _take_exceptions(host: mm.NonbondedForce, energy: str, solute_ends: int) -> mm.CustomBondForce:
    force = mm.CustomBondForce(energy)
    force.addPerBondParameter("s")
    force.addPerBondParameter("e")
    for i in range(host.getNumExceptions()):
        first, second, charges, sigma, epsilon = host.getExceptionParameters(i)
        if (first in SOLUTE) + (second in SOLUTE) == solute_ends and oracle.plain(epsilon) != 0:
            force.addBond(first, second, [sigma, epsilon])
            host.setExceptionParameters(i, first, second, 0, sigma, 0)
            host.addExceptionParameterOffset("charged", i, charges, 0, 0)
    return force


def alchemical(
    soft: str = SOFT, inner: str | None = None, mixing: str = MIXING, method: int = mm.NonbondedForce.PME
) -> Alchemical:
    """`inner` is the energy within the solute, if it is not `soft`."""
    sample = base(method)
    host, inner = sample.force, inner or soft
    host.addGlobalParameter("charged", 1)
    result = Alchemical(
        sample.system,
        sample.positions,
        _pairs(host, soft + mixing, list(range(len(SOLUTE), host.getNumParticles()))),
        _pairs(host, inner + mixing, list(SOLUTE)),
        _take_exceptions(host, soft, 1),
        _take_exceptions(host, inner, 2),
    )
    for i in SOLUTE:
        charge, sigma, _ = host.getParticleParameters(i)
        host.setParticleParameters(i, 0, sigma, 0)
        host.addParticleParameterOffset("charged", i, charge, 0, 0)
    for force in result.customs:
        force.setForceGroup(STERICS_GROUP)
        for name, value in GLOBALS.items():
            force.addGlobalParameter(name, value)
        sample.system.addForce(force)
    return result


def groups_of(system: mm.System) -> set[int]:
    return {force.getForceGroup() for force in system.getForces()}


def stock_context(sample: Sample) -> mm.Context:
    context = REFERENCE.context(sample.system)
    context.setPositions(sample.positions)
    return context


def assert_same_along(sample: Sample, path: list[dict[str, float]], target: Target = REFERENCE) -> Run:
    """An accelerated copy must have the sample's parameters, and each group its energy and forces."""
    run, stock = Run(target, sample), stock_context(sample)
    if any(force.getNumCouplings() > 0 for force in fast_forces(run.system)):
        run.engine = "fastnb"  # on the CPU platform too
    assert dict(run.context.getParameters()) == dict(stock.getParameters())
    assert groups_of(run.system) == groups_of(sample.system)
    for state in path:
        for name, value in state.items():
            run.context.setParameter(name, value)
            stock.setParameter(name, value)
        for group in groups_of(sample.system):
            actual, expected = run.evaluate(1 << group), oracle.evaluate(stock, 1 << group)
            if target != REFERENCE:
                assert_close(actual, expected, target.tolerance)
                continue
            assert np.abs(actual.forces - expected.forces).max() <= 1e-7 * max(rms(expected.forces), 1)
            # OpenMM integrates a Custom force's correction, here of a few kJ/mol, to 1e-5.
            assert abs(actual.energy - expected.energy) <= 1e-4 + 1e-8 * abs(expected.energy), (state, group)
    assert run.description.evaluations > 0

    serialized = mm.XmlSerializer.serialize(run.system)
    assert not fastnb.accelerate(run.system).absorbed
    assert mm.XmlSerializer.serialize(run.system) == serialized
    return run


def report_on(sample: Sample) -> fastnb.AccelerationReport:
    return fastnb.accelerate(mm.XmlSerializer.clone(sample.system))


def assert_absorbed(sample: Sample, path: list[dict[str, float]], target: Target = REFERENCE) -> Run:
    report = report_on(sample)
    assert {force.name for force in report.left} <= {"NonbondedForce"}, str(report)
    run = assert_same_along(sample, path, target)
    assert fast_forces(run.system)[0].getNumCouplings() > 0
    return run
