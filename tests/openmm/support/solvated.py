"""Samples in implicit solvent, as OpenMM's builders make them. All have the same atoms, so that OpenMM's own
kernels are compiled once."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import openmm as mm
from openmm import app, unit
from systems import Sample

MODELS = ("hct", "obc1", "obc2", "gbn", "gbn2")
CUTOFF = 1.2
BOX = np.array([[2.6, 0, 0], [0, 2.9, 0], [0, 0, 2.5]])
SKEWED_BOX = BOX + np.array([[0, 0, 0], [0.5, 0, 0], [-0.4, 0.7, 0]])
RESIDUES = 13  # as far as the first methionine, whose sulphur has a negative radius in GBn2


@cache
def peptide() -> app.Modeller:
    """The start of the villin headpiece that OpenMM ships, cut off as if a further residue followed."""
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
    model = app.Modeller(pdb.topology, pdb.positions)
    model.delete(list(model.topology.residues())[RESIDUES:])
    model.topology.setPeriodicBoxVectors(BOX.tolist())
    return model


@cache
def force_field(*files: str) -> app.ForceField:
    return app.ForceField(*files)


def solvated(model: str = "builtin", method: Any = app.NoCutoff, **options: Any) -> Sample:
    """`model` is one of MODELS, "builtin" for a GBSAOBCForce, or "vacuum"."""
    files = {"builtin": ("amber99_obc.xml",), "vacuum": ()}.get(model, (f"implicit/{model}.xml",))
    system = force_field("amber99sb.xml", *files).createSystem(
        peptide().topology,
        nonbondedMethod=method,
        nonbondedCutoff=CUTOFF * unit.nanometer,
        constraints=app.HBonds,
        ignoreExternalBonds=True,
        **options,
    )
    return Sample(system, np.array(peptide().positions.value_in_unit(unit.nanometer)))


def solvent_of(system: mm.System) -> mm.GBSAOBCForce | mm.CustomGBForce:
    return next(each for each in system.getForces() if isinstance(each, mm.GBSAOBCForce | mm.CustomGBForce))
