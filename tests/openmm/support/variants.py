"""Samples with the settings that stock lacks, and the same physics from stock's Custom forces."""

import math
from dataclasses import dataclass

import numpy as np
import openmm as mm
from openmm import NonbondedForce
from oracle import COULOMB, plain
from systems import CUBE, CUTOFF, Array, Sample, mixture

import fastnb
from fastnb import FastNonbondedForce as Fast

SWITCH = 0.55
MIXING_RULES = ("LorentzBerthelot", "Geometric", "PairTable")
MODIFIERS = ("NoModifier", "PotentialShift", "PotentialSwitch", "CharmmForceSwitch", "GromacsForceSwitch")

# c12, c6 and c4, which follow no mixing rule. Type 1 is hydrogen.
TABLE = {
    (0, 0): (2.4e-6, 2.5e-3, 0),
    (0, 2): (1.1e-6, 3.0e-3, 0.02),
    (1, 2): (1e-10, 1e-5, 0),
    (2, 2): (4.0e-6, 1.0e-3, -0.01),
}


@dataclass(frozen=True)
class Variant:
    method: str = "PME"
    mixing: str = "LorentzBerthelot"
    modifier: str = "NoModifier"
    lj_cutoff: float = 0
    relative_dielectric: float = 1
    solvent_dielectric: float = 78.3
    full_reaction_field: bool = False
    correction: bool = False

    def __str__(self) -> str:
        changed = {name: value for name, value in vars(self).items() if value != getattr(Variant, name)}
        return "-".join(v if isinstance(v, str) else f"{name}={v}" for name, v in changed.items()) or "stock"

    def sample(self, shape: Array = CUBE) -> Sample:
        sample = mixture(getattr(NonbondedForce, self.method), shape)
        fastnb.accelerate(sample.system)
        force = Fast.cast(sample.force)
        force.setMixingRule(getattr(Fast, self.mixing))
        force.setLJModifier(getattr(Fast, self.modifier))
        force.setSwitchingDistance(SWITCH)
        force.setLJCutoffDistance(self.lj_cutoff)
        force.setRelativeDielectric(self.relative_dielectric)
        force.setReactionFieldDielectric(self.solvent_dielectric)
        force.setUseFullReactionField(self.full_reaction_field)
        force.setUseDispersionCorrection(self.correction)
        if self.mixing == "PairTable":
            force.setNumTypes(3)
            for types, coefficients in TABLE.items():
                force.setTypePairParameters(*types, *coefficients)
            for i in range(force.getNumParticles()):
                force.setParticleType(i, 1 if i % 3 else 2 if i % 7 == 0 else 0)
        return sample


CHARMM = Variant(mixing="PairTable", modifier="CharmmForceSwitch")
MARTINI = Variant(
    "CutoffPeriodic",
    "Geometric",
    "GromacsForceSwitch",
    lj_cutoff=0.7,
    relative_dielectric=15,
    solvent_dielectric=math.inf,
    full_reaction_field=True,
)


def modified_power(modifier: str, p: int, c: float) -> str:
    """An expression for r^-p. OpenMM applies the potential switch itself."""
    s, h = SWITCH, p // 2
    if modifier == "PotentialShift":
        return f"r^-{p} - {c**-p}"
    if modifier == "CharmmForceSwitch":
        return f"select(step(r-{s}), (r^-{h} - {c**-h})^2 / {1 - (s / c) ** h}, r^-{p} - {(s * c) ** -h})"
    if modifier == "GromacsForceSwitch":
        # The force p r^-(p+1) + a t^2 + b t^3 and its slope vanish at the cutoff.
        t = c - s
        a, b = np.linalg.solve(
            [[t**2, t**3], [2 * t, 3 * t**2]], [-p * c ** -(p + 1), p * (p + 1) * c ** -(p + 2)]
        )
        shift = c**-p - a * t**3 / 3 - b * t**4 / 4
        return f"r^-{p} - ({a / 3})*max(r-{s},0)^3 - ({b / 4})*max(r-{s},0)^4 - ({shift})"
    return f"r^-{p}"


