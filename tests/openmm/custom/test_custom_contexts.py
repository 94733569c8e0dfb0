"""The general path in the life of a Context. Most tests share one expression, and so its kernels."""

import numpy as np
import openmm as mm
import oracle
import pytest
import systems
from custom_forces import (
    GROUP,
    Custom,
    add_custom,
    add_double_exponential,
    assert_matches_reference,
    assert_on_general_path,
    bare_water,
    custom_records,
    enabled_context,
    pme_water,
    reference_like,
)
from harness import assert_close

import fastnb


def test_beside_pme_and_alone(gpu):
    sample = pme_water()
    add_double_exponential(sample).setUseLongRangeCorrection(True)
    context = enabled_context(gpu, sample)
    assert_matches_reference(context, gpu, (-1, 1 << GROUP, 1))
    assert_on_general_path(context)
    assert "in the NonbondedForce's pass" in custom_records(context)[0].reason
    assert not fastnb.explain(context).builds_host_list


@pytest.mark.parametrize("water", [pme_water, bare_water])
def test_a_force_that_is_zero_for_every_pair_is_idle_until_an_update(gpu, water):
    sample = water()
    force = add_double_exponential(sample)

    def set_depths(depth):
        for particle in range(0, force.getNumParticles(), 3):
            force.setParticleParameters(particle, [0.177, depth])

    set_depths(0)
    context = enabled_context(gpu, sample, mm.VerletIntegrator(1e-5))
    for depth in (0, 0.8, 0, 0.4):
        set_depths(depth)
        force.updateParametersInContext(context)
        context.getIntegrator().step(2)
        assert_matches_reference(context, gpu)
        where = "in the NonbondedForce's pass" if water is pme_water else "on a pair list of its own"
        assert (where if depth else "zero for every pair") in custom_records(context)[0].reason


def test_an_idle_force_still_shows_a_nan_and_a_box_that_is_too_small(gpu):
    sample = bare_water()
    force = add_double_exponential(sample)
    for particle in range(force.getNumParticles()):
        force.setParticleParameters(particle, [0.177, 0])
    context = enabled_context(gpu, sample)
    assert oracle.evaluate(context).energy == 0
    sample.positions[5, 0] = np.nan
    context.setPositions(sample.positions)
    assert np.isnan(oracle.evaluate(context).energy)
    context.setPeriodicBoxVectors(*np.eye(3).tolist())
    with pytest.raises(mm.OpenMMException, match="less than twice"):
        oracle.evaluate(context)


def test_two_forces_with_cutoffs_of_their_own_in_one_group(gpu):
    sample = bare_water()
    add_double_exponential(sample, cutoff=0.6)
    add_double_exponential(sample).addExclusion(0, 3)
    context = enabled_context(gpu, sample)
    assert_matches_reference(context, gpu)
    assert_on_general_path(context)


def test_updates_survive_swapped_molecules_and_checkpoints(gpu):
    sample = bare_water()
    force = add_double_exponential(sample)
    context = enabled_context(gpu, sample, mm.VerletIntegrator(1e-5))
    context.getIntegrator().step(1)  # OpenMM swaps molecules now
    checkpoint = context.createCheckpoint()
    for particle in range(0, 90, 4):  # hydrogens too, which were inert
        force.setParticleParameters(particle, [0.15, 0.02 * (particle % 7)])
    force.updateParametersInContext(context)
    assert_matches_reference(context, gpu)
    context.setPositions(np.roll(sample.positions, 30, axis=0))
    context.getIntegrator().step(1)
    assert_matches_reference(context, gpu)
    context.loadCheckpoint(checkpoint)
    assert_matches_reference(context, gpu)
    assert_on_general_path(context)


def test_correction_follows_the_box_and_returning_parameters(gpu):
    sample = bare_water()
    add_double_exponential(sample).setUseLongRangeCorrection(True)
    context = enabled_context(gpu, sample)
    for scale, edge in ((0.5, 1.92), (2.0, 2.1), (0.5, 2.2)):
        context.setParameter("scale", scale)
        context.setPeriodicBoxVectors(*(edge * systems.CUBE).tolist())
        assert_matches_reference(context, gpu)
    assert_on_general_path(context)


