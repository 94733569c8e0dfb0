"""How the free-energy methods and `state_energies` take and return their arguments in Python."""

import math
from collections import defaultdict

import numpy as np
import openmm as mm
import pytest
import systems
from harness import Target
from openmm import unit
from oracle import COULOMB

import fastnb
from fastnb import FastNonbondedForce as Fast

DISTANCE = 0.5


@pytest.fixture
def force():
    force = Fast()
    for _ in range(2):
        force.addParticle(0, 0.3, 0.5)
    force.addException(0, 1, 0, 0.2, 0.25)
    force.addGlobalParameter("λ", 1)
    force.addCoupling(0, 1, "λ")
    return force


def test_defaults(force):
    assert force.getParticleSubset(1) == 0
    assert force.getCouplingParameters(0) == [0, 1, "λ", "", False]
    assert force.getSoftCore(0) == [Fast.Beutler, 0.5, 1, 1, 6]
    assert force.getSoftCoreGlobals(0) == ["", "", "", ""]
    assert force.getCouplingForceGroup(0) == -1
    assert force.getCouplingUsesDispersionCorrection(0) is True
    assert force.getParticleEndState(0) == force.getParticleParameters(0)[1:]
    assert force.getExceptionEndState(0) == force.getExceptionParameters(0)[3:]
    assert force.getNumEnergyParameterDerivatives() == 0


def test_settings(force):
    force.setParticleSubset(np.int64(1), 2)
    assert force.addCoupling(2, 2, "", interpolation="μ", reversed=True) == 1
    force.setSoftCore(1, Fast.Gapsys, 0.85, b=2)
    force.setSoftCoreGlobals(1, "w", "x", "", "z")
    force.setCouplingForceGroup(1, 31)
    force.setCouplingUsesDispersionCorrection(1, False)
    assert force.getCouplingParameters(1) == [2, 2, "", "μ", True]
    force.setCouplingParameters(1, 2, 0, "λ")
    for _ in range(2):
        force.addEnergyParameterDerivative("λ")

    assert (force.getParticleSubset(1), force.getNumCouplings()) == (2, 2)
    assert force.getCouplingParameters(1) == [2, 0, "λ", "", False]
    assert force.getSoftCore(1) == [Fast.Gapsys, 0.85, 1, 2, 6]
    assert force.getSoftCoreGlobals(1) == ["w", "x", "", "z"]
    assert (force.getCouplingForceGroup(1), force.getCouplingUsesDispersionCorrection(1)) == (31, False)
    assert (force.getNumEnergyParameterDerivatives(), force.getEnergyParameterDerivativeName(0)) == (1, "λ")


@pytest.mark.parametrize("kind", ["Particle", "Exception"])
def test_units_of_end_states(force, kind):
    getattr(force, f"set{kind}EndState")(0, 4 * unit.angstrom, 1 * unit.kilocalorie_per_mole)
    sigma, epsilon = getattr(force, f"get{kind}EndState")(0)
    assert sigma.value_in_unit(unit.nanometer) == pytest.approx(0.4)
    assert epsilon.value_in_unit(unit.kilojoule_per_mole) == pytest.approx(4.184)


@pytest.mark.parametrize(
    ("method", "arguments", "error", "message"),
    [
        ("setParticleSubset", (2, 1), mm.OpenMMException, "no particle 2"),
        ("setParticleSubset", (0, 64), mm.OpenMMException, "from 0 to 63, not 64"),
        ("setParticleSubset", (0, 2**32 + 1), OverflowError, "does not fit"),
        ("setParticleSubset", (0, 1.0), TypeError, "integer"),
        ("addCoupling", (1, 0, "μ"), mm.OpenMMException, "already have the coupling 0"),
        ("addCoupling", (1, 1, None), TypeError, "name must be a str, not NoneType"),
        ("addCoupling", (1, 1, "μ", True), TypeError, "name must be a str, not bool"),
        ("addCoupling", (1, 1, "a\0b"), ValueError, "null character"),
        ("setCouplingParameters", (0, -1, 0, "μ"), mm.OpenMMException, "not -1"),
        ("getCouplingParameters", (1,), mm.OpenMMException, "no coupling 1"),
        ("setSoftCore", (0, 2, 0.5), mm.OpenMMException, "unknown soft-core function 2"),
        ("setSoftCore", (0, Fast.Gapsys, math.nan), mm.OpenMMException, "alpha must be finite"),
        ("setSoftCore", (0, Fast.Gapsys, 0.5, 1, 1, 49), mm.OpenMMException, "c must be from 1 to 48"),
        ("setSoftCore", (0, Fast.Gapsys, 0.5 * unit.nanometer), TypeError, "not compatible"),
        ("setSoftCoreGlobals", (0, "w", "x", "y", 6), TypeError, "name must be a str, not int"),
        ("setCouplingForceGroup", (0, 32), mm.OpenMMException, "from -1 to 31, not 32"),
        ("setParticleEndState", (0, 0.3, -1), mm.OpenMMException, "epsilon must be finite and at least 0"),
        ("setParticleEndState", (0, 0.3 * unit.kelvin, 1), TypeError, "not compatible"),
        ("setExceptionEndState", (1, 0.3, 1), mm.OpenMMException, "no exception 1"),
        ("addEnergyParameterDerivative", ("μ",), mm.OpenMMException, "no global parameter 'μ'"),
        ("getEnergyParameterDerivativeName", (0,), mm.OpenMMException, "no derivative 0"),
    ],
)
def test_bad_arguments_change_nothing(force, method, arguments, error, message):
    before = mm.XmlSerializer.serialize(force)
    with pytest.raises(error, match=message):
        getattr(force, method)(*arguments)
    assert mm.XmlSerializer.serialize(force) == before