def _pair_force(force: Fast, expression: str, cutoff: float) -> mm.CustomNonbondedForce:
    custom = mm.CustomNonbondedForce(expression)
    custom.setNonbondedMethod(min(force.getNonbondedMethod(), custom.CutoffPeriodic))
    custom.setCutoffDistance(cutoff)
    for name in ("q", "sigma", "epsilon", "type"):
        custom.addPerParticleParameter(name)
    for i in range(force.getNumParticles()):
        custom.addParticle([*(x._value for x in force.getParticleParameters(i)), force.getParticleType(i)])
    for i in range(force.getNumExceptions()):
        custom.addExclusion(*force.getExceptionParameters(i)[:2])
    return custom


def _lennard_jones(variant: Variant, force: Fast) -> mm.Force:
    cutoff = variant.lj_cutoff or CUTOFF
    terms = [modified_power(variant.modifier, power, cutoff) for power in (12, 6, 4)]
    mixed = "c12=4*e*s^12; c6=4*e*s^6; c4=0; e=sqrt(epsilon1*epsilon2); s="
    coefficients = {
        "LorentzBerthelot": mixed + "(sigma1+sigma2)/2",
        "Geometric": mixed + "sqrt(sigma1*sigma2)",
        "PairTable": "c12=table(type1,type2,0); c6=table(type1,type2,1); c4=table(type1,type2,2)",
    }[variant.mixing]
    custom = _pair_force(force, "c12*({}) - c6*({}) - c4*({}); ".format(*terms) + coefficients, cutoff)
    if types := range(force.getNumTypes()):
        values = [force.getTypePairParameters(a, b)[i]._value for i in range(3) for a in types for b in types]
        custom.addTabulatedFunction("table", mm.Discrete3DFunction(len(types), len(types), 3, values))
    custom.setUseSwitchingFunction(variant.modifier == "PotentialSwitch")
    custom.setSwitchingDistance(SWITCH)
    custom.setUseLongRangeCorrection(variant.correction)
    return custom


def _reaction_field(variant: Variant, force: Fast) -> list[mm.Force]:
    ratio = variant.relative_dielectric / variant.solvent_dielectric
    k = (1 - ratio) / (2 + ratio) / CUTOFF**3
    c, scale = 1 / CUTOFF + k * CUTOFF**2, COULOMB / variant.relative_dielectric
    pairs = _pair_force(force, f"{scale}*q1*q2*(1/r + {k}*r^2 - {c})", CUTOFF)
    if not variant.full_reaction_field:
        return [pairs]
    charges = [float(plain(force.getParticleParameters(i)[0])) for i in range(force.getNumParticles())]
    excluded = mm.CustomBondForce(f"{scale}*qq*({k}*r^2 - {c})*step({CUTOFF}-r)")
    excluded.addPerBondParameter("qq")
    for index in range(force.getNumExceptions()):
        i, j = force.getExceptionParameters(index)[:2]
        excluded.addBond(i, j, [charges[i] * charges[j]])
    own = mm.CustomExternalForce(str(-scale * c / 2 * sum(q * q for q in charges)))
    own.addParticle(0)
    return [pairs, excluded, own]


def custom_system(variant: Variant, system: mm.System) -> mm.System:
    """Stock forces that compute what the System's lone FastNonbondedForce should."""
    force = Fast.cast(system.getForce(0))
    rest, forces = NonbondedForce(force), [_lennard_jones(variant, force)]
    charge_scale = variant.relative_dielectric**-0.5
    if variant.method.startswith("Cutoff"):
        forces += _reaction_field(variant, force)
        charge_scale = 0
    rest.setReactionFieldDielectric(1)
    for i in range(force.getNumParticles()):
        rest.setParticleParameters(i, force.getParticleParameters(i)[0] * charge_scale, 1, 0)
    for index in range(force.getNumExceptions()):
        i, j, product, sigma, epsilon = force.getExceptionParameters(index)
        rest.setExceptionParameters(index, i, j, product / variant.relative_dielectric, sigma, epsilon)

    twin = mm.XmlSerializer.clone(system)
    twin.removeForce(0)
    for part in (rest, *forces):
        twin.addForce(part)
    return twin
