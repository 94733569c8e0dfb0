"""Random molecules whose constraints are coupled, with random virtual sites. They have no pair force."""

import functools
import itertools

import numpy as np
import openmm as mm
from molecules import angle_at
from systems import TRICLINIC, Array, Sample

MOST_DEGREE = 6
LEAST_EIGENVALUE = 0.1  # below it, OpenMM's solver may diverge


def unit(vector: Array) -> Array:
    return vector / np.linalg.norm(vector)


class Molecule:
    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.positions = [random.uniform(0, 5, 3)]
        self.masses = [12.0]
        self.pairs: list[tuple[int, int]] = []

    def add(self, position: Array, mass: float, partners: list[int]) -> int:
        atom = len(self.masses)
        self.positions.append(position)
        self.masses.append(mass)
        self.pairs += [(atom, other) if self.random.random() < 0.5 else (other, atom) for other in partners]
        return atom

    def partners(self, atom: int) -> list[int]:
        return [sum(pair) - atom for pair in self.pairs if atom in pair]

    def least_eigenvalue(self) -> float:
        """Of the matrix that couples the constraints, with 1 on its diagonal."""
        rows = np.zeros((len(self.pairs), len(self.masses), 3))
        for row, (i, j) in zip(rows, self.pairs, strict=True):
            bond = self.positions[i] - self.positions[j]
            row[i], row[j] = bond / self.masses[i] ** 0.5, -bond / self.masses[j] ** 0.5
            row /= np.linalg.norm(row)
        return float(np.linalg.eigvalsh(np.einsum("aik,bik->ab", rows, rows))[0])

    def can_hold(self, position: Array, partners: list[int]) -> bool:
        """Whether these would hold a new atom in clearly independent directions."""
        bonds = np.array([unit(position - self.positions[other]) for other in partners])
        joined = [first in self.partners(second) for first, second in itertools.combinations(partners, 2)]
        return (
            np.linalg.det(bonds @ bonds.T) > 0.4
            and len(set(joined)) < 2
            and all(len(self.partners(other)) < MOST_DEGREE for other in partners)
            and np.linalg.norm(np.array(self.positions) - position, axis=1).min() > 0.09
        )


def cluster(random: np.random.Generator, size: int) -> Molecule:
    """Each atom is held by one to three near ones, which gives trees, rings, hinges and tetrahedra."""
    molecule = Molecule(random)
    while len(molecule.masses) < size:
        anchor = molecule.positions[random.integers(len(molecule.masses))]
        position = anchor + random.uniform(0.1, 0.16) * unit(random.normal(size=3))
        nearest = np.argsort(np.linalg.norm(np.array(molecule.positions) - position, axis=1))
        partners = nearest[: random.choice([1, 1, 2, 3])].tolist()
        if molecule.can_hold(position, partners):
            molecule.add(position, random.choice([1.5, 4, 12, 16, 36]), partners)
    return molecule if molecule.least_eigenvalue() > LEAST_EIGENVALUE else cluster(random, size)


def polymer(random: np.random.Generator, length: int) -> Molecule:
    """A chain of tetrahedral carbons with random torsions, most of which have two hydrogens."""
    molecule, carbon, forward = Molecule(random), 0, np.array([1.0, 0, 0])
    for _ in range(length):
        across = unit(np.cross(forward, random.normal(size=3)))
        turns = [np.cos(a) * across + np.sin(a) * np.cross(forward, across) for a in (0, 2.094, 4.189)]
        *sideways, forward = [unit(forward + 8**0.5 * turn) for turn in turns]
        for direction in sideways[: random.choice([0, 1, 2, 2, 2])]:
            molecule.add(molecule.positions[carbon] + 0.109 * direction, 1.5, [carbon])
        carbon = molecule.add(molecule.positions[carbon] + 0.153 * forward, 12, [carbon])
    return molecule


