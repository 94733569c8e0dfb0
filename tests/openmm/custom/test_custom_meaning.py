"""A pair force's expression means what it means on stock, whatever its numbers are."""

import itertools
import random
import re

import numpy as np
import openmm as mm
import pytest
from custom_forces import Custom, assert_on_general_path, custom_records, derivatives_of
from harness import REFERENCE
from oracle import plain
from special_values import FUNCTIONS, ORDINARY, SPECIAL

import fastnb

DISTANCE = 0.5


def two_particles(energy, parameters=(), derivatives=(), *, has_group=True, **values):
    """The group fixes the particles' order."""
    system, force = mm.System(), Custom(energy)
    for name in parameters:
        force.addPerParticleParameter(name)
    for name, value in values.items():
        force.addGlobalParameter(name, value)
    for name in derivatives:
        force.addEnergyParameterDerivative(name)
    for _ in range(2):
        system.addParticle(1)
        force.addParticle([1] * len(parameters))
    if has_group:
        force.addInteractionGroup([0], [1])
    system.addForce(force)
    return system, force


def context_of(target, system):
    fastnb.enable(always=True) if target.is_gpu else fastnb.disable()
    context = target.context(system)
    context.setPositions([[0, 0, 0], [DISTANCE, 0, 0]])
    return context


def set_particles(force, contexts, *rows):
    for particle, row in enumerate(rows):
        force.setParticleParameters(particle, row)
    for context in contexts:
        force.updateParametersInContext(context)


def energy_of(context):
    return float(plain(context.getState(energy=True).getPotentialEnergy()))


def pull_of(context):
    return plain(context.getState(forces=True).getForces(asNumpy=True))[0, 0]


def one_of(forms):
    """The global parameter `pick` chooses, and a NaN in another form does no harm."""
    return " + ".join(f"select(pick - {i}, 0, {form})" for i, form in enumerate(forms))


def test_special_values_follow_stock(gpu):
    """The host computes what depends on one particle or on the globals, and the device the rest."""
    chooser = random.Random(3)
    sources = (("p1", "q1"), ("g", "h"), ("p1", "q2"), ("g", "q2"))
    functions = [*FUNCTIONS, "min(a, b)", "max(a, b)", "a*r*b/a", "a/r/b"]
    cases = [(function, source) for function in functions for source in chooser.sample(sources, 2)]
    forms = [re.sub(r"\ba\b", a, re.sub(r"\bb\b", b, f"r*({function})")) for function, (a, b) in cases]
    system, force = two_particles(one_of(forms), "pq", g=0, h=0, pick=0)
    contexts = context_of(gpu, system), context_of(REFERENCE, system)
    for a, b in itertools.product((*ORDINARY[:4], -2.5, *SPECIAL), repeat=2):
        set_particles(force, contexts, [a, b], [a, b])
        for pick in chooser.sample(range(len(forms)), 20):
            for context, (name, value) in itertools.product(contexts, {"g": a, "h": b, "pick": pick}.items()):
                context.setParameter(name, value)
            actual, expected = map(energy_of, contexts)
            if (name := cases[pick][0][:3]) in ("min", "max"):  # a GPU drops a NaN
                expected = DISTANCE * getattr(np, f"f{name}")(a, b)
            if not (a == -np.inf and name in ("a^1", "a^-")):  # stock's platforms disagree on those powers
                np.testing.assert_allclose(
                    actual, expected, rtol=1e-5, atol=1e-30, err_msg=f"{forms[pick]} {a} {b}"
                )
    assert_on_general_path(contexts[0])


def test_the_derivative_at_a_tie_is_stocks(gpu):
    forms = (
        "min(1, g)",
        "min(g, 1)",
        "max(1, g)",
        "max(g, 1)",
        "abs(g - 1)",
        "min(g*p1, p2)",
        "max(p2, g*p1)",
    )
    system, _ = two_particles(f"r*({one_of(forms)})", "p", "g", g=1, pick=0)
    context = context_of(gpu, system)
    # To a float, the second is 1 too.
    for g, (pick, slope) in itertools.product((1, 1 - 1e-16), enumerate((1, 0, 0, 1, 1, 0, 0))):
        context.setParameter("g", g)
        context.setParameter("pick", pick)
        assert derivatives_of(context)["g"] == pytest.approx(slope * DISTANCE), forms[pick]
    assert_on_general_path(context)


