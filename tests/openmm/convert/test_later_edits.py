"""Each setter of NonbondedForce, on each absorbed form, acts as on stock or raises and names the remedy."""

import copy
import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import openmm as mm
import oracle
import pytest
from absorbed_forms import FORMS
from harness import REFERENCE, Target, rms
from openmm import NonbondedForce
from systems import Sample

import fastnb
from fastnb import FastNonbondedForce as Fast

REMEDY = "before accelerate, or call enable"

ALL = set(FORMS)
BONDS = {"bonds", "summed-bonds", "soft"}
PAIRS = ALL - {"bonds", "summed-bonds", "field", "own-group"}
MOVED = {"mixed", "geometric", "switch", "force-switch", "short"}  # pairs, in place of epsilons of zero
CORRECTED = {"switch", "soft"}
TAKERS = ALL - {"own-group"}


class Script:
    """Edits with the values that the script itself had set, as the stock System has them."""

    def __init__(self, system: mm.System, own: NonbondedForce) -> None:
        self.system, self.force, self.own = system, system.getForce(0), own
        rows = map(own.getExceptionParameters, range(own.getNumExceptions()))
        self.one_four = next(i for i, row in enumerate(rows) if abs(row[0] - row[1]) == 3)

    def particle(self, index, charge=0.0, sigma=0.0, epsilon=0.0):
        own = map(oracle.plain, self.own.getParticleParameters(index))
        self.force.setParticleParameters(index, *np.add(list(own), [charge, sigma, epsilon]))

    def exception(self, index, charges=0.0, sigma=0.0, epsilon=0.0):
        first, second, *own = self.own.getExceptionParameters(index)
        values = np.add(list(map(oracle.plain, own)), [charges, sigma, epsilon])
        self.force.setExceptionParameters(index, first, second, *values)

    def read_and_charge(self):
        charge, sigma, epsilon = self.force.getParticleParameters(15)
        self.force.setParticleParameters(15, charge / 2, sigma.in_units_of(mm.unit.angstrom), epsilon)

    def read_and_charge_exception(self):
        first, second, _, sigma, epsilon = self.force.getExceptionParameters(self.one_four)
        self.force.setExceptionParameters(self.one_four, first, second, 0.1, sigma, epsilon)

    def replace_exception(self):
        self.force.addException(*self.own.getExceptionParameters(self.one_four)[:2], 0.1, 0.2, 0.7, True)

    def offset(self, add, target, *scales):
        self.force.addGlobalParameter("later", 0.5)
        add("later", target, *scales)

    def flip(self, setting):
        getattr(self.force, f"set{setting}")(not getattr(self.force, f"get{setting}")())

    def switch(self):
        self.flip("UseSwitchingFunction")
        self.force.setSwitchingDistance(0.6)


class Edit(NamedTuple):
    make: Callable[[Script], object]
    refused: set[str]
    is_carried: bool = False  # by updateParametersInContext


