"""Energy drift without a thermostat, for stock and each mesh method. The System must have no barostat."""

import argparse
import lzma
from pathlib import Path
from typing import Any

import numpy as np
import openmm
from samples import ENGINES, Sample

SAMPLES, BLOCKS, SETTLING_STEPS = 500, 10, 500
KT = 2.494  # kJ/mol at 300 K


def read_xml(path: Path) -> Any:
    """The file may be compressed with xz."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt") as file:
        return openmm.XmlSerializer.deserialize(file.read())


def load(arguments: argparse.Namespace) -> Sample:
    system, state = read_xml(arguments.system), read_xml(arguments.state)
    system.setDefaultPeriodicBoxVectors(*state.getPeriodicBoxVectors())
    return Sample(system, state.getPositions(asNumpy=True)._value)


def equilibrated(sample: Sample, arguments: argparse.Namespace) -> openmm.State:
    integrator = openmm.LangevinMiddleIntegrator(300, 1, arguments.step_size)
    context = sample.start("Auto", integrator, arguments.platform)
    integrator.step(5000)
    return context.getState(positions=True, velocities=True)


def start_run(
    sample: Sample, start: openmm.State, engine: str, arguments: argparse.Namespace
) -> openmm.Context:
    integrator = openmm.VerletIntegrator(arguments.step_size)
    integrator.setConstraintTolerance(arguments.tolerance)
    context = sample.start(engine, integrator, arguments.platform)
    context.setState(start)
    return context


def drift(context: openmm.Context, steps: int) -> str:
    """The error treats the energy as a random walk."""
    system, integrator = context.getSystem(), context.getIntegrator()
    integrator.step(SETTLING_STEPS)
    energies = []
    for _ in range(SAMPLES):
        integrator.step(steps // SAMPLES)
        state = context.getState(energy=True)
        energies.append((state.getPotentialEnergy() + state.getKineticEnergy())._value)
    atoms = sum(system.getParticleMass(atom)._value > 0 for atom in range(system.getNumParticles()))
    freedoms = 3 * atoms - system.getNumConstraints() - 3
    blocks = np.reshape(energies, (BLOCKS, -1)).mean(axis=1) / (KT * freedoms)
    nanoseconds = steps // SAMPLES * SAMPLES * integrator.getStepSize()._value / 1000
    rates = np.diff(blocks) * BLOCKS / nanoseconds
    return f"{rates.mean():9.2e} +- {rates.std(ddof=1) / np.sqrt(len(rates)):.1e} kT/ns a degree of freedom"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", type=Path, help="a System's XML, with stock forces")
    parser.add_argument("state", type=Path, help="a State's XML, with positions")
    parser.add_argument("--platform", default="CUDA")
    parser.add_argument("--steps", type=int, default=250000)
    parser.add_argument("--step-size", type=float, default=0.002, help="in ps")
    parser.add_argument("--tolerance", type=float, default=1e-7, help="of the constraints")
    parser.add_argument("--engines", nargs="+", default=ENGINES, choices=[*ENGINES, "Auto"])
    arguments = parser.parse_args()
    sample = load(arguments)
    start = equilibrated(sample, arguments)
    for engine in arguments.engines:
        print(f"{engine:8} {drift(start_run(sample, start, engine, arguments), arguments.steps)}")


if __name__ == "__main__":
    main()
