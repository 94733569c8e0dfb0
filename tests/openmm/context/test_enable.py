"""Which engine a stock force gets under enable(), and what describe says about it."""

import os
import subprocess
import sys
from collections.abc import Callable

import openmm as mm
import oracle
import pytest
from harness import Run, Target, assert_close
from openmm import NonbondedForce
from systems import METHODS, water
from test_other_forces import custom_nonbonded

import fastnb
from fastnb import FastNonbondedForce as Fast


def engine_and_reason(context: mm.Context) -> tuple[str, str]:
    (record,) = fastnb.describe(context)
    return record.engine, record.reason


def test_enable_and_disable(gpu: Target) -> None:
    sample = water(side=9)
    fastnb.enable()
    context = gpu.context(sample.system)
    fastnb.disable()
    context.setPositions(sample.positions)
    assert_close(oracle.evaluate(context), oracle.converged(context), 3e-3)
    assert engine_and_reason(context) == ("fastnb", "fastnb is enabled")
    assert not Fast.isinstance(sample.force)

    sample.force.setParticleParameters(450, -0.2, 0.3, 1.5)
    sample.force.updateParametersInContext(context)
    assert_close(oracle.evaluate(context), oracle.converged(context), 3e-3)


@pytest.mark.parametrize(("method", "words"), [("PME", "below 1500 particles"), ("Ewald", "Ewald")])
def test_slower_case_is_left_to_stock(gpu: Target, method: str, words: str) -> None:
    fastnb.enable(whole_step=method == "Ewald")
    engine, reason = engine_and_reason(gpu.context(water(METHODS[method]).system))
    assert engine == "openmm"
    assert words in reason


def test_user_of_the_host_list_keeps_stock(gpu: Target, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FASTNB_ABSORB", "0")
    sample = water(NonbondedForce.CutoffPeriodic, side=9)
    sample.system.addForce(custom_nonbonded(sample.force))
    fastnb.enable()
    assert engine_and_reason(gpu.context(sample.system)) == (
        "openmm",
        "CustomNonbondedForce needs OpenMM's neighbour list anyway",
    )


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda force: force.setReactionFieldDielectric(-2), "dielectric must be at least 0"),
        (lambda force: force.addException(5, 5, 0, 1, 0), "pairs particle 5 with itself"),
    ],
    ids=["dielectric", "exception"],
)
def test_force_that_the_model_refuses_is_left_to_stock(
    mixed: Target, spoil: Callable[[NonbondedForce], object], words: str
) -> None:
    sample = water(NonbondedForce.CutoffPeriodic)
    spoil(sample.force)
    stock = mixed.context(sample.system)
    fastnb.enable(always=True)
    context = mixed.context(sample.system)
    for each in (stock, context):
        each.setPositions(sample.positions)
    assert_close(oracle.evaluate(context), oracle.evaluate(stock), 1e-6)
    engine, reason = engine_and_reason(context)
    assert engine == "openmm"
    assert words in reason


def test_unknown_value_of_the_absorb_variable(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FASTNB_ABSORB", "no")
    fastnb.enable()
    with pytest.raises(mm.OpenMMException, match="must be 0 or 1"):
        Target("Reference").context(water().system)


def test_always(mixed: Target) -> None:
    sample = water()
    fastnb.enable(always=True)
    context = mixed.context(sample.system)
    fastnb.disable()
    context.setPositions(sample.positions)
    assert_close(oracle.evaluate(context), oracle.converged(context), 3e-3)
    assert engine_and_reason(context) == ("fastnb", "fastnb is always enabled")


def test_host_platform_is_left_to_stock(host: Target) -> None:
    system = water(side=9).system
    assert engine_and_reason(host.context(system)) == (
        "openmm",
        "it is a stock NonbondedForce, and fastnb is not enabled",
    )
    fastnb.enable()
    assert engine_and_reason(host.context(system)) == (
        "openmm",
        f"fastnb is no faster on the {host.platform} platform",
    )


SCRIPT = """
import fastnb, openmm as mm
system, force = mm.System(), mm.NonbondedForce()
system.addParticle(1), force.addParticle(0, 1, 0), system.addForce(force)
for change in (None, fastnb.disable):
    change and change()
    context = mm.Context(system, mm.VerletIntegrator(1), mm.Platform.getPlatform("Reference"))
    print(fastnb.describe(context)[0].reason)
"""


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("0", "not enabled"),
        ("1", "no faster on"),
        ("always", "always enabled"),
        ("yes", "must be 0, 1 or always"),
    ],
)
def test_environment_variable(value: str, words: str) -> None:
    environment = os.environ | {"FASTNB_ENABLE": value}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True, check=False
    )
    if value == "yes":
        assert words in done.stderr
    else:
        from_variable, after_disable = done.stdout.splitlines()
        assert words in from_variable
        assert "not enabled" in after_disable


def test_description(mixed: Target) -> None:
    sample = water(NonbondedForce.LJPME)
    sample.force.setName("water")
    run = Run(mixed, sample, mesh=fastnb.FastNonbondedForce.BSpline)
    run.step(3)
    record = run.description
    assert (record.index, record.name, record.evaluations) == (0, "water", 3)
    assert record.mesh == fastnb.Mesh("BSpline", 5, (20, 20, 20))
    assert record.dispersion_mesh == fastnb.Mesh("BSpline", 5, (10, 10, 10))
    assert "mesh: BSpline, order 5, 20 x 20 x 20" in str(record)
    assert not record.stage_times
    assert (record.pair_list is not None) == mixed.is_gpu
    if record.pair_list:
        assert 1 <= record.pair_list.builds <= 3
        assert 0 < record.pair_list.entries <= record.pair_list.capacity
        assert record.pair_list.radius >= 0.8
        assert record.device_bytes > 648 * 16


def test_stage_times(gpu: Target) -> None:
    run = Run(gpu, water())
    fastnb.time_stages(run.context)
    run.step(3)
    run.assert_matches_stock()
    times = run.description.stage_times
    assert list(times) == [
        "copies",
        "sort",
        "search",
        "pairs",
        "spread",
        "transform",
        "gather",
        "bonded",
        "update",
    ]
    assert all(time > 0 for stage, time in times.items() if stage != "bonded")
    fastnb.time_stages(run.context, on=False)
    run.step(3)
    run.assert_matches_stock()