EDITS = {
    "charge, read back": Edit(Script.read_and_charge, {"field"}, True),
    "charge, own epsilon": Edit(lambda s: s.particle(15, charge=0.2), MOVED | {"summed", "field"}, True),
    "sigma": Edit(lambda s: s.particle(15, sigma=0.05), PAIRS - {"table"}, True),
    "epsilon": Edit(lambda s: [s.particle(i, 0, -0.02, 0.01) for i in (15, 18)], PAIRS, True),
    "charge product, read back": Edit(Script.read_and_charge_exception, set(), True),
    "charge product, own epsilon": Edit(lambda s: s.exception(s.one_four, 0.1), BONDS, True),
    "exception's epsilon": Edit(lambda s: s.exception(s.one_four, 0, -0.1, 0.37), BONDS, True),
    "replaced exception": Edit(Script.replace_exception, BONDS),
    "exception's particles": Edit(
        lambda s: s.force.setExceptionParameters(0, 0, 20, 0, 1, 0), PAIRS | {"field"}
    ),
    "new exception": Edit(lambda s: s.force.addException(0, 20, 0, 1, 0), PAIRS | {"field"}),
    "exceptions from bonds": Edit(
        lambda s: s.force.createExceptionsFromBonds([(0, 20)], 1, 1), PAIRS | {"field"}
    ),
    "charge offset": Edit(lambda s: s.offset(s.force.addParticleParameterOffset, 15, 0.2, 0, 0), {"field"}),
    "epsilon offset": Edit(lambda s: s.offset(s.force.addParticleParameterOffset, 15, 0, 0, 0.2), PAIRS),
    "product offset": Edit(
        lambda s: s.offset(s.force.addExceptionParameterOffset, s.one_four, 0.2, 0, 0), set()
    ),
    "exception offset": Edit(
        lambda s: s.offset(s.force.addExceptionParameterOffset, s.one_four, 0, 0.01, 0), BONDS
    ),
    "Ewald": Edit(lambda s: s.force.setNonbondedMethod(NonbondedForce.Ewald), {"field"}),
    "CutoffPeriodic": Edit(lambda s: s.force.setNonbondedMethod(NonbondedForce.CutoffPeriodic), set()),
    "LJPME": Edit(lambda s: s.force.setNonbondedMethod(NonbondedForce.LJPME), PAIRS | {"field"}),
    "NoCutoff": Edit(lambda s: s.force.setNonbondedMethod(NonbondedForce.NoCutoff), PAIRS | {"field"}),
    "cutoff": Edit(lambda s: s.force.setCutoffDistance(0.95), PAIRS - {"short"} | {"field"}),
    "switch": Edit(Script.switch, PAIRS),
    "switching distance": Edit(lambda s: s.force.setSwitchingDistance(0.6), {"switch", "force-switch"}),
    "correction on": Edit(lambda s: s.force.setUseDispersionCorrection(True), PAIRS - CORRECTED, True),
    "correction off": Edit(lambda s: s.force.setUseDispersionCorrection(False), CORRECTED),
    "dielectric": Edit(lambda s: s.force.setReactionFieldDielectric(3), {"field"}),
    "tolerance": Edit(lambda s: s.force.setEwaldErrorTolerance(1e-3), set()),
    "meshes": Edit(
        lambda s: (s.force.setPMEParameters(2, 10, 10, 10), s.force.setLJPMEParameters(2, 8, 8, 8)), set()
    ),
    "periodic exceptions": Edit(
        lambda s: s.flip("ExceptionsUsePeriodicBoundaryConditions"), BONDS | {"field"}
    ),
    "direct space": Edit(lambda s: s.flip("IncludeDirectSpace"), TAKERS),
    "reciprocal group": Edit(lambda s: s.force.setReciprocalSpaceForceGroup(1), set()),
    "group": Edit(lambda s: s.force.setForceGroup(1), TAKERS - {"soft"}),
    "name": Edit(lambda s: s.force.setName("renamed"), set()),
}


@functools.cache
def stock_and_accelerated(form: str) -> tuple[Sample, mm.System]:
    sample = FORMS[form]()
    system = copy.deepcopy(sample.system)
    report = fastnb.accelerate(system)
    assert report.absorbed
    assert not report.left, str(report)
    return sample, system


def started(system: mm.System, sample: Sample, target: Target = REFERENCE) -> mm.Context:
    context = target.context(system)
    context.setPositions(sample.positions)
    return context


def by_group(context: mm.Context) -> list[oracle.Result]:
    return [oracle.evaluate(context, 1 << group) for group in range(3)]


def assert_same(actual: list[oracle.Result], expected: list[oracle.Result]) -> None:
    for found, wanted in zip(actual, expected, strict=True):
        assert np.abs(found.forces - wanted.forces).max() <= 1e-7 * max(rms(wanted.forces), 1)
        # OpenMM integrates a Custom force's correction, of a few kJ/mol, to 1e-5.
        assert found.energy == pytest.approx(wanted.energy, abs=2e-4, rel=1e-8)


def in_new_context(system: mm.System, sample: Sample, edit: Edit) -> list[oracle.Result]:
    edit.make(Script(system, sample.force))
    return by_group(started(system, sample))


def in_a_copy(system: mm.System, sample: Sample, edit: Edit) -> list[oracle.Result]:
    edit.make(Script(system, sample.force))
    return by_group(started(copy.deepcopy(system), sample))


def by_an_update(system: mm.System, sample: Sample, edit: Edit) -> list[oracle.Result]:
    context = started(system, sample)
    edit.make(Script(system, sample.force))
    system.getForce(0).updateParametersInContext(context)
    return by_group(context)


