"""Water's density, potential energy and diffusion constant at 300 K and 1 bar, with stock and with fastnb."""

import numpy as np
import openmm
from samples import Array, langevin, mean_and_error, minimized, parser_with_device, water

MOLECULES, STEPS = 4000, 250
GRAMS_PER_MOLE, MOLES_PER_NM3_IN_ML = 18.01528, 602.214076
SHORT_LAG, LONG_LAG, GAP = 2, 10, 20  # in samples, which are 1 ps apart


def diffusion(paths: Array) -> Array:
    """For each starting time, from the growth of the mean square displacement, in 1e-5 cm^2/s."""
    starts = len(paths) - LONG_LAG
    short, long = (
        ((paths[lag : lag + starts] - paths[:starts]) ** 2).sum(axis=2).mean(axis=1)
        for lag in (SHORT_LAG, LONG_LAG)
    )
    return 1e3 * (long - short) / (6 * (LONG_LAG - SHORT_LAG))


def run(context: openmm.Context, samples: int) -> list[float]:
    """The mean density, potential energy and diffusion constant. A gap sets the run apart from the last."""
    context.getIntegrator().step(GAP * STEPS)
    volumes, energies, oxygens = [], [], []
    for _ in range(samples):
        context.getIntegrator().step(STEPS)
        state = context.getState(energy=True, positions=True)
        volumes.append(state.getPeriodicBoxVolume()._value)
        energies.append(state.getPotentialEnergy()._value)
        oxygens.append(state.getPositions(asNumpy=True)._value[::3])
    edges = np.cbrt(volumes)[:, None, None]  # the barostat's scaling is no diffusion
    return [
        np.mean(MOLECULES * GRAMS_PER_MOLE / MOLES_PER_NM3_IN_ML / np.array(volumes)),
        np.mean(energies) / MOLECULES,
        diffusion(np.array(oxygens) * edges.mean() / edges).mean(),
    ]


def main() -> None:
    parser = parser_with_device(__doc__)
    parser.add_argument("--runs", type=int, default=8)
    parser.add_argument("--picoseconds", type=int, default=200, help="of each run")
    options = parser.parse_args()
    sample = minimized(water(MOLECULES), options)
    sample.system.addForce(openmm.MonteCarloBarostat(1, 300))
    for engine in options.engines:
        context = sample.start(engine, langevin(), options)
        context.getIntegrator().step(2 * GAP * STEPS)
        columns = zip(*(run(context, options.picoseconds) for _ in range(options.runs)), strict=True)
        text = "{:6} {:.4f} +- {:.4f} g/mL, {:.3f} +- {:.3f} kJ/mol, {:.2f} +- {:.2f} 1e-5 cm^2/s"
        print(text.format(engine, *(number for column in columns for number in mean_and_error(column))))


if __name__ == "__main__":
    main()
