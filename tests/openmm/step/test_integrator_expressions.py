"""A CustomIntegrator's expressions mean what they mean on stock, and long ones take few kernels."""

import itertools
import random

import molecules
import numpy as np
import openmm as mm
import pytest
from computations import DRIFT, KICK, custom
from harness import REFERENCE
from oracle import plain
from special_values import EXTREMES, FUNCTIONS, JUMPS, ORDINARY, SPECIAL
from twins import kinetic_energy, motion, start

import fastnb

VALUES = (*ORDINARY, *SPECIAL, *EXTREMES)
# Stock can't compile the first for each degree of freedom on OpenCL, nor the others on CUDA.
POWERS = ("a^-3", "a^b", "a^1.5", "a^-0.5")


def gas(target, integrator, masses, engine="fastnb"):
    system = mm.System()
    for mass in masses:
        system.addParticle(mass)
    fastnb.enable(always=True) if engine == "fastnb" else fastnb.disable()
    context = target.context(system, integrator)
    context.setPositions(np.zeros((len(masses), 3)))
    assert engine != "fastnb" or fastnb.explain(context).integrator.engine == engine
    return context


def random_forms(seed, count, names):
    """Exact operations inside a jump, which shows an error in the last bit."""
    chooser = random.Random(seed)
    exact = ("{}/{}", "{}*{}", "{} + {}", "{} - {}", "{}^2/{}", "sqrt({})*{}")
    return [
        chooser.choice(JUMPS).format(chooser.choice(exact).format(*chooser.sample(names, 2)))
        for _ in range(count)
    ]


def test_global_expressions_follow_stock(gpu):
    forms = [*FUNCTIONS, "min(a, b)", "max(a, b)", "min(b, a)", "atan2(-a, b)", "floor(1/a^-2)"]
    forms += ["step(min(1, exp(-a/2.5)) - 0.5)", *random_forms(1, 40, "ab")]
    names = [f"result{i}" for i in range(len(forms))]
    computations = [f"{name} = {form}" for name, form in zip(names, forms, strict=True)]
    results = []
    for engine in ("fastnb", "openmm"):
        integrator = custom(*computations, a=0, b=0, **dict.fromkeys(names, 0))
        context = gas(gpu, integrator, [1], engine)
        results.append([])
        for a, b in itertools.product(VALUES, repeat=2):
            integrator.setGlobalVariableByName("a", a)
            integrator.setGlobalVariableByName("b", b)
            context.getIntegrator().step(1)
            results[-1].append([integrator.getGlobalVariableByName(name) for name in names])
    for form, actual, expected in zip(forms, *np.transpose(results, (0, 2, 1)), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-14, err_msg=form)


def test_a_metropolis_test_rejects_a_nan(gpu):
    integrator = custom("accept = step(min(1, exp(-change/2.5)) - uniform)", change=np.nan, accept=-1)
    context = gas(gpu, integrator, [1])
    context.getIntegrator().step(1)
    assert integrator.getGlobalVariableByName("accept") == 0