def assemble(molecules: list[Molecule]) -> Sample:
    """Harmonic angles, which start a little strained, join all constraints that meet."""
    system, angles = mm.System(), mm.HarmonicAngleForce()
    system.setDefaultPeriodicBoxVectors(*(5 * TRICLINIC).tolist())
    positions = np.vstack([molecule.positions for molecule in molecules])
    partners: list[list[int]] = [[] for _ in positions]
    for molecule in molecules:
        first = system.getNumParticles()
        for mass in molecule.masses:
            system.addParticle(mass)
        for i, j in (first + np.array(molecule.pairs, dtype=int)).tolist():
            system.addConstraint(i, j, np.linalg.norm(positions[i] - positions[j]))
            partners[i].append(j)
            partners[j].append(i)
    for atom, others in enumerate(partners):
        for i, j in itertools.combinations(others, 2):
            angles.addAngle(i, atom, j, angle_at(positions, (i, atom, j)) - 0.01, 300)
    system.addForce(angles)
    system.addForce(mm.CMMotionRemover())
    return Sample(system, positions)


def random_site(random: np.random.Generator, kind: int, atoms: list[int]) -> mm.VirtualSite:
    def weights(count: int, total: float) -> list[float]:
        drawn = random.uniform(-0.5, 0.5, count)
        return (drawn - drawn.mean() + total / count).tolist()

    if kind == 0:
        return mm.TwoParticleAverageSite(*atoms[:2], *weights(2, 1))
    if kind == 1:
        return mm.ThreeParticleAverageSite(*atoms[:3], *weights(3, 1))
    if kind == 2:
        return mm.OutOfPlaneSite(*atoms[:3], *random.uniform(-0.5, 0.5, 2), random.uniform(-3, 3))
    if kind == 3:
        count, offset = len(atoms), mm.Vec3(*random.uniform(-0.05, 0.05, 3))
        return mm.LocalCoordinatesSite(atoms, weights(count, 1), weights(count, 0), weights(count, 0), offset)
    rows = [mm.Vec3(*row) for row in np.linalg.qr(random.normal(size=(3, 3)))[0]]
    return mm.SymmetrySite(atoms[0], *rows, mm.Vec3(*random.uniform(-1, 1, 3)), kind == 5)


def add_sites(sample: Sample, random: np.random.Generator, atoms: range, pulls_images: bool) -> None:
    """Each may build on those before it. A weak spring ties it to the first atom."""
    system, parents = sample.system, list(atoms)
    springs = next(force for force in system.getForces() if isinstance(force, mm.HarmonicBondForce))
    sites = [system.addParticle(0) for _ in range(random.integers(5))]
    for site in random.permutation(sites).tolist():
        kind = int(random.integers(6))
        chosen = random.permutation(parents)[: random.integers(3, 7)].tolist()
        system.setVirtualSite(site, random_site(random, kind, chosen))
        springs.addBond(site, atoms[0], 0.2, 300 if kind < 4 else 10 * pulls_images)
        if kind < 4:
            parents.append(site)
    sample.positions = np.vstack([sample.positions, np.zeros((len(sites), 3))])


@functools.cache
def drawn_molecules(seed: int) -> list[Molecule]:
    random = np.random.default_rng(seed)
    return [*(cluster(random, random.integers(4, 13)) for _ in range(30)), polymer(random, 450)]


def tangle(seed: int, pulls_images: bool = False) -> Sample:
    """Has a polymer that no block can hold. On a GPU, OpenMM passes on a SymmetrySite's force once for each
    level of dependent sites, so such a site has a force only with `pulls_images`."""
    random, molecules = np.random.default_rng(seed), drawn_molecules(seed)
    sample, first = assemble(molecules), 0
    sample.system.addForce(mm.HarmonicBondForce())
    for molecule in molecules:
        add_sites(sample, random, range(first, first + min(len(molecule.masses), 16)), pulls_images)
        first += len(molecule.masses)
    return sample
