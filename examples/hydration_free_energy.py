"""The hydration free energy of a TIP3P water molecule at 298 K and 1 bar, with pymbar.

One molecule of a box loses its charges, then its Lennard-Jones terms through a soft core. It is rigid and has
no nonbonded terms of its own, so the path needs no second leg in vacuum. Needs pymbar 4.
"""

import argparse
import time

import numpy as np
import openmm as mm
from numpy.typing import NDArray
from openmm import app, unit
from pymbar import MBAR, timeseries

import fastnb

Array = NDArray[np.float64]

TEMPERATURE = 298.15 * unit.kelvin
KT = (unit.MOLAR_GAS_CONSTANT_R * TEMPERATURE).value_in_unit(unit.kilojoule_per_mole)
STEP = 4 * unit.femtosecond
SOLUTE = range(3)
ALPHA = 0.5

# Each leg takes its parameter from 1 to 0 in this many equal intervals: an even number, for Simpson's rule.
LEGS = {"lambda_electrostatics": 4, "lambda_sterics": 8}


def plan_path() -> tuple[list[dict[str, float]], Array]:
    """The states, and for each the weights of its two derivatives in the integral from 0 to 1."""
    states = [dict.fromkeys(LEGS, 1.0)]
    weights = np.zeros((1 + sum(LEGS.values()), len(LEGS)))
    for leg, (name, intervals) in enumerate(LEGS.items()):
        for first in range(len(states) - 1, len(states) - 1 + intervals, 2):
            weights[first : first + 3, leg] += np.array([1, 4, 1]) / (3 * intervals)
        states += [states[-1] | {name: 1 - i / intervals} for i in range(1, intervals + 1)]
    return states, weights


STATES, WEIGHTS = plan_path()


def add_native_soft_core(system: mm.System, nonbonded: mm.NonbondedForce) -> None:
    fastnb.accelerate(system)
    force = fastnb.FastNonbondedForce.cast(nonbonded)
    force.addGlobalParameter("lambda_sterics", 1)
    for atom in SOLUTE:
        force.setParticleSubset(atom, 1)
    force.setSoftCore(force.addCoupling(0, 1, "lambda_sterics"), force.Beutler, ALPHA)
    for name in LEGS:
        force.addEnergyParameterDerivative(name)


def add_custom_soft_core(system: mm.System, nonbonded: mm.NonbondedForce) -> None:
    """The same energy on stock OpenMM."""
    custom = mm.CustomNonbondedForce(
        "4 * lambda_sterics * sqrt(epsilon1 * epsilon2) * y * (y - 1);"
        f"y = 1 / ({ALPHA} * (1 - lambda_sterics) + (2 * r / (sigma1 + sigma2))^6)"
    )
    custom.addGlobalParameter("lambda_sterics", 1)
    custom.addPerParticleParameter("sigma")
    custom.addPerParticleParameter("epsilon")
    custom.setNonbondedMethod(custom.CutoffPeriodic)
    custom.setCutoffDistance(nonbonded.getCutoffDistance())
    custom.setUseLongRangeCorrection(True)
    for atom in range(system.getNumParticles()):
        charge, sigma, epsilon = nonbonded.getParticleParameters(atom)
        custom.addParticle([sigma, epsilon])
        if atom in SOLUTE:
            nonbonded.setParticleParameters(atom, charge, sigma, 0)
    for exception in range(nonbonded.getNumExceptions()):
        custom.addExclusion(*nonbonded.getExceptionParameters(exception)[:2])
    custom.addInteractionGroup(SOLUTE, range(len(SOLUTE), system.getNumParticles()))
    system.addForce(custom)


def build(edge: float, stock: bool) -> tuple[mm.System, unit.Quantity]:
    force_field = app.ForceField("tip3p.xml")
    box = app.Modeller(app.Topology(), [])
    box.addSolvent(force_field, boxSize=mm.Vec3(edge, edge, edge))
    system = force_field.createSystem(box.topology, app.PME, nonbondedCutoff=0.9)

    nonbonded = next(force for force in system.getForces() if isinstance(force, mm.NonbondedForce))
    nonbonded.addGlobalParameter("lambda_electrostatics", 1)
    for atom in SOLUTE:
        charge, sigma, epsilon = nonbonded.getParticleParameters(atom)
        nonbonded.setParticleParameters(atom, 0, sigma, epsilon)
        nonbonded.addParticleParameterOffset("lambda_electrostatics", atom, charge, 0, 0)
    (add_custom_soft_core if stock else add_native_soft_core)(system, nonbonded)
    return system, box.positions