@pytest.fixture
def context():
    """The charges 1 and q in group 0, and the energy k in group 31."""
    sample = systems.particles(Fast.NoCutoff, [(1, 1, 0), (0, 1, 0)], [[0, 0, 0], [DISTANCE, 0, 0]])
    sample.force.addGlobalParameter("q", 0.5)
    sample.force.addParticleParameterOffset("q", 1, 1, 0, 0)
    constant = mm.CustomExternalForce("k")
    constant.addGlobalParameter("k", 3)
    constant.addParticle(0)
    constant.setForceGroup(31)
    sample.system.addForce(constant)
    fastnb.accelerate(sample.system)
    context = Target("Reference").context(sample.system)
    context.setPositions(sample.positions)
    return context


def energy(q, k):
    return pytest.approx(COULOMB * q / DISTANCE + k)


def energies(context, states, **options):
    result = fastnb.state_energies(context, states, **options)
    assert result.unit == unit.kilojoule_per_mole
    assert isinstance(result._value, np.ndarray)
    assert dict(context.getParameters()) == {"q": 0.5, "k": 3}
    return list(result._value)


def test_states_in_any_order_of_names(context):
    assert energies(context, [{"q": 1, "k": 2}, {"k": 7, "q": -1}]) == [energy(1, 2), energy(-1, 7)]


def test_missing_names_keep_their_values(context):
    states = [{"q": 1}, {}, {"k": 5}, defaultdict(float, q=2)]
    assert energies(context, states) == [energy(1, 3), energy(0.5, 3), energy(0.5, 5), energy(2, 3)]
    assert energies(context, [{}]) == [energy(0.5, 3)]
    assert energies(context, []) == []


def test_kinds_of_states_and_values(context):
    states = [context.getParameters(), {"q": np.float32(0.25), "k": 1 * unit.kilocalorie_per_mole}]
    assert energies(context, iter(states)) == [energy(0.5, 3), energy(0.25, 4.184)]


@pytest.mark.parametrize(
    ("groups", "q", "k"),
    [
        (1, 1, 0),
        ({0}, 1, 0),
        ({31}, 0, 2),
        (1 << 31, 0, 2),
        ({0, 31}, 1, 2),
        (2**32 - 1, 1, 2),
        (set(), 0, 0),
    ],
)
def test_groups(context, groups, q, k):
    assert energies(context, [{"q": 1, "k": 2}], groups=groups) == [energy(q, k)]


@pytest.mark.parametrize(
    ("states", "groups", "error", "message"),
    [
        ({"q": 1}, -1, TypeError, "each state must map .* but one is a str"),
        ([0.0, 1.0], -1, TypeError, "one is a float"),
        ([{0: 1}], -1, TypeError, "name must be a str, not int"),
        ([{"q": 1}, {"q": "1"}], -1, TypeError, "'q' of state 1 must be a number, not str"),
        ([{"q": 1, "k": None}], -1, TypeError, "'k' of state 0 must be a number"),
        ([{"q\0": 1}], -1, ValueError, "null character"),
        ([{"q": 1, "typo": 1}], -1, mm.OpenMMException, "typo"),
        ([{"q": 1}, {"typo": 1}], -1, mm.OpenMMException, "typo"),
        ([{"q": 1}, {"q": math.nan}], -1, mm.OpenMMException, "finite"),
        ([{"q": 1}], {32}, ValueError, "from 0 to 31, not 32"),
        ([{"q": 1}], 2**32, ValueError, "has 32 bits"),
        ([{"q": 1}], [0], TypeError, "bit mask or a set, not list"),
    ],
)
def test_bad_states(context, states, groups, error, message):
    with pytest.raises(error, match=message):
        fastnb.state_energies(context, states, groups)
    assert energies(context, [{}]) == [energy(0.5, 3)]


def test_not_a_context(context):
    with pytest.raises(TypeError, match=r"expected an openmm\.Context, not System"):
        fastnb.state_energies(context.getSystem(), [{}])
