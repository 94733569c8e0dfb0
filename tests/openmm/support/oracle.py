"""The right answers: stock OpenMM's Reference platform, and a sum over all pairs."""

import math
import struct
from dataclasses import dataclass

import numpy as np
import openmm as mm
from openmm import NonbondedForce
from openmm.unit import md_unit_system
from systems import Array, nonbonded

import fastnb

COULOMB = 138.93545764438198


@dataclass(frozen=True)
class Result:
    energy: float
    forces: Array


def plain(quantity: mm.unit.Quantity) -> Array:
    return np.array(quantity.value_in_unit_system(md_unit_system))


def positions_of(context: mm.Context) -> Array:
    return plain(context.getState(positions=True).getPositions(asNumpy=True))


def box_of(context: mm.Context) -> Array:
    return plain(context.getState().getPeriodicBoxVectors(asNumpy=True))


def evaluate(context: mm.Context, groups: int = -1) -> Result:
    state = context.getState(energy=True, forces=True, groups=groups)
    return Result(float(plain(state.getPotentialEnergy())), plain(state.getForces(asNumpy=True)))


def stock_system(context: mm.Context) -> mm.System:
    """The Context's System with stock forces, on the Coulomb mesh that the Context reports."""
    original = context.getSystem()
    system = mm.XmlSerializer.clone(original)
    for index in reversed(range(system.getNumForces())):
        force = original.getForce(index)
        if isinstance(force, NonbondedForce):
            twin = NonbondedForce(force)
            if force.getNonbondedMethod() >= NonbondedForce.PME:
                twin.setPMEParameters(*force.getPMEParametersInContext(context))
            system.removeForce(index)
            system.addForce(twin)
    return system


def evaluate_like(context: mm.Context, system: mm.System, groups: int = -1) -> Result:
    """A stock System on the Reference platform, with the positions, box and parameters of `context`."""
    reference = mm.Context(system, mm.VerletIntegrator(0.001), mm.Platform.getPlatform("Reference"))
    assert {record.engine for record in fastnb.describe(reference)} == {"openmm"}
    reference.setPeriodicBoxVectors(*box_of(context).tolist())
    reference.setPositions(positions_of(context))
    for name, value in context.getParameters().items():
        reference.setParameter(name, value)
    return evaluate(reference, groups)


def stock(context: mm.Context, groups: int = -1) -> Result:
    return evaluate_like(context, stock_system(context), groups)


def tighten(force: NonbondedForce, box: Array) -> None:
    """Gives PME an error far below that of the default tolerance."""
    edges = np.linalg.norm(box, axis=1)
    force.setPMEParameters(3.6 / plain(force.getCutoffDistance()), *(8 * int(edge / 0.22) for edge in edges))


def converged(context: mm.Context) -> Result:
    system = stock_system(context)
    tighten(nonbonded(system), box_of(context))
    return evaluate_like(context, system)


def nearest_image(vectors: Array, box: Array) -> Array:
    for axis in (2, 1, 0):
        vectors = vectors - np.round(vectors[:, axis] / box[axis, axis])[:, None] * box[axis]
    return vectors


class PairSum:
    def __init__(self, count: int) -> None:
        self.energy = 0.0
        self.forces = np.zeros((count, 3))

    def add(self, pairs: Array, vectors: Array, energy: Array, force_over_r: Array) -> None:
        """`vectors` point from a pair's second particle to its first."""
        self.energy += float(energy.sum())
        np.add.at(self.forces, pairs[:, 0].astype(int), force_over_r[:, None] * vectors)
        np.add.at(self.forces, pairs[:, 1].astype(int), -force_over_r[:, None] * vectors)

    def add_plain(self, pairs: Array, vectors: Array, charges: Array, sigma: Array, epsilon: Array) -> None:
        r = np.linalg.norm(vectors, axis=1)
        coulomb, six = COULOMB * charges / r, (sigma / r) ** 6
        energy = coulomb + 4 * epsilon * six * (six - 1)
        self.add(pairs, vectors, energy, (coulomb + 24 * epsilon * six * (2 * six - 1)) / r**2)

    def remove_smooth_part(self, pairs: Array, vectors: Array, charges: Array, alpha: float) -> None:
        r = np.linalg.norm(vectors, axis=1)
        smooth = np.array([math.erf(x) for x in alpha * r]) / r
        gaussian = 2 * alpha / math.sqrt(math.pi) * np.exp(-((alpha * r) ** 2))
        self.add(pairs, vectors, -COULOMB * charges * smooth, COULOMB * charges * (gaussian - smooth) / r**2)


