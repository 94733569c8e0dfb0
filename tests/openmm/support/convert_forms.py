"""The chains of convert_inputs, with Custom forces built by hand."""

import lzma
from pathlib import Path

import openmm as mm
from convert_inputs import (
    ATOMS,
    BOX,
    CHAIN,
    CHARGES,
    CUTOFF,
    SWITCH,
    TYPES,
    c12_c6,
    chain_positions,
    mixed,
    runs,
)
from systems import Sample

PLAIN = "a/r^12 - b/r^6"
EXCLUSIONS = [(run[0], run[-1]) for length in (2, 3, 4) for run in runs(length)]


def charmm_switch(spelling: str, on: float = SWITCH, off: float = CUTOFF) -> str:
    """Steinbach and Brooks's force switch, with the radii as numbers, as CHARMM-GUI writes it."""
    energy = {
        "select": "select(step(r - on), outer, inner)",
        "step": "step(on - r)*inner + step(r - on)*step(off - r)*outer - step(r - on)*step(on - r)*outer",
    }[spelling]
    return (
        f"{energy}; inner = a*(u^2 - 1/(on*off)^6) - b*(u - 1/(on*off)^3);"
        "outer = a*off^6/(off^6 - on^6)*(u - 1/off^6)^2 - b*off^3/(off^3 - on^3)*(sqrt(u) - 1/off^3)^2;"
        f"u = 1/(r*r)^3; on = {on:f}; off = {off:f}"
    )


def gromacs_switch(on: float = SWITCH, off: float = CUTOFF) -> str:
    def term(p: int) -> str:
        a = -p * ((p + 4) * off - (p + 1) * on) / (off ** (p + 2) * (off - on) ** 2)
        b = p * ((p + 3) * off - (p + 1) * on) / (off ** (p + 2) * (off - on) ** 3)
        c = off**-p - a / 3 * (off - on) ** 3 - b / 4 * (off - on) ** 4
        return f"(1/r^{p} - ({a / 3})*t^3 - ({b / 4})*t^4 - ({c}))"

    return f"a*{term(12)} - b*{term(6)}; t = max(0, r - {on})"


def table_force(energy: str, nbfix: bool = True) -> mm.CustomNonbondedForce:
    """`energy` may use a and b, which are C12 and C6."""
    force = mm.CustomNonbondedForce(f"{energy}; a = c12(type1, type2); b = c6(type1, type2)")
    entries = [c12_c6(*mixed(first, second, nbfix)) for first in TYPES for second in TYPES]
    for name, values in zip(("c12", "c6"), zip(*entries, strict=True), strict=True):
        force.addTabulatedFunction(name, mm.Discrete2DFunction(len(TYPES), len(TYPES), values))
    force.addPerParticleParameter("type")
    force.addPerParticleParameter("q")
    for i in range(ATOMS):
        force.addParticle([list(TYPES).index(CHAIN[i % len(CHAIN)]), CHARGES[i % len(CHAIN)]])
    for pair in EXCLUSIONS:
        force.addExclusion(*pair)
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(CUTOFF)
    return force


def one_four_force(energy: str = PLAIN) -> mm.CustomBondForce:
    force = mm.CustomBondForce(energy)
    force.addPerBondParameter("a")
    force.addPerBondParameter("b")
    for run in runs(4):
        names = (CHAIN[i % len(CHAIN)] for i in (run[0], run[-1]))
        force.addBond(run[0], run[-1], c12_c6(*mixed(*names, nbfix=False)))
    return force


def charges_force() -> mm.NonbondedForce:
    force = mm.NonbondedForce()
    force.setNonbondedMethod(force.PME)
    force.setCutoffDistance(CUTOFF)
    for i in range(ATOMS):
        force.addParticle(CHARGES[i % len(CHAIN)], 1, 0)
    force.createExceptionsFromBonds([tuple(run) for run in runs(2)], 1, 1)
    return force


def chains(*forces: mm.Force) -> Sample:
    system = mm.System()
    system.setDefaultPeriodicBoxVectors(*BOX)
    for _ in range(ATOMS):
        system.addParticle(12)
    for force in forces:
        system.addForce(force)
    return Sample(system, chain_positions())


def martini(field: str = "1/(2*rc^3)") -> Sample:
    """As martini_openmm builds it: pairs, self and excluded terms, and two empty forces for exceptions."""
    constants = f"c = 1/rc + k*rc^2; k = {field}; f = 138.935458/15; rc = {CUTOFF}"
    pairs = table_force(f"step(rc - r)*({PLAIN} - a/rc^12 + b/rc^6 + f*q1*q2*(1/r + k*r^2 - c)); {constants}")
    excluded = mm.CustomBondForce(f"step(rc - r)*f*qq*(k*r^2 - c); {constants}")
    excluded.addPerBondParameter("qq")
    charges = CHARGES * (ATOMS // len(CHAIN))
    for i in range(ATOMS):
        excluded.addBond(i, i, [charges[i] ** 2 / 2])
    for i, j in EXCLUSIONS:
        excluded.addBond(i, j, [charges[i] * charges[j]])
    coulomb = mm.CustomBondForce(f"step(rc - r)*f*qq*(1/r + k*r^2 - c); {constants}")
    coulomb.addPerBondParameter("qq")
    shifted = mm.CustomBondForce(f"step(rc - r)*({PLAIN} - a/rc^12 + b/rc^6); rc = {CUTOFF}")
    shifted.addPerBondParameter("a")
    shifted.addPerBondParameter("b")
    return chains(pairs, excluded, coulomb, shifted)


def force_switched() -> Sample:
    charges = charges_force()
    charges.setPMEParameters(2.5, 20, 20, 20)
    return chains(charges, table_force(charmm_switch("step")), one_four_force())


def stored(name: str) -> mm.System:
    """As version 0.1.0 saved it, whose accelerate had moved all Custom forces into a FastNonbondedForce."""
    path = Path(__file__).parents[1] / "data" / f"absorbed-{name}.xml.xz"
    return mm.XmlSerializer.deserialize(lzma.decompress(path.read_bytes()).decode())
