"""The cost of free-energy work, beside plain MD and stock OpenMM. XML files may be compressed with xz."""

import argparse
import itertools
import lzma
import math
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openmm
from rounds import Case, compare, wait_for
from samples import Array, Sample, langevin, load, read_xml

import fastnb
from fastnb import FastNonbondedForce

REGION_SIZES = range(28, 35)
# Charges have no soft core, so atoms that have some must stay nearly hard.
MIDWAY = {"lambda_sterics": 0.92, "lambda_electrostatics": 0.25}
SWING = 0.02
STATES = [
    *({"lambda_sterics": 1.0, "lambda_electrostatics": 1 - i / 7} for i in range(7)),
    *({"lambda_sterics": 1 - i / 12, "lambda_electrostatics": 0.0} for i in range(13)),
]
UPDATED_PARTICLES = 20
UPDATE_INTERVAL = 10


def nonbonded(system: openmm.System) -> openmm.NonbondedForce:
    return next(force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))


def outermost_residues(sample: Sample) -> range:
    """Of the largest molecule. A System has no residues, but under Amber their charges are whole."""
    context = openmm.Context(sample.system, langevin(), openmm.Platform.getPlatform("Reference"))
    atoms = sorted(max(context.getMolecules(), key=len))
    force = nonbonded(sample.system)
    totals = np.cumsum([force.getParticleParameters(atom)[0]._value for atom in atoms])
    bounds = [atoms[0], *np.array(atoms)[np.abs(totals - totals.round()) < 1e-6] + 1]
    regions = [
        range(*ends) for ends in itertools.combinations(bounds, 2) if ends[1] - ends[0] in REGION_SIZES
    ]
    if not regions:
        raise SystemExit(
            "the largest molecule has no run of whole residues with about 30 atoms; give --atoms"
        )
    distances = np.linalg.norm(sample.positions - sample.positions[atoms].mean(axis=0), axis=1)
    return max(regions, key=lambda region: distances[region].mean())


def prepare(arguments: argparse.Namespace) -> None:
    """Makes about 30 atoms alchemical with openmmtools, which only this command needs."""
    from openmmtools.alchemy import AbsoluteAlchemicalFactory, AlchemicalRegion

    sample = load(arguments)
    atoms = (
        range(arguments.atoms[0], arguments.atoms[1] + 1) if arguments.atoms else outermost_residues(sample)
    )
    system = AbsoluteAlchemicalFactory(alchemical_pme_treatment="exact").create_alchemical_system(
        sample.system, AlchemicalRegion(alchemical_atoms=list(atoms))
    )
    with (lzma.open if arguments.alchemical.suffix == ".xz" else open)(arguments.alchemical, "wt") as file:
        file.write(openmm.XmlSerializer.serialize(system))
    print(f"{len(atoms)} alchemical atoms, {atoms[0]} to {atoms[-1]}")


def move_to(context: openmm.Context, state: dict[str, float]) -> None:
    for name, value in state.items():
        context.setParameter(name, value)


def energy_and_forces(context: openmm.Context) -> tuple[float, Array]:
    state = context.getState(energy=True, forces=True)
    return state.getPotentialEnergy()._value, state.getForces(asNumpy=True)._value


def print_difference(name: str, actual: tuple[float, Array], expected: tuple[float, Array]) -> None:
    errors = np.linalg.norm(actual[1] - expected[1], axis=1)
    print(
        f"{name}: energy {actual[0] - expected[0]:+.3f} of {expected[0]:.0f} kJ/mol, "
        f"forces {np.sqrt((errors**2).mean()):.3f} RMS and {errors.max():.3f} at most, kJ/mol/nm"
    )


def energies_one_by_one(context: openmm.Context) -> Array:
    energies = []
    for state in STATES:
        move_to(context, state)
        energies.append(context.getState(energy=True).getPotentialEnergy()._value)
    return np.array(energies)


