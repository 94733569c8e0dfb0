"""Compares a System before and after `accelerate`."""

import numpy as np
import openmm as mm
import oracle
from harness import REFERENCE, Target, assert_close, rms
from systems import Sample

import fastnb
from fastnb import FastNonbondedForce as Fast


def fast_forces(system: mm.System) -> list[Fast]:
    return [Fast.cast(force) for force in system.getForces() if Fast.isinstance(force)]


def custom_forces(system: mm.System) -> list[mm.Force]:
    kinds = (mm.CustomNonbondedForce, mm.CustomBondForce)
    return [force for force in system.getForces() if isinstance(force, kinds)]


def _by_group(sample: Sample, groups: set[int], target: Target) -> list[oracle.Result]:
    context = target.context(sample.system)
    context.setPositions(sample.positions)
    return [oracle.evaluate(context, 1 << group) for group in sorted(groups)]


def _fix_meshes(system: mm.System) -> None:
    """So that the only difference is what was absorbed."""
    for force in system.getForces():
        if isinstance(force, mm.NonbondedForce) and force.getNonbondedMethod() >= force.PME:
            force.setPMEParameters(2.5, 20, 20, 20)


def _correction(sample: Sample, groups: set[int]) -> float:
    """The size of the Custom forces' long-range corrections."""
    size = 0.0
    for force in custom_forces(sample.system):
        if isinstance(force, mm.CustomNonbondedForce) and force.getUseLongRangeCorrection():
            energies = []
            for use in (False, True):
                force.setUseLongRangeCorrection(use)
                energies.append(sum(result.energy for result in _by_group(sample, groups, REFERENCE)))
            size += abs(energies[1] - energies[0])
    return size


def accelerate_and_compare(sample: Sample, target: Target = REFERENCE) -> fastnb.AccelerationReport:
    """Each force group must give what it gave before, and a second call must change nothing."""
    _fix_meshes(sample.system)
    groups = {force.getForceGroup() for force in sample.system.getForces()}
    # OpenMM integrates a Custom force's correction only to this accuracy.
    slack = 2e-5 * _correction(sample, groups)
    expected = _by_group(sample, groups, REFERENCE)

    report = fastnb.accelerate(sample.system)
    assert {force.getForceGroup() for force in sample.system.getForces()} <= groups
    for after, before in zip(_by_group(sample, groups, target), expected, strict=True):
        if target != REFERENCE:
            assert_close(after, before, target.tolerance)
            continue
        scale = max(rms(before.forces), 1)
        assert np.abs(after.forces - before.forces).max() <= 1e-7 * scale
        assert abs(after.energy - before.energy) <= slack + 1e-8 * max(abs(before.energy), scale)

    serialized = mm.XmlSerializer.serialize(sample.system)
    again = fastnb.accelerate(sample.system)
    assert not again.converted
    assert not again.absorbed
    assert mm.XmlSerializer.serialize(sample.system) == serialized
    return report


def assert_all_absorbed(sample: Sample, target: Target = REFERENCE) -> Fast:
    """Returns a copy of the one nonbonded force that remains."""
    count = len(custom_forces(sample.system))
    report = accelerate_and_compare(sample, target)
    assert not custom_forces(sample.system), str(report)
    assert len(report.absorbed) == count > 0
    (force,) = fast_forces(sample.system)
    return Fast(force)


def assert_left(sample: Sample, index: int, reason: str) -> None:
    """The force at `index` must stay as it is, and the report must say why."""
    before = mm.XmlSerializer.serialize(sample.system.getForce(index))
    report = accelerate_and_compare(sample)
    outcomes = [outcome for outcome in report.left if outcome.index == index]
    assert len(outcomes) == 1, str(report)
    assert reason in outcomes[0].reason
    assert mm.XmlSerializer.serialize(sample.system.getForce(outcomes[0].new_index)) == before
