"""The documentation's Python samples and the Python examples run."""

import bz2
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import openmm as mm
import pytest
from harness import Target
from openmm import app
from solvated import peptide
from systems import water

import fastnb

ROOT = Path(__file__).parents[3]
HYDRATION = ROOT / "examples" / "hydration_free_energy.py"
BOX_EDGE = 2.5


def output_of(*arguments: str | Path, platform: str = "Reference") -> str:
    environment = os.environ | {"OPENMM_DEFAULT_PLATFORM": platform}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def blocks_of(place: str, language: str = "python") -> list[str]:
    """A place is a page, or a page and one of its main headings, as in "scripts.md#CHARMM"."""
    page, _, heading = place.partition("#")
    text = (ROOT / "docs" / page).read_text("utf-8")
    if heading:
        (text,) = (part for part in text.split("\n## ") if part.startswith(f"{heading}\n"))
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def script_of(place: str, changes: dict[str, str] | None = None) -> str:
    """The samples of a place continue one another. The changes make a long job short."""
    script = "\n".join(blocks_of(place))
    for old, new in (changes or {}).items():
        assert old in script, f"{place} no longer has {old}"
        script = script.replace(old, new)
    return script


@pytest.fixture
def input_pdb(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """The working folder has a box of water that is just wide enough for CHARMM's cutoff."""
    monkeypatch.chdir(tmp_path)
    box = app.Modeller(app.Topology(), [])
    box.addSolvent(app.ForceField("tip3p.xml"), boxSize=BOX_EDGE * mm.Vec3(1, 1, 1))
    with open("input.pdb", "w") as file:
        app.PDBFile.writeFile(box.topology, box.positions, file)


FEW_STEPS = {"step(10000)": "step(2)"}
PLAIN_MD = "scripts.md#Plain molecular dynamics"


@pytest.mark.usefixtures("input_pdb")
def test_readme_plain_md_and_validation() -> None:
    script = [script_of("../README.md"), script_of(PLAIN_MD, FEW_STEPS), script_of("validation.md")]
    output = output_of("-c", "\n".join(script))
    stock, fast, same = map(
        float, re.findall(r"^(?:openmm|fastnb|BSpline) (\S+) kJ/mol", output, re.MULTILINE)
    )
    assert fast == pytest.approx(stock, rel=1e-3)
    assert same == pytest.approx(stock, rel=1e-6)


@pytest.mark.usefixtures("input_pdb")
def test_charmm() -> None:
    """Its lines replace the System of the plain script."""
    barostat = "system.addForce("
    script = script_of(PLAIN_MD, FEW_STEPS | {barostat: blocks_of("scripts.md#CHARMM")[0] + barostat})
    assert "LennardJones runs on" in output_of("-c", script)


def martini_water() -> tuple[mm.System, np.ndarray]:
    """Beads with a few charges, in martini_openmm's form. There are enough for enable() to take on OpenCL."""
    count, spacing, cutoff = 19, 0.5, 1.1
    pairs = mm.CustomNonbondedForce(
        "step(rc - r)*(a/r^12 - b/r^6 - a/rc^12 + b/rc^6 + f*q1*q2*(1/r + r^2/(2*rc^3) - 3/(2*rc)));"
        f"a = c12(type1, type2); b = c6(type1, type2); f = 138.935458/15; rc = {cutoff}"
    )
    for power in (12, 6):
        table = [4 * 4.65 * sigma**power for sigma in (0.47, 0.43, 0.43, 0.41)]
        pairs.addTabulatedFunction(f"c{power}", mm.Discrete2DFunction(2, 2, table))
    pairs.addPerParticleParameter("type")
    pairs.addPerParticleParameter("q")
    pairs.setNonbondedMethod(pairs.CutoffPeriodic)
    pairs.setCutoffDistance(cutoff)
    system = mm.System()
    system.setDefaultPeriodicBoxVectors(*(count * spacing * np.eye(3)))
    for bead in range(count**3):
        system.addParticle(72)
        pairs.addParticle({0: [1, 1], 25: [1, -1]}.get(bead % 50, [0, 0]))
    system.addForce(pairs)
    return system, spacing * np.array(list(np.ndindex(count, count, count)))


def test_martini(gpu: Target, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    system, positions = martini_water()
    stock = Target("Reference").context(system)
    stock.setPositions(positions)
    Path("system.xml").write_text(mm.XmlSerializer.serialize(system))
    Path("state.xml").write_text(mm.XmlSerializer.serialize(stock.getState(positions=True)))
    state = "context.getState(positions=True, energy=True)"
    save = f"Path('end.xml').write_text(mm.XmlSerializer.serialize({state}))"
    output = output_of("-c", script_of("scripts.md#Martini", FEW_STEPS) + save, platform=gpu.platform)
    assert re.search("CustomNonbondedForce runs on fastnb: .* on a pair list of its own", output)
    assert "LangevinMiddleIntegrator runs on fastnb" in output
    end = mm.XmlSerializer.deserialize(Path("end.xml").read_text())
    assert end.getStepCount() == 2
    stock.setState(end)
    expected = stock.getState(energy=True).getPotentialEnergy()._value
    assert end.getPotentialEnergy()._value == pytest.approx(expected, rel=1e-5)


@pytest.mark.usefixtures("input_pdb")
def test_enhanced_sampling(gpu: Target) -> None:
    script = script_of(PLAIN_MD, FEW_STEPS) + script_of("scripts.md#Enhanced sampling", FEW_STEPS)
    output = output_of("-c", script + "print(fastnb.explain(simulation.context))", platform=gpu.platform)
    assert "CustomCVForce runs on fastnb" in output
    distances = [float(each) for each in re.findall(r"distance: (\S+)", output)]
    positions = app.PDBFile("input.pdb").getPositions(asNumpy=True)._value
    nearest = (positions[0] - positions[300] + BOX_EDGE / 2) % BOX_EDGE - BOX_EDGE / 2
    assert distances == pytest.approx(3 * [np.linalg.norm(nearest)], abs=0.1)


def test_openmmtools_samplers(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    pytest.importorskip("openmmtools")
    monkeypatch.chdir(tmp_path)
    changes = {
        "edge=2.7": "edge=2.1",
        # One step of the full size is too little to cool the box's clashes, and stock blows up.
        "2 * unit.femtosecond, n_steps=500": "0.1 * unit.femtosecond, n_steps=1",
        '"OpenCL"), {"Precision": "mixed"}': '"CPU")',
    }
    assert "NonbondedForce" in output_of("-c", script_of("replicas.md#openmmtools' samplers", changes))


@pytest.mark.usefixtures("input_pdb")
@pytest.mark.skipif(not hasattr(app, "ReplicaExchangeSampler"), reason="needs OpenMM 8.6")
def test_openmms_sampler() -> None:
    output_of(
        "-c", script_of("replicas.md#OpenMM's sampler", {"stepsPerIteration=500": "stepsPerIteration=1"})
    )
    assert len(Path("remd", "log.csv").read_text().splitlines()) == 3


def test_openfe_sample_saves_a_system(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Its other sample needs OpenFE."""
    monkeypatch.chdir(tmp_path)
    folder, sample = Path("work", "shared_HybridTopologySetupUnit-1"), water()
    sample.force.addGlobalParameter("lambda_core", 0)
    sample.force.addParticleParameterOffset("lambda_core", 0, 0.1, 0, 0)
    folder.mkdir(parents=True)
    xml = mm.XmlSerializer.serialize(sample.system)
    (folder / "hybrid_system.xml.bz2").write_bytes(bz2.compress(xml.encode()))
    np.save(folder / "hybrid_positions.npy", sample.positions)
    output_of("-c", blocks_of("replicas.md#OpenFE")[0])
    assert Path("system.xml").read_text() == xml
    assert mm.XmlSerializer.deserialize(Path("state.xml").read_text()).getParameters()["lambda_core"] == 0.5


@pytest.mark.parametrize("page", ["force.md", "pressure.md"])
def test_page(page: str) -> None:
    assert "runs on fastnb" in output_of("-c", script_of(page))


def test_replicas(gpu: Target) -> None:
    assert "runs on fastnb" in output_of(
        "-c", script_of("replicas.md#Replicas of one System"), platform=gpu.platform
    )


def test_batch() -> None:
    assert output_of("-c", script_of("replicas.md#Different Systems")).count("kJ/mol") == 3


def test_ranking_example(tmp_path: Path) -> None:
    """Two models of a dipeptide, one of them squeezed, and two files that can't be relaxed."""
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
    model = app.Modeller(pdb.topology, pdb.positions)
    residues = list(model.topology.residues())
    model.delete(residues[1:34] + residues[35:])
    first, last = ({atom.name: atom for atom in each.atoms()} for each in model.topology.residues())
    model.topology.addBond(first["C"], last["N"])
    positions = np.array(model.positions.value_in_unit(mm.unit.angstrom))
    positions[last["N"].index :] += positions[first["C"].index] - positions[last["N"].index] + [1.3, 0, 0]
    for name, scale in (("squeezed", 0.5), ("whole", 1), ("point", 0)):
        app.PDBFile.writeFile(model.topology, scale * positions, str(tmp_path / f"{name}.pdb"))
    (tmp_path / "empty.pdb").write_text("")
    example, output = ROOT / "examples" / "rank_structures.py", tmp_path / "relaxed"
    ranking = output_of(example, tmp_path, "--batch", "3", "--iterations", "20", "--output", output)
    assert re.findall(r"kJ/mol +(\S+)", ranking) == ["whole.pdb", "squeezed.pdb"]
    assert sorted(os.listdir(output)) == ["squeezed.pdb", "whole.pdb"]


def test_what_runs(gpu: Target) -> None:
    (line,) = blocks_of("what-runs.md", "text")
    assert line in output_of("-c", script_of("what-runs.md"), platform=gpu.platform)


def test_implicit_solvent(gpu: Target, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    with open("protein.pdb", "w") as file:
        app.PDBFile.writeFile(peptide().topology, peptide().positions, file)
    place = "scripts.md#Implicit solvent"
    script = script_of(place, FEW_STEPS | {"HBonds": "HBonds, ignoreExternalBonds=True"})
    (line,) = blocks_of(place, "text")
    assert line in output_of("-c", script, platform=gpu.platform)


def test_example(gpu: Target) -> None:
    assert "runs on fastnb" in output_of(ROOT / "examples" / "water_box.py", "10", platform=gpu.platform)


def test_surface_tension_example() -> None:
    output = output_of(ROOT / "examples" / "surface_tension.py", "--short")
    assert "runs on fastnb" in output
    assert re.search(r"10 samples\nsurface tension: -?[\d.]+ \+- [\d.]+ mN/m", output)


def test_hydration_example() -> None:
    pytest.importorskip("pymbar")
    output = output_of(HYDRATION, "--steps", "3", "--interval", "1", "--edge", "2")
    assert "runs on fastnb" in output
    assert re.search(r"MBAR: -?[\d.]+ \+- .*\nthermodynamic integration: -?[\d.]+ \+- [\d.]+ kJ/mol", output)


def test_hydration_example_has_one_path() -> None:
    """The native System and the stock one have the same energies along it."""
    pytest.importorskip("pymbar")
    example = runpy.run_path(str(HYDRATION))
    paths = []
    for stock in (False, True):
        system, positions = example["build"](2, stock)
        context = Target("Reference").context(system)
        context.setPositions(positions)
        energies = fastnb.state_energies(context, example["STATES"])._value
        paths.append(energies - energies[0])
    assert paths[0] == pytest.approx(paths[1], abs=0.1)  # the meshes differ
    assert example["WEIGHTS"].sum(axis=0) == pytest.approx([1, 1])


def test_reference_names_the_whole_api() -> None:
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    header = "".join(
        (ROOT / path).read_text("utf-8")
        for path in ("wrappers/c/fastnb.h", "plugin/engine/base/public/fastnb_status.h")
    )
    names = {
        *fastnb.__all__,
        *(name for name in vars(fastnb.FastNonbondedForce) if not name.startswith("_")),
        *re.findall(r"\b(fastnb_\w+)\(", header),
        *re.findall(r"(FASTNB_\w+) =", header),
    }
    assert [name for name in names if name not in reference] == []