# The script's own sigma is the absorbed one there, so its epsilon of zero is taken at its word.
AT_ITS_WORD = ("soft", "charge product, own epsilon")


@pytest.mark.parametrize(
    ("form", "name"), [case for case in itertools.product(FORMS, EDITS) if case != AT_ITS_WORD]
)
def test_setter(form: str, name: str) -> None:
    (sample, accelerated), edit = stock_and_accelerated(form), EDITS[name]
    uses = [in_new_context, *([by_an_update] if edit.is_carried else [])]
    if form not in edit.refused:
        for use in uses:
            assert_same(
                *(use(copy.deepcopy(system), sample, edit) for system in (accelerated, sample.system))
            )
        return
    for use in [*uses, in_a_copy]:
        with pytest.raises(mm.OpenMMException, match=REMEDY):
            use(copy.deepcopy(accelerated), sample, edit)


@pytest.mark.parametrize(
    ("form", "name"), [("mixed", "charge, own epsilon"), ("12-6-4", "sigma"), ("mixed", "correction on")]
)
def test_refused_update_changes_nothing(target: Target, form: str, name: str) -> None:
    sample, own = FORMS[form](), FORMS[form]()
    fastnb.accelerate(sample.system)
    context = started(sample.system, sample, target)
    before = oracle.evaluate(context).energy
    EDITS[name].make(Script(sample.system, own.force))
    with pytest.raises(mm.OpenMMException, match=REMEDY):
        sample.force.updateParametersInContext(context)
    assert oracle.evaluate(context).energy == pytest.approx(before, rel=target.tolerance)
    with pytest.raises(mm.OpenMMException, match=REMEDY):
        fastnb.accelerate(sample.system)


@pytest.mark.parametrize(("sigma_scale", "epsilon_scale"), [(1, 0), (1, 0.5), (1.1, 1)])
def test_values_that_were_read_are_taken_at_their_word(sigma_scale: float, epsilon_scale: float) -> None:
    sample, accelerated = stock_and_accelerated("mixed")
    system = copy.deepcopy(accelerated)
    force, context = system.getForce(0), started(system, sample)
    before = oracle.evaluate(context).energy
    charge, sigma, epsilon = force.getParticleParameters(15)
    force.setParticleParameters(15, charge, sigma * sigma_scale, epsilon * epsilon_scale)
    force.updateParametersInContext(context)
    assert_same([oracle.evaluate(context)], [oracle.stock(context)])
    assert abs(oracle.evaluate(context).energy - before) > 0.01

    system = copy.deepcopy(system)
    system.getForce(0).setParticleParameters(15, charge, sigma, epsilon)
    assert oracle.evaluate(started(system, sample)).energy == pytest.approx(before)


def test_a_script_can_take_over_the_absorbed_terms() -> None:
    sample, accelerated = stock_and_accelerated("mixed")
    system = copy.deepcopy(accelerated)
    force = Fast.cast(system.getForce(0))
    force.setMixingRule(force.getMixingRule())
    force.setParticleParameters(15, 0.3, 0.2, 0.9)
    force.setCutoffDistance(0.95)
    context = started(system, sample)
    assert_same([oracle.evaluate(context)], [oracle.stock(context)])
    assert "<Absorbed" not in mm.XmlSerializer.serialize(force)


def test_a_new_group_acts_as_on_stock_where_it_is_not_told_apart() -> None:
    sample, accelerated = stock_and_accelerated("table")
    system = copy.deepcopy(accelerated)
    system.getForce(0).setForceGroup(1)
    assert_same([oracle.evaluate(started(system, sample))], [oracle.evaluate(started(sample.system, sample))])


def test_a_new_particle_gets_no_type_by_default() -> None:
    system = copy.deepcopy(stock_and_accelerated("table")[1])
    system.addParticle(1)
    system.getForce(0).addParticle(0, 0.3, 0)
    with pytest.raises(mm.OpenMMException, match="number of particles was changed after accelerate"):
        REFERENCE.context(system)


def test_a_new_force_is_not_taken_for_the_scripts_own() -> None:
    sample, accelerated = stock_and_accelerated("own-group")
    system = copy.deepcopy(accelerated)
    system.getForce(1).setParticleParameters(0, 0.3, 1, 0)
    with pytest.raises(mm.OpenMMException, match="charge of particle 0 was changed after accelerate"):
        started(system, sample)