def converged(sample: Sample, platform: str) -> openmm.Context:
    """Stock in double precision, with an error far below that of the default tolerance."""
    system = openmm.XmlSerializer.clone(sample.system)
    force = nonbonded(system)
    edges = np.linalg.norm([vector._value for vector in system.getDefaultPeriodicBoxVectors()], axis=1)
    force.setPMEParameters(3.6 / force.getCutoffDistance()._value, *(8 * int(edge / 0.4) for edge in edges))
    return openmm.Context(system, langevin(), openmm.Platform.getPlatform(platform), {"Precision": "double"})


def with_derivatives(sample: Sample) -> Sample:
    system = openmm.XmlSerializer.clone(sample.system)
    fastnb.accelerate(system)
    for each in system.getForces():
        force = FastNonbondedForce.cast(each) if FastNonbondedForce.isinstance(each) else each
        if not hasattr(force, "addEnergyParameterDerivative"):
            continue
        for name in map(force.getGlobalParameterName, range(force.getNumGlobalParameters())):
            if name in MIDWAY:
                force.addEnergyParameterDerivative(name)
    return Sample(system, sample.positions)


def stepping(name: str, context: openmm.Context, steps: int) -> Case:
    integrator = context.getIntegrator()
    return Case(name, context, lambda: integrator.step(steps), steps)


def switching(name: str, context: openmm.Context) -> Case:
    """No value comes twice, as in a nonequilibrium switch, so no cache can help."""
    integrator, clock = context.getIntegrator(), itertools.count()

    def step() -> None:
        shift = SWING * math.sin(next(clock) / 100)
        for parameter, value in MIDWAY.items():
            context.setParameter(parameter, value + shift)
        integrator.step(1)

    return Case(name, context, step)


def time_lambdas(arguments: argparse.Namespace) -> None:
    """Times steps at fixed and changing lambdas, and the energies at 20 states."""
    sample = load(arguments)
    alchemical = Sample(read_xml(arguments.alchemical), sample.positions)
    plain, fast, sloped, stock = (
        each.start(engine, langevin(), arguments.platform)
        for each, engine in (
            (sample, "Auto"),
            (alchemical, "Auto"),
            (with_derivatives(alchemical), "Auto"),
            (alchemical, "stock"),
        )
    )
    for context in (fast, sloped, stock):
        move_to(context, MIDWAY)
    steps = [
        stepping("fastnb plain", plain, arguments.batch),
        stepping("fastnb alchemical", fast, arguments.batch),
        stepping("fastnb alchemical, derivatives", sloped, arguments.batch),
        stepping("stock alchemical", stock, arguments.batch),
        stepping("fastnb plain, one step a call", plain, 1),
        switching("fastnb alchemical, new lambdas", fast),
        switching("fastnb alchemical, new lambdas, derivatives", sloped),
        switching("stock alchemical, new lambdas", stock),
    ]
    compare("a step", steps, arguments.seconds)
    slopes = dict(sloped.getState(parameterDerivatives=True).getEnergyParameterDerivatives())
    print("derivatives:", {name: slopes.get(name) for name in MIDWAY})
    # Where the runs have got to, so that the differences include those of an aged pair list.
    exact = converged(alchemical, arguments.platform)
    for context in (stock, exact):
        context.setState(fast.getState(positions=True, parameters=True))
    for name, context in (("fastnb", fast), ("stock", stock)):
        print_difference(f"{name}, error", energy_and_forces(context), energy_and_forces(exact))

    evaluations = [
        Case("fastnb plain, one getState", plain, lambda: plain.getState(energy=True)),
        Case(
            f"fastnb, state_energies at {len(STATES)} states",
            fast,
            lambda: fastnb.state_energies(fast, STATES),
        ),
        Case(f"stock, a loop over {len(STATES)} states", stock, lambda: energies_one_by_one(stock)),
    ]
    compare("a call", evaluations, arguments.seconds)
    expected = energies_one_by_one(exact)
    for name, energies in (
        ("fastnb", fastnb.state_energies(fast, STATES)._value),
        ("stock", energies_one_by_one(stock)),
    ):
        spread = np.ptp(energies - expected)
        print(f"{name}: the states' errors span {spread:.4f} kJ/mol, their energies {np.ptp(expected):.1f}")
    print(fastnb.describe(fast)[0])


