"""Boxes of charges for mesh_accuracy.py: solutions, lattices of molecules and ionic crystals."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import openmm
from numpy.typing import ArrayLike, NDArray
from openmm import app, unit

Array = NDArray[np.float64]

DODECAHEDRON = np.array([[1.12, 0, 0], [0, 1.12, 0], [0.56, 0.56, 1.12 * math.sqrt(0.5)]])
CORNER = np.zeros((1, 3))
FACE_CENTRED = np.array([[0, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]])
WATER_SHAPE = np.array([[0, 0, 0], [0.0757, 0.0586, 0], [-0.0757, 0.0586, 0]])
WATER_CHARGES = [-0.834, 0.417, 0.417]


@dataclass
class Sample:
    """Positions have the shape (snapshots, atoms, 3)."""

    box: Array
    charges: Array
    positions: Array
    exclusions: list[tuple[int, int]]


def solution(box: Array, molarity: float, valence: int) -> Sample:
    """TIP3P water as Modeller packs it, with ions in place of some molecules."""
    random.seed(1)
    force_field = app.ForceField("amber14/tip3p.xml")
    modeller = app.Modeller(app.Topology(), [])
    vectors = [openmm.Vec3(*vector) for vector in box]
    modeller.addSolvent(force_field, boxVectors=vectors, ionicStrength=molarity * unit.molar)
    system = force_field.createSystem(modeller.topology)
    force = next(f for f in system.getForces() if isinstance(f, openmm.NonbondedForce))
    charges = np.array([force.getParticleParameters(i)[0]._value for i in range(force.getNumParticles())])
    charges[np.abs(charges) == 1] *= valence
    exclusions = [tuple(force.getExceptionParameters(i)[:2]) for i in range(force.getNumExceptions())]
    return Sample(box, charges, np.array([modeller.positions.value_in_unit(unit.nanometer)]), exclusions)


def lone_ion(width: float) -> Sample:
    return Sample(width * np.eye(3), np.ones(1), width * np.random.default_rng(1).random((8, 1, 3)), [])


def tiled(width: float, edges: ArrayLike, sites: Array, charges: ArrayLike, molecule: int = 1) -> Sample:
    """A rectangular cell, repeated up to the width. `molecule` atoms in a row are joined by exclusions."""
    cell = np.ones(3) * np.asarray(edges)
    counts = np.ceil(width / cell).astype(int)
    corners = np.array(list(np.ndindex(*counts))) * cell
    positions = (corners[:, None] + sites).reshape(1, -1, 3)
    exclusions = [(i - 1, i) for i in range(positions.shape[1]) if i % molecule]
    return Sample(
        np.diag(counts * cell), np.tile(np.asarray(charges, float), len(corners)), positions, exclusions
    )


def turned_water(width: float, rng: np.random.Generator) -> Sample:
    """Up to 27 molecules turned at random make the cell. With one, the whole box is polarised."""
    counts = rng.integers(1, 4, 3)
    centres = 0.31 * np.array(list(np.ndindex(*counts)))
    sites = centres[:, None] + WATER_SHAPE @ np.linalg.qr(rng.normal(size=(len(centres), 3, 3)))[0]
    return tiled(width, 0.31 * counts, sites.reshape(-1, 3), WATER_CHARGES * len(centres), 3)


def ice(width: float, _: np.random.Generator) -> Sample:
    """Cubic ice with ordered protons."""
    bonds = np.array([[[0, 0, 0], [1, 1, 1], [-1, -1, 1]], [[0, 0, 0], [-1, 1, 1], [1, -1, 1]]])
    pair = 0.0957 / math.sqrt(3) * bonds + np.array([0, 0.636 / 4])[:, None, None]
    sites = 0.636 * FACE_CENTRED[:, None] + pair.reshape(-1, 3)
    return tiled(width, 0.636, sites.reshape(-1, 3), WATER_CHARGES * 8, 3)


def planes(width: float, rng: np.random.Generator) -> Sample:
    """A cubic lattice whose planes repeat water's three charges."""
    step = rng.uniform(0.22, 0.34)
    return tiled(width, [step, step, 3 * step], np.outer(range(3), [0, 0, step]), WATER_CHARGES, 3)


def salt(edge: float, ions: list[tuple[float, Array]], width: float, _: np.random.Generator) -> Sample:
    """Each kind of ion has a charge and its places in a cubic cell."""
    sites = edge * np.concatenate([places for _charge, places in ions])
    return tiled(width, edge, sites, [charge for charge, places in ions for _place in places])


LATTICES: dict[str, Callable[[float, np.random.Generator], Sample]] = {
    "planes": planes,
    "turned water": turned_water,
    "ice": ice,
    "NaCl": partial(salt, 0.564, [(1, FACE_CENTRED), (-1, FACE_CENTRED + 0.5)]),
    "CsCl": partial(salt, 0.412, [(1, CORNER), (-1, CORNER + 0.5)]),
    "ZnS": partial(salt, 0.541, [(2, FACE_CENTRED), (-2, FACE_CENTRED + 0.25)]),
    "CaF2": partial(salt, 0.546, [(2, FACE_CENTRED), (-1, FACE_CENTRED + 0.25), (-1, FACE_CENTRED + 0.75)]),
}


def lattice(name: str, width: float, jitter: float, rng: np.random.Generator) -> Sample:
    """At a random place on the mesh, with normal displacements of each coordinate."""
    sample = LATTICES[name](width, rng)
    sample.positions += rng.random(3) + rng.normal(scale=jitter, size=sample.positions.shape)
    return sample
