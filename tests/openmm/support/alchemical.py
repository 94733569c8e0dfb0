"""One alchemical System twice: with this engine's couplings, and with stock forces alone."""

from dataclasses import dataclass, field

import numpy as np
import openmm as mm
from harness import Target, assert_as_accurate
from oracle import Result, evaluate, plain
from splits import Splits
from systems import Array, Sample, nonbonded

import fastnb
from fastnb import FastNonbondedForce as Fast

PARAMETERS = {"scale": 0.7, "mix": 0.4, "charge": 0.6}
SUBSETS = {1: range(8), 2: range(8, 15)}  # they cut through molecules, and exceptions join them
PARTICLE_ENDS = {9: (0.28, 0.9), 10: (0.12, 0.0), 11: (0.1, 0.2), 300: (0.3, 0.3)}
EXCEPTION_ENDS = {11: (0.1, 0.5), 13: (0.06, 0.1)}  # the second is zero in state A

BEUTLER = "4*eps*y*(y-1); y=({alpha}*(1-lam)^{b}+(r/sig)^{c})^(-6/{c})"
# The series of the plain term around the joint, to the second order.
GAPSYS = (
    "4*eps*z*(z*(1+d*(78*d-12))-1-d*(21*d-6));"
    "d=min(x/joint-1,0); z=max(x,joint)^-6; x=r/sig; joint={alpha}*(26/7*(1-lam)^{b}+1e-30)^(1/6)"
)


@dataclass(frozen=True)
class Coupling:
    subsets: tuple[int, int]
    scale: str = ""
    mix: str = ""
    reversed: bool = False
    function: int = Fast.Beutler
    shape: dict[str, float] = field(default_factory=lambda: {"alpha": 0.5, "a": 1, "b": 1, "c": 6})
    group: int = -1

    def energy(self, ends: str) -> str:
        core = (GAPSYS if self.function == Fast.Gapsys else BEUTLER).format(**self.shape)
        lam = (f"1-{self.scale}" if self.reversed else self.scale) if self.scale else "1"
        return (
            f"lam^{self.shape['a']}*{core}; sig=(1-m)*sigA+m*sigB; eps=(1-m)*epsA+m*epsB;"
            f"lam={lam}; m={self.mix or 0}{ends}"
        )


COUPLINGS = (
    Coupling((0, 1), "scale", group=3),
    Coupling((2, 0), "scale", "mix", True, Fast.Gapsys, {"alpha": 1.0, "a": 1, "b": 1, "c": 6}),
    Coupling((1, 1)),
    Coupling((1, 2), "scale", "scale", shape={"alpha": 0.3, "a": 2, "b": 2, "c": 2}),
    Coupling((2, 2), mix="mix"),
)


def subset_of(particle: int) -> int:
    return next((subset for subset, members in SUBSETS.items() if particle in members), 0)


def with_charge_offsets(sample: Sample) -> mm.System:
    """The net charge changes too."""
    system = mm.XmlSerializer.clone(sample.system)
    force = nonbonded(system)
    for name, value in PARAMETERS.items():
        force.addGlobalParameter(name, value)
    # A sigma counts in an interpolation even where its epsilon is zero, and water's 1 nm would clash.
    force.setParticleParameters(11, force.getParticleParameters(11)[0], 0.05, 0)
    force.setExceptionParameters(13, 12, 14, 0, 0.05, 0)
    for particle in SUBSETS[1]:
        charge, sigma, epsilon = force.getParticleParameters(particle)
        force.setParticleParameters(particle, 0, sigma, epsilon)
        force.addParticleParameterOffset("charge", particle, charge, 0, 0)
    force.addParticleParameterOffset("mix", 9, 0.3, 0, 0)
    force.addExceptionParameterOffset("charge", 2, 0.1, 0, 0)
    return system


def native(sample: Sample, mesh: int = Fast.Auto) -> mm.System:
    system = with_charge_offsets(sample)
    fastnb.accelerate(system)
    force = Fast.cast(nonbonded(system))
    force.setMeshMethod(mesh)
    for subset, members in SUBSETS.items():
        for particle in members:
            force.setParticleSubset(particle, subset)
    for coupling in COUPLINGS:
        index = force.addCoupling(*coupling.subsets, coupling.scale, coupling.mix, coupling.reversed)
        force.setSoftCore(index, coupling.function, **coupling.shape)
        force.setCouplingForceGroup(index, coupling.group)
    for particle, state in PARTICLE_ENDS.items():
        force.setParticleEndState(particle, *state)
    for exception, state in EXCEPTION_ENDS.items():
        force.setExceptionEndState(exception, *state)
    for name in PARAMETERS:
        force.addEnergyParameterDerivative(name)
    return system


