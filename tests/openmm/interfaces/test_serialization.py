"""XML, and pickle and deepcopy, which go through it."""

import copy
import gc
import math
import pickle
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import openmm as mm
import pytest
from openmm import NonbondedForce, XmlSerializer

from fastnb import FastNonbondedForce as Fast

VERSION_1, VERSION_2 = (
    (Path(__file__).parents[1] / "data" / f"force-version-{version}.xml").read_text() for version in (1, 2)
)

COPIES: dict[str, Callable[[object], object]] = {
    "xml": lambda thing: XmlSerializer.deserialize(XmlSerializer.serialize(thing)),
    "clone": XmlSerializer.clone,
    "pickle": lambda thing: pickle.loads(pickle.dumps(thing)),
    "deepcopy": copy.deepcopy,
}


def unusual_force() -> Fast:
    """No setting has its default."""
    force = Fast()
    force.setMeshMethod(Fast.BSpline)
    force.setName("ions")
    force.setForceGroup(3)
    force.setReciprocalSpaceForceGroup(4)
    force.setNonbondedMethod(NonbondedForce.LJPME)
    force.setCutoffDistance(1.2)
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(1.1)
    force.setEwaldErrorTolerance(1e-5)
    force.setReactionFieldDielectric(15)
    force.setUseDispersionCorrection(False)
    force.setExceptionsUsePeriodicBoundaryConditions(True)
    force.setIncludeDirectSpace(False)
    force.setPMEParameters(2.5, 20, 24, 28)
    force.setLJPMEParameters(1.5, 10, 12, 14)
    for charge in (1, -1 / 3, 1e-300):
        force.addParticle(charge, 0.3, 0.7)
    force.addException(0, 1, 0.1, 0.2, 0.3)
    force.addException(2, 1, 0, 1, 0)
    force.addGlobalParameter("lambda", 0.5)
    force.addParticleParameterOffset("lambda", 2, 1, 0.1, 0.2)
    force.addExceptionParameterOffset("lambda", 0, -1, 0.01, 0.02)
    force.setMixingRule(Fast.PairTable)
    force.setNumTypes(3)
    force.setParticleType(1, 2)
    force.setTypePairParameters(2, 0, 1e-6 / 3, 2e-3, -0.25)
    force.setTypePairParameters(1, 1, 0, 0, 0.5)
    force.setLJModifier(Fast.CharmmForceSwitch)
    force.setLJCutoffDistance(1.15)
    force.setRelativeDielectric(2.5)
    force.setUseFullReactionField(True)
    return force


def alchemical_force() -> Fast:
    """No setting of the second coupling has its default."""
    force = unusual_force()
    force.addGlobalParameter("mu", 0.25)
    force.setParticleSubset(1, 63)
    force.addCoupling(0, 63, "lambda")
    force.addCoupling(63, 5, "mu", "lambda", True)
    force.setSoftCore(1, Fast.Gapsys, 0.85, 2, 1.5, 12)
    force.setSoftCoreGlobals(1, "soft", "power", "decay", "<r>")
    force.setCouplingForceGroup(1, 7)
    force.setCouplingUsesDispersionCorrection(1, False)
    force.setParticleEndState(0, 0.3, 0.7)
    force.setParticleEndState(2, 1 / 3, 0)
    force.setExceptionEndState(1, 0.4, 0.6)
    force.addEnergyParameterDerivative("mu")
    force.addEnergyParameterDerivative("lambda")
    return force


def additions(force: Fast) -> list[object]:
    types, particles = range(force.getNumTypes()), range(force.getNumParticles())
    of_coupling = (
        force.getCouplingParameters,
        force.getSoftCore,
        force.getSoftCoreGlobals,
        force.getCouplingForceGroup,
        force.getCouplingUsesDispersionCorrection,
    )
    return [
        force.getMeshMethod(),
        force.getMixingRule(),
        [force.getParticleType(i) for i in particles],
        [force.getTypePairParameters(a, b) for a in types for b in types],
        force.getLJModifier(),
        force.getLJCutoffDistance(),
        force.getRelativeDielectric(),
        force.getUseFullReactionField(),
        [(force.getParticleSubset(i), force.getParticleEndState(i)) for i in particles],
        [force.getExceptionEndState(i) for i in range(force.getNumExceptions())],
        [get(i) for i in range(force.getNumCouplings()) for get in of_coupling],
        [force.getEnergyParameterDerivativeName(i) for i in range(force.getNumEnergyParameterDerivatives())],
    ]


def assert_same(actual: mm.Force, expected: Fast) -> None:
    """Through stock's own format, so that a field which ours drops is noticed."""
    assert additions(Fast.cast(actual)) == additions(expected)
    assert XmlSerializer.serialize(NonbondedForce(actual)) == XmlSerializer.serialize(
        NonbondedForce(expected)
    )