def test_per_dof_expressions_follow_stock(device):
    forms = [*FUNCTIONS, "floor(a/g)", "a/g", "a/m", "delta(a - g)", "step(a - 0.1)", "delta(a - 0.1)"]
    forms += [*random_forms(2, 10, "abg"), "min(a, b)", "max(a, b)"]
    names = [f"result{i}" for i in range(len(forms))]
    computations = [f"{name} = {form}" for name, form in zip(names, forms, strict=True)]
    # Whether a float may be subnormal is up to the device.
    values = (*ORDINARY, *SPECIAL, 1e30, -1e-30) if device.precision == "single" else VALUES
    a, b = np.resize(list(itertools.product(values, repeat=2)), (len(values) ** 2 // 3 + 1, 3, 2)).T
    masses = np.resize([1, 3, 49, 0], a.shape[1])
    results = []
    for engine in ("fastnb", "openmm"):
        if engine == "openmm":
            computations = [each for each in computations if not each.endswith(tuple(POWERS))]
        integrator = custom(*computations, per_dof=("a", "b", *names), g=0)
        context = gas(device, integrator, masses, engine)
        integrator.setPerDofVariableByName("a", a.T)
        integrator.setPerDofVariableByName("b", b.T)
        results.append([])
        for g in values:
            integrator.setGlobalVariableByName("g", g)
            context.getIntegrator().step(1)
            results[-1].append([integrator.getPerDofVariableByName(name) for name in names])
    rtol, atol = (1e-6, 1e-37) if device.precision == "single" else (1e-13, 1e-300)
    for form, actual, expected in zip(forms, *np.moveaxis(results, 2, 1), strict=True):
        if form.startswith(("min", "max")):  # OpenCL leaves a NaN to the device, and GPUs drop it
            expected = np.where(expected == 0.25, 0.25, getattr(np, f"f{form[:3]}")(a.T, b.T))
        if form in POWERS:
            kind = np.float32 if device.precision == "single" else np.float64
            with np.errstate(all="ignore"):
                power = np.power(a.T.astype(kind), b.T.astype(kind) if form == "a^b" else kind(form[2:]))
            expected = np.where(masses[:, None] == 0, expected, power)
        # Stock's OpenCL kernels have a mass only as a float.
        tolerance = 1e-6 if form == "a/m" else rtol
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=atol, err_msg=form)


def test_per_dof_arithmetic_is_exact_and_in_double(device):
    integrator = custom(
        "chain = floor(index/size)",
        "kept = exp(-friction*dt)",
        "kelvin = 300*(1 - exp(-2*friction*dt))/((1 - kept)*(1 + kept))",
        per_dof=("index", "chain", "friction", "kept", "kelvin"),
        size=49,
    )
    context = gas(device, integrator, [4] * 100)
    chains = np.arange(300).reshape(100, 3)
    integrator.setPerDofVariableByName("index", 49.0 * chains)
    integrator.setPerDofVariableByName("friction", 0.01 + chains / 3000)
    context.getIntegrator().step(1)
    np.testing.assert_array_equal(integrator.getPerDofVariableByName("chain"), chains)
    np.testing.assert_allclose(integrator.getPerDofVariableByName("kelvin"), 300, rtol=1e-6)


@pytest.mark.parametrize("first", ["x1 = select(0, f, v)", "count = f1"], ids=["folded", "a global's name"])
def test_a_force_that_is_named_but_not_used_leaves_the_next_one_right(gpu, first):
    integrator = custom(first, "count = count + 1", "x1 = f", count=0, f1=0)
    context = start(gpu, molecules.solution(), integrator)
    integrator.step(2)
    assert fastnb.explain(context).integrator.engine == "fastnb"
    forces = plain(context.getState(forces=True).getForces(asNumpy=True))
    np.testing.assert_allclose(integrator.getPerDofVariableByName("x1"), forces, atol=0.1)


def test_a_kinetic_energy_with_a_force_group_fails_as_on_stock(gpu):
    with pytest.raises(mm.OpenMMException, match="nknown variable"):
        kinetic_energy(gas(gpu, custom(kinetic="f1*v"), [1], "openmm"))
    with pytest.raises(mm.OpenMMException, match="nknown variable"):
        kinetic_energy(start(gpu, molecules.solution(), custom(kinetic="f1*v")))


def test_a_long_run_of_drifts_follows_stock(gpu):
    """No two are alike, so that it is within the limit only if they share their kernels."""

    def make(count):
        drifts = [
            [each.replace("dt/2", f"dt/{count + i % 200 / 64}") for each in DRIFT] for i in range(count)
        ]
        return custom(KICK[0], *itertools.chain(*drifts))

    assert fastnb.explain(start(gpu, molecules.solution(), make(200))).integrator.engine == "fastnb"
    own = start(gpu, molecules.solution(), make(14))
    reference = start(REFERENCE, molecules.solution(), make(14))
    reference.setVelocities(motion(own)[1])
    for context in (own, reference):
        context.getIntegrator().step(2)
    assert fastnb.explain(own).integrator.engine == "fastnb"
    np.testing.assert_allclose(motion(own)[0], motion(reference)[0], atol=1e-5, rtol=0)


def test_hundreds_of_variables_keep_their_places(gpu):
    names = [f"a{i}" for i in range(600)]
    steps = [f"{name} = {before} + {i + 1}" for i, (before, name) in enumerate(itertools.pairwise(names))]
    integrator = custom(*steps, per_dof=names)
    context = gas(gpu, integrator, [1, 2])
    context.getIntegrator().step(1)
    actual = [integrator.getPerDofVariableByName(name)[1][2] for name in names]
    np.testing.assert_array_equal(actual, 0.25 + np.cumsum(range(600)))


def test_too_many_different_computations_are_left_to_openmm(gpu):
    nests = (
        "(".join(functions) + "(x1" + ")" * 7 for functions in itertools.product(("sin", "cos"), repeat=7)
    )
    integrator = custom(*(f"x1 = {nest}" for nest in nests))
    verdict = fastnb.explain(start(gpu, molecules.solution(), integrator)).integrator
    assert verdict.engine == "openmm"
    assert "too long to compile" in verdict.reason
