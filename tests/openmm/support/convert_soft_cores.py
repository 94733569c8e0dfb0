"""An alchemical System of stock forces, made without openmmtools."""

from dataclasses import dataclass

import openmm as mm
import oracle
import systems
from systems import Sample

# Three molecules of a mixture. An exception joins the first two, and another the third to its neighbour.
SOLUTE = range(9)
STERICS_GROUP = 2

MIXING = "; s = (size1 + size2)/2; e = sqrt(depth1*depth2)"
SOFT = "4*e*on*(1/d^2 - 1/d); d = alpha*(1 - on) + (r/s)^6"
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


def _pairs(nonbonded: mm.NonbondedForce, energy: str, others: list[int]) -> mm.CustomNonbondedForce:
    force = mm.CustomNonbondedForce(energy)
    force.setNonbondedMethod(min(nonbonded.getNonbondedMethod(), force.CutoffPeriodic))
    force.setCutoffDistance(systems.CUTOFF)
    force.setUseLongRangeCorrection(True)
    force.addPerParticleParameter("size")
    force.addPerParticleParameter("depth")
    force.addInteractionGroup(SOLUTE, others)
    for i in range(nonbonded.getNumParticles()):
        force.addParticle(nonbonded.getParticleParameters(i)[1:])
    for i in range(nonbonded.getNumExceptions()):
        force.addExclusion(*nonbonded.getExceptionParameters(i)[:2])
    return force


def _take_exceptions(nonbonded: mm.NonbondedForce, energy: str, solute_ends: int) -> mm.CustomBondForce:
    force = mm.CustomBondForce(energy)
    force.addPerBondParameter("s")
    force.addPerBondParameter("e")
    for i in range(nonbonded.getNumExceptions()):
        first, second, charges, sigma, epsilon = nonbonded.getExceptionParameters(i)
        if (first in SOLUTE) + (second in SOLUTE) == solute_ends and oracle.plain(epsilon) != 0:
            force.addBond(first, second, [sigma, epsilon])
            nonbonded.setExceptionParameters(i, first, second, 0, sigma, 0)
            nonbonded.addExceptionParameterOffset("charged", i, charges, 0, 0)
    return force


def alchemical() -> Alchemical:
    sample = base()
    nonbonded = sample.force
    nonbonded.addGlobalParameter("charged", 1)
    result = Alchemical(
        sample.system,
        sample.positions,
        _pairs(nonbonded, SOFT + MIXING, list(range(len(SOLUTE), nonbonded.getNumParticles()))),
        _pairs(nonbonded, SOFT + MIXING, list(SOLUTE)),
        _take_exceptions(nonbonded, SOFT, 1),
        _take_exceptions(nonbonded, SOFT, 2),
    )
    for i in SOLUTE:
        charge, sigma, _ = nonbonded.getParticleParameters(i)
        nonbonded.setParticleParameters(i, 0, sigma, 0)
        nonbonded.addParticleParameterOffset("charged", i, charge, 0, 0)
    for force in result.customs:
        force.setForceGroup(STERICS_GROUP)
        for name, value in GLOBALS.items():
            force.addGlobalParameter(name, value)
        sample.system.addForce(force)
    return result