def test_stored_version_1() -> None:
    assert_same(XmlSerializer.deserialize(VERSION_1), unusual_force())


def test_stored_version_2() -> None:
    assert_same(XmlSerializer.deserialize(VERSION_2), alchemical_force())


def test_stored_record_of_absorbed_terms() -> None:
    text = (Path(__file__).parents[1] / "data" / "force-absorbed.xml").read_text()
    without = "".join(line for line in text.splitlines(keepends=True) if "<Absorbed" not in line)
    assert_same(XmlSerializer.deserialize(text), Fast.cast(XmlSerializer.deserialize(without)))


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("setParticleSubset", (0, 1)),
        ("addCoupling", (0, 0, "")),
        ("setParticleEndState", (1, 0.1, 0.2)),
        ("setExceptionEndState", (0, 0.1, 0.2)),
        ("addEnergyParameterDerivative", ("lambda",)),
    ],
)
def test_each_addition_alone(method: str, arguments: tuple[object, ...]) -> None:
    force = unusual_force()
    getattr(force, method)(*arguments)
    text = XmlSerializer.serialize(force)
    assert ElementTree.fromstring(text).get("version") == "2"
    assert_same(XmlSerializer.deserialize(text), force)


def test_only_end_states_that_were_set_are_fixed() -> None:
    force = Fast.cast(XmlSerializer.deserialize(XmlSerializer.serialize(alchemical_force())))
    for particle in (0, 1):
        force.setParticleParameters(particle, 0, 0.5, 2)
    force.setExceptionParameters(0, 0, 1, 0, 0.6, 3)
    states = force.getParticleEndState(0), force.getParticleEndState(1), force.getExceptionEndState(0)
    assert [[value._value for value in state] for state in states] == [[0.3, 0.7], [0.5, 2], [0.6, 3]]


def test_derivative_by_a_renamed_parameter_still_loads() -> None:
    force = alchemical_force()
    force.setGlobalParameterName(1, "nu")
    assert_same(XmlSerializer.deserialize(XmlSerializer.serialize(force)), force)


@pytest.mark.parametrize("make", [unusual_force, alchemical_force])
@pytest.mark.parametrize("how", COPIES)
def test_force_round_trip(how: str, make: Callable[[], Fast]) -> None:
    force = make()
    duplicate = COPIES[how](force)
    assert isinstance(duplicate, Fast if how in ("pickle", "deepcopy") else NonbondedForce)
    force.setMeshMethod(Fast.Prolate)
    del force
    gc.collect()
    assert_same(duplicate, make())


@pytest.mark.parametrize("how", COPIES)
def test_system_round_trip(how: str) -> None:
    system = mm.System()
    for force in (NonbondedForce(), unusual_force(), alchemical_force(), mm.CMMotionRemover()):
        system.addForce(force)
    duplicate = COPIES[how](system)
    assert isinstance(duplicate, mm.System)
    assert [Fast.isinstance(force) for force in duplicate.getForces()] == [False, True, True, False]
    assert_same(duplicate.getForce(1), unusual_force())
    assert_same(duplicate.getForce(2), alchemical_force())


@pytest.mark.parametrize("how", COPIES)
def test_conductor_round_trip(how: str) -> None:
    force = Fast()
    force.setReactionFieldDielectric(math.inf)
    duplicate = COPIES[how](force)
    assert isinstance(duplicate, NonbondedForce)
    assert duplicate.getReactionFieldDielectric() == math.inf


@pytest.mark.parametrize("name", ["<a href='x'> & \"quoted\" text", "λ électrostatique 電荷", " 1e3 "])
def test_odd_characters_in_names(name: str) -> None:
    force = unusual_force()
    force.setName(name)
    force.setGlobalParameterName(0, name)
    duplicate = XmlSerializer.deserialize(XmlSerializer.serialize(force))
    assert (duplicate.getName(), duplicate.getParticleParameterOffset(0)[0]) == (name, name)


@pytest.mark.parametrize("name", ["a<b", "λ'1", "&#x0A;", "100%", "%41", ' \t\n\x01"', "電荷 & co", "1e3"])
@pytest.mark.parametrize("how", COPIES)
def test_any_name_in_version_2(how: str, name: str) -> None:
    """OpenMM's own format loses characters of the first three."""
    force = unusual_force()
    force.setName(name)
    force.setGlobalParameterName(0, name)
    force.addCoupling(0, 1, name, name)
    force.setSoftCoreGlobals(0, name, name, name, name)
    force.addEnergyParameterDerivative(name)
    assert_same(COPIES[how](force), force)
    assert ElementTree.fromstring(XmlSerializer.serialize(force)).get("version") == "2"


