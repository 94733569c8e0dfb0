"""The temperatures under Nosé-Hoover and Drude dynamics, and the drift of what Nosé-Hoover conserves."""

import argparse
from collections.abc import Callable

import jobs
import numpy as np
import openmm as mm
from drift import KT, freedoms_of
from samples import Sample, mean_and_error, minimized, parser_with_device

SAMPLES = 50
GAS_CONSTANT = 0.00831446  # kJ/mol/K


CASES: dict[str, tuple[Callable[[], jobs.Job], Callable[[], mm.Integrator]]] = {
    "Nosé-Hoover": (jobs.villin_box, lambda: mm.NoseHooverIntegrator(300, 10, 0.002)),
    "Drude Langevin": (jobs.drude, lambda: mm.DrudeLangevinIntegrator(300, 10, 1, 20, 0.001)),
    "Drude Nosé-Hoover": (jobs.drude, lambda: mm.DrudeNoseHooverIntegrator(300, 10, 1, 50, 0.001)),
}


def run(context: mm.Context, steps: int, freedoms: int) -> dict[str, float]:
    """The drift is in 1e-4 kT a nanosecond and degree of freedom."""
    integrator, times, energies, kelvins = context.getIntegrator(), [], [], []
    for _ in range(SAMPLES):
        integrator.step(steps // SAMPLES)
        state = context.getState(energy=True)
        kinetic = state.getKineticEnergy()._value
        times.append(state.getTime()._value / 1000)
        if isinstance(integrator, mm.NoseHooverIntegrator):
            energies.append(
                state.getPotentialEnergy()._value + kinetic + integrator.computeHeatBathEnergy()._value
            )
        if hasattr(integrator, "computeDrudeTemperature"):
            kelvins.append(
                [integrator.computeSystemTemperature()._value, integrator.computeDrudeTemperature()._value]
            )
        else:
            kelvins.append([2 * kinetic / (freedoms * GAS_CONSTANT)])
    figures = dict(zip(("atoms, K", "Drude pairs, K"), np.mean(kelvins, axis=0), strict=False))
    if energies:
        figures["drift"] = 1e4 * np.polyfit(times, energies, 1)[0] / (KT * freedoms)
    return figures


def compare(name: str, options: argparse.Namespace) -> None:
    build, make_integrator = CASES[name]
    job = build()
    sample = minimized(Sample(job.system, job.positions), options)
    freedoms = freedoms_of(job.system)
    for engine in options.engines:
        integrator = make_integrator()
        integrator.setConstraintTolerance(1e-7)
        if hasattr(integrator, "setMaxDrudeDistance"):
            integrator.setMaxDrudeDistance(0.02)
        context = sample.start(engine, integrator, options)
        integrator.step(options.steps)
        runs = [run(context, options.steps, freedoms) for _ in range(options.runs)]
        columns = {key: mean_and_error([each[key] for each in runs]) for key in runs[0]}
        print(
            f"{name:18} {engine:6}",
            *(f"{key}: {mean:.2f} +- {error:.2f};" for key, (mean, error) in columns.items()),
        )


def main() -> None:
    parser = parser_with_device(__doc__)
    parser.add_argument("--runs", type=int, default=5, help="one after the other")
    parser.add_argument("--steps", type=int, default=4000, help="of each run, and before the first")
    options = parser.parse_args()
    for name in CASES:
        compare(name, options)


if __name__ == "__main__":
    main()
