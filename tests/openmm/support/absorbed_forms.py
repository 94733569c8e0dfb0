"""One stock System for each form in which accelerate absorbs Custom forces."""

from collections.abc import Callable

import convert_soft_cores
import openmm as mm
from convert_forms import EXCLUSIONS, PLAIN, chains, charges_force, charmm_switch, one_four_force, table_force
from convert_inputs import ATOMS, CHAIN, CHARGES, CUTOFF, SWITCH, TYPES
from systems import Sample

COULOMB = 138.93545764438198


def _host(with_lennard_jones: bool = False) -> mm.NonbondedForce:
    force = charges_force()
    force.setPMEParameters(2.5, 12, 12, 12)
    force.setUseDispersionCorrection(False)
    for i in range(ATOMS if with_lennard_jones else 0):
        force.setParticleParameters(i, CHARGES[i % len(CHAIN)], *TYPES[CHAIN[i % len(CHAIN)]])
    return force


def _per_particle(energy: str) -> mm.CustomNonbondedForce:
    force = mm.CustomNonbondedForce(energy)
    force.addPerParticleParameter("s")
    force.addPerParticleParameter("e")
    for i in range(ATOMS):
        force.addParticle(TYPES[CHAIN[i % len(CHAIN)]])
    for pair in EXCLUSIONS:
        force.addExclusion(*pair)
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(CUTOFF)
    return force


def _switched() -> Sample:
    custom = table_force(PLAIN, nbfix=False)
    custom.setUseSwitchingFunction(True)
    custom.setSwitchingDistance(SWITCH)
    custom.setUseLongRangeCorrection(True)
    return chains(_host(), custom)


def _shorter_cutoff() -> Sample:
    custom = table_force(PLAIN, nbfix=False)
    custom.setCutoffDistance(SWITCH)
    return chains(_host(), custom)


def _summed_bonds() -> Sample:
    """The bonds have the exceptions' own sigma, so only epsilon changes."""
    host, bonds = _host(), mm.CustomBondForce("0.4*((0.3/r)^12 - (0.3/r)^6)")
    for i in range(host.getNumExceptions()):
        first, second, charges, *_ = host.getExceptionParameters(i)
        if abs(first - second) == 3:
            host.setExceptionParameters(i, first, second, charges, 0.3, 0.2)
            bonds.addBond(first, second)
    return chains(host, bonds)


def _reaction_field() -> Sample:
    host = _host(with_lennard_jones=True)
    host.setNonbondedMethod(host.CutoffPeriodic)
    host.setReactionFieldDielectric(10)
    bonds = mm.CustomBondForce(
        f"step(rc - r)*{COULOMB}*qq*(k*r^2 - 1/rc - k*rc^2); k = 9/21/rc^3; rc = {CUTOFF}"
    )
    bonds.addPerBondParameter("qq")
    for i, j in [*EXCLUSIONS, *((i, i) for i in range(ATOMS))]:
        bonds.addBond(i, j, [CHARGES[i % len(CHAIN)] * CHARGES[j % len(CHAIN)] / (1 + (i == j))])
    return chains(host, bonds)


def _own_group() -> Sample:
    custom = table_force(PLAIN)
    custom.setForceGroup(2)
    return chains(_host(), custom)


GEOMETRIC = "4*sqrt(e1*e2)*((s1*s2)^6/r^12 - (s1*s2)^3/r^6)"
LORENTZ_BERTHELOT = "sqrt(e1*e2)*((s/r)^12 - (s/r)^6); s = (s1 + s2)/2"

# The script's NonbondedForce is the first force of each.
FORMS: dict[str, Callable[[], Sample]] = {
    "mixed": lambda: chains(_host(), table_force(PLAIN, nbfix=False)),
    "geometric": lambda: chains(_host(), _per_particle(GEOMETRIC)),
    "summed": lambda: chains(_host(with_lennard_jones=True), _per_particle(LORENTZ_BERTHELOT)),
    "table": lambda: chains(_host(), table_force(PLAIN)),
    "12-6-4": lambda: chains(_host(with_lennard_jones=True), _per_particle("-0.01*e1*e2/r^4")),
    "switch": _switched,
    "force-switch": lambda: chains(_host(), table_force(charmm_switch("select"), nbfix=False)),
    "short": _shorter_cutoff,
    "soft": convert_soft_cores.alchemical,
    "bonds": lambda: chains(_host(), one_four_force()),
    "summed-bonds": _summed_bonds,
    "field": _reaction_field,
    "own-group": _own_group,
}
