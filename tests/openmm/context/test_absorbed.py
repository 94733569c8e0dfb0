"""Custom forces that enable() absorbs into a NonbondedForce's kernel, against stock."""

from collections.abc import Callable

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import Target, assert_close, skip_before_openmm_8_6
from openmm import NonbondedForce
from systems import CUTOFF, Sample, mixture, with_offsets

import fastnb

TYPES = 5  # the last is unused
GROUP = 3


def table(scale: float, power: int) -> list[float]:
    """No mixing rule gives it."""
    sigma = np.array([0.31, 0.29, 0.3, 0.04, 0.25])
    epsilon = np.array([0.6, 0.3, 0.9, 0.05, 0.4])
    values = np.outer(epsilon, epsilon) ** 0.5 * (np.add.outer(sigma, sigma) / 2) ** power
    values[0, 1] = values[1, 0] = 1.3 * values[0, 1]
    return (4 * scale * values).ravel().tolist()


def add_custom(sample: Sample, energy: str) -> mm.CustomNonbondedForce:
    force, custom = sample.force, mm.CustomNonbondedForce(energy)
    custom.setNonbondedMethod(custom.CutoffPeriodic)
    custom.setCutoffDistance(CUTOFF)
    custom.setUseSwitchingFunction(True)
    custom.setSwitchingDistance(0.6)
    custom.setUseLongRangeCorrection(True)
    custom.setForceGroup(GROUP)
    custom.addPerParticleParameter("type")
    for name, power in (("a", 12), ("b", 6)):
        custom.addTabulatedFunction(name, mm.Discrete2DFunction(TYPES, TYPES, table(1, power)))
    for index in range(force.getNumParticles()):
        custom.addParticle([3 if index % 3 else index // 3 % 3])
    for index in range(force.getNumExceptions()):
        custom.addExclusion(*force.getExceptionParameters(index)[:2])
    sample.system.addForce(custom)
    return custom


def tabulated(energy: str = "a(type1, type2)/r^12 - b(type1, type2)/r^6") -> Sample:
    """As CHARMM has it, with an offset of a charge."""
    sample = mixture(NonbondedForce.CutoffPeriodic)
    force = sample.force
    force.setForceGroup(GROUP)
    for index in range(force.getNumParticles()):
        force.setParticleParameters(index, force.getParticleParameters(index)[0], 0.3, 0)
    force.addGlobalParameter("shift", 0.5)
    force.addParticleParameterOffset("shift", 3, 0.4, 0, 0)
    add_custom(sample, energy)
    return sample


class Twins:
    """A System under enable(), and a copy of it on stock's Reference platform."""

    def __init__(self, target: Target, sample: Sample) -> None:
        self.target = target
        self.systems = [sample.system, mm.XmlSerializer.clone(sample.system)]
        self.forces = [system.getForces() for system in self.systems]
        self.stock = Target("Reference").context(self.systems[1])
        fastnb.enable(always=True)
        self.context = target.context(sample.system)
        fastnb.disable()
        self.context.setPositions(sample.positions)

    def edit(self, index: int, change: Callable[[mm.Force], object]) -> None:
        for forces in self.forces:
            change(forces[index])

    def update(self, index: int, change: Callable[[mm.Force], object] = lambda force: None) -> None:
        if index > 0:
            skip_before_openmm_8_6("stock frees this force's tables twice after an update")
        self.edit(index, change)
        for forces, context in zip(self.forces, (self.context, self.stock), strict=True):
            forces[index].updateParametersInContext(context)

    def check(self, *absorbed: bool, groups: int = -1) -> None:
        """Takes for each Custom force whether it is absorbed; if not, it must be on the general route."""
        self.stock.setPositions(oracle.positions_of(self.context))
        actual, expected = oracle.evaluate(self.context, groups), oracle.evaluate(self.stock, groups)
        assert_close(actual, expected, self.target.tolerance)
        explanation = fastnb.explain(self.context)
        assert {force.engine for force in explanation.forces} == {"fastnb"}
        assert tuple("is absorbed" in force.reason for force in explanation.forces[1:]) == absorbed
        assert not explanation.builds_host_list

    @property
    def evaluations(self) -> int:
        """A new kernel counts from zero."""
        return fastnb.describe(self.context)[0].evaluations


def set_charge(force: NonbondedForce) -> None:
    force.setParticleParameters(9, -1.5, 0.3, 0)


def scale_tables(custom: mm.CustomNonbondedForce, scale: float = 1.5) -> None:
    for index, power in enumerate((12, 6)):
        custom.getTabulatedFunction(index).setFunctionParameters(TYPES, TYPES, table(scale, power))


def offset_epsilon(force: NonbondedForce) -> None:
    force.setParticleParameters(0, -0.8, 0.3, 0.5)
    force.setParticleParameterOffset(0, "shift", 3, 0.4, 0, 2)


def test_system_and_groups_stay(gpu: Target) -> None:
    sample = tabulated()
    before = mm.XmlSerializer.serialize(sample.system)
    twins = Twins(gpu, sample)
    twins.context.getIntegrator().step(5)
    for groups in (-1, 1 << GROUP, 1):
        twins.check(True, groups=groups)
    assert mm.XmlSerializer.serialize(sample.system) == before
    assert [record.index for record in fastnb.describe(twins.context)] == [0]


def test_force_in_another_group_is_not_absorbed(gpu: Target) -> None:
    sample = tabulated()
    sample.system.getForce(1).setForceGroup(0)
    twins = Twins(gpu, sample)
    for groups in (-1, 1 << GROUP, 1):
        twins.check(False, groups=groups)


def test_each_update_applies_its_own_force_alone(gpu: Target) -> None:
    twins = Twins(gpu, tabulated())
    twins.check(True)
    twins.edit(1, scale_tables)
    twins.update(0, set_charge)
    twins.check(True)
    twins.edit(0, lambda force: force.setExceptionParameters(2, 1, 2, 0.5, 0.12, 1))
    twins.update(1, lambda custom: custom.setParticleParameters(0, [2]))
    twins.check(True)
    twins.update(0)
    twins.check(True)
    assert twins.evaluations == 4


def test_update_takes_no_settings(gpu: Target) -> None:
    twins = Twins(gpu, tabulated())
    force, custom = twins.forces[0]
    force.setCutoffDistance(0.5)
    custom.setEnergyFunction("0")
    twins.update(1, lambda custom: custom.setParticleParameters(0, [TYPES - 1]))
    twins.check(True)
    twins.update(0, offset_epsilon)
    twins.check(False)


@pytest.mark.parametrize("removed", [0, 1])
def test_update_after_the_other_force_is_gone(gpu: Target, removed: int) -> None:
    twins = Twins(gpu, tabulated())
    twins.systems[0].removeForce(removed)
    twins.update(1 - removed, offset_epsilon if removed else scale_tables)
    twins.check(not removed)


def test_new_type_makes_a_new_kernel(gpu: Target) -> None:
    """That one must still take an exception that was zero only when it was made."""
    twins = Twins(gpu, tabulated())
    twins.update(0, lambda force: force.setExceptionParameters(2, 1, 2, 0, 0.12, 0))
    twins.check(True)
    twins.update(1, lambda custom: custom.setParticleParameters(0, [TYPES - 1]))
    twins.check(True)
    assert twins.evaluations == 1
    twins.forces[0][0].setExceptionParameters(2, 1, 2, 0.5, 0.12, 1)
    twins.forces[0][0].updateParametersInContext(twins.context)
    twins.stock = Target("Reference").context(twins.systems[0])
    twins.check(True)


def test_lennard_jones_terms_with_another_end_move_the_force(gpu: Target) -> None:
    twins = Twins(gpu, tabulated())
    twins.edit(1, scale_tables)
    twins.update(0, lambda force: [force.setParticleParameters(i, -0.8, 0.3, 2) for i in range(0, 90, 3)])
    twins.check(False)
    twins.update(1)
    twins.update(0, set_charge)
    twins.context.getIntegrator().step(5)
    twins.check(False)


def test_update_to_another_form_moves_that_force_alone(gpu: Target) -> None:
    sample = tabulated()
    add_custom(sample, "a(type1, type2)/r^12 + step(min(type1, type2) - 3.5)*100*exp(-9*r)")
    twins = Twins(gpu, sample)
    twins.check(True, True)
    twins.update(2, lambda custom: [custom.setParticleParameters(i, [TYPES - 1]) for i in range(0, 90, 3)])
    twins.check(True, False)


def test_frequent_updates_move_the_force(gpu: Target) -> None:
    twins = Twins(gpu, tabulated())
    for _ in range(20):
        twins.update(0, set_charge)
        twins.update(1, lambda custom: custom.setParticleParameters(0, [0]))
    twins.check(True)
    for step in range(10):
        twins.update(1, lambda custom, step=step: scale_tables(custom, 1.1 + step / 10))
    twins.check(False)


@pytest.mark.parametrize(
    ("index", "spoil", "words"),
    [
        (0, lambda force: force.setExceptionParameters(0, 0, 1, 1, 1, 0), "non-excluded exceptions"),
        (0, lambda force: force.addParticle(0, 1, 0), "number of particles"),
        (1, lambda custom: custom.addParticle([0]), "number of particles"),
        (1, lambda custom: custom.setParticleParameters(6, [0, 0]), "parameters of particle 6"),
    ],
)
def test_refused_update_changes_nothing(
    gpu: Target, index: int, spoil: Callable[[mm.Force], object], words: str
) -> None:
    twins = Twins(gpu, tabulated())
    force = twins.forces[0][index]
    (set_charge, scale_tables)[index](force)
    spoil(force)
    with pytest.raises(mm.OpenMMException, match=words):
        force.updateParametersInContext(twins.context)
    twins.update(1 - index, (scale_tables, set_charge)[index])
    twins.check(True)


@pytest.mark.parametrize("values", [(np.nan, 0.3, 0), (1, 0.3, -1)])
def test_update_without_an_energy_gives_nan_until_the_next(gpu: Target, values: tuple[float, ...]) -> None:
    twins = Twins(gpu, tabulated())
    twins.update(0, lambda force: force.setParticleParameters(6, *values))
    assert np.isnan(oracle.evaluate(twins.context).energy)
    twins.update(0, lambda force: force.setParticleParameters(6, 1, 0.3, 0))
    twins.check(values[2] == 0)


def test_update_that_turns_the_correction_on(gpu: Target) -> None:
    """Stock reads this one setting again."""
    sample = mixture(NonbondedForce.CutoffPeriodic)
    sample.force.setForceGroup(GROUP)
    custom = add_custom(sample, "-b(type1, type2)/r^4")
    custom.setUseSwitchingFunction(False)
    custom.setUseLongRangeCorrection(False)
    twins = Twins(gpu, sample)
    twins.check(True)
    twins.update(0, lambda force: force.setUseDispersionCorrection(True))
    twins.check(False)


def test_update_may_move_an_offset(gpu: Target) -> None:
    """Stock's GPU platforms allow that, though its Reference platform does not."""
    twins = Twins(gpu, with_offsets(mixture(NonbondedForce.CutoffPeriodic)))
    for context in (twins.context, twins.stock):
        context.setParameter("a", 0.75)
    twins.edit(0, lambda force: force.setParticleParameterOffset(0, "b", 6, 1, 0.01, 0.2))
    twins.forces[0][0].updateParametersInContext(twins.context)
    twins.stock.reinitialize(preserveState=True)
    twins.check()
