"""The jobs that speedup.py times. Each is built from OpenMM's own data files."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import openmm as mm
from openmm import app, unit

DATA = Path(app.__file__).parent / "data"
AMBER = ("amber14-all.xml", "amber14/tip3p.xml")
KELVIN, STEP = 300, 0.004
HEAVY_HYDROGENS = {"constraints": app.HBonds, "hydrogenMass": 1.5 * unit.amu}
PME = {"nonbondedMethod": app.PME, "nonbondedCutoff": 0.9}


@dataclass
class Job:
    system: mm.System
    positions: Any
    integrator: mm.Integrator = field(default_factory=lambda: mm.LangevinMiddleIntegrator(KELVIN, 1, STEP))
    replicas: int = 1


def job_of(model: app.Modeller, force_field: tuple[str, ...], **options: Any) -> Job:
    system = app.ForceField(*force_field).createSystem(model.topology, **(HEAVY_HYDROGENS | options))
    return Job(system, np.array(model.positions.value_in_unit(unit.nanometer)))


def shipped(name: str) -> app.Modeller:
    pdb = app.PDBFile(str(DATA / name))
    return app.Modeller(pdb.topology, pdb.positions)


def tiled(model: app.Modeller, counts: tuple[int, int, int], edges: Any = None) -> app.Modeller:
    """Copies of a model side by side, `edges` apart or as far as its box is wide."""
    if edges is None:
        edges = model.topology.getUnitCellDimensions().value_in_unit(unit.nanometer)
    topology, original = app.Topology(), np.array(model.positions.value_in_unit(unit.nanometer))
    cells = list(itertools.product(*map(range, counts)))
    for _ in cells:
        copies = {}
        for chain in model.topology.chains():
            new_chain = topology.addChain()
            for residue in chain.residues():
                new_residue = topology.addResidue(residue.name, new_chain)
                copies |= {a: topology.addAtom(a.name, a.element, new_residue) for a in residue.atoms()}
        for first, second in model.topology.bonds():
            topology.addBond(copies[first], copies[second])
    topology.setUnitCellDimensions(mm.Vec3(*np.multiply(edges, counts)))
    positions = np.concatenate([original + np.multiply(edges, cell) for cell in cells])
    return app.Modeller(topology, positions * unit.nanometer)


def villin() -> app.Modeller:
    model = shipped("test.pdb")
    model.delete([each for each in model.topology.residues() if each.name.upper() in ("HOH", "CL", "NA")])
    return model


def solvated_villin(force_field: tuple[str, ...] = AMBER, water: str = "tip3p") -> app.Modeller:
    random.seed(1)  # places the ions
    model = villin()
    model.addSolvent(app.ForceField(*force_field), water, boxSize=mm.Vec3(6.2, 6.2, 6.2))
    return model


def villin_box() -> Job:
    return job_of(shipped("test.pdb"), AMBER, **PME)


def plain() -> Job:
    """Plain MD: villin in TIP3P water, Amber14"""
    return job_of(solvated_villin(), AMBER, **PME)


def large() -> Job:
    """Plain MD, large: 12 copies of OpenMM's box of villin in water, Amber14"""
    return job_of(tiled(shipped("test.pdb"), (2, 2, 3)), AMBER, **PME)


def opc() -> Job:
    """4-site water, barostat: villin in OPC water, Amber19, a cutoff of 1.0 nm"""
    force_field = ("amber19/protein.ff19SB.xml", "amber19/opc.xml")
    model = solvated_villin(force_field, "tip4pew")
    job = job_of(model, force_field, nonbondedMethod=app.PME, nonbondedCutoff=1.0)
    job.system.addForce(mm.MonteCarloBarostat(1, KELVIN))
    return job


def charmm() -> Job:
    """CHARMM membrane: POPC, CHARMM36, switched from 1.0 to 1.2 nm, the membrane barostat"""
    force_field = ("charmm36.xml", "charmm36/water.xml")
    job = job_of(
        shipped("POPC.pdb"), force_field, nonbondedMethod=app.PME, nonbondedCutoff=1.2, switchDistance=1.0
    )
    barostat = mm.MonteCarloMembraneBarostat
    job.system.addForce(barostat(1, 0, KELVIN, barostat.XYIsotropic, barostat.ZFree))
    return job


def all_bonds() -> Job:
    """AllBonds: plain MD with every bond constrained"""
    return job_of(solvated_villin(), AMBER, constraints=app.AllBonds, **PME)


def custom_integrator() -> Job:
    """CustomIntegrator: plain MD with the Langevin splitting V R O R V"""
    integrator = mm.CustomIntegrator(STEP)
    integrator.addGlobalVariable("decay", np.exp(-STEP))
    integrator.addGlobalVariable("kT", (unit.MOLAR_GAS_CONSTANT_R * KELVIN * unit.kelvin)._value / 1000)
    integrator.addPerDofVariable("free", 0)
    integrator.addUpdateContextState()
    for part in "VRORV":
        if part == "R":
            integrator.addComputePerDof("x", "x + v*dt/2")
            integrator.addComputePerDof("free", "x")
            integrator.addConstrainPositions()
        change = {
            "V": "v + f/m*dt/2",
            "R": "v + 2*(x - free)/dt",
            "O": "decay*v + sqrt((1 - decay^2)*kT/m)*gaussian",
        }
        integrator.addComputePerDof("v", change[part])
        integrator.addConstrainVelocities()
    job = plain()
    job.integrator = integrator
    return job


def biased() -> Job:
    """Umbrella sampling: plain MD with a CustomCVForce on the RMSD of the α carbons"""
    model = solvated_villin()
    job = job_of(model, AMBER, **PME)
    carbons = [atom.index for atom in model.topology.atoms() if atom.name == "CA"]
    bias = mm.CustomCVForce("500*(rmsd - 0.2)^2")
    bias.addCollectiveVariable("rmsd", mm.RMSDForce(job.positions, carbons))
    job.system.addForce(bias)
    return job


def gbn2() -> Job:
    """Implicit solvent, GBn2: villin, Amber14, no cutoff"""
    return job_of(villin(), ("amber14-all.xml", "implicit/gbn2.xml"))


def obc() -> Job:
    """Implicit solvent, OBC: four copies of villin, Amber99SB, no cutoff"""
    return job_of(tiled(villin(), (2, 2, 1), (4, 4, 4)), ("amber99sb.xml", "amber99_obc.xml"))


def drude() -> Job:
    """Drude: SWM4-NDP water, DrudeLangevinIntegrator"""
    force_field, model = ("swm4ndp.xml",), app.Modeller(app.Topology(), [])
    model.addSolvent(app.ForceField(*force_field), "swm4ndp", boxSize=mm.Vec3(5, 5, 5))
    job = job_of(model, force_field, hydrogenMass=None, **PME)
    job.integrator = mm.DrudeLangevinIntegrator(KELVIN, 1, 1, 20, 0.001)
    job.integrator.setMaxDrudeDistance(0.02)
    return job


def replicas() -> Job:
    """8 replicas: OpenMM's box of villin in water, Amber14, at once on fastnb and in turn on stock"""
    job = villin_box()
    job.replicas = 8
    return job


# A job's docstring is its title, a colon, and its settings.
JOBS: dict[str, Callable[[], Job]] = {
    build.__name__: build
    for build in (plain, large, opc, charmm, all_bonds, custom_integrator, biased, gbn2, obc, drude, replicas)
}
