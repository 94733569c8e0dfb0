"""OpenMM's Nose-Hoover kernel finds a thermostat's particles, although OpenMM swaps like molecules."""

import numpy as np
import openmm as mm
import pytest

import fastnb

COUNT = 64
TEMPERATURES = (100, 900)


def nonbonded():
    force = mm.NonbondedForce()
    force.addGlobalParameter("growth", 1)
    for _ in range(COUNT):
        force.addParticle(0, 0.1, 0)
    return force


def told_apart_by_offsets():
    force = nonbonded()
    for particle in range(COUNT // 2):
        force.addParticleParameterOffset("growth", particle, 0, 0.01, 0)
    return force


def told_apart_by_a_custom_parameter():
    force = mm.CustomNonbondedForce("1e-9*s1*s2*r")
    force.addPerParticleParameter("s")
    for particle in range(COUNT):
        force.addParticle([particle < COUNT // 2])
    return force


@pytest.mark.parametrize("make_force", [told_apart_by_offsets, told_apart_by_a_custom_parameter, nonbonded])
def test_each_subsystem_keeps_its_thermostat(gpu, make_force):
    """An ideal gas in which each half starts at its thermostat's temperature stays there."""
    system, force, random = mm.System(), make_force(), np.random.default_rng(0)
    for _ in range(COUNT):
        system.addParticle(20)
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(0.8)
    system.addForce(force)
    integrator = mm.NoseHooverIntegrator(0.002)
    for half, temperature in zip(np.arange(COUNT).reshape(2, -1).tolist(), TEMPERATURES, strict=True):
        integrator.addSubsystemThermostat(half, [], temperature, 100, temperature, 100)
    fastnb.enable(always=True)
    context = gpu.context(system, integrator)
    assert fastnb.explain(context).forces[0].engine == "fastnb"
    context.setPositions(random.uniform(0, 2, (COUNT, 3)))
    if make_force is nonbonded:
        for particle in range(COUNT // 2):
            force.setParticleParameters(particle, 0, 0.11, 0)
        force.updateParametersInContext(context)
    speeds = np.sqrt(0.0083145 * np.repeat(TEMPERATURES, COUNT // 2) / 20)[:, None]
    context.setVelocities(speeds * random.choice([-1, 1], (COUNT, 3)))
    integrator.step(20)
    velocities = context.getState(velocities=True).getVelocities(asNumpy=True)._value
    assert abs(velocities) / speeds == pytest.approx(1, abs=0.05)
