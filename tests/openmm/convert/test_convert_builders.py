"""Absorbing the Custom forces that OpenMM's builders and ParmEd emit."""

from pathlib import Path

import convert_inputs as inputs
import pytest
from convert_checks import assert_all_absorbed
from convert_inputs import EDGE, SWITCH
from harness import Target
from openmm import app, unit
from systems import Sample

from fastnb import FastNonbondedForce as Fast

SWITCHED = {"switchDistance": SWITCH * unit.nanometer}
METHODS = [app.NoCutoff, app.CutoffNonPeriodic, app.CutoffPeriodic, app.Ewald, app.PME]


@pytest.mark.parametrize(("name", "is_corrected"), [("charmm36", False), ("charmm36_2024", True)])
def test_charmm_force_fields(name: str, is_corrected: bool) -> None:
    force = assert_all_absorbed(inputs.lipids(name, **SWITCHED))
    assert force.getUseDispersionCorrection() == is_corrected
    assert force.getUseSwitchingFunction()
    assert force.getMixingRule() == Fast.PairTable


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_psf_with_nbfix(tmp_path: Path, method: object) -> None:
    force = assert_all_absorbed(inputs.charmm_psf(tmp_path, nonbondedMethod=method, **SWITCHED))
    assert (force.getMixingRule(), force.getNumTypes(), force.getForceGroup()) == (Fast.PairTable, 4, 6)


@pytest.mark.parametrize("switch", [{}, SWITCHED], ids=["plain", "switched"])
@pytest.mark.parametrize(("nbfix", "c4"), [(True, False), (False, True), (True, True)])
def test_prmtop(tmp_path: Path, nbfix: bool, c4: bool, switch: dict[str, object]) -> None:
    force = assert_all_absorbed(inputs.amber(tmp_path, nbfix, c4, **switch))
    assert (force.getMixingRule(), force.getNumTypes()) == (Fast.PairTable, 4)
    assert force.getUseDispersionCorrection()


@pytest.mark.parametrize(("rule", "nbfix"), [(1, False), (3, False), (1, True), (2, True), (3, True)])
def test_gromacs(tmp_path: Path, rule: int, nbfix: bool) -> None:
    force = assert_all_absorbed(inputs.gromacs(tmp_path, rule, nbfix, **SWITCHED))
    assert force.getMixingRule() == (Fast.PairTable if nbfix else Fast.Geometric)


@pytest.mark.parametrize(("rule", "nbfix"), [(3, False), (2, True)])
def test_parmed_from_gromacs(tmp_path: Path, rule: int, nbfix: bool) -> None:
    parmed = pytest.importorskip("parmed")
    top = parmed.gromacs.GromacsTopologyFile(inputs.write_gromacs(tmp_path, rule, nbfix))
    top.box = [10 * EDGE] * 3 + [90] * 3
    force = assert_all_absorbed(
        Sample(top.createSystem(**inputs.options(**SWITCHED)), inputs.chain_positions())
    )
    assert force.getMixingRule() == (Fast.PairTable if nbfix else Fast.Geometric)
    assert force.getForceGroup() == top.NONBONDED_FORCE_GROUP


@pytest.mark.parametrize("nbfix", [False, True])
def test_parmed_12_6_4(tmp_path: Path, nbfix: bool) -> None:
    parmed = pytest.importorskip("parmed")
    prmtop = parmed.amber.AmberParm(inputs.write_amber(tmp_path, nbfix, c4=True))
    force = assert_all_absorbed(Sample(prmtop.createSystem(**inputs.options()), inputs.chain_positions()))
    assert force.getMixingRule() == Fast.PairTable


def test_on_a_device(tmp_path: Path, gpu: Target) -> None:
    force = assert_all_absorbed(inputs.gromacs(tmp_path, 3, nbfix=True, **SWITCHED), gpu)
    assert force.getMixingRule() == Fast.PairTable