def brute_force(context: mm.Context) -> Result:
    """All pairs of a lone NonbondedForce, plus stock's reciprocal part for PME.

    Stock's Reference platform misses pairs in small triclinic boxes; this does not.
    """
    system = stock_system(context)
    force = nonbonded(system)
    method, cutoff = force.getNonbondedMethod(), float(plain(force.getCutoffDistance()))
    assert all("Barostat" in other.getName() for other in system.getForces()[:-1])
    assert method not in (NonbondedForce.Ewald, NonbondedForce.LJPME)
    assert not force.getUseSwitchingFunction()
    assert not force.getUseDispersionCorrection()
    assert force.getNumGlobalParameters() == 0
    positions, box, count = positions_of(context), box_of(context), force.getNumParticles()
    charge, sigma, epsilon = np.array(
        [[x._value for x in force.getParticleParameters(i)] for i in range(count)]
    ).T
    rows = [force.getExceptionParameters(i) for i in range(force.getNumExceptions())]
    excepted = np.array([sorted(row[:2]) for row in rows], dtype=int).reshape(-1, 2)
    exceptions = np.array([[x._value for x in row[2:]] for row in rows]).reshape(-1, 3)

    ordinary = np.triu(np.ones((count, count), dtype=bool), 1)
    ordinary[excepted[:, 0], excepted[:, 1]] = False
    pairs = np.argwhere(ordinary)
    vectors = positions[pairs[:, 0]] - positions[pairs[:, 1]]
    excepted_vectors = positions[excepted[:, 0]] - positions[excepted[:, 1]]
    if force.usesPeriodicBoundaryConditions():
        vectors = nearest_image(vectors, box)
        if force.getExceptionsUsePeriodicBoundaryConditions():
            excepted_vectors = nearest_image(excepted_vectors, box)
    if method != NonbondedForce.NoCutoff:
        inside = np.linalg.norm(vectors, axis=1) < cutoff
        pairs, vectors = pairs[inside], vectors[inside]

    total, charges = PairSum(count), charge[pairs].prod(axis=1)
    total.add_plain(pairs, vectors, charges, sigma[pairs].mean(axis=1), np.sqrt(epsilon[pairs].prod(axis=1)))
    total.add_plain(excepted, excepted_vectors, *exceptions.T)
    if method == NonbondedForce.PME:
        alpha = float(plain(force.getPMEParameters()[0]))
        total.remove_smooth_part(pairs, vectors, charges, alpha)
        total.remove_smooth_part(excepted, excepted_vectors, charge[excepted].prod(axis=1), alpha)
        force.setIncludeDirectSpace(False)
        reciprocal = evaluate_like(context, system)
        return Result(total.energy + reciprocal.energy, total.forces + reciprocal.forces)
    if method != NonbondedForce.NoCutoff:
        dielectric = force.getReactionFieldDielectric()
        k = (dielectric - 1) / (2 * dielectric + 1) / cutoff**3
        field = k * ((vectors**2).sum(axis=1) - cutoff**2) - 1 / cutoff
        total.add(pairs, vectors, COULOMB * charges * field, -2 * k * COULOMB * charges)
    return Result(total.energy, total.forces)


def steps_since_reorder(context: mm.Context) -> int:
    checkpoint = context.createCheckpoint()
    # The counter follows the time and the step count.
    before = struct.pack("=dq", context.getTime()._value, context.getStepCount())
    return struct.unpack_from("i", checkpoint, checkpoint.index(before) + len(before))[0]
