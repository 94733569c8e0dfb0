"""Mixing rules, modifiers and dielectrics."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, AcceleratedRun, Run, Target, assert_close, assert_matches
from openmm import unit
from systems import Sample
from variants import CHARMM, MARTINI, MIXING_RULES, MODIFIERS, Variant, custom_system

from fastnb import FastNonbondedForce as Fast

VARIANTS = [
    *(Variant("PME", mixing, modifier) for mixing, modifier in product(MIXING_RULES, MODIFIERS)),
    *(Variant("CutoffPeriodic", "PairTable", modifier, lj_cutoff=0.7) for modifier in MODIFIERS),
    *(Variant("PME", mixing, correction=True) for mixing in MIXING_RULES),
    Variant("PME", "Geometric", "PotentialSwitch", lj_cutoff=0.7, correction=True),
    Variant("NoCutoff", "PairTable", relative_dielectric=4),
    Variant("Ewald", "Geometric", relative_dielectric=2.5),
    Variant("CutoffNonPeriodic", relative_dielectric=2, full_reaction_field=True),
    MARTINI,
]

# Each has one setting that stock's kernel lacks.
SINGLE_SETTINGS = [
    Variant(mixing="Geometric"),
    Variant(mixing="PairTable"),
    Variant(modifier="PotentialSwitch"),
    Variant(lj_cutoff=0.7),
    Variant(relative_dielectric=2),
    Variant("CutoffPeriodic", solvent_dielectric=math.inf),
    Variant("CutoffPeriodic", full_reaction_field=True),
]


def start(target: Target, sample: Sample) -> Run:
    run = AcceleratedRun(target, sample)
    run.engine = "fastnb"  # on the CPU platform too
    return run


def assert_matches_custom_forces(run: Run, variant: Variant) -> None:
    system = custom_system(variant, run.system)
    if variant.method == "PME":
        system.getForce(0).setPMEParameters(*run.force.getPMEParametersInContext(run.context))
    # OpenMM integrates a Custom force's correction numerically.
    tolerance = max(run.target.tolerance, 1e-5 if variant.correction else 0)
    assert_matches(run.context, run.evaluate(), oracle.evaluate_like(run.context, system), tolerance)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_against_custom_forces(variant: Variant) -> None:
    assert_matches_custom_forces(start(REFERENCE, variant.sample()), variant)


@pytest.mark.parametrize("variant", SINGLE_SETTINGS, ids=str)
def test_each_setting_alone(host: Target, variant: Variant) -> None:
    assert_matches_custom_forces(start(host, variant.sample()), variant)


@pytest.mark.parametrize("variant", [CHARMM, MARTINI], ids=["CHARMM", "Martini"])
def test_on_device(gpu: Target, variant: Variant) -> None:
    assert_matches_custom_forces(start(gpu, variant.sample()), variant)


def test_table_of_geometric_pairs_under_ljpme() -> None:
    geometric, tabulated = (Variant("LJPME", "Geometric").sample() for _ in range(2))
    force = Fast.cast(tabulated.force)
    own = [
        tuple(x._value for x in force.getParticleParameters(i)[1:]) for i in range(force.getNumParticles())
    ]
    kinds = sorted(set(own))
    force.setMixingRule(Fast.PairTable)
    force.setNumTypes(len(kinds))
    for i, kind in enumerate(own):
        force.setParticleType(i, kinds.index(kind))
    for a, b in product(range(len(kinds)), repeat=2):
        sigma, epsilon = np.sqrt(np.multiply(kinds[a], kinds[b]))
        force.setTypePairParameters(a, b, 4 * epsilon * sigma**12, 4 * epsilon * sigma**6)
    assert_close(
        AcceleratedRun(REFERENCE, tabulated).evaluate(),
        AcceleratedRun(REFERENCE, geometric).evaluate(),
        1e-10,
    )


def test_update_of_types_and_table(mixed: Target) -> None:
    """Molecules that OpenMM has swapped as identical come to differ in nothing but a type."""
    run = start(mixed, CHARMM.sample())
    run.step(1)
    force = Fast.cast(run.force)
    for oxygen in range(300, 600, 15):
        force.setParticleType(oxygen, 2 - force.getParticleType(oxygen))
    force.updateParametersInContext(run.context)
    assert_matches_custom_forces(run, CHARMM)

    force.setTypePairParameters(2, 0, 2e-6, 1e-3, 0.05)
    force.updateParametersInContext(run.context)
    run.context.setPositions(run.positions)  # lets OpenMM reorder again
    run.step(1)
    assert_matches_custom_forces(run, CHARMM)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda force: force.setMixingRule(Fast.Geometric), "mixing rule"),
        (lambda force: force.setLJModifier(Fast.PotentialShift), "modifier"),
        (lambda force: force.setLJCutoffDistance(0.7), "Lennard-Jones cutoff"),
        (lambda force: force.setRelativeDielectric(2), "relative dielectric"),
        (lambda force: force.setNumTypes(2), "number of types"),
    ],
)
def test_update_refuses_settings(host: Target, change: Callable[[Fast], None], message: str) -> None:
    run = AcceleratedRun(host, Variant().sample())
    before = run.evaluate()
    change(Fast.cast(run.force))
    with pytest.raises(mm.OpenMMException, match=f"{message} has changed"):
        run.force.updateParametersInContext(run.context)
    assert_close(run.evaluate(), before, host.tolerance)


def two_particles() -> Fast:
    force = Fast()
    force.addParticle(1, 0.3, 1)
    force.addParticle(-1, 0.3, 1)
    force.setNumTypes(3)
    return force


def test_defaults() -> None:
    force = Fast()
    assert (force.getMixingRule(), force.getLJModifier()) == (Fast.LorentzBerthelot, Fast.NoModifier)
    assert (force.getNumTypes(), force.getRelativeDielectric()) == (0, 1)
    assert force.getLJCutoffDistance() == 0 * unit.nanometer
    assert force.getUseFullReactionField() is False


def test_units() -> None:
    force = two_particles()
    force.setLJCutoffDistance(7 * unit.angstrom)
    assert force.getLJCutoffDistance().value_in_unit(unit.nanometer) == pytest.approx(0.7)
    given = [2 * unit.kilocalorie_per_mole * unit.angstrom**power for power in (12, 6, 4)]
    force.setTypePairParameters(0, 1, *given)
    assert [oracle.plain(c) for c in force.getTypePairParameters(1, 0)] == pytest.approx(
        [8.368e-12, 8.368e-6, 8.368e-4], rel=1e-12, abs=0
    )
    with pytest.raises(TypeError):
        force.setTypePairParameters(0, 1, *reversed(given))


def test_resizing_keeps_pairs_and_copies_are_apart() -> None:
    force = two_particles()
    force.setTypePairParameters(0, 1, 1, 2)
    force.setTypePairParameters(2, 1, 3, 4, 5)
    copy = Fast(force)
    force.setNumTypes(2)
    force.setNumTypes(4)
    assert [c._value for c in force.getTypePairParameters(1, 0)] == [1, 2, 0]
    assert [c._value for c in force.getTypePairParameters(1, 2)] == [0, 0, 0]
    assert [c._value for c in copy.getTypePairParameters(1, 2)] == [3, 4, 5]
    assert force.getParticleType(force.addParticle(0, 1, 0)) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda force: force.setMixingRule(3), "unknown mixing rule 3"),
        (lambda force: force.setLJModifier(5), "unknown Lennard-Jones modifier 5"),
        (lambda force: force.setNumTypes(-1), "from 0 to 2048, not -1"),
        (lambda force: force.setNumTypes(2049), "from 0 to 2048, not 2049"),
        (lambda force: (force.setParticleType(1, 2), force.setNumTypes(2)), "particle 1 has the type 2"),
        (lambda force: force.setParticleType(2, 0), "no particle 2: the force has 2 particles"),
        (lambda force: force.getParticleType(-1), "no particle -1"),
        (lambda force: force.setParticleType(0, 3), "no type 3: the force has 3 types"),
        (lambda force: force.setTypePairParameters(0, 3, 1, 1), "no type 3"),
        (lambda force: force.getTypePairParameters(-1, 0), "no type -1"),
        (lambda force: force.setLJCutoffDistance(-1), "cutoff must be finite and at least 0"),
        (lambda force: force.setLJCutoffDistance(math.nan), "cutoff must be finite"),
        (lambda force: force.setRelativeDielectric(0), "dielectric must be positive"),
        (lambda force: force.setRelativeDielectric(math.inf), "dielectric must be positive and finite"),
    ],
)
def test_bad_values(call: Callable[[Fast], object], message: str) -> None:
    with pytest.raises(mm.OpenMMException, match=message):
        call(two_particles())


@pytest.mark.parametrize(
    ("variant", "change", "message"),
    [
        (Variant("NoCutoff", modifier="PotentialShift"), None, "needs a cutoff"),
        (Variant("LJPME", modifier="CharmmForceSwitch"), None, "LJPME can't be used"),
        (Variant(lj_cutoff=0.9), None, "at most the cutoff"),
        (Variant(modifier="GromacsForceSwitch", lj_cutoff=0.5), None, "switching distance"),
        (Variant(full_reaction_field=True), None, "full reaction field needs"),
        (Variant(), lambda force: force.setMixingRule(Fast.PairTable), "needs a pair table"),
        (Variant(), lambda force: force.setNumTypes(1), "mixing rule does not use one"),
        (CHARMM, lambda force: force.setUseSwitchingFunction(True), "conflicts with the switching function"),
        (CHARMM, lambda force: force.setTypePairParameters(0, 2, 0, math.nan), "C6 of types 0 and 2"),
    ],
)
def test_bad_combinations(
    host: Target, variant: Variant, change: Callable[[Fast], None] | None, message: str
) -> None:
    sample = variant.sample()
    if change:
        change(Fast.cast(sample.force))
    with pytest.raises(mm.OpenMMException, match=message):
        host.context(sample.system)