@pytest.mark.parametrize("text", [VERSION_1, VERSION_2], ids=["1", "2"])
def test_truncated(text: str) -> None:
    lines = text.splitlines(keepends=True)
    last_datum = max(index for index, line in enumerate(lines) if "<Exception " in line)
    for length in range(2, last_datum + 1):
        with pytest.raises(mm.OpenMMException, match="truncated or inconsistent"):
            XmlSerializer.deserialize("".join(lines[:length]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('version="1">', 'version="3">', 'format version "3"; this release reads versions 1 and 2'),
        ('version="1">', 'version="2">', "inconsistent: Unknown child 'ParticleSubsets'"),
        (' version="1">', ">", 'format version ""'),
        ('particles="3"', 'particles="4"', "states 4 particles but holds 3"),
        ('"BSpline"', '"Gaussian"', 'unknown mesh method "Gaussian"'),
        (' meshMethod="BSpline"', "", "Unknown property 'meshMethod'"),
        ('"PairTable"', '"Harmonic"', 'unknown mixing rule "Harmonic"'),
        ('"CharmmForceSwitch"', '"3"', 'unknown Lennard-Jones modifier "3"'),
        ('relativeDielectric="2.5"', 'relativeDielectric="-1"', "must be positive and finite"),
        ('ljCutoff="1.15"', 'ljCutoff="short"', "'ljCutoff' of a .* is not a number"),
        ('types="3"', 'types="2"', "there is no type 2"),
        ('types="3"', 'types="100000"', "must be from 0 to 2048"),
        ('typePairs="2"', 'typePairs="3"', "states 3 typePairs but holds 2"),
        ('<Particle t="2"/>', "", "states 3 particles but holds 2"),
        ('<Particle t="2"/>', '<Particle t="1.5"/>', "'t' of a Particle is not an integer"),
        ('c4="-.25"', 'c4="none"', "'c4' of a Pair is not a number"),
        ('method="5"', 'method="9"', "Illegal value for nonbonded method"),
        ('cutoff="1.2"', 'cutoff="long"', "'cutoff' of a NonbondedForce is not a number"),
        ('q="1" sig=".3"', 'q="" sig=".3"', "'q' of a Particle is not a number"),
        ('p1="2"', 'p1="0"', "already an exception for particles 0 and 1"),
        ('name="lambda"', 'name="mu"', "no global parameter called 'lambda'"),
    ],
)
def test_inconsistent(old: str, new: str, message: str) -> None:
    assert VERSION_1.count(old) == 1
    with pytest.raises(mm.OpenMMException, match=message):
        XmlSerializer.deserialize(VERSION_1.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('version="2">', 'version="1">', "states version 1, which has no couplings"),
        ('couplings="2"', 'couplings="3"', "states 3 couplings but holds 2"),
        ('<Particle index="1" subset="63"/>', "", "states 1 particleSubsets but holds 0"),
        ('<Parameter name="mu"/>', "", "states 2 derivatives but holds 1"),
        ('<Parameter name="mu"/>', '<Parameter name="lambda"/>', 'Derivatives has the name "lambda" twice'),
        ('index="2"', 'index="0"', 'ParticleEndStates has the index "0" twice'),
        ('index="2"', 'index="3"', "there is no particle 3"),
        ('eps=".6" index="1"', 'eps=".6" index="2"', "there is no exception 2"),
        ('eps=".6"', 'eps="-.6"', "epsilon must be finite and at least 0"),
        (' subset="63"', ' subset="64"', "a subset must be from 0 to 63, not 64"),
        ('subset2="5"', 'subset2="0"', "the subsets 63 and 0 already have the coupling 0"),
        ('"Gapsys"', '"Steinbrecher"', 'unknown soft-core function "Steinbrecher"'),
        ('alpha=".85"', 'alpha="soft"', "'alpha' of a Coupling is not a number"),
        ('c="12"', 'c="0"', "exponent c must be from 1 to 48"),
        ('forceGroup="7"', 'forceGroup="32"', "force group must be from -1 to 31"),
        ('reversed="1"', 'reversed="yes"', "'reversed' of a Coupling is not an integer"),
        (' scale="mu"', "", "Unknown property 'scale'"),
        ("%3Cr%3E", "%3Cr%3", 'the name "%3Cr%3" has a % without two hexadecimal digits'),
    ],
)
def test_inconsistent_version_2(old: str, new: str, message: str) -> None:
    assert VERSION_2.count(old) == 1
    with pytest.raises(mm.OpenMMException, match=message):
        XmlSerializer.deserialize(VERSION_2.replace(old, new))
