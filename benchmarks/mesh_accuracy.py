"""Prints the errors of the prolate mesh beside those of stock's mesh, as a Markdown table.

Everything runs in double precision on the Reference platform, with Coulomb terms only.
"""

import argparse
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import openmm
from charge_samples import DODECAHEDRON, LATTICES, Array, Sample, lattice, lone_ion, solution

import fastnb

SETTINGS = [(0.9, 1e-3), (0.9, 5e-4), (0.9, 1e-5), (1.2, 5e-4)]
USUAL_SYSTEMS = ["water", "brine", "divalent", "ice", "NaCl", "ion"]
JITTERS = (0.012, 0.003, 0)


@dataclass
class Result:
    mesh: str
    energies: Array
    forces: Array


SAMPLES: dict[str, Callable[[float], Sample]] = {
    "water": lambda width: solution(width * np.eye(3), 0, 1),
    "brine": lambda width: solution(width * DODECAHEDRON, 1, 1),
    "divalent": lambda width: solution(width * np.eye(3), 0.5, 2),
    "ion": lone_ion,
}


def legal_size(points: float) -> int:
    """The next size that stock's CUDA platform can transform."""
    size = math.ceil(points)
    while (2 * 3 * 5 * 7) ** 20 % size:
        size += 1
    return size


def evaluate(sample: Sample, cutoff: float, tolerance: float, prolate: bool) -> Result:
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*sample.box)
    force = fastnb.FastNonbondedForce()
    force.setNonbondedMethod(force.PME)
    force.setCutoffDistance(cutoff)
    force.setEwaldErrorTolerance(tolerance)
    force.setMeshMethod(force.Prolate if prolate else force.BSpline)
    if not prolate:
        alpha = math.sqrt(-math.log(2 * tolerance)) / cutoff
        points = 2 * alpha * sample.box.diagonal() / (3 * tolerance**0.2)
        force.setPMEParameters(alpha, *map(legal_size, points))
    for charge in sample.charges:
        system.addParticle(1)
        force.addParticle(charge, 1, 0)
    for pair in sample.exclusions:
        force.addException(*pair, 0, 1, 0)
    system.addForce(force)

    context = openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatform("Reference"))
    energies, forces = [], []
    for positions in sample.positions:
        context.setPositions(positions)
        state = context.getState(energy=True, forces=True)
        energies.append(state.getPotentialEnergy()._value)
        forces.append(state.getForces(asNumpy=True)._value)
    mesh = fastnb.describe(context)[0].mesh
    assert mesh
    return Result(f"{mesh.size[0]} ({mesh.order})", np.array(energies), np.array(forces))


def rms_length(vectors: Array) -> float:
    return float(np.sqrt((vectors**2).sum(axis=-1).mean()))


def error_cells(sample: Sample, result: Result, exact: Result) -> list[str]:
    errors = result.forces - exact.forces
    ions = np.abs(sample.charges) >= 1
    return [
        result.mesh,
        f"{rms_length(errors):.2g}",
        f"{rms_length(errors[:, ions]):.2g}" if ions.any() and not ions.all() else "",
        f"{np.sqrt(np.mean((result.energies / exact.energies - 1) ** 2)):.0e}",
        f"{rms_length(errors.sum(axis=1)):.2g}",
    ]


def table_row(name: str, cutoff: float, tolerance: float, jitter: float) -> list[str]:
    # Large enough that the mesh is above its minimum size, and small enough for stock's at tight tolerances.
    width = (4.8 if tolerance >= 1e-4 else 3.6) * cutoff
    sample = (
        SAMPLES[name](width) if name in SAMPLES else lattice(name, width, jitter, np.random.default_rng(1))
    )
    exact = evaluate(sample, cutoff, tolerance / 1000, prolate=True)
    stock = error_cells(sample, evaluate(sample, cutoff, tolerance, prolate=False), exact)
    ours = error_cells(sample, evaluate(sample, cutoff, tolerance, prolate=True), exact)
    return [f"{tolerance:.0e}", f"{cutoff:g}", name] + [
        f"{a} / {b}" if a else "" for a, b in zip(stock, ours, strict=True)
    ]


def search_trial(name: str, jitter: float, rng: np.random.Generator) -> tuple[float, list[str]]:
    """The ratio of the force errors for a lattice under random settings, and its cells in the table."""
    cutoff, tolerance = rng.uniform(0.8, 1.1), rng.choice([1e-3, 5e-4, 5e-4, 1e-4])
    sample = lattice(name, rng.uniform(4.2, 5) * cutoff, jitter, rng)
    exact = evaluate(sample, cutoff, tolerance / 1000, prolate=True).forces
    stock, ours = (rms_length(evaluate(sample, cutoff, tolerance, p).forces - exact) for p in (False, True))
    return ours / stock, [f"{cutoff:.2f}", f"{tolerance:.0e}", f"{stock:.2g} / {ours:.2g}"]


def search(trials: int) -> None:
    print("| lattice | jitter | worst ratio | its cutoff | its tolerance | its force errors |")
    print("|---" * 6 + "|")
    rng = np.random.default_rng(1)
    for name in LATTICES:
        for jitter in JITTERS:
            ratio, cells = max(search_trial(name, jitter, rng) for _ in range(trials))
            print(f"| {name} | {jitter:g} | {ratio:.2f} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", nargs="+", choices=[*SAMPLES, *LATTICES], default=USUAL_SYSTEMS)
    parser.add_argument("--jitter", type=float, default=JITTERS[0], help="in nm; displaces a lattice's atoms")
    parser.add_argument("--tolerance", type=float, help="measure this one only, from 1e-7 up")
    parser.add_argument("--cutoff", type=float, help="in nm; measure this one only")
    parser.add_argument(
        "--search", type=int, metavar="TRIALS", help="give each lattice's worst trial instead"
    )
    args = parser.parse_args()
    if args.search:
        search(args.search)
        return
    settings = [(args.cutoff or 0.9, args.tolerance or 5e-4)] if args.cutoff or args.tolerance else SETTINGS

    print("Each pair is stock / prolate. Forces are in kJ/mol/nm, and energy errors are relative.\n")
    print("| tolerance | cutoff | system | mesh (order) | force | force on ions | energy | net force |")
    print("|---" * 8 + "|")
    for cutoff, tolerance in settings:
        for name in args.systems:
            print(f"| {' | '.join(table_row(name, cutoff, tolerance, args.jitter))} |", flush=True)


if __name__ == "__main__":
    main()