class Updater:
    """Changes the charges of the particles that `choose` returns, too little to upset the run."""

    def __init__(
        self, context: openmm.Context, parameters: list[list[float]], choose: Callable[[], list[int]]
    ) -> None:
        self.context, self.parameters, self.choose = context, parameters, choose
        self.force, self.integrator = nonbonded(context.getSystem()), context.getIntegrator()

    def perturb(self) -> None:
        factor = 1 + random.uniform(-1e-3, 1e-3)
        for particle in self.choose():
            charge, sigma, epsilon = self.parameters[particle]
            self.force.setParticleParameters(particle, factor * charge, sigma, epsilon)

    def __call__(self) -> None:
        self.perturb()
        self.force.updateParametersInContext(self.context)
        self.integrator.step(UPDATE_INTERVAL)

    def host_seconds(self) -> float:
        """Of one update, with the device idle."""
        self.integrator.step(1)
        self.perturb()
        wait_for(self.context)
        begin = time.perf_counter()
        self.force.updateParametersInContext(self.context)
        return time.perf_counter() - begin


def time_updates(arguments: argparse.Namespace) -> None:
    """Times steps with an update of 20 particles after every 10."""
    random.seed(1)
    sample = load(arguments)
    particles, force = range(sample.system.getNumParticles()), nonbonded(sample.system)
    parameters = [[value._value for value in force.getParticleParameters(i)] for i in particles]
    choices = {
        "consecutive": lambda: list(particles[:UPDATED_PARTICLES]),
        "random": lambda: random.sample(particles, UPDATED_PARTICLES),
    }
    cases, updaters = [], {}
    # A Context for each, as updates change which molecules OpenMM may swap.
    for label, engine in (("fastnb", "Auto"), ("stock", "stock")):
        context = sample.start(engine, langevin(), arguments.platform)
        cases.append(stepping(f"{label}, no updates", context, UPDATE_INTERVAL))
        for choice, choose in choices.items():
            name = f"{label}, {UPDATED_PARTICLES} {choice} particles"
            updaters[name] = Updater(sample.start(engine, langevin(), arguments.platform), parameters, choose)
            cases.append(Case(name, updaters[name].context, updaters[name], UPDATE_INTERVAL))
    compare("a step", cases, arguments.seconds)

    for name, updater in updaters.items():
        seconds = statistics.median(updater.host_seconds() for _ in range(5))
        print(f"{name}: {seconds * 1e6:.0f} us of host time for updateParametersInContext")
        if name.startswith("fastnb"):
            updated = energy_and_forces(updater.context)
            updater.context.reinitialize(preserveState=True)
            print_difference("  less a new Context", updated, energy_and_forces(updater.context))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for name, run in (("prepare", prepare), ("lambdas", time_lambdas), ("updates", time_updates)):
        command = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        command.set_defaults(run=run)
        command.add_argument("system", type=Path, help="a plain System's XML, with stock forces")
        command.add_argument("state", type=Path, help="a State's XML, with positions")
        if run is not time_updates:
            command.add_argument("alchemical", type=Path, help="the XML that `prepare` writes")
        if run is prepare:
            command.add_argument("--atoms", type=int, nargs=2, metavar=("FIRST", "LAST"))
        else:
            command.add_argument("--platform", default="CUDA")
            command.add_argument("--seconds", type=float, default=0.4, help="of one round of one case")
        if run is time_lambdas:
            command.add_argument("--batch", type=int, default=100, help="steps a call at fixed lambdas")
    arguments = parser.parse_args()
    fastnb.disable()  # stock means stock, whatever FASTNB_ENABLE says
    arguments.run(arguments)


if __name__ == "__main__":
    main()
