"""When the rest of the step is fastnb's, and what explain says when it is not."""

import molecules
import openmm as mm
import pytest
from harness import REFERENCE, AcceleratedRun
from twins import FUSED, langevin

import fastnb


def engines(context):
    explanation = fastnb.explain(context)
    return [force.engine for force in explanation.forces], explanation.integrator


def test_a_stock_system_stays_stock(gpu):
    forces, integrator = engines(gpu.context(molecules.solution().system))
    assert {*forces, integrator.engine} == {"openmm"}
    assert integrator.reason == "neither enable nor accelerate was called"


def test_an_accelerated_system_gets_the_whole_step(gpu):
    forces, integrator = engines(AcceleratedRun(gpu, molecules.solution()).context)
    assert {*forces, integrator.engine} == {"fastnb"}
    assert FUSED in integrator.reason


def test_a_system_whose_pairs_stay_with_openmm_gets_the_rest(gpu):
    fastnb.enable()
    forces, integrator = engines(gpu.context(molecules.solution(mm.NonbondedForce.Ewald).system))
    assert forces == ["openmm", *4 * ["fastnb"]]
    assert integrator.engine == "fastnb"
    assert "after the forces" in integrator.reason


@pytest.mark.parametrize("by_variable", [False, True])
def test_it_can_be_switched_off(gpu, by_variable, monkeypatch):
    monkeypatch.setenv("FASTNB_WHOLE_STEP", "0" if by_variable else "1")
    fastnb.enable(always=True, whole_step=by_variable)
    sample = molecules.solution()
    for context in (gpu.context(sample.system), AcceleratedRun(gpu, sample).context):
        forces, integrator = engines(context)
        assert forces == ["fastnb", *4 * ["openmm"]]
        assert (integrator.engine, integrator.reason) == ("openmm", "the whole step is switched off")


def test_an_unknown_setting_is_refused(gpu, monkeypatch):
    monkeypatch.setenv("FASTNB_WHOLE_STEP", "yes")
    fastnb.enable()
    with pytest.raises(mm.OpenMMException, match='FASTNB_WHOLE_STEP is "yes"'):
        gpu.context(molecules.solution().system)


def test_another_integrator_runs_beside_our_forces(gpu):
    fastnb.enable(always=True)
    forces, integrator = engines(gpu.context(molecules.solution().system, mm.VariableVerletIntegrator(1e-4)))
    assert forces == [*4 * ["fastnb"], "openmm"]
    assert (integrator.engine, integrator.reason) == ("openmm", "fastnb has no kernel for this integrator")


def test_the_reference_platform_keeps_its_own():
    fastnb.enable(always=True)
    _, integrator = engines(REFERENCE.context(molecules.solution().system, langevin()))
    assert integrator.engine == "openmm"
    assert "CUDA and OpenCL" in integrator.reason


def test_every_replica_has_the_whole_step(gpu):
    platform = mm.Platform.getPlatform(gpu.platform)
    for replica in fastnb.Replicas(molecules.solution().system, langevin(), 2, platform, gpu.properties):
        for _ in range(2):
            assert FUSED in engines(replica)[1].reason
            replica.reinitialize()


def test_an_integrator_may_go_before_its_context(gpu):
    sample, integrator = molecules.solution(), langevin()
    fastnb.enable(always=True)
    context = gpu.context(sample.system, integrator)
    context.setPositions(sample.positions)
    integrator.step(3)
    before = context.getState(positions=True).getPositions()
    del context._integrator, integrator
    assert context.getState(positions=True, forces=True).getPositions() == before
