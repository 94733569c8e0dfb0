"""Custom pair forces that need no list, against OpenMM's Reference platform."""

from pathlib import Path

import convert_inputs
import numpy as np
import openmm as mm
import oracle
import systems
from custom_forces import (
    GROUP,
    Custom,
    add_double_exponential,
    assert_matches_reference,
    custom_records,
    enabled_context,
)
from harness import Target
from openmm import app
from twins import FUSED

import fastnb


def assert_over_all_pairs(context: mm.Context) -> None:
    assert all("runs over all pairs" in record.reason for record in custom_records(context))
    assert {force.engine for force in fastnb.explain(context).forces} == {"fastnb"}


def test_without_a_cutoff_beside_a_nonbonded_force(gpu: Target) -> None:
    sample = systems.water(mm.NonbondedForce.NoCutoff)
    force = add_double_exponential(sample, method=Custom.NoCutoff)
    force.addExclusion(0, 600)
    fastnb.enable()
    context = gpu.context(sample.system)
    fastnb.disable()
    context.setPositions(sample.positions)
    assert_matches_reference(context, gpu, (1 << GROUP, -1))
    force.setParticleParameters(1, [0.05, 0.3])  # which was inert
    force.updateParametersInContext(context)
    context.setParameter("scale", 0.7)
    context.getIntegrator().step(4)
    assert_matches_reference(context, gpu, (1 << GROUP, -1))
    assert_over_all_pairs(context)
    assert FUSED in fastnb.explain(context).integrator.reason


def test_a_small_system_in_a_box(gpu: Target) -> None:
    sample = systems.water(shape=systems.TRICLINIC, side=5)
    sample.system.removeForce(0)
    add_double_exponential(sample, cutoff=0.7)
    sample.system.addForce(systems.seeded_barostat(1, 2))
    sample.positions[:30] += [3 * 5 * systems.SPACING, 0, 0]
    context = enabled_context(gpu, sample, systems.seeded_langevin(300, 1))
    before = oracle.box_of(context)
    for _ in range(2):  # the virial comes from a list, which must leave the evaluations as they were
        context.getIntegrator().step(10)
        assert_matches_reference(context, gpu)
        assert np.isfinite(oracle.plain(fastnb.pressure_tensor(context))).all()
    assert (oracle.box_of(context) != before).any()
    assert "runs over all pairs" in custom_records(context)[0].reason


def test_a_psf_file_with_nbfix_in_implicit_solvent(gpu: Target, tmp_path: Path) -> None:
    structure, parameters = convert_inputs.write_charmm(tmp_path)
    system = app.CharmmPsfFile(structure).createSystem(
        app.CharmmParameterSet(parameters), implicitSolvent=app.OBC2
    )
    for index in reversed(range(system.getNumForces())):
        if not isinstance(system.getForce(index), mm.NonbondedForce | Custom | mm.CustomGBForce):
            system.removeForce(index)
    context = enabled_context(gpu, systems.Sample(system, convert_inputs.chain_positions()))
    assert_matches_reference(context, gpu, (-1,))
    assert len(custom_records(context)) == 1
    assert system.getNumForces() == 3
    assert_over_all_pairs(context)
