"""Under enable(), a NonbondedForce takes the values that stock takes, and gives what stock gives."""

import math

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, assert_close
from systems import mixture, with_offsets

import fastnb


def enabled(target, sample):
    fastnb.enable(always=True)
    context = target.context(sample.system)
    fastnb.disable()
    context.setPositions(sample.positions)
    assert fastnb.describe(context)[0].engine == "fastnb"
    return context


def plain_mixture():
    return mixture(mm.NonbondedForce.CutoffPeriodic)


def assert_matches_stock(context, target):
    assert_close(oracle.evaluate(context), oracle.stock(context), target.tolerance)


def test_an_offset_makes_an_exception_repulsive(mixed):
    sample = with_offsets(plain_mixture())
    sample.force.addExceptionParameterOffset("a", 402, 0, 0, -40)
    assert_matches_stock(enabled(mixed, sample), mixed)


@pytest.mark.parametrize("make_sample", [plain_mixture, lambda: with_offsets(plain_mixture())])
def test_an_update_with_negative_values(mixed, make_sample):
    sample = make_sample()
    force, context, stock = sample.force, enabled(mixed, sample), REFERENCE.context(sample.system)
    stock.setPositions(sample.positions)
    force.setParticleParameters(3, -0.8, -0.1, 0.5)
    force.setExceptionParameters(2, *force.getExceptionParameters(2)[:2], 0.1, -0.15, -3)
    for each in (context, stock):
        force.updateParametersInContext(each)
    assert_close(oracle.evaluate(context), oracle.evaluate(stock), mixed.tolerance)


@pytest.mark.parametrize("make_sample", [plain_mixture, lambda: with_offsets(plain_mixture())])
def test_an_update_does_not_read_the_pure_exclusions(mixed, make_sample):
    sample = make_sample()
    force, context, stock = sample.force, enabled(mixed, sample), REFERENCE.context(sample.system)
    stock.setPositions(sample.positions)
    force.setExceptionParameters(0, 0, 9, 0, 1, 0)
    force.addException(3, 6, 0, 1, 0)
    force.setParticleParameters(3, -0.5, 0.3, 0.5)
    for each in (context, stock):
        force.updateParametersInContext(each)
    assert_close(oracle.evaluate(context), oracle.evaluate(stock), mixed.tolerance)


def test_a_global_parameter_without_an_energy_gives_nan_until_it_is_reset(mixed):
    context = enabled(mixed, with_offsets(mixture()))
    before = oracle.evaluate(context)
    for value in (math.nan, math.inf, -100):
        context.setParameter("a", value)
        assert not np.isfinite(oracle.evaluate(context).energy)
        context.setParameter("a", 0.25)
        assert_close(oracle.evaluate(context), before, mixed.tolerance)


def test_a_state_without_an_energy_spoils_no_other(mixed):
    context = enabled(mixed, with_offsets(mixture()))
    alone = oracle.plain(fastnb.state_energies(context, [{"a": 1}]))
    found = oracle.plain(fastnb.state_energies(context, [{"a": -100}, {"a": 1}]))
    assert np.isnan(found[0])
    assert found[1] == pytest.approx(alone[0], rel=1e-5)


def test_a_global_parameter_that_no_offset_uses_may_be_nan(mixed):
    sample = plain_mixture()
    sample.force.addGlobalParameter("unused", math.nan)
    assert_matches_stock(enabled(mixed, sample), mixed)


@pytest.mark.parametrize("values", [(math.nan, 0.3, 0), (0, 0.3, math.inf), (0, math.nan, 1)])
def test_a_parameter_that_is_not_finite_gives_nan_until_the_next_update(mixed, values):
    sample = mixture()
    good = sample.force.getParticleParameters(3)
    sample.force.setParticleParameters(3, *values)
    context = enabled(mixed, sample)
    for next_values in (good, values, good):
        if next_values is good:
            assert not np.isfinite(oracle.evaluate(context).energy)
        sample.force.setParticleParameters(3, *next_values)
        sample.force.updateParametersInContext(context)
    assert_close(oracle.evaluate(context), oracle.evaluate(enabled(mixed, sample)), mixed.tolerance)
