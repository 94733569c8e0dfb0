"""Small Systems from OpenMM's builders, with the input files that they read."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import openmm as mm
from openmm import app, unit
from systems import Array, Sample

EDGE, CUTOFF, SWITCH = 2.6, 1.1, 0.9
BOX = (np.eye(3) * EDGE).tolist()

# Unbranched chains of five atoms, so that there are 1-4 pairs and 1-5 pairs. The last type is unused.
TYPES = {"CA": (0.34, 0.4), "CB": (0.30, 0.7), "CC": (0.25, 0.1), "CD": (0.37, 0.3), "CE": (0.2, 0.2)}
CHAIN = ("CA", "CB", "CC", "CD", "CA")
CHARGES = (0.3, -0.4, 0.2, -0.35, 0.25)
CHAINS = 27
NBFIX = ("CA", "CD", 0.31, 0.9)
ATOMS = CHAINS * len(CHAIN)


def chain_positions() -> Array:
    zigzag = np.array([[0.12 * i, 0.09 * (i % 2), 0.03 * i * (i % 3)] for i in range(len(CHAIN))])
    corners = np.array(list(itertools.product(range(3), repeat=3))) * EDGE / 3
    noise = np.random.default_rng(1)
    positions = corners[:, None] + zigzag + noise.uniform(-0.1, 0.1, (CHAINS, 1, 3))
    return positions.reshape(-1, 3) + noise.uniform(-0.01, 0.01, (ATOMS, 3))


def runs(length: int) -> list[range]:
    """Each `length` consecutive atoms of each chain."""
    starts = itertools.product(range(0, ATOMS, len(CHAIN)), range(len(CHAIN) - length + 1))
    return [range(chain + i, chain + i + length) for chain, i in starts]


def options(**changes: Any) -> dict[str, Any]:
    return {"nonbondedMethod": app.PME, "nonbondedCutoff": CUTOFF * unit.nanometer} | changes


def c12_c6(sigma: float, epsilon: float) -> tuple[float, float]:
    return 4 * epsilon * sigma**12, 4 * epsilon * sigma**6


def mixed(first: str, second: str, nbfix: bool) -> tuple[float, float]:
    if nbfix and {first, second} == set(NBFIX[:2]):
        return NBFIX[2:]
    (sigma1, epsilon1), (sigma2, epsilon2) = TYPES[first], TYPES[second]
    return (sigma1 + sigma2) / 2, (epsilon1 * epsilon2) ** 0.5


def lipids(force_field: str, **changes: Any) -> Sample:
    """A little of the membrane that OpenMM ships, and two ions for which CHARMM has NBFIX terms."""
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "POPC.pdb"))
    model = app.Modeller(pdb.topology, pdb.positions)
    residues = list(model.topology.residues())
    model.delete(residues[2:-20])
    ions = app.Topology()
    for name, element in (("NA", app.element.sodium), ("CL", app.element.chlorine)):
        ions.addAtom(name, element, ions.addResidue(name, ions.addChain()))
    model.add(ions, [mm.Vec3(1, 1, 3), mm.Vec3(1, 1.3, 3)] * unit.nanometer)
    files = app.ForceField(f"{force_field}.xml", f"{force_field}/water.xml")
    system = files.createSystem(model.topology, **options(**changes))
    return Sample(system, np.array(model.positions.value_in_unit(unit.nanometer)))


def keep_pair_forces(system: mm.System) -> None:
    """The rounding of stiff bonds would hide a fault in the others."""
    for i in reversed(range(system.getNumForces())):
        if not isinstance(system.getForce(i), (mm.NonbondedForce, mm.CustomNonbondedForce)):
            system.removeForce(i)


def write_charmm(folder: Path) -> tuple[str, str]:
    """A PSF file and a parameter file with NBFIX."""

    def section(title: str, groups: list[range]) -> list[str]:
        return [f"{len(groups):8} !{title}", *("".join(f"{i + 1:8}" for i in group) for group in groups), ""]

    lines = ["PSF", "", "       1 !NTITLE", " REMARKS chains", "", f"{ATOMS:8} !NATOM"]
    for i in range(ATOMS):
        chain, place = divmod(i, len(CHAIN))
        lines.append(f"{i + 1:8} A {chain + 1} CHN C{place} {CHAIN[place]} {CHARGES[place]} 12.011 0")
    lines += ["", *section("NBOND", runs(2)), *section("NTHETA", runs(3)), *section("NPHI", runs(4))]
    for title in ("NIMPHI", "NDON", "NACC", "NNB"):
        lines += [*section(title, []), ""]
    lines += ["       1       0 !NGRP", "       0       0       0", "", ""]
    (folder / "chains.psf").write_text("\n".join(lines))

    radius = 10 * 2 ** (1 / 6)  # Å of Rmin for each nm of sigma
    lines = ["* chains", "*", "ATOMS", *(f"MASS {i + 1} {name} 12.011" for i, name in enumerate(TYPES))]
    lines += ["BONDS", *(f"{' '.join(CHAIN[i : i + 2])} 100 1.5" for i in range(4))]
    lines += ["ANGLES", *(f"{' '.join(CHAIN[i : i + 3])} 30 110" for i in range(3))]
    lines += ["DIHEDRALS", *(f"{' '.join(CHAIN[i : i + 4])} 0.2 3 0" for i in range(2))]
    lines += ["NONBONDED nbxmod 5 e14fac 1.0"]
    lines += [f"{name} 0 {-epsilon / 4.184} {sigma * radius / 2}" for name, (sigma, epsilon) in TYPES.items()]
    lines += ["NBFIX", f"{NBFIX[0]} {NBFIX[1]} {-NBFIX[3] / 4.184} {NBFIX[2] * radius}", "END", ""]
    (folder / "chains.prm").write_text("\n".join(lines))
    return str(folder / "chains.psf"), str(folder / "chains.prm")


def charmm_psf(folder: Path, **changes: Any) -> Sample:
    structure, parameters = write_charmm(folder)
    psf = app.CharmmPsfFile(structure)
    psf.setBox(*[EDGE * unit.nanometer] * 3)
    return Sample(
        psf.createSystem(app.CharmmParameterSet(parameters), **options(**changes)), chain_positions()
    )


def write_gromacs(folder: Path, rule: int, nbfix: bool) -> str:
    def spelled(sigma: float, epsilon: float) -> str:
        return " ".join(map(repr, c12_c6(sigma, epsilon)[::-1] if rule == 1 else (sigma, epsilon)))

    lines = ["[ defaults ]", f"1 {rule} yes 0.5 0.5", "[ atomtypes ]"]
    lines += [f"{name} 6 12.011 0.0 A {spelled(*values)}" for name, values in TYPES.items()]
    if nbfix:
        lines += ["[ nonbond_params ]", f"{NBFIX[0]} {NBFIX[1]} 1 {spelled(*NBFIX[2:])}"]
    lines += ["[ moleculetype ]", "CHN 3", "[ atoms ]"]
    lines += [f"{i + 1} {CHAIN[i]} 1 CHN C{i} {i + 1} {CHARGES[i]} 12.011" for i in range(len(CHAIN))]
    lines += ["[ bonds ]", *(f"{i} {i + 1} 1 0.15 1000" for i in (1, 2, 3, 4))]
    lines += ["[ pairs ]", "1 4 1", "2 5 1"]
    lines += ["[ angles ]", *(f"{i} {i + 1} {i + 2} 1 110 100" for i in (1, 2, 3))]
    lines += ["[ dihedrals ]", "1 2 3 4 1 0 1 3", "2 3 4 5 1 0 1 3"]
    lines += ["[ system ]", "chains", "[ molecules ]", f"CHN {CHAINS}", ""]
    (folder / "chains.top").write_text("\n".join(lines))
    return str(folder / "chains.top")


def gromacs(folder: Path, rule: int, nbfix: bool = False, **changes: Any) -> Sample:
    vectors = [mm.Vec3(*vector) for vector in BOX] * unit.nanometer
    top = app.GromacsTopFile(write_gromacs(folder, rule, nbfix), periodicBoxVectors=vectors)
    return Sample(top.createSystem(**options(**changes)), chain_positions())


def write_amber(folder: Path, nbfix: bool, c4: bool) -> str:
    names, count = list(TYPES), len(TYPES)
    pairs = [(names[i], names[j]) for i in range(count) for j in range(i + 1)]
    coefficients = [c12_c6(10 * s, e / 4.184) for s, e in (mixed(*pair, nbfix) for pair in pairs)]
    excluded = [
        [j + 1 for j in range(i + 1, i + 4) if j // len(CHAIN) == i // len(CHAIN)] or [0]
        for i in range(ATOMS)
    ]
    bonds, angles, torsions = (runs(length) for length in (2, 3, 4))
    counts = [len(bonds), len(angles), len(torsions)]
    pointers = [ATOMS, count, 0, counts[0], 0, counts[1], 0, counts[2], 0, 0, sum(map(len, excluded)), CHAINS]
    sections: dict[str, list[Any]] = {
        "TITLE": ["test"],
        "POINTERS": [*pointers, *counts, 1, 1, 1, count, *[0] * 8, 1, len(CHAIN), 0, 0],
        "ATOM_NAME": [f"C{i}" for i in range(len(CHAIN))] * CHAINS,
        "CHARGE": [18.2223 * charge for charge in CHARGES] * CHAINS,
        "ATOMIC_NUMBER": [6] * ATOMS,
        "MASS": [12.011] * ATOMS,
        "ATOM_TYPE_INDEX": [names.index(name) + 1 for name in CHAIN] * CHAINS,
        "NUMBER_EXCLUDED_ATOMS": list(map(len, excluded)),
        "NONBONDED_PARM_INDEX": [
            max(i, j) * (max(i, j) + 1) // 2 + min(i, j) + 1 for i in range(count) for j in range(count)
        ],
        "RESIDUE_LABEL": ["CHN"] * CHAINS,
        "RESIDUE_POINTER": list(range(1, ATOMS, len(CHAIN))),
        "BOND_FORCE_CONSTANT": [100.0],
        "BOND_EQUIL_VALUE": [1.5],
        "ANGLE_FORCE_CONSTANT": [30.0],
        "ANGLE_EQUIL_VALUE": [1.9],
        "DIHEDRAL_FORCE_CONSTANT": [0.2],
        "DIHEDRAL_PERIODICITY": [3.0],
        "DIHEDRAL_PHASE": [0.0],
        "LENNARD_JONES_ACOEF": [c12 for c12, _ in coefficients],
        "LENNARD_JONES_BCOEF": [c6 for _, c6 in coefficients],
        "EXCLUDED_ATOMS_LIST": list(itertools.chain(*excluded)),
        "HBOND_ACOEF": [],
        "HBOND_BCOEF": [],
        "AMBER_ATOM_TYPE": list(CHAIN) * CHAINS,
        "TREE_CHAIN_CLASSIFICATION": ["M"] * ATOMS,
        "SOLTY": [0.0] * count,
        "HBCUT": [],
        "JOIN_ARRAY": [0] * ATOMS,
        "IROTAT": [0] * ATOMS,
        "SOLVENT_POINTERS": [CHAINS, CHAINS, CHAINS + 1],
        "ATOMS_PER_MOLECULE": [len(CHAIN)] * CHAINS,
        "BOX_DIMENSIONS": [90.0, *[10 * EDGE] * 3],
    }
    for title, groups in (("BONDS", bonds), ("ANGLES", angles), ("DIHEDRALS", torsions)):
        sections[f"{title}_INC_HYDROGEN"] = []
        sections[f"{title}_WITHOUT_HYDROGEN"] = [n for group in groups for n in (*(3 * i for i in group), 1)]
    if c4:
        sections["LENNARD_JONES_CCOEF"] = [30.0 if pair == ("CC", "CB") else 0.0 for pair in pairs]

    formats = {str: (20, "a4", "<4"), int: (10, "I8", "8d"), float: (5, "E16.8", "16.8E")}
    lines = ["%VERSION  VERSION_STAMP = V0001.000"]
    for flag, values in sections.items():
        width, fortran, python = formats[type(values[0]) if values else int]
        lines += [f"%FLAG {flag}", f"%FORMAT({width}{fortran})"]
        rows = (values[i : i + width] for i in range(0, max(len(values), 1), width))
        lines += ["".join(format(value, python) for value in row) for row in rows]
    (folder / "chains.prmtop").write_text("\n".join(lines) + "\n")
    return str(folder / "chains.prmtop")


def amber(folder: Path, nbfix: bool, c4: bool, **changes: Any) -> Sample:
    prmtop = app.AmberPrmtopFile(write_amber(folder, nbfix, c4))
    return Sample(prmtop.createSystem(**options(**changes)), chain_positions())