def test_jumps_and_the_edges_of_tables_are_where_a_gpu_has_them(gpu):
    forms = ("delta(g - 0.3)", "step(0.3 - p1)", "line(g)", "line(p1 + 0.001)", "list(-p1)", "list(p1)")
    system, force = two_particles(f"r*({one_of(forms)})", "p", g=0.1 * 3, pick=0)
    force.addTabulatedFunction("line", mm.Continuous1DFunction([1, 2, 3], 0, 0.3))
    force.addTabulatedFunction("list", mm.Discrete1DFunction([4, 5]))
    context = context_of(gpu, system)
    set_particles(force, [context], [0.1 * 3], [0])
    for pick, value in enumerate((1, 1, 3, 0, 0, 4)):
        context.setParameter("pick", pick)
        assert energy_of(context) == pytest.approx(value * DISTANCE), forms[pick]
    assert_on_general_path(context)


@pytest.mark.parametrize("change", ["at the start", "by a parameter", "by an update", "in a scan"])
def test_products_stay_in_a_floats_range_where_stocks_do(gpu, change):
    """Coulomb's law in SI units. The product of its globals is 5e39, and that of its charges 3e-38."""
    avogadro, charge, expected = 6.022e23, 1.602e-19, -138.9 / DISTANCE
    system, force = two_particles(
        "count*q1*q2/(4*3.14159*8.854e-12*r*1e-9)/1000"
        if change == "at the start"
        else "count*q1*q2*scale/r",
        "q",
        has_group=change == "in a scan",
        count=avogadro if change == "at the start" else 1,
        scale=1,
    )
    if change == "at the start":
        set_particles(force, [], [charge], [-charge])
    context = context_of(gpu, system)
    if change != "at the start":
        assert energy_of(context) == pytest.approx(1 / DISTANCE)
        charge = 1e-20 if change == "by an update" else 1e-17
        set_particles(force, [context], [charge], [-charge])
        state = {"count": 1e24, "scale": 1e18}
        expected = -1e42 * charge**2 / DISTANCE
        if change == "in a scan":
            assert plain(fastnb.state_energies(context, [state]))[0] == pytest.approx(expected, rel=1e-3)
        for name, value in state.items():
            context.setParameter(name, value)
    assert energy_of(context) == pytest.approx(expected, rel=1e-3)
    assert pull_of(context) == pytest.approx(-expected / DISTANCE, rel=1e-3)
    assert_on_general_path(context)


def waves(count):
    return " + ".join(f"g{i}*erfc({1 + i / 7}*r)" for i in range(count)), {f"g{i}": 1 for i in range(count)}


def test_a_long_expression_on_a_list(gpu):
    energy, values = waves(12)
    system, _ = two_particles(energy, (), values, has_group=False, **values)
    own, reference = context_of(gpu, system), context_of(REFERENCE, system)
    assert (energy_of(own), pull_of(own)) == pytest.approx(
        (energy_of(reference), pull_of(reference)), rel=1e-5
    )
    assert derivatives_of(own) == pytest.approx(derivatives_of(reference), rel=1e-5)
    assert_on_general_path(own)


@pytest.mark.parametrize("excess", ["derivatives", "operations", "values"])
def test_what_would_take_too_long_to_compile_is_left_to_openmm(gpu, excess):
    energy, values = waves(100 if excess == "operations" else 33)
    parameters = [f"p{i}_" for i in range(65 * (excess == "values"))]
    energy += "".join(f" + {name}1*{name}2" for name in parameters)
    system, _ = two_particles(energy, parameters, values if excess == "derivatives" else (), **values)
    [record] = custom_records(context_of(gpu, system))
    assert record.engine == "openmm"
    assert excess in record.reason