def start(options: argparse.Namespace) -> mm.Context:
    system, positions = build(options.edge, options.stock)
    barostat = mm.MonteCarloBarostat(1 * unit.bar, TEMPERATURE, 50)
    integrator = mm.LangevinMiddleIntegrator(TEMPERATURE, 2 / unit.picosecond, STEP / 4)
    for random in (barostat, integrator):
        random.setRandomNumberSeed(options.seed)
    system.addForce(barostat)
    platform = [mm.Platform.getPlatform(options.platform)] if options.platform else []
    context = mm.Context(system, integrator, *platform)
    context.setPositions(positions)
    # The faces of the new box don't fit, so the first steps are short and their heat is taken away.
    for _ in range(10):
        context.setVelocitiesToTemperature(TEMPERATURE, options.seed)
        integrator.step(4)
    integrator.setStepSize(STEP)
    integrator.step(options.steps // 2)
    return context


def move_to(context: mm.Context, state: dict[str, float]) -> None:
    for name, value in state.items():
        context.setParameter(name, value)


def energies_one_by_one(context: mm.Context, present: dict[str, float]) -> list[float]:
    energies = []
    for state in STATES:
        move_to(context, state)
        energies.append(context.getState(energy=True).getPotentialEnergy() / unit.kilojoule_per_mole)
    move_to(context, present)
    return energies


def derivatives_of(context: mm.Context) -> list[float]:
    derivatives = context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()
    return [derivatives[name] for name in LEGS]


def sample(context: mm.Context, state: dict[str, float], options: argparse.Namespace) -> tuple[Array, Array]:
    """For each sample, the energies at all states and, with fastnb, the derivatives."""
    move_to(context, state)
    context.getIntegrator().step(options.steps // 10)
    energies, slopes = [], []
    for _ in range(options.steps // options.interval):
        context.getIntegrator().step(options.interval)
        if options.stock:
            energies.append(energies_one_by_one(context, state))
        else:
            energies.append(fastnb.state_energies(context, STATES).value_in_unit(unit.kilojoule_per_mole))
            slopes.append(derivatives_of(context))
    return np.array(energies), np.array(slopes)


def sample_together(start: mm.Context, options: argparse.Namespace) -> tuple[Array, Array]:
    """The same for all states at once, with a replica for each."""
    replicas = fastnb.Replicas(start.getSystem(), start.getIntegrator(), len(STATES), start.getPlatform())
    for replica, state in zip(replicas, STATES, strict=True):
        replica.setState(start.getState(positions=True, velocities=True))
        move_to(replica, state)
    replicas.step(options.steps // 10)
    energies, slopes = [], []
    for _ in range(options.steps // options.interval):
        replicas.step(options.interval)
        energies.append(replicas.energies(STATES).value_in_unit(unit.kilojoule_per_mole))
        slopes.append([derivatives_of(replica) for replica in replicas])
    return np.swapaxes(energies, 0, 1), np.swapaxes(slopes, 0, 1)


def by_mbar(energies: list[Array]) -> tuple[float, float, int]:
    """The free energy of the first state less that of the last, its error, and the samples that count."""
    kept = []
    for index, rows in enumerate(energies):
        gaps = rows[:, min(index + 1, len(STATES) - 1)] - rows[:, max(index - 1, 0)]
        kept.append(rows[timeseries.subsample_correlated_data(gaps)])
    reduced = np.concatenate(kept) / KT
    # What a sample has in all states drops out, and so does pV.
    reduced -= reduced.min(axis=1, keepdims=True)
    result = MBAR(reduced.T, [len(rows) for rows in kept]).compute_free_energy_differences()
    return KT * result["Delta_f"][-1, 0], KT * result["dDelta_f"][-1, 0], len(reduced)


def by_integration(slopes: list[Array]) -> tuple[float, float]:
    """The error is the statistical one alone, without that of Simpson's rule."""
    terms = [rows @ weights for rows, weights in zip(slopes, WEIGHTS, strict=True)]
    variance = sum(term.var(ddof=1) * timeseries.statistical_inefficiency(term) / len(term) for term in terms)
    return sum(term.mean() for term in terms), np.sqrt(variance)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    engine = parser.add_mutually_exclusive_group()
    engine.add_argument("--stock", action="store_true", help="use OpenMM's own forces instead of fastnb")
    engine.add_argument("--replicas", action="store_true", help="sample all states at once")
    parser.add_argument("--steps", type=int, default=24_000, help="to sample at each state")
    parser.add_argument("--interval", type=int, default=200, help="steps between samples")
    parser.add_argument("--edge", type=float, default=3.0, help="of the box, in nm")
    parser.add_argument("--platform", help="by default, OpenMM's choice")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.interval < 1 or options.steps < 2 * options.interval:
        parser.error("--interval must be at least 1, and --steps at least twice that")
    if not options.edge >= 2:
        parser.error("--edge must be at least 2 nm, to leave the barostat room above two cutoffs")
    return options


def main() -> None:
    options = parse_arguments()
    fastnb.disable()  # --stock means stock, whatever FASTNB_ENABLE says
    context = start(options)
    begin = time.perf_counter()
    if options.replicas:
        energies, slopes = sample_together(context, options)
    else:
        energies, slopes = zip(*(sample(context, state, options) for state in STATES), strict=True)
    seconds = time.perf_counter() - begin

    print(fastnb.describe(context)[0])
    duration = (options.steps * STEP).value_in_unit(unit.picosecond)
    print(f"{len(STATES)} states of {duration:g} ps in {seconds:.1f} s on {context.getPlatform().getName()}")
    free_energy, error, count = by_mbar(list(energies))
    print(f"MBAR: {free_energy:.2f} +- {error:.2f} kJ/mol (one standard error, {count} decorrelated samples)")
    if not options.stock:
        free_energy, error = by_integration(list(slopes))
        print(f"thermodynamic integration: {free_energy:.2f} +- {error:.2f} kJ/mol")


if __name__ == "__main__":
    main()