def custom_pairs(force: mm.NonbondedForce, coupling: Coupling) -> mm.CustomNonbondedForce:
    mixing = "".join(f"; sig{end}=(s{end}1+s{end}2)/2; eps{end}=sqrt(e{end}1*e{end}2)" for end in "AB")
    pairs = mm.CustomNonbondedForce(coupling.energy(mixing))
    for name in ("sA", "eA", "sB", "eB"):
        pairs.addPerParticleParameter(name)
    particles = range(force.getNumParticles())
    for particle in particles:
        own = [float(plain(value)) for value in force.getParticleParameters(particle)[1:]]
        pairs.addParticle([*own, *PARTICLE_ENDS.get(particle, own)])
    for index in range(force.getNumExceptions()):
        pairs.addExclusion(*force.getExceptionParameters(index)[:2])
    pairs.addInteractionGroup(*([i for i in particles if subset_of(i) == each] for each in coupling.subsets))
    pairs.setNonbondedMethod(min(force.getNonbondedMethod(), pairs.CutoffPeriodic))
    pairs.setCutoffDistance(force.getCutoffDistance())
    pairs.setUseSwitchingFunction(force.getUseSwitchingFunction())
    pairs.setSwitchingDistance(force.getSwitchingDistance())
    pairs.setUseLongRangeCorrection(force.getUseDispersionCorrection())
    return pairs


def take_exceptions(force: mm.NonbondedForce, coupling: Coupling) -> mm.CustomBondForce:
    bonds = mm.CustomBondForce(coupling.energy(""))
    for name in ("sigA", "epsA", "sigB", "epsB"):
        bonds.addPerBondParameter(name)
    for index in range(force.getNumExceptions()):
        first, second, charges, *own = force.getExceptionParameters(index)
        if sorted(map(subset_of, (first, second))) == sorted(coupling.subsets):
            bonds.addBond(first, second, [*own, *EXCEPTION_ENDS.get(index, own)])
            force.setExceptionParameters(index, first, second, charges, 1, 0)
    return bonds


def stock_twin(sample: Sample, context: mm.Context) -> mm.System:
    system = with_charge_offsets(sample)
    force = nonbonded(system)
    if force.getNonbondedMethod() == force.PME:
        force.setPMEParameters(*nonbonded(context.getSystem()).getPMEParametersInContext(context))
    for coupling in COUPLINGS:
        for custom in (custom_pairs(force, coupling), take_exceptions(force, coupling)):
            for name, value in PARAMETERS.items():
                custom.addGlobalParameter(name, value)
            custom.setForceGroup(max(coupling.group, 0))
            system.addForce(custom)
    for members in SUBSETS.values():
        for particle in members:
            force.setParticleParameters(particle, force.getParticleParameters(particle)[0], 1, 0)
    return system


class Twin:
    """A stock System on the Reference platform that follows a Context, and its split. Slow to compile."""

    def __init__(self, leader: mm.Context, system: mm.System) -> None:
        self.leader, self.context = leader, Target("Reference").context(system)
        assert {record.engine for record in fastnb.describe(self.context)} == {"openmm"}
        self.splits = Splits(leader)

    def evaluate(self, state: dict[str, float], groups: int = -1) -> Result:
        self.context.setState(self.leader.getState(positions=True, parameters=True))
        for name, value in state.items():
            self.context.setParameter(name, value)
        stock = evaluate(self.context, groups)
        result = self.splits.as_in_leader(stock, state, groups)
        if self.splits.meshes and not state:
            assert_as_accurate(result, stock, self.splits.converged(stock, groups), 1e-6)
        return result

    def energies(self, states: list[dict[str, float]], groups: int = -1) -> Array:
        return np.array([self.evaluate(state, groups).energy for state in states])

    def slope(self, name: str) -> float:
        """A one-sided difference towards the middle, so that it works at the ends."""
        value = self.leader.getParameter(name)
        step = 1e-5 if value < 0.5 else -1e-5
        return float(self.energies([{name: value + i * step} for i in range(3)]) @ [-3, 4, -1]) / (2 * step)


class AlchemicalRun:
    def __init__(
        self,
        target: Target,
        sample: Sample,
        integrator: mm.Integrator | None = None,
        mesh: int = Fast.Auto,
        **properties: str,
    ) -> None:
        self.system = native(sample, mesh)
        self.context = target.context(self.system, integrator, **properties)
        self.context.setPositions(sample.positions)
        self.context.getState(energy=True)  # until then, the CPU platform does not know its mesh
        self.twin = Twin(self.context, stock_twin(sample, self.context))

    def move_to(self, state: dict[str, float]) -> None:
        for name, value in state.items():
            self.context.setParameter(name, value)

    def evaluate(self, groups: int = -1) -> Result:
        result = evaluate(self.context, groups)
        (record,) = fastnb.describe(self.context)
        assert record.engine == "fastnb"
        assert record.evaluations > 0
        assert np.abs(result.forces).max() < 1e5  # a clash would drown the terms under test
        return result

    def derivatives(self, groups: int = -1) -> dict[str, float]:
        state = self.context.getState(parameterDerivatives=True, groups=groups)
        return dict(state.getEnergyParameterDerivatives())

    def stock(self, groups: int = -1) -> Result:
        return self.twin.evaluate({}, groups)
