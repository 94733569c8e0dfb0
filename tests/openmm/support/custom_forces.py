"""Custom pair forces on the general path, and their comparison with stock's Reference platform."""

import numpy as np
import openmm as mm
import oracle
import pytest
import systems
from harness import assert_close

import fastnb

Custom = mm.CustomNonbondedForce
GROUP = 3  # the force group of the Custom forces


def bare_water():
    """Water without a NonbondedForce."""
    sample = systems.water()
    sample.system.removeForce(0)
    return sample


def pme_water():
    """With the mesh given, so that the engine takes stock's."""
    sample = systems.water()
    sample.force.setPMEParameters(3.3, 18, 18, 18)
    return sample


def clear_distance(sample, near, periodic=True):
    """A distance that no pair is close to, so that rounding puts none on the other side of it."""
    first, second = np.triu_indices(len(sample.positions), 1)
    vectors = sample.positions[first] - sample.positions[second]
    if periodic:
        box = np.array([oracle.plain(edge) for edge in sample.system.getDefaultPeriodicBoxVectors()])
        vectors = oracle.nearest_image(vectors, box)
    distances = np.linalg.norm(vectors, axis=1)
    distances = np.sort([near - 0.01, near, *distances[abs(distances - near + 0.005) < 0.005]])
    widest = np.diff(distances).argmax()
    return float(distances[widest : widest + 2].mean())


def add_custom(sample, energy, parameters, *, method=Custom.CutoffPeriodic, cutoff=systems.CUTOFF, **values):
    """`parameters` has a value for each particle by name, and `values` are the global parameters."""
    force = Custom(energy)
    force.setForceGroup(GROUP)
    force.setNonbondedMethod(method)
    force.setCutoffDistance(cutoff)
    for name in parameters:
        force.addPerParticleParameter(name)
    for name, value in values.items():
        force.addGlobalParameter(name, value)
    for i in range(sample.system.getNumParticles()):
        force.addParticle([column[i] for column in parameters.values()])
    for i in range(sample.system.getNumConstraints()):
        force.addExclusion(*sample.system.getConstraintParameters(i)[:2])
    sample.system.addForce(force)
    return force


def add_double_exponential(sample, has_derivative=True, **options):
    """Its hydrogens are inert. Its global parameter is `scale`."""
    count = sample.system.getNumParticles() // 3
    parameters = {"m": [0.177, 0.01, 0.01] * count, "e": [0.8, 0, 0] * count}
    energy = "scale*e1*e2*(b*exp(a*y) - a*exp(b*y))/(a - b); y = 1 - r/(m1 + m2); a = 16.8; b = 4.4"
    force = add_custom(sample, energy, parameters, scale=1.0, **options)
    if has_derivative:
        force.addEnergyParameterDerivative("scale")
    return force


def enabled_context(target, sample, integrator=None, **properties):
    fastnb.enable(always=True)
    context = target.context(sample.system, integrator, **properties)
    fastnb.disable()
    context.setPositions(sample.positions)
    return context


def custom_records(context):
    pairs = zip(context.getSystem().getForces(), fastnb.explain(context).forces, strict=True)
    return [record for force, record in pairs if isinstance(force, Custom)]


def assert_on_general_path(context):
    for record in custom_records(context):
        assert record.engine == "fastnb", record.reason
        assert "generated" in record.reason


def reference_like(context):
    """A fresh stock Context with the present System, positions, box and parameters."""
    system = oracle.stock_system(context)
    reference = mm.Context(system, mm.VerletIntegrator(0.001), mm.Platform.getPlatform("Reference"))
    reference.setPeriodicBoxVectors(*oracle.box_of(context).tolist())
    reference.setPositions(oracle.positions_of(context))
    for name, value in context.getParameters().items():
        reference.setParameter(name, value)
    return reference


def derivatives_of(context, groups=-1):
    state = context.getState(parameterDerivatives=True, groups=groups)
    return dict(state.getEnergyParameterDerivatives())


def assert_matches_reference(context, target, masks=(1 << GROUP,)):
    reference = reference_like(context)
    for mask in masks:
        expected = oracle.evaluate(reference, mask)
        assert np.isfinite(expected.forces).all()
        assert_close(oracle.evaluate(context, mask), expected, target.tolerance)
        actual = derivatives_of(context, mask)
        margin = target.tolerance * max(abs(expected.energy) / 10, 1)
        # The Reference platform gives zero for each parameter whose derivative no force asks for.
        for name, value in derivatives_of(reference, mask).items():
            assert actual.get(name, 0) == pytest.approx(value, rel=target.tolerance, abs=margin), name
