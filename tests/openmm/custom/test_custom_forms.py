"""The forces that people's tools build, and every operation of an expression, on a device."""

import numpy as np
import openmm as mm
import oracle
import pytest
from custom_forces import (
    GROUP,
    Custom,
    add_custom,
    assert_matches_reference,
    assert_on_general_path,
    bare_water,
    enabled_context,
    pme_water,
    reference_like,
)

import fastnb

COUNT = 648

# A relative free-energy hybrid, whose soft core is a parabola within r0.
HYBRID = """
select(step(r - r0), 4*epsilon*x*(x - 1), force*((r - r0)^2/2 - (r - r0)) + 4*epsilon*x0*(x0 - 1));
force = -4*epsilon*(-12*sigma^12/r0^13 + 6*sigma^6/r0^7); x = (sigma/r)^6; x0 = (sigma/r0)^6;
r0 = alpha*(26/7*sigma^6*(new*(1 - insert) + old*remove))^(1/6);
epsilon = (1 - mix)*sqrt(epsilonA1*epsilonA2) + mix*sqrt(epsilonB1*epsilonB2);
sigma = (1 - mix)*(sigmaA1 + sigmaA2)/2 + mix*(sigmaB1 + sigmaB2)/2;
mix = delta(old1 + old2 + new1 + new2)*core + new*insert + old*remove;
new = max(new1, new2); old = max(old1, old2)
"""


def assert_states_match_reference(context, target, states):
    actual = oracle.plain(fastnb.state_energies(context, states, 1 << GROUP))
    reference = reference_like(context)
    for state, energy in zip(states, actual, strict=True):
        for name, value in state.items():
            reference.setParameter(name, value)
        expected = oracle.evaluate(reference, 1 << GROUP).energy
        assert energy == pytest.approx(expected, rel=target.tolerance, abs=10 * target.tolerance)


