"""Bad input gives an exception that names the cause, and loses nothing."""

import math
from collections.abc import Callable

import openmm as mm
import pytest
from harness import AcceleratedRun, Target, assert_close
from openmm import NonbondedForce
from systems import CUBE, EDGE, TRICLINIC, mixture, water, with_offsets

import fastnb
from fastnb import FastNonbondedForce as Fast

Edit = Callable[[NonbondedForce], object]

BAD_FORCES: dict[str, tuple[Edit, str]] = {
    "particle count": (lambda f: f.addParticle(0, 1, 0), "exactly as many particles"),
    "exception index": (lambda f: f.addException(0, 648, 0, 1, 0), "Illegal particle index.*648"),
    "negative exception index": (lambda f: f.addException(-1, 5, 0, 1, 0), "Illegal particle index.*-1"),
    "exception with itself": (lambda f: f.addException(7, 7, 0, 1, 0), "particle 7 with itself"),
    "repeated exception": (lambda f: f.setExceptionParameters(1, 1, 0, 0, 1, 0), "Multiple exceptions"),
    "negative sigma": (lambda f: f.setParticleParameters(4, 0, -1, 0), "sigma.*negative"),
    "negative epsilon": (lambda f: f.setParticleParameters(4, 0, 1, -1), "epsilon.*negative"),
    "negative exception epsilon": (lambda f: f.addException(0, 9, 0, 1, -1), "epsilon.*negative"),
    "NaN charge": (
        lambda f: f.setParticleParameters(4, math.nan, 1, 0),
        "charge of particle 4 is not finite",
    ),
    "infinite sigma": (
        lambda f: f.setParticleParameters(4, 0, math.inf, 0),
        "sigma of particle 4 is not finite",
    ),
    "NaN exception": (lambda f: f.addException(0, 9, 0, 1, math.nan), "exception 648 is not finite"),
    "NaN global": (lambda f: f.addGlobalParameter("a", math.nan), "global parameter 0 is not finite"),
    "cutoff over half the box": (lambda f: f.setCutoffDistance(0.51 * EDGE), "half the periodic box"),
    "zero cutoff": (lambda f: f.setCutoffDistance(0), "cutoff distance must be positive"),
    "NaN cutoff": (lambda f: f.setCutoffDistance(math.nan), "cutoff distance must be positive"),
    "switch": (lambda f: f.setUseSwitchingFunction(True), "Switching distance"),
    "tolerance": (lambda f: f.setEwaldErrorTolerance(0), "Ewald error tolerance"),
    "empty mesh": (lambda f: f.setPMEParameters(3, 20, 0, 20), "mesh needs at least"),
    "mesh past the limit": (lambda f: f.setPMEParameters(3, 2000, 2000, 2000), "over the limit of"),
}

BAD_UPDATES: dict[str, tuple[Edit, str]] = {
    "particle count": (lambda f: f.addParticle(0, 1, 0), "number of particles has changed"),
    "exception count": (lambda f: f.addException(0, 600, 0, 1, 0), "number of exceptions has changed"),
    "exclusion": (
        lambda f: f.setExceptionParameters(0, 0, 1, 0.1, 1, 0),
        "non-excluded exceptions has changed",
    ),
    "exception's particles": (
        lambda f: f.setExceptionParameters(2, 1, 9, 1, 1, 0),
        "exception 2 have changed",
    ),
    "NaN charge": (lambda f: f.setParticleParameters(4, math.nan, 1, 0), "particle 4 is not finite"),
    "negative epsilon": (lambda f: f.setParticleParameters(4, 0, 1, -1), "epsilon of particle 4 is negative"),
    "renamed global": (lambda f: f.setGlobalParameterName(0, "c"), "global parameter 'c'"),
}


@pytest.mark.parametrize("case", BAD_FORCES)
def test_bad_force(host: Target, case: str) -> None:
    edit, message = BAD_FORCES[case]
    sample = water()
    fastnb.accelerate(sample.system)
    edit(sample.force)
    with pytest.raises(mm.OpenMMException, match=message):
        host.context(sample.system)


def test_bad_force_on_a_gpu(gpu: Target) -> None:
    edit, message = BAD_FORCES["NaN charge"]
    sample = water()
    edit(sample.force)
    with pytest.raises(mm.OpenMMException, match=message):
        AcceleratedRun(gpu, sample)


def test_bad_update_changes_nothing(target: Target) -> None:
    sample = with_offsets(mixture())
    for edit, message in BAD_UPDATES.values() if not target.is_gpu else [BAD_UPDATES["exclusion"]]:
        run = AcceleratedRun(target, sample)
        before = run.evaluate()
        run.force.setParticleParameters(0, 1, 0.2, 1)
        edit(run.force)
        with pytest.raises(mm.OpenMMException, match=message):
            run.force.updateParametersInContext(run.context)
        assert_close(run.evaluate(), before, target.tolerance)


def test_bad_value_of_a_global_parameter(mixed: Target) -> None:
    run = AcceleratedRun(mixed, with_offsets(mixture()))
    for value, message in ((math.nan, "not finite"), (-100, "epsilon.*negative")):
        run.context.setParameter("a", value)
        with pytest.raises(mm.OpenMMException, match=message):
            run.evaluate()
    run.context.setParameter("a", 0.5)
    run.assert_matches_stock()


def test_box_under_twice_the_cutoff(mixed: Target) -> None:
    sample = water()
    run = AcceleratedRun(mixed, sample)
    run.context.setPeriodicBoxVectors(*(1.5 * CUBE).tolist())
    with pytest.raises(mm.OpenMMException, match="less than twice the nonbonded cutoff"):
        run.evaluate()
    run.context.setPeriodicBoxVectors(*(EDGE * CUBE).tolist())
    run.assert_matches_stock()


def test_ewald_in_a_triclinic_box(host: Target) -> None:
    with pytest.raises(mm.OpenMMException, match="non-rectangular"):
        AcceleratedRun(host, water(NonbondedForce.Ewald, TRICLINIC))


def test_prolate_with_explicit_parameters(host: Target) -> None:
    sample = water()
    sample.force.setPMEParameters(3, 20, 20, 20)
    with pytest.raises(mm.OpenMMException, match=r"Prolate.*explicit PME parameters"):
        AcceleratedRun(host, sample, mesh=Fast.Prolate)


def test_mesh_query_without_a_mesh(host: Target) -> None:
    run = AcceleratedRun(host, water(NonbondedForce.CutoffPeriodic))
    for query in (run.force.getPMEParametersInContext, run.force.getLJPMEParametersInContext):
        with pytest.raises(mm.OpenMMException, match=r"not using .*PME"):
            query(run.context)


def test_unknown_mesh_method() -> None:
    force = Fast()
    force.setMeshMethod(Fast.Prolate)
    with pytest.raises(mm.OpenMMException, match="unknown mesh method 3"):
        force.setMeshMethod(3)
    with pytest.raises(OverflowError):
        force.setMeshMethod(2**32 + 1)
    assert force.getMeshMethod() == Fast.Prolate


@pytest.mark.parametrize(
    "function", [fastnb.accelerate, fastnb.describe, fastnb.time_stages, Fast, Fast.cast]
)
def test_object_of_the_wrong_type(function: Callable[[object], object]) -> None:
    with pytest.raises(TypeError, match="HarmonicBondForce"):
        function(mm.HarmonicBondForce())
