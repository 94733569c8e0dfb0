"""Relaxes each structure of a folder in implicit solvent, and ranks them by their energies.

The files are PDB or mmCIF, with all their heavy atoms. Hydrogens are added where they are missing. Energies
rank the models of one molecule; those of different molecules can't be compared.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import openmm as mm
from openmm import app, unit
from tqdm import tqdm

import fastnb

READERS = {".pdb": app.PDBFile, ".cif": app.PDBxFile}


def prepare(path: Path, force_field: app.ForceField) -> tuple[app.Modeller, mm.System]:
    file = READERS[path.suffix](str(path))
    model = app.Modeller(file.topology, file.positions)
    model.deleteWater()
    if not any(atom.element == app.element.hydrogen for atom in model.topology.atoms()):
        model.addHydrogens()
    return model, force_field.createSystem(model.topology)


def relax(
    paths: list[Path], force_field: app.ForceField, options: argparse.Namespace
) -> Iterator[tuple[float, Path]]:
    """Gives the energy of each structure that could be relaxed, and says what stopped the others."""
    prepared = {}
    for path in paths:
        try:
            prepared[path] = prepare(path, force_field)
        except Exception as error:  # OpenMM's readers raise many kinds
            tqdm.write(f"skipped {path.name}: {error}", file=sys.stderr)
    if not prepared:
        return
    models, systems = zip(*prepared.values(), strict=True)
    batch = fastnb.Batch(systems, len(systems) * [mm.VerletIntegrator(0.001)])
    for context, model in zip(batch, models, strict=True):
        context.setPositions(model.positions)
    failed = ()
    try:
        batch.minimize(options.tolerance, options.iterations)
    except mm.OpenMMException as error:
        failed = error.failed
    for index, (path, model) in enumerate(zip(prepared, models, strict=True)):
        if index in failed:
            tqdm.write(f"skipped {path.name}: its minimization failed", file=sys.stderr)
            continue
        state = batch[index].getState(energy=True, positions=True)
        if options.output:
            app.PDBFile.writeFile(
                model.topology, state.getPositions(), str(options.output / f"{path.stem}.pdb")
            )
        yield state.getPotentialEnergy().value_in_unit(unit.kilojoule_per_mole), path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, help="a new folder for the relaxed structures")
    parser.add_argument("--batch", type=int, default=32, help="how many to relax at once")
    parser.add_argument("--tolerance", type=float, default=10, help="of the forces, in kJ/mol/nm")
    parser.add_argument("--iterations", type=int, default=0, help="at most; 0 for no limit")
    options = parser.parse_args()
    paths = sorted(path for path in options.folder.glob("*") if path.suffix in READERS)
    if not paths:
        parser.error(f"{options.folder} has no .pdb or .cif file")
    if options.batch < 1 or options.iterations < 0 or not options.tolerance >= 0:
        parser.error("--batch must be positive, and --iterations and --tolerance must not be negative")
    if options.output:
        if options.output.exists():
            parser.error(f"{options.output} exists already")
        options.output.mkdir(parents=True)

    force_field, ranking = app.ForceField("amber14-all.xml", "implicit/obc2.xml"), []
    with tqdm(total=len(paths), unit="structure", disable=None) as progress:
        for first in range(0, len(paths), options.batch):
            some = paths[first : first + options.batch]
            ranking += relax(some, force_field, options)
            progress.update(len(some))
    for rank, (energy, path) in enumerate(sorted(ranking), 1):
        print(f"{rank:4} {energy:12.1f} kJ/mol  {path.name}")


if __name__ == "__main__":
    main()
