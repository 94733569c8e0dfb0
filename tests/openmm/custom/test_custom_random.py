"""Random Custom forces agree with stock, as they are made and after random updates.

Each expression takes seconds to compile without a GPU. FASTNB_RANDOM_FORCES sets how many are drawn.
"""

import os

import numpy as np
import openmm as mm
import pytest
import systems
from custom_forces import (
    GROUP,
    Custom,
    add_custom,
    assert_matches_reference,
    assert_on_general_path,
    bare_water,
    clear_distance,
    enabled_context,
)

COUNT = int(os.environ.get("FASTNB_RANDOM_FORCES", "3"))

# All are symmetric and positive, and the forms keep values near 1, so that floats lose few digits.
LEAVES = (
    *("(a1+a2)", "(a1*a2)", "sqrt(b1*b2)", "min(a1,a2)", "max(b1,b2)", "(0.2+abs(a1-a2))", "g", "h", "0.7"),
    *("matrix(t1,t2)", "(list(t1)*list(t2))", "block(t1,t2,1)", "(0.5+delta(t1-t2))", "(ring(a1)+ring(a2))"),
)
FORMS = (
    *("(#+#)/2", "#*#", "#*#", "#/(0.5+#)", "sqrt(#)", "exp(-#)", "log(1+#)", "1.2+sin(#)", "1.2-cos(#)"),
    *(
        "atan(#)",
        "tanh(#)",
        "erf(#)",
        "erfc(#/9)",
        "(0.6+#)^-3",
        "#^1.3",
        "#^g",
        "atan2(#,#)",
        "cosh(tanh(#))",
    ),
    *("line(tanh(#))", "ring(#)", "plane(tanh(#),tanh(#))", "space(tanh(#),0.4,tanh(#))"),
    "select(step(r-edge),#,#)",
)


def draw_expression(random, leaves, depth):
    if depth == 0:
        return random.choice(leaves)
    first, *rest = random.choice(FORMS).split("#")
    return f"({first}" + "".join(draw_expression(random, leaves, depth - 1) + part for part in rest) + ")"


def draw_tables(random):
    """Each function's class, and the arguments of its setFunctionParameters."""
    ring = random.uniform(1, 1.3, 5)
    symmetric = random.uniform(0.3, 0.7, (2, 3, 3))
    symmetric += symmetric.transpose(0, 2, 1)
    return {
        "line": (mm.Continuous1DFunction, random.uniform(1, 1.3, 6), -0.1, 1.1),
        "ring": (mm.Continuous1DFunction, [*ring, ring[0]], 0.2, 1.7),
        "plane": (mm.Continuous2DFunction, 3, 4, random.uniform(1, 1.3, 12), -0.1, 1.1, -0.2, 1.3),
        "space": (mm.Continuous3DFunction, 3, 2, 4, random.uniform(1, 1.3, 24), -0.1, 1.1, 0, 1, -0.2, 1.3),
        "list": (mm.Discrete1DFunction, random.uniform(0.5, 1.5, 3)),
        "matrix": (mm.Discrete2DFunction, 3, 3, symmetric[0].ravel()),
        "block": (mm.Discrete3DFunction, 3, 3, 2, symmetric.ravel()),
    }


def draw_parameters(random):
    """Of a, b, t and e. A particle whose e is zero is inert."""
    return [*random.uniform(0.4, 1.2, 2), int(random.integers(3)), random.choice([0, 1, -0.7])]


def draw_set(random, count):
    size = random.choice([1, 7, 40, 400])
    if random.random() < 0.5:
        return range(size)
    return random.choice(count, size, replace=False).tolist()


def draw_force(random, sample, method, longest_cutoff, has_groups):
    count, periodic = len(sample.positions), method == Custom.CutoffPeriodic
    is_corrected, has_computed_value = periodic and random.random() < 0.5, random.random() < 0.3
    distance = "(r/(0.3+r))" if is_corrected else "r"
    leaves = [*LEAVES, *[distance] * 8, *["(c1+c2)"] * 4 * has_computed_value]
    terms = [draw_expression(random, leaves, depth) for depth in (3, 2)]
    edge = clear_distance(sample, 0.45, periodic)
    energy = f"20*e1*e2*({terms[0]} + g*h*{terms[1]})/(0.5+r)^6; edge={edge}"

    kinds = np.array([draw_parameters(random) for _ in range(6)])
    parameters = dict(zip("abte", kinds[random.integers(6, size=count)].T, strict=True))
    cutoff = random.choice([longest_cutoff, clear_distance(sample, random.uniform(0.55, 0.7), periodic)])
    force = add_custom(sample, energy, parameters, method=method, cutoff=cutoff, g=0.8, h=1.1)
    for name, (kind, *arguments) in draw_tables(random).items():
        force.addTabulatedFunction(name, kind(*arguments, True) if name == "ring" else kind(*arguments))
    if has_computed_value:
        force.addComputedValue(
            "c", draw_expression(random, ["a", "b", "g", "list(t)"], 1).replace("r-edge", "a-b")
        )
    else:
        for name in "gh"[: random.integers(3)]:
            force.addEnergyParameterDerivative(name)
    force.setUseLongRangeCorrection(bool(is_corrected))
    force.setUseSwitchingFunction(bool(random.random() < 0.5))
    force.setSwitchingDistance(0.8 * cutoff)
    for _ in range(random.integers(1, 4) if has_groups else 0):
        force.addInteractionGroup(draw_set(random, count), draw_set(random, count))
    for first in range(0, 60, 6) if random.random() < 0.3 else ():
        force.addExclusion(first, first + 4)
    return force


def update(random, force, context):
    first = random.integers(force.getNumParticles() - 20)
    for particle in [0, *range(first, first + random.integers(20))]:
        force.setParticleParameters(int(particle), draw_parameters(random))
    for index, (_, *arguments) in enumerate(draw_tables(random).values()):
        if random.random() < 0.3:
            force.getTabulatedFunction(index).setFunctionParameters(*arguments)
    force.updateParametersInContext(context)
    context.setParameter(random.choice(["g", "h"]), random.uniform(0.5, 1.5))


@pytest.mark.parametrize("seed", range(COUNT))
def test_random_force(device, seed):
    if device.precision != "mixed" and seed >= (COUNT + 2) // 3:
        pytest.skip("the other precisions get a third of the forces")
    random = np.random.default_rng(seed)
    name = random.choice(["CutoffPeriodic"] * 4 + ["CutoffNonPeriodic", "NoCutoff"])
    has_nonbonded, has_groups = seed % 3 != 2, seed % 2 == 1
    sample = systems.water(systems.METHODS[name]) if has_nonbonded else bare_water()
    cutoff = clear_distance(sample, systems.CUTOFF, name == "CutoffPeriodic")
    if has_nonbonded:
        sample.force.setCutoffDistance(cutoff)
    force = draw_force(random, sample, getattr(Custom, name), cutoff, has_groups)
    print(name, force.getEnergyFunction())

    context = enabled_context(device, sample)
    masks = (1 << GROUP, -1) if has_nonbonded else (-1,)
    assert_matches_reference(context, device, masks)
    for _ in range(2):
        update(random, force, context)
        assert_matches_reference(context, device, masks[-1:])
    assert_on_general_path(context)
