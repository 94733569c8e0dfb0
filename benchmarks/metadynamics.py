"""Alanine dipeptide's free-energy surface in vacuum by well-tempered metadynamics, on stock and on fastnb.

`sample` saves the surfaces of each engine in a folder, and `show` compares and draws them.
"""

import argparse
import itertools
from pathlib import Path

import jobs
import numpy as np
import openmm as mm
from openmm import app
from samples import ENGINES, Array, parser_with_device

import fastnb

STEPS_A_GAUSSIAN, GRID = 250, 73
HIGHEST = 40  # kJ/mol above the minimum; the rest is hardly visited
BACKBONE = {
    "ACE": {"CA": "CH3", "C": "C", "O": "O"},
    "ALA": {name: name for name in ("N", "CA", "CB", "C", "O")},
    "NME": {"N": "N", "CA": "C"},
}


def dipeptide(field: app.ForceField) -> app.Modeller:
    """An alanine of OpenMM's villin, with its neighbours cut down to caps."""
    villin, topology, positions = jobs.villin(), app.Topology(), []
    residues, chain = list(villin.topology.residues()), topology.addChain()
    middle = next(each.index for each in residues if each.name == "ALA")
    for (name, kept), source in zip(BACKBONE.items(), residues[middle - 1 :], strict=False):
        residue = topology.addResidue(name, chain)
        for atom in source.atoms():
            if atom.name in kept:
                topology.addAtom(kept[atom.name], atom.element, residue)
                positions.append(villin.positions[atom.index]._value)
    topology.createStandardBonds()
    model = app.Modeller(topology, positions * mm.unit.nanometer)
    model.addHydrogens(field, platform=mm.Platform.getPlatform("Reference"))
    return model


def surface(model: app.Modeller, field: app.ForceField, options: argparse.Namespace) -> Array:
    """In kJ/mol, with a row for each psi."""
    system = field.createSystem(model.topology, constraints=app.HBonds)
    index = {(atom.residue.name, atom.name): atom.index for atom in model.topology.atoms()}
    path = [("ACE", "C"), ("ALA", "N"), ("ALA", "CA"), ("ALA", "C"), ("NME", "N")]
    variables = []
    for first in range(2):
        torsion = mm.CustomTorsionForce("theta")
        torsion.addTorsion(*(index[key] for key in path[first : first + 4]))
        variables.append(app.BiasVariable(torsion, -np.pi, np.pi, 0.35, True, GRID))
    bias = app.Metadynamics(system, variables, 300, 10, 1.2, STEPS_A_GAUSSIAN)
    integrator = mm.LangevinMiddleIntegrator(300, 1, 0.002)
    properties = {"Precision": options.precision} if options.platform in ("CUDA", "OpenCL") else {}
    simulation = app.Simulation(
        model.topology, system, integrator, mm.Platform.getPlatform(options.platform), properties
    )
    simulation.context.setPositions(model.positions)
    simulation.minimizeEnergy()
    bias.step(simulation, options.steps)
    energies = np.array(bias.getFreeEnergy()._value)
    return energies - energies.min()


def sample(options: argparse.Namespace) -> None:
    field = app.ForceField("amber14-all.xml")
    model = dipeptide(field)
    for engine in options.engines:
        fastnb.enable(always=True) if engine == "fastnb" else fastnb.disable()
        np.save(options.folder / engine, [surface(model, field, options) for _ in range(options.runs)])


def draw(means: dict[str, Array], path: Path) -> None:
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(1, 2, figsize=(7, 3.2), sharey=True, layout="constrained")
    angles, ticks = np.linspace(-180, 180, GRID), range(-180, 181, 90)
    for panel, (engine, mean) in zip(panels, means.items(), strict=True):
        levels = np.linspace(0, HIGHEST, 9)
        shades = panel.contourf(angles, angles, mean - mean.min(), levels, cmap="Blues_r")
        panel.set(title=engine, xlabel="φ, degrees", xticks=ticks, yticks=ticks, aspect=1)
    panels[0].set_ylabel("ψ, degrees")
    figure.colorbar(shades, label="free energy, kJ/mol")
    figure.savefig(path, dpi=130)


def show(options: argparse.Namespace) -> None:
    runs = {engine: np.load(options.folder / f"{engine}.npy") for engine in ENGINES}
    is_low = runs["stock"].mean(axis=0) < HIGHEST
    pairs = {f"two runs of {engine}": itertools.combinations(runs[engine], 2) for engine in ENGINES}
    for name, each in (pairs | {"a run of each": itertools.product(*runs.values())}).items():
        spread = np.sqrt(np.mean([np.var((first - second)[is_low]) for first, second in each]))
        print(f"RMS difference between {name}: {spread:.2f} kJ/mol")
    if options.plot:
        draw({engine: surfaces.mean(axis=0) for engine, surfaces in runs.items()}, options.plot)


def main() -> None:
    parser = parser_with_device(__doc__)
    parser.add_argument("command", choices=("sample", "show"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--steps", type=int, default=500000, help="of each run")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    (sample if options.command == "sample" else show)(options)


if __name__ == "__main__":
    main()
