"""Sets the parameters of a System's Ewald sums, so that two evaluations can be compared."""

import itertools
import math

import numpy as np
import openmm

from .errors import UsageError
from .samples import Array, Sample, nonbonded_forces, plain

# With these, PME's error is a few percent of its error at the default tolerance.
_DEFAULT_TOLERANCE = 5e-4
_ALPHA_TIMES_CUTOFF = 3.3
_ALPHA_TIMES_SPACING = 0.22
# A sum that is converged for this tolerance is off by less than the rounding that `check` allows.
_LEAST_TOLERANCE = 5e-6


def _legal_size(points: float) -> int:
    """One that no platform rounds up any further: its prime factors are 2, 3 and 5."""
    return next(
        size for size in itertools.count(max(6, math.ceil(points))) if 30 ** size.bit_length() % size == 0
    )


def _mesh_forces(system: openmm.System) -> list[openmm.NonbondedForce]:
    return [f for f in nonbonded_forces(system.getForces()) if f.getNonbondedMethod() in (f.PME, f.LJPME)]


def _cutoff(force: openmm.NonbondedForce, sample: Sample) -> float:
    cutoff = float(plain(force.getCutoffDistance()))
    if not 0 < cutoff < math.inf:
        raise UsageError(f"{sample.name} has a cutoff of {cutoff} nm")
    return cutoff


def _tolerance(force: openmm.NonbondedForce, sample: Sample) -> float:
    tolerance = float(force.getEwaldErrorTolerance())
    if not 0 < tolerance < 0.5:
        raise UsageError(f"{sample.name} has an Ewald error tolerance of {tolerance}")
    return tolerance


def with_explicit_meshes(sample: Sample) -> openmm.System:
    """A copy whose meshes are about stock's, and the same on every platform and engine."""
    system = openmm.XmlSerializer.clone(sample.system)
    edges = np.diag([plain(vector) for vector in system.getDefaultPeriodicBoxVectors()])
    for force in _mesh_forces(system):
        for (given, *sizes), assign, spacing_factor in (
            (force.getPMEParameters(), force.setPMEParameters, 1.5),
            (force.getLJPMEParameters(), force.setLJPMEParameters, 3.0),
        ):
            if not (alpha := float(plain(given))):
                tolerance = _tolerance(force, sample)
                alpha = math.sqrt(-math.log(2 * tolerance)) / _cutoff(force, sample)
                sizes = list(edges * alpha / (spacing_factor * tolerance**0.2))
            assign(alpha, *map(_legal_size, sizes))
    return system


def with_converged_sums(sample: Sample, box: Array) -> openmm.System:
    """A copy whose Ewald sums, in this box, have a small fraction of the error that the System asks for."""
    system = openmm.XmlSerializer.clone(sample.system)
    for force in nonbonded_forces(system.getForces()):
        if force.getNonbondedMethod() == force.Ewald:
            force.setEwaldErrorTolerance(min(_tolerance(force, sample) / 50, 1e-6))
    for force in _mesh_forces(system):
        cutoff, given = _cutoff(force, sample), float(plain(force.getPMEParameters()[0]))
        tolerance = math.exp(-((given * cutoff) ** 2)) / 2 if given else _tolerance(force, sample)
        gain = _DEFAULT_TOLERANCE / min(max(tolerance, _LEAST_TOLERANCE), _DEFAULT_TOLERANCE)
        alpha = math.sqrt(_ALPHA_TIMES_CUTOFF**2 + math.log(gain)) / cutoff
        spacing = _ALPHA_TIMES_SPACING / gain**0.2 / alpha
        sizes = [_legal_size(edge / spacing) for edge in np.linalg.norm(box, axis=1)]
        force.setPMEParameters(alpha, *sizes)
        force.setLJPMEParameters(alpha, *sizes)
    return system
