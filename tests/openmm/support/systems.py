"""Small Systems. Most have the same particles and constraints, so that compiled kernels are shared."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import openmm as mm
from openmm import NonbondedForce

Array = npt.NDArray[np.float64]

CUTOFF = 0.8
SPACING = 0.32
EDGE = 6 * SPACING
OXYGEN = (-0.834, 0.315, 0.636)
HYDROGEN = (0.417, 1.0, 0.0)
WATER_SHAPE = np.array([[0, 0, 0], [0.0757, 0.0586, 0], [-0.0757, 0.0586, 0]])

METHODS = {
    name: getattr(NonbondedForce, name)
    for name in ("NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic", "Ewald", "PME", "LJPME")
}

# Of unit volume.
CUBE = np.eye(3)
TRICLINIC = np.array([[1, 0, 0], [0.3, 1, 0], [-0.2, 0.4, 1]])
DODECAHEDRON = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0.5**0.5]]) * 2 ** (1 / 6)
OCTAHEDRON = np.array([[3, 0, 0], [1, 8**0.5, 0], [-1, 2**0.5, 6**0.5]]) / (12 * 3**0.5) ** (1 / 3)


@dataclass
class Sample:
    system: mm.System
    positions: Array

    @property
    def force(self) -> NonbondedForce:
        return nonbonded(self.system)

    def set_box(self, vectors: Array) -> None:
        self.system.setDefaultPeriodicBoxVectors(*vectors.tolist())


def nonbonded(system: mm.System) -> NonbondedForce:
    return next(force for force in system.getForces() if isinstance(force, NonbondedForce))


def seeded_barostat(pressure: float, frequency: int) -> mm.MonteCarloBarostat:
    barostat = mm.MonteCarloBarostat(pressure, 300, frequency)
    barostat.setRandomNumberSeed(11)
    return barostat


def seeded_langevin(temperature: float, friction: float, step: float = 0.001, seed: int = 1) -> mm.Integrator:
    integrator = mm.LangevinMiddleIntegrator(temperature, friction, step)
    integrator.setRandomNumberSeed(seed)
    return integrator


def particles(method: int, parameters: list[tuple[float, float, float]], positions: npt.ArrayLike) -> Sample:
    """Free particles in the usual box."""
    system, force = mm.System(), NonbondedForce()
    force.setNonbondedMethod(method)
    force.setCutoffDistance(CUTOFF)
    force.setUseDispersionCorrection(False)
    for particle in parameters:
        system.addParticle(16.0)
        force.addParticle(*particle)
    system.addForce(force)
    sample = Sample(system, np.array(positions, dtype=float))
    sample.set_box(EDGE * CUBE)
    return sample


def water(method: int = NonbondedForce.PME, shape: Array = CUBE, side: int = 6) -> Sample:
    """Rigid TIP3P on a jittered lattice, with random orientations."""
    random = np.random.default_rng(1)
    count = side**3
    cells = np.indices((side,) * 3).reshape(3, -1).T + 0.5
    centres = cells @ shape * SPACING + random.uniform(-0.01, 0.01, (count, 3))
    rotations = np.linalg.qr(random.normal(size=(count, 3, 3)))[0]
    positions = (centres[:, None] + WATER_SHAPE @ rotations).reshape(-1, 3)

    sample = particles(method, [OXYGEN, HYDROGEN, HYDROGEN] * count, positions)
    sample.set_box(side * SPACING * shape)
    force = sample.force
    for first in range(0, 3 * count, 3):
        sample.system.setParticleMass(first + 1, 1.5)
        sample.system.setParticleMass(first + 2, 1.5)
        for i, j in ((0, 1), (0, 2), (1, 2)):
            force.addException(first + i, first + j, 0, 1, 0)
            sample.system.addConstraint(first + i, first + j, np.linalg.norm(WATER_SHAPE[i] - WATER_SHAPE[j]))
    return sample


def mixture(method: int = NonbondedForce.PME, shape: Array = CUBE) -> Sample:
    """Water in which some molecules have their own parameters, and exceptions that are not zero."""
    sample = water(method, shape)
    force = sample.force
    random = np.random.default_rng(2)
    for first in range(0, 120, 3):
        charge = random.uniform(0.1, 0.5)
        force.setParticleParameters(first, -2 * charge, random.uniform(0.25, 0.32), random.uniform(0.2, 1))
        force.setParticleParameters(first + 1, charge, 0.05, 0.1)
        force.setParticleParameters(first + 2, charge, 1, 0)
        force.setExceptionParameters(first + 2, first + 1, first + 2, 0.05, 0.12, 0.2)
    for first in range(0, 60, 6):
        force.addException(first, first + 3, random.uniform(-0.2, 0.2), 0.3, 0.3)
    return sample


def with_offsets(sample: Sample) -> Sample:
    """Adds the global parameters `a` and `b`, which change a mixture's net charge among other things."""
    force = sample.force
    force.addGlobalParameter("a", 0.25)
    force.addGlobalParameter("b", 0.5)
    force.addParticleParameterOffset("a", 0, 1.0, 0.01, 0.2)
    force.addParticleParameterOffset("b", 0, -0.3, -0.02, 0.1)
    force.addParticleParameterOffset("b", 301, 0.5, 0, 0)
    force.addExceptionParameterOffset("a", 2, 0.1, 0.01, 0.3)
    force.addExceptionParameterOffset("b", 2, -0.05, 0, 0)
    force.addExceptionParameterOffset("b", 402, 0.02, -1.8, 0.1)
    return sample
