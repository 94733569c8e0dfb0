"""Energy drift without a thermostat, for stock and for fastnb, in kT a nanosecond and degree of freedom."""

import argparse

import numpy as np
import openmm
from jobs import JOBS
from samples import Sample, mean_and_error, minimized, parser_with_device

SAMPLES, SETTLING_STEPS, STEPS_BETWEEN_STARTS = 100, 200, 3000
KT = 2.494  # kJ/mol at 300 K


def starts(sample: Sample, options: argparse.Namespace) -> list[openmm.State]:
    integrator = openmm.LangevinMiddleIntegrator(300, 5, options.step_size)
    context = sample.start(options.engines[-1], integrator, options)
    states = []
    for _ in range(1 + options.runs):
        integrator.step(STEPS_BETWEEN_STARTS)
        states.append(context.getState(positions=True, velocities=True))
    return states[1:]


def drift(context: openmm.Context, start: openmm.State, steps: int) -> float:
    """The slope of a straight line through the total energy, in kJ/mol/ns."""
    context.setState(start)
    context.getIntegrator().step(SETTLING_STEPS)
    times, energies = [], []
    for _ in range(SAMPLES):
        context.getIntegrator().step(steps // SAMPLES)
        state = context.getState(energy=True)
        times.append(state.getTime()._value / 1000)
        energies.append((state.getPotentialEnergy() + state.getKineticEnergy())._value)
    return float(np.polyfit(times, energies, 1)[0])


def freedoms_of(system: openmm.System) -> int:
    atoms = sum(system.getParticleMass(atom)._value > 0 for atom in range(system.getNumParticles()))
    return int(3 * atoms - system.getNumConstraints() - 3)


def compare(sample: Sample, options: argparse.Namespace) -> None:
    states, freedoms = starts(sample, options), freedoms_of(sample.system)
    for engine in options.engines:
        integrator = openmm.VerletIntegrator(options.step_size)
        integrator.setConstraintTolerance(options.tolerance)
        context = sample.start(engine, integrator, options)
        rates = [drift(context, state, options.steps) / (KT * freedoms) for state in states]
        print("{:6} {:9.2e} +- {:.1e}".format(engine, *mean_and_error(rates)), flush=True)


def main() -> None:
    parser = parser_with_device(__doc__)
    parser.add_argument("job", choices=("plain", "large", "all_bonds", "gbn2", "obc"))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--steps", type=int, default=50000, help="of each run")
    parser.add_argument("--step-size", type=float, default=0.002, help="in ps")
    parser.add_argument("--tolerance", type=float, default=1e-7, help="of the constraints")
    options = parser.parse_args()
    job = JOBS[options.job]()
    compare(minimized(Sample(job.system, job.positions), options), options)


if __name__ == "__main__":
    main()
