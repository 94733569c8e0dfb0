"""Tests the sampled ensemble with the physical_validation package, for stock and for fastnb.

`sample` runs the simulations and saves what they measured. `check` needs only that file and the package.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import openmm
from openmm import app
from samples import Array, Sample, minimized, parser_with_device, water

# Kelvin and bar. The first is the base, and each other is about as far from it as the distributions are wide.
CONDITIONS = {"base": (300, 1), "warmer": (308, 1), "denser": (300, 401)}
WATERS, FRICTION, STEPS_BETWEEN = 600, 5, 100


def villin() -> tuple[Sample, int]:
    """The solvated protein that comes with OpenMM, and the number of its own atoms, which come first."""
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
    system = app.ForceField("amber14-all.xml", "amber14/tip3p.xml").createSystem(
        pdb.topology, app.PME, 0.9, app.HBonds
    )
    solute = sum(atom.residue.name.upper() not in ("HOH", "CL", "NA") for atom in pdb.topology.atoms())
    return Sample(system, np.array(pdb.positions._value)), solute


def equilibrated(
    sample: Sample, engine: str, kelvin: float, step: float, options: argparse.Namespace
) -> openmm.Context:
    context = sample.start(engine, openmm.LangevinMiddleIntegrator(kelvin, FRICTION, step), options)
    context.getIntegrator().step(options.samples * STEPS_BETWEEN // 20)
    return context


def sample_water(box: Sample, engine: str, condition: tuple[int, int], options: argparse.Namespace) -> Array:
    """Rows of the potential energy, the kinetic energy and the volume."""
    system = openmm.XmlSerializer.clone(box.system)
    system.addForce(openmm.MonteCarloBarostat(condition[1], condition[0]))
    context = equilibrated(Sample(system, box.positions), engine, condition[0], 0.004, options)
    rows = []
    for _ in range(options.samples):
        context.getIntegrator().step(STEPS_BETWEEN)
        state = context.getState(energy=True)
        rows.append(
            [
                each._value
                for each in (
                    state.getPotentialEnergy(),
                    state.getKineticEnergy(),
                    state.getPeriodicBoxVolume(),
                )
            ]
        )
    return np.array(rows)


def sample_protein(protein: Sample, solute: int, engine: str, options: argparse.Namespace) -> Array:
    """Rows of the kinetic energies of the solute and of the solvent."""
    context = equilibrated(protein, engine, 300, 0.002, options)
    masses = np.array([protein.system.getParticleMass(atom)._value for atom in range(len(protein.positions))])
    rows = []
    for _ in range(options.samples // 4):
        context.getIntegrator().step(STEPS_BETWEEN)
        velocities = context.getState(velocities=True).getVelocities(asNumpy=True)._value
        energies = masses * (velocities**2).sum(axis=1) / 2
        rows.append([energies[:solute].sum(), energies[solute:].sum()])
    return np.array(rows)


def sample(options: argparse.Namespace) -> None:
    box = minimized(water(WATERS), options)
    protein, solute = villin()
    protein = minimized(protein, options)
    system = protein.system
    bonds = sum(system.getConstraintParameters(i)[0] < solute for i in range(system.getNumConstraints()))
    results = {
        "counts": np.array(
            [[solute, bonds, 0], [system.getNumParticles() - solute, system.getNumConstraints() - bonds, 3]]
        )
    }
    for engine in options.engines:
        results[f"{engine} protein"] = sample_protein(protein, solute, engine, options)
        for label, condition in CONDITIONS.items():
            results[f"{engine} {label}"] = sample_water(box, engine, condition, options)
    np.savez(options.file, **results)


def simulation(atoms: int, constraints: int, held: int, condition: tuple[int, int], **observed: Array) -> Any:
    """`held` counts the freedoms that holding the centre of mass takes."""
    from physical_validation import data

    return data.SimulationData(
        units=data.UnitData.units("GROMACS"),  # which are OpenMM's too
        system=data.SystemData(int(atoms), int(constraints), int(held), 0),
        ensemble=data.EnsembleData("NPT", int(atoms), temperature=condition[0], pressure=condition[1]),
        observables=data.ObservableData(**observed),
    )


def check_pressures(lower: Any, higher: Any) -> float:
    """The figure of `ensemble.check`, which uses no histogram. That function also makes one, and gives up if
    the independent volumes are too few to fill it."""
    from physical_validation.util import ensemble, trajectory

    work = 0.0602214076 * (lower.ensemble.pressure - higher.ensemble.pressure)  # kJ/mol for a nm^3
    slope = work / (lower.units.kb * lower.ensemble.temperature)
    prepared = [trajectory.prepare(run.observables.volume, cut=0.001, verbosity=0) for run in (lower, higher)]
    volumes = trajectory.overlap(*prepared)[:2]
    guess = np.array([-slope * np.concatenate(volumes).mean(), slope])
    fit, errors = ensemble.do_max_likelihood_fit(
        *volumes, *map(ensemble.statistical_inefficiency, volumes), guess, verbose=False
    )
    return float(abs(fit[1] - slope) / errors[1])


def check(options: argparse.Namespace) -> None:
    """Each figure is a deviation from theory in standard errors. More than 3 is a failure."""
    from physical_validation import ensemble, kinetic_energy

    results = np.load(options.file)
    for name in options.engines:
        waters = {}
        for label, condition in CONDITIONS.items():
            observed = dict(
                zip(
                    ("potential_energy", "kinetic_energy", "volume"),
                    results[f"{name} {label}"].T,
                    strict=True,
                )
            )
            waters[label] = simulation(3 * WATERS, 3 * WATERS, 3, condition, **observed)
        parts = {"water": waters["base"]}
        for part, counts, energies in zip(
            ("solute", "solvent"), results["counts"], results[f"{name} protein"].T, strict=True
        ):
            parts[part] = simulation(*counts, CONDITIONS["base"], kinetic_energy=energies)
        for part, data in parts.items():
            mean, width = kinetic_energy.distribution(data, verbosity=0, bootstrap_seed=1)
            freedoms = 3 * data.system.natoms - data.system.nconstraints - data.system.ndof_reduction_tra
            kelvin = 2 * data.observables.kinetic_energy.mean() / freedoms / data.units.kb
            print(
                f"{name:6} kinetic energy of the {part}: {kelvin:.2f} K, mean {mean:.1f}, width {width:.1f}"
            )
        (deviation,) = ensemble.check(waters["base"], waters["warmer"], verbosity=0)
        print(f"{name:6} ensemble at two temperatures: {deviation:.1f}")
        deviation = check_pressures(waters["base"], waters["denser"])
        print(f"{name:6} ensemble at two pressures: {deviation:.1f}")


def main() -> None:
    parser = parser_with_device(__doc__)
    parser.add_argument("command", choices=("sample", "check"))
    parser.add_argument("file", type=Path, help="an .npz file")
    parser.add_argument("--samples", type=int, default=2000, help=f"of water, {STEPS_BETWEEN} steps apart")
    options = parser.parse_args()
    (sample if options.command == "sample" else check)(options)


if __name__ == "__main__":
    main()
