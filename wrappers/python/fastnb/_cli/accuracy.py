"""Measures errors against stock OpenMM and against a converged sum."""

from dataclasses import dataclass

import numpy as np
import openmm

from .errors import UsageError
from .meshes import with_converged_sums
from .platforms import REFERENCE, Target, loaded_platforms
from .samples import Array, Configuration, Sample, all_forces, plain


@dataclass(frozen=True)
class Result:
    energy: float
    forces: Array


def rms(vectors: Array) -> float:
    return float(np.sqrt((vectors**2).sum(axis=1).mean()))


def result_in(context: openmm.Context) -> Result:
    state = context.getState(energy=True, forces=True)
    return Result(float(plain(state.getPotentialEnergy())), plain(state.getForces(asNumpy=True)))


def finite_result_in(context: openmm.Context, sample: Sample) -> Result:
    result = result_in(context)
    if not (np.isfinite(result.energy) and np.isfinite(result.forces).all()):
        raise UsageError(f"the forces in {sample.name} are not finite; do two particles overlap?")
    return result


def still_context(system: openmm.System, configuration: Configuration, target: Target) -> openmm.Context:
    """A Context for single evaluations."""
    context = target.context(system, openmm.VerletIntegrator(0.001))
    configuration.apply_to(context)
    return context


def is_thin(system: openmm.System, box: Array) -> bool:
    """In such a triclinic box stock can miss pairs: many on Reference, a few near the cutoff elsewhere."""
    cutoffs = [
        float(plain(force.getCutoffDistance()))
        for force in all_forces(system.getForces())
        if force.usesPeriodicBoundaryConditions() and hasattr(force, "getCutoffDistance")
    ]
    # Reference's search takes each cell along y and z in one image, and goes at most one box back along x.
    room = min(box[1, 1] / 3, box[2, 2] / 3, (box[0, 0] - abs(box[1, 0]) - abs(box[2, 0])) / 1.5)
    return bool(np.tril(box, -1).any() and room <= max(cutoffs, default=-1))


def oracle_for(target: Target, system: openmm.System, box: Array) -> Target:
    """`target`, unless stock is far off there."""
    if target.platform == "Reference" and is_thin(system, box) and "CPU" in loaded_platforms():
        return Target("CPU", "single")
    return target


def converged(sample: Sample, configuration: Configuration) -> Result:
    """From stock OpenMM, with every Ewald sum tightened."""
    system = with_converged_sums(sample, configuration.box)
    target = oracle_for(REFERENCE, system, configuration.box)
    return finite_result_in(still_context(system, configuration, target), sample)