def test_hybrid_with_a_soft_core_of_its_own(gpu):
    sample = pme_water()
    sample.positions[3:6] = sample.positions[30:33] + 0.04  # a new molecule inside the soft core of another
    old, new, core, rest = range(3), range(3, 6), range(6, 12), range(12, COUNT)
    particles = np.arange(COUNT)
    sigma, epsilon = np.tile([0.315, 0.1, 0.1], COUNT // 3), np.tile([0.636, 0, 0], COUNT // 3)
    is_old, is_new = np.isin(particles, old) * 1.0, np.isin(particles, new) * 1.0
    parameters = {"sigmaA": sigma, "epsilonA": epsilon * (1 - is_new), "old": is_old, "new": is_new}
    parameters |= {
        "sigmaB": sigma * np.where(np.isin(particles, core), 0.9, 1),
        "epsilonB": epsilon * (1 - is_old),
    }
    force = add_custom(sample, HYBRID, parameters, alpha=0.85, core=0.3, insert=0.6, remove=0.0)
    for first, second in ((old, core), (old, rest), (new, core), (new, rest), (core, rest), (core, core)):
        force.addInteractionGroup(first, second)
    force.setUseLongRangeCorrection(True)

    context = enabled_context(gpu, sample)
    assert_matches_reference(context, gpu)
    states = [{"core": x, "insert": min(2 * x, 0.9), "remove": max(2 * x - 1, 0)} for x in (0, 0.3, 0.6, 1)]
    assert_states_match_reference(context, gpu, states)
    assert_on_general_path(context)
    assert not fastnb.explain(context).builds_host_list


@pytest.mark.parametrize("solute", [9, 330], ids=["members", "list"])
def test_the_first_set_gives_the_first_particle(gpu, solute):
    sample = bare_water()
    random = np.random.default_rng(3)
    force = add_custom(sample, "g*c1*(2 + q2)*(0.8 - r)^2", {"q": random.uniform(-1, 1, COUNT)}, g=50.0)
    force.addComputedValue("c", "tanh(g*q/40)")
    force.addInteractionGroup(range(COUNT - solute, COUNT), range(COUNT - solute))
    context = enabled_context(gpu, sample)
    assert_matches_reference(context, gpu)
    assert_states_match_reference(context, gpu, [{"g": 20.0}, {"g": 70.0}])
    assert_on_general_path(context)


@pytest.mark.parametrize("method", [Custom.NoCutoff, Custom.CutoffNonPeriodic])
def test_a_group_that_is_not_periodic_beside_pme(gpu, method):
    sample = pme_water()
    force = add_custom(sample, "9*(0.8 - r)^2", {}, method=method)
    force.addInteractionGroup(range(6), range(COUNT))
    context = enabled_context(gpu, sample)
    assert_matches_reference(context, gpu, (1 << GROUP, -1))
    assert_on_general_path(context)


def test_groups_without_a_pair(gpu):
    sample = bare_water()
    add_custom(sample, "1/r", {}).addInteractionGroup(range(6), [])
    context = enabled_context(gpu, sample)
    result = oracle.evaluate(context)
    assert result.energy == 0
    assert not result.forces.any()
    assert_on_general_path(context)


OPERATIONS = (
    *("sqrt(x)", "exp(x)", "log(x)", "sin(x)", "cos(x)", "sec(x)", "csc(x)", "tan(x)", "cot(x)", "asin(x)"),
    *("acos(x)", "atan(x)", "atan2(x, s)", "sinh(x)", "cosh(x)", "tanh(x)", "erf(x)", "erfc(x)", "recip(x)"),
    *("x^5", "x^-4", "x^1.5", "x^-0.5", "x^0.3", "x^s", "(-x)^n", "min(x, 2)*max(x, 0.1)", "abs(-x)"),
    *("x*(step(s - 0.9) + delta(q1 - q2) + floor(2.1*s) + ceil(2.1*s))", "x/s", "x*min(1e60, s) + 1e-60"),
    *(
        "select(step(-x), sqrt(-x), x)",
        "line(x)",
        "ring(7*x)",
        "plane(x, s)",
        "space(x, s, x/2)",
        "x*line(s + 5)",
    ),
    "x*list(2*q1)*list(2*q2)*matrix(2*q1, 2*q2)*block(2*q1, 2*q2, 1)",
)


def test_every_operation(device):
    """One program has them all, and a global parameter picks one."""
    sample = bare_water()
    energy = " + ".join(f"delta(pick - {i})*({form})" for i, form in enumerate(OPERATIONS))
    energy = f"300*({energy}); x = 0.2 + 0.7*r/(s + r); s = q1 + q2"
    charges = np.resize([0.1, 0.45, 0.6, 0.9], COUNT)
    force = add_custom(sample, energy, {"q": charges}, method=Custom.NoCutoff, pick=0, n=3)
    values = np.random.default_rng(4).uniform(1, 2, 27)
    symmetric = np.outer(values[:3], values[:3]).ravel()
    force.addTabulatedFunction("line", mm.Continuous1DFunction(values[:6], 0, 1))
    force.addTabulatedFunction("ring", mm.Continuous1DFunction([1, 2, 1.5, 1], 0.1, 2, True))
    force.addTabulatedFunction("plane", mm.Continuous2DFunction(3, 4, values[:12], 0, 1, 0, 2))
    force.addTabulatedFunction("space", mm.Continuous3DFunction(3, 4, 2, values[:24], 0, 1, 0, 2, 0, 0.6))
    force.addTabulatedFunction("list", mm.Discrete1DFunction(values[:3]))
    force.addTabulatedFunction("matrix", mm.Discrete2DFunction(3, 3, symmetric))
    force.addTabulatedFunction("block", mm.Discrete3DFunction(3, 3, 2, [*symmetric, *symmetric[::-1]]))
    force.addInteractionGroup([0, 301], range(0, COUNT, 17))

    context = enabled_context(device, sample)
    reference = reference_like(context)
    for pick, form in enumerate(OPERATIONS):
        for each in (context, reference):
            each.setParameter("pick", pick)
        actual, expected = oracle.evaluate(context), oracle.evaluate(reference)
        assert actual.energy == pytest.approx(expected.energy, rel=device.tolerance, abs=1e-9), form
        assert abs(actual.forces - expected.forces).max() <= device.tolerance * abs(expected.forces).max(), (
            form
        )
    assert_on_general_path(context)
