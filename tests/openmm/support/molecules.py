"""Samples with every shape of constraint, bonded term and virtual site that a step treats in its own way."""

import itertools

import numpy as np
import openmm as mm
from systems import OXYGEN, SPACING, Sample, water

CHAIN_MASSES = (12.0, 14.0, 12.0, 16.0, 32.0)
LEAF_COUNTS = (3, 1, 2, 0, 1)


def add_particle(sample: Sample, mass: float, position: np.ndarray, charge: float, size: float = 0.0) -> int:
    sample.force.addParticle(charge, size or 1.0, 0.3 if size else 0.0)
    sample.positions = np.vstack([sample.positions, position])
    return sample.system.addParticle(mass)


def exclude_all(sample: Sample, atoms: list[int], others: list[int]) -> None:
    for atom in atoms:
        for other in others:
            if other < atom:
                sample.force.addException(atom, other, 0, 1, 0)


def angle_at(positions: np.ndarray, atoms: tuple[int, int, int]) -> float:
    first, second = (positions[end] - positions[atoms[1]] for end in atoms[::2])
    return float(np.arccos(first @ second / np.linalg.norm(first) / np.linalg.norm(second)))


def add_chain(
    sample: Sample, start: np.ndarray, forces: dict[type, mm.Force], random: np.random.Generator
) -> None:
    """Five heavy atoms with hydrogens on constraints. It is too faint to clash with the water round it."""
    zigzag = np.array([[0.12 * i, 0.08 * (i % 2), 0.05 * (i // 2)] for i in range(len(CHAIN_MASSES))])
    heavy = [
        add_particle(sample, mass, start + place, 0.0, 0.02)
        for mass, place in zip(CHAIN_MASSES, zigzag, strict=True)
    ]
    angles = list(zip(heavy, heavy[1:], heavy[2:], strict=False))
    directions = np.array([[-0.3, -0.5, 0.8], [-0.3, -0.4, -0.87], [-0.7, 0.7, 0.1]])
    for index, (centre, count) in enumerate(zip(heavy, LEAF_COUNTS, strict=True)):
        for direction in directions[:count]:
            place = sample.positions[centre] + 0.1 * direction / np.linalg.norm(direction)
            leaf = add_particle(sample, 2.0, place, 0.0)
            sample.system.addConstraint(*((centre, leaf) if index % 2 else (leaf, centre)), 0.1)
            angles.append((leaf, centre, heavy[index - 1 if index else 1]))
    members = list(range(heavy[0], sample.system.getNumParticles()))
    exclude_all(sample, members, members)
    for first, second in itertools.pairwise(heavy):
        forces[mm.HarmonicBondForce].addBond(first, second, random.uniform(0.145, 0.155), 1e5)
    for atoms in angles:
        forces[mm.HarmonicAngleForce].addAngle(*atoms, angle_at(sample.positions, atoms) + 0.05, 300)
    for periodicity in (3, 1, 2, 7):
        for atoms in (heavy[:4], heavy[1:]):
            forces[mm.PeriodicTorsionForce].addTorsion(
                *atoms, periodicity, random.uniform(-3, 3), random.uniform(0, 3)
            )


def solution(method: int = mm.NonbondedForce.PME) -> Sample:
    """Rigid water with chains in it, and removal of centre-of-mass motion."""
    sample, random = water(method), np.random.default_rng(3)
    forces = {kind: kind() for kind in (mm.HarmonicBondForce, mm.HarmonicAngleForce, mm.PeriodicTorsionForce)}
    for index in range(4):
        add_chain(sample, SPACING * np.array([index, 1 + index, 4 - index]), forces, random)
    for force in (*forces.values(), mm.CMMotionRemover()):
        sample.system.addForce(force)
    return sample


def with_large_stars(sample: Sample) -> Sample:
    """Joins 4 to 7 leaves to the first atom of a solution's chains, as in a hybrid of two ligands. They
    differ in mass and length, and the fourth lies right behind the first."""
    system, random = sample.system, np.random.default_rng(4)
    for chain in range(4):
        centre = 648 + chain * (len(CHAIN_MASSES) + sum(LEAF_COUNTS))
        first_leaf = centre + len(CHAIN_MASSES)
        for index in range(3, 4 + chain):
            bond = (
                sample.positions[first_leaf] - sample.positions[centre]
                if index == 3
                else random.normal(size=3)
            )
            length = random.uniform(0.095, 0.11)
            sample.positions[first_leaf + index] = sample.positions[centre] + length * bond / np.linalg.norm(
                bond
            )
            system.setParticleMass(first_leaf + index, random.uniform(1, 3))
            system.setConstraintParameters(
                648 + chain * sum(LEAF_COUNTS) + index, first_leaf + index, centre, length
            )
    return sample


def with_sites(sample: Sample, out_of_plane: bool = False) -> Sample:
    """Moves the charge of the first waters' oxygens to a site."""
    for oxygen in range(0, 60, 3):
        site = add_particle(sample, 0, sample.positions[oxygen], OXYGEN[0])
        sample.force.setParticleParameters(oxygen, 0, *OXYGEN[1:])
        parents = [oxygen, oxygen + 1, oxygen + 2]
        exclude_all(sample, [site], parents)
        if out_of_plane:
            sample.system.setVirtualSite(site, mm.OutOfPlaneSite(*parents, 0.1, 0.1, 0.5))
        elif oxygen % 2:
            sample.system.setVirtualSite(site, mm.TwoParticleAverageSite(oxygen + 2, oxygen, 0.1, 0.9))
        else:
            sample.system.setVirtualSite(site, mm.ThreeParticleAverageSite(*parents, 0.75, 0.15, 0.1))
    return sample


def with_restraints(sample: Sample, periodic: bool = False) -> Sample:
    """Terms that stay in OpenMM's bonded kernel, with the global parameter `spring`."""
    distance = "periodicdistance(x, y, z, a, b, c)^2" if periodic else "((x-a)^2 + (y-b)^2 + (z-c)^2)"
    force = mm.CustomExternalForce(f"spring * {distance}")
    force.addGlobalParameter("spring", 500)
    for name in "abc":
        force.addPerParticleParameter(name)
    for atom in (0, 31, sample.system.getNumParticles() - 1):
        force.addParticle(atom, sample.positions[atom] + 0.05)
    sample.system.addForce(force)
    return sample


def force_of(system: mm.System, kind: type) -> mm.Force:
    return next(force for force in system.getForces() if isinstance(force, kind))
