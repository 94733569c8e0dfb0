"""Absorbing the Custom forces that OpenMM's builders and ParmEd emit."""

from pathlib import Path

import convert_inputs as inputs
import pytest
from convert_checks import assert_all_absorbed
from convert_inputs import EDGE, SWITCH
from harness import Target
from openmm import app, unit
from systems import Sample

SWITCHED = {"switchDistance": SWITCH * unit.nanometer}


@pytest.mark.parametrize("name", ["charmm36", "charmm36_2024"])
def test_charmm_force_fields(gpu: Target, name: str) -> None:
    sample = inputs.lipids(name, **SWITCHED)
    inputs.keep_pair_forces(sample.system)
    assert_all_absorbed(gpu, sample)


@pytest.mark.parametrize("method", [app.NoCutoff, app.CutoffNonPeriodic, app.PME], ids=str)
def test_psf_with_nbfix(gpu: Target, tmp_path: Path, method: object) -> None:
    assert_all_absorbed(gpu, inputs.charmm_psf(tmp_path, nonbondedMethod=method, **SWITCHED))


@pytest.mark.parametrize(("nbfix", "c4"), [(True, False), (False, True), (True, True)])
def test_prmtop(gpu: Target, tmp_path: Path, nbfix: bool, c4: bool) -> None:
    assert_all_absorbed(gpu, inputs.amber(tmp_path, nbfix, c4, **SWITCHED))


@pytest.mark.parametrize(("rule", "nbfix"), [(1, False), (3, False), (1, True), (2, True), (3, True)])
def test_gromacs(gpu: Target, tmp_path: Path, rule: int, nbfix: bool) -> None:
    assert_all_absorbed(gpu, inputs.gromacs(tmp_path, rule, nbfix, **SWITCHED))


@pytest.mark.parametrize(("rule", "nbfix"), [(3, False), (2, True)])
def test_parmed_from_gromacs(gpu: Target, tmp_path: Path, rule: int, nbfix: bool) -> None:
    parmed = pytest.importorskip("parmed")
    top = parmed.gromacs.GromacsTopologyFile(inputs.write_gromacs(tmp_path, rule, nbfix))
    top.box = [10 * EDGE] * 3 + [90] * 3
    assert_all_absorbed(gpu, Sample(top.createSystem(**inputs.options(**SWITCHED)), inputs.chain_positions()))


@pytest.mark.parametrize("nbfix", [False, True])
def test_parmed_12_6_4(gpu: Target, tmp_path: Path, nbfix: bool) -> None:
    parmed = pytest.importorskip("parmed")
    prmtop = parmed.amber.AmberParm(inputs.write_amber(tmp_path, nbfix, c4=True))
    assert_all_absorbed(gpu, Sample(prmtop.createSystem(**inputs.options()), inputs.chain_positions()))
