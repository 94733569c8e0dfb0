"""Which engines a Context with Custom pair forces gets under enable()."""

from collections.abc import Callable

import openmm as mm
import oracle
import pytest
from harness import Target, assert_close
from openmm import NonbondedForce
from systems import Sample, water
from test_other_forces import custom_nonbonded

import fastnb


def with_custom(side: int = 6) -> tuple[Sample, mm.CustomNonbondedForce]:
    sample = water(NonbondedForce.CutoffPeriodic, side=side)
    custom = custom_nonbonded(sample.force)
    sample.system.addForce(custom)
    return sample, custom


def engines(context: mm.Context) -> list[str]:
    return [force.engine for force in fastnb.explain(context).forces]


def checked_context(target: Target, sample: Sample, system: mm.System | None = None) -> mm.Context:
    """Of `system`, which must compute what the sample's does."""
    context = target.context(system or sample.system)
    fastnb.disable()
    stock = Target("Reference").context(sample.system)
    for each in (context, stock):
        each.setPositions(sample.positions)
    assert_close(oracle.evaluate(context), oracle.evaluate(stock), target.tolerance)
    return context


def test_all_pair_forces_are_taken(gpu: Target) -> None:
    fastnb.enable()
    context = checked_context(gpu, with_custom(side=9)[0])
    assert engines(context) == ["fastnb", "fastnb"]
    assert not fastnb.explain(context).builds_host_list


def test_small_system_is_taken_with_its_steps(gpu: Target) -> None:
    fastnb.enable()
    assert engines(checked_context(gpu, with_custom()[0])) == ["fastnb", "fastnb"]


def test_small_system_is_left_whole_where_openmm_takes_the_steps(gpu: Target) -> None:
    fastnb.enable()
    variable = gpu.context(with_custom()[0].system, mm.VariableVerletIntegrator(1e-3))
    assert engines(variable) == ["openmm", "openmm"]
    fastnb.enable(whole_step=False)
    explanation = fastnb.explain(checked_context(gpu, with_custom()[0]))
    assert [force.engine for force in explanation.forces] == ["openmm", "openmm"]
    assert all("no faster below" in force.reason for force in explanation.forces)
    assert explanation.builds_host_list


def test_accelerate_has_a_custom_force_taken(gpu: Target) -> None:
    sample = with_custom()[0]
    system = mm.XmlSerializer.clone(sample.system)
    fastnb.accelerate(system)
    assert engines(checked_context(gpu, sample, system)) == ["fastnb", "fastnb"]


@pytest.mark.parametrize("by_variable", [False, True])
def test_custom_forces_can_be_left(gpu: Target, by_variable: bool, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FASTNB_ABSORB", "0" if by_variable else "1")
    fastnb.enable(always=True, absorb=by_variable)
    context = checked_context(gpu, with_custom()[0])
    assert engines(context) == ["fastnb", "openmm"]
    assert fastnb.explain(context).builds_host_list


@pytest.mark.parametrize(("side", "engine"), [(10, "openmm"), (11, "fastnb")])
def test_plain_cutoff_is_taken_where_stock_keeps_a_list(gpu: Target, side: int, engine: str) -> None:
    fastnb.enable(whole_step=False)
    assert engines(gpu.context(water(NonbondedForce.CutoffPeriodic, side=side).system)) == [engine]


@pytest.mark.parametrize("side", [6, 9])
def test_custom_force_alone(gpu: Target, side: int) -> None:
    sample = with_custom(side)[0]
    sample.system.removeForce(0)
    fastnb.enable()
    is_left = gpu.platform == "OpenCL" and side == 6
    assert engines(gpu.context(sample.system)) == ["openmm" if is_left else "fastnb"]


def test_small_interaction_group_alone_is_left(gpu: Target) -> None:
    sample, custom = with_custom(side=13)
    custom.addInteractionGroup(range(3), range(3, 300))
    sample.system.removeForce(0)
    fastnb.enable()
    (force,) = fastnb.explain(gpu.context(sample.system)).forces
    assert force.engine == "openmm"
    assert "small interaction groups" in force.reason


def test_integrator_on_the_host_list_keeps_stock(gpu: Target) -> None:
    integrator = mm.CompoundIntegrator()
    integrator.addIntegrator(mm.VerletIntegrator(0.001))
    integrator.addIntegrator(mm.DPDIntegrator(300, 1, 0.8, 0.001))
    fastnb.enable()
    forces = fastnb.explain(gpu.context(with_custom(side=9)[0].system, integrator)).forces
    assert {force.engine for force in forces} == {"openmm"}
    assert all("DPDIntegrator needs OpenMM's neighbour list" in force.reason for force in forces)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda custom: custom.addParticle([]),
        lambda custom: custom.addExclusion(0, 648),
        lambda custom: custom.addExclusion(1, 0),
        lambda custom: custom.setParticleParameters(3, [1]),
        lambda custom: custom.setEnergyFunction("r +"),
        lambda custom: custom.setEnergyFunction("unknown/r^12"),
        lambda custom: custom.addInteractionGroup([0], [648]),
    ],
    ids=["particle", "exclusion", "excluded twice", "parameters", "syntax", "variable", "group"],
)
def test_invalid_force_raises_as_on_stock(
    gpu: Target, spoil: Callable[[mm.CustomNonbondedForce], object]
) -> None:
    sample, custom = with_custom()
    spoil(custom)
    with pytest.raises(Exception, match=r"\w") as stock:
        gpu.context(sample.system)
    fastnb.enable(always=True)
    with pytest.raises(stock.type) as enabled:
        gpu.context(sample.system)
    assert str(enabled.value) == str(stock.value)