def test_pressure_includes_the_force_and_its_correction(gpu):
    sample = bare_water()
    add_double_exponential(sample, cutoff=0.5).setUseLongRangeCorrection(True)
    force = sample.system.getForce(0)
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(0.4)
    context = enabled_context(gpu, sample)
    pressure = np.trace(fastnb.pressure_tensor(context).value_in_unit(mm.unit.bar)) / 3

    reference = reference_like(context)
    centres = np.repeat(sample.positions.reshape(-1, 3, 3).mean(axis=1), 3, axis=0)
    energies = []
    for strain in (-1e-5, 1e-5):
        reference.setPeriodicBoxVectors(*((1 + strain) * systems.EDGE * systems.CUBE).tolist())
        reference.setPositions(sample.positions + strain * centres)
        energies.append(oracle.evaluate(reference).energy)
    bar = 16.6053906717  # in a kJ/mol/nm^3
    assert pressure == pytest.approx(bar * (energies[0] - energies[1]) / (6e-5 * systems.EDGE**3), rel=1e-4)
    assert_on_general_path(context)


@pytest.mark.parametrize("has_derivative", [False, True])
def test_one_device_named_twice(gpu, has_derivative):
    sample = bare_water()
    force = add_double_exponential(sample, has_derivative=has_derivative)
    force.setUseLongRangeCorrection(True)
    properties = {"OpenCLPlatformIndex": "0"} if gpu.platform == "OpenCL" else {}
    context = enabled_context(gpu, sample, DeviceIndex="0,0", **properties)
    assert_matches_reference(context, gpu)
    force.setParticleParameters(301, [0.1, 0.4])
    force.updateParametersInContext(context)
    assert_matches_reference(context, gpu)
    assert_on_general_path(context)


def test_inside_a_collective_variable(gpu):
    inner, sample = bare_water(), bare_water()
    variable = mm.CustomCVForce("2*pairs")
    variable.addCollectiveVariable("pairs", mm.XmlSerializer.clone(add_double_exponential(inner)))
    sample.system.addForce(variable)
    context = enabled_context(gpu, sample)
    assert_matches_reference(context, gpu, (-1,))
    assert_on_general_path(variable.getInnerContext(context))


def test_a_table_may_change_its_size_and_range(gpu):
    sample = bare_water()
    force = add_custom(sample, "f(r)", {}, cutoff=0.6)
    force.addTabulatedFunction("f", mm.Continuous1DFunction([9, 4, 1, 0, 0], 0, 0.6))
    context = enabled_context(gpu, sample)
    assert_matches_reference(context, gpu)
    force.getTabulatedFunction(0).setFunctionParameters([9, 5, 4, 2, 1, 0, 0], 0, 0.7)
    force.updateParametersInContext(context)
    assert_matches_reference(context, gpu)
    assert_on_general_path(context)


def test_a_refused_update_changes_nothing(gpu):
    sample = bare_water()
    force = add_double_exponential(sample)
    context = enabled_context(gpu, sample)
    before = oracle.evaluate(context)
    force.setParticleParameters(0, [0.3, 5])
    force.addParticle([0.1, 1])
    with pytest.raises(mm.OpenMMException, match="The number of particles has changed"):
        force.updateParametersInContext(context)
    assert_close(oracle.evaluate(context), before, gpu.tolerance)


@pytest.mark.parametrize(("energy", "message"), [("r+none", "Unknown variable"), ("r+", "Parse error")])
def test_an_invalid_expression_raises_as_on_stock(gpu, energy, message):
    sample = bare_water()
    add_custom(sample, energy, {})
    with pytest.raises(mm.OpenMMException, match=message):
        enabled_context(gpu, sample)


def test_an_ambiguous_name_stays_with_stock(gpu):
    sample = bare_water()
    add_custom(sample, "a1*a2*r", {"a": [1] * 648}, method=Custom.NoCutoff, a1=2.0)
    (record,) = custom_records(enabled_context(gpu, sample))
    assert record.engine == "openmm"
    assert "'a1'" in record.reason
