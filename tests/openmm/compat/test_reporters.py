"""Under `enable()`, OpenMM's reporters write the bytes that they write without it, and fail alike."""

import functools
import io
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import openmm as mm
import pytest
from openmm import app, unit

import fastnb
from fastnb import _reporters

ATOMS = 24
POSITIONS = np.random.default_rng(0).uniform(-3, 7, (ATOMS, 3))
CUBE = [mm.Vec3(3, 0, 0), mm.Vec3(0, 3, 0), mm.Vec3(0, 0, 3)]
TRICLINIC = [mm.Vec3(3, 0, 0), mm.Vec3(1, 3.1, 0), mm.Vec3(-0.7, 1.2, 3.2)]
BOXES = pytest.mark.parametrize("box", [CUBE, TRICLINIC, None], ids=["cube", "triclinic", "none"])
FRAME_REPORTERS = [app.DCDReporter, app.XTCReporter, app.PDBReporter]


def methods() -> list:
    return [
        getattr(getattr(app, owner, None) or getattr(mm, owner), name) for owner, name in _reporters._METHODS
    ]


def topology_in(box) -> app.Topology:
    topology = app.Topology()
    for i in range(ATOMS):
        if i % 12 == 0:
            chain = topology.addChain()
        if i % 3 == 0:
            residue = topology.addResidue(["ALA", "HOH", "%s%d", "MODEL"][i // 3 % 4], chain)
        topology.addAtom(["CA", "H%", "LONGER"][i % 3], app.element.carbon if i % 5 else None, residue)
    topology.setPeriodicBoxVectors(box)
    return topology


def simulation_in(box) -> app.Simulation:
    system = mm.System()
    for i in range(ATOMS):
        system.addParticle(0 if i > 20 else 1.1 + i / 7)
    system.addConstraint(0, 1, np.linalg.norm(POSITIONS[0] - POSITIONS[1]))
    system.addConstraint(21, 22, 1)
    system.addForce(mm.CMMotionRemover())
    system.setDefaultPeriodicBoxVectors(*(box or CUBE))
    platform = mm.Platform.getPlatform("Reference")
    simulation = app.Simulation(topology_in(box), system, mm.VerletIntegrator(0.002), platform)
    simulation.context.setPositions(POSITIONS)
    simulation.context.setVelocities(POSITIONS[::-1] / 3)
    return simulation


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Runs a script that writes a file, on stock and enabled. Returns the error that both raised."""
    monkeypatch.setattr(time, "asctime", lambda *_: "the date in a DCD header")

    def outcome(script, path: Path) -> tuple:
        try:
            script(str(path))
        except Exception as error:
            return (type(error), str(error)), path.read_bytes()
        return None, path.read_bytes()

    def run(script):
        fastnb.disable()
        stock, expected = methods(), outcome(script, tmp_path / "stock")
        fastnb.enable()
        assert set(methods()).isdisjoint(stock)
        assert outcome(script, tmp_path / "ours") == expected
        return expected[0]

    return run


def dcd_script(positions, box=CUBE, first_step=0, **cell):
    def script(path: str) -> None:
        with open(path, "wb") as file:
            dcd = app.DCDFile(file, topology_in(box), 0.002, first_step, 1000)
            for frame in (POSITIONS, positions, positions, POSITIONS):
                dcd.writeModel(positions=frame, **cell)
                assert os.path.getsize(path) == file.tell()  # a crash now would lose nothing

    return script


VECTORS = [mm.Vec3(*row) for row in POSITIONS.tolist()]
FORMS = {
    "array": POSITIONS,
    "single": POSITIONS.astype(np.float32),
    "half": POSITIONS.astype(np.float16),
    "big-endian": POSITIONS.astype(">f8"),
    "integers": POSITIONS.astype(int),
    "columns": np.asfortranarray(POSITIONS),
    "four columns": np.hstack([POSITIONS, POSITIONS[:, :1]]),
    "beyond single": POSITIONS * 1e38,
    "lists": POSITIONS.tolist(),
    "vectors": VECTORS,
    "vectors in nm": VECTORS * unit.nanometer,
    "vectors in Å": VECTORS * unit.angstrom,
    "array in bohr": POSITIONS * unit.bohr,
    "quantities": list(POSITIONS * unit.nanometer),
    "quantities in Å": list(POSITIONS * unit.angstrom),
}
BAD_FORMS = {
    "nan": np.where(POSITIONS > 6, np.nan, POSITIONS),
    "inf": np.where(POSITIONS > 6, -np.inf, POSITIONS),
    "too few": POSITIONS[1:],
    "ragged": [*VECTORS[1:], (0.0, 0.0)],
    "two columns": POSITIONS[:, :2],
    "seconds": POSITIONS * unit.second,
    "none": None,
}


@pytest.mark.parametrize("form", FORMS)
def test_dcd_positions(compare, form):
    assert compare(dcd_script(FORMS[form])) is None


@pytest.mark.parametrize("form", BAD_FORMS)
def test_dcd_errors(compare, form):
    assert compare(dcd_script(BAD_FORMS[form]))


@BOXES
@pytest.mark.parametrize(
    "cell",
    [{}, {"unitCellDimensions": mm.Vec3(40, 50, 60) * unit.angstrom}, {"periodicBoxVectors": TRICLINIC}],
)
def test_dcd_boxes(compare, box, cell):
    assert compare(dcd_script(POSITIONS, box, **cell)) is None


def test_dcd_past_the_range_of_its_step_count(compare):
    assert compare(dcd_script(POSITIONS, first_step=2**31 - 2500)) is None


def run_with(simulation: app.Simulation, reporter, steps: int = 3) -> None:
    simulation.reporters = [reporter]
    simulation.step(steps)
    simulation.reporters = []


@BOXES
@pytest.mark.parametrize("subset", [None, [1, 2, 13, 23]])
@pytest.mark.parametrize("reporter", [*FRAME_REPORTERS, app.PDBxReporter])
def test_trajectories(compare, reporter, box, subset):
    options = {"atomSubset": subset, "enforcePeriodicBox": box is TRICLINIC}
    assert compare(lambda path: run_with(simulation_in(box), reporter(path, 1, **options))) is None


@pytest.mark.parametrize("subset", [None, (5, 5, -1), range(2, 20), np.arange(3), {4, 9}, [], [ATOMS], [1.0]])
@pytest.mark.parametrize("reporter", [app.DCDReporter, app.XTCReporter])
def test_appending_a_subset(compare, reporter, subset):
    def script(path: str) -> None:
        simulation = simulation_in(TRICLINIC)
        for append in (False, True):
            run_with(simulation, reporter(path, 1, append, atomSubset=subset))

    compare(script)


@pytest.mark.parametrize("value", [np.nan, np.inf, -0.00001, -99.89999, -100.5, 999.89999, 1234.5, 1e9])
@pytest.mark.parametrize("subset", [None, [3, 4, 20]])
@pytest.mark.parametrize("reporter", FRAME_REPORTERS)
def test_an_extreme_coordinate_in_a_later_frame(compare, reporter, subset, value):
    def script(path: str) -> None:
        simulation, writer = simulation_in(CUBE), reporter(path, 1, atomSubset=subset)
        run_with(simulation, writer)
        positions = POSITIONS.copy()
        positions[4, 1] = value
        simulation.context.setPositions(positions)
        writer.report(simulation=simulation, state=simulation.context.getState(positions=True))

    assert compare(script) or np.isfinite(value)


@pytest.mark.parametrize(
    "edit",
    [
        lambda atom: setattr(atom, "name", "X"),
        lambda atom: setattr(atom, "element", app.element.zinc),
        lambda atom: setattr(atom, "formalCharge", -1),
        lambda atom: setattr(atom, "formalCharge", 100),  # too wide
        lambda atom: setattr(atom.residue, "name", "GLY"),
        lambda atom: setattr(atom.residue, "insertionCode", "B"),
        lambda atom: atom.residue.chain.topology.addAtom("X", None, atom.residue),
    ],
)
def test_a_topology_that_is_edited_between_pdb_frames(compare, edit):
    def script(path: str) -> None:
        simulation, reporter = simulation_in(CUBE), app.PDBReporter(path, 1)
        run_with(simulation, reporter)
        edit(list(simulation.topology.atoms())[-1])
        run_with(simulation, reporter)

    compare(script)


@pytest.mark.parametrize("mass", [None, 500, 0.5 * unit.kilogram / unit.mole])
def test_the_log(compare, mass):
    options = {"step": True, "temperature": True, "density": True, "systemMass": mass}
    script = lambda path: run_with(simulation_in(TRICLINIC), app.StateDataReporter(path, 1, **options))  # noqa: E731
    assert compare(script) is None


def test_checkpoints(target):
    system = simulation_in(CUBE).system
    integrator = mm.LangevinMiddleIntegrator(300, 1, 0.002)
    platform = mm.Platform.getPlatform(target.platform)
    context, stock = mm.Context(system, integrator, platform, target.properties), mm.Context.createCheckpoint
    fastnb.enable()
    for scale in (1, 1.1, 1.2):
        context.setPositions(scale * POSITIONS)
        assert context.createCheckpoint() == stock(context)
    for change in (-100, 100):  # as if the last one had had another size
        context._fastnb_checkpoint_size += change
        assert context.createCheckpoint() == stock(context)


def test_a_checkpoint_replaces_its_file_and_lets_the_old_one_go(tmp_path):
    simulation, path = simulation_in(CUBE), tmp_path / "run.chk"
    fastnb.enable()
    for scale in (1, 1.1, 1.2):
        simulation.context.setPositions(scale * POSITIONS)
        simulation.saveCheckpoint(str(path))
        assert path.read_bytes() == simulation.context.createCheckpoint()
    with path.open("wb") as file:
        simulation.saveCheckpoint(file)
    with pytest.raises(FileNotFoundError):
        simulation.saveCheckpoint(str(tmp_path / "missing" / "run.chk"))
    for thread in threading.enumerate():
        if "close" in thread.name:
            thread.join()
    held = [str(link.readlink()) for link in Path("/proc/self/fd").iterdir() if link.is_symlink()]
    assert list(tmp_path.iterdir()) == [path]
    assert not [name for name in held if str(tmp_path) in name]


def test_no_python_runs_for_each_atom():
    """Stock resumes a generator or calls a function for each."""

    def calls(reporter, simulation) -> int:
        state, events = simulation.context.getState(positions=True), []
        reporter.report(simulation, state)
        sys.setprofile(lambda frame, *_: events.append(frame.f_code.co_name))
        try:
            reporter.report(simulation, state)
        finally:
            sys.setprofile(None)
        return sum(name in ("<genexpr>", "_format_83", "__getitem__") for name in events)

    for make in (app.DCDReporter, app.PDBReporter):
        counts = []
        for switch in (fastnb.disable, fastnb.enable):
            switch()
            counts.append(calls(make(os.devnull, 1, atomSubset=list(range(ATOMS))), simulation_in(None)))
        assert counts[1] < ATOMS < counts[0]


def test_a_subclass(compare):
    class Shifted(app.DCDFile):
        def writeModel(self, positions):
            super().writeModel(positions + 1, None, TRICLINIC)

    def script(path: str) -> None:
        with open(path, "wb") as file:
            Shifted(file, topology_in(CUBE), 0.002).writeModel(POSITIONS)

    assert compare(script) is None


def test_a_patch_of_the_pdb_writer_sees_every_frame(compare, monkeypatch):
    write = functools.wraps(app.PDBFile.writeModel)(lambda _, rows, file, number: print(rows[0], file=file))
    monkeypatch.setattr(app.PDBFile, "writeModel", write)
    assert compare(lambda path: run_with(simulation_in(CUBE), app.PDBReporter(path, 1))) is None


def test_a_patch_of_the_xtc_writer_gets_a_subset_as_a_list(compare, monkeypatch):
    kinds = []
    monkeypatch.setattr(app.XTCFile, "writeModel", lambda _, rows, **cell: kinds.append(type(rows)))
    compare(lambda path: run_with(simulation_in(CUBE), app.XTCReporter(path, 1, atomSubset=[1, 2])))
    assert kinds == 6 * [list]


@pytest.mark.parametrize("is_earlier", [True, False])
def test_a_users_patch_stays(monkeypatch, is_earlier):
    monkeypatch.setattr(app.DCDFile, "writeModel", app.DCDFile.writeModel)
    if not is_earlier:
        fastnb.enable()
    inner = app.DCDFile.writeModel
    app.DCDFile.writeModel = patch = functools.wraps(inner)(lambda *arguments: inner(*arguments))
    for switch in (fastnb.enable, fastnb.disable):
        switch()
        assert app.DCDFile.writeModel is patch
        app.DCDFile(io.BytesIO(), topology_in(CUBE), 0.002).writeModel(POSITIONS)


def test_the_switches(monkeypatch):
    stock = methods()
    for undo in (fastnb.disable, lambda: fastnb.enable(reporters=False)):
        fastnb.enable()
        fastnb.enable()
        undo()
        assert methods() == stock
    monkeypatch.setenv("FASTNB_REPORTERS", "no")
    with pytest.raises(ValueError, match='FASTNB_REPORTERS is "no"'):
        fastnb.enable()
    monkeypatch.delenv("FASTNB_REPORTERS")
    monkeypatch.setattr(mm.Platform, "getOpenMMVersion", lambda: "8.60")
    fastnb.enable()
    assert methods() == stock


@pytest.mark.parametrize(
    ("options", "expected"), [([], "True None"), (["--no-reporters", "--no-whole-step"], "False 0")]
)
def test_run_waits_for_the_script_to_import_the_reporters(tmp_path, options, expected):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, sys, openmm\n"
        "assert 'fastnb' in sys.modules and 'openmm.app' not in sys.modules\n"
        "from openmm.app import DCDFile\n"
        "print(hasattr(DCDFile.writeModel, '__wrapped__'), os.environ.get('FASTNB_WHOLE_STEP'))"
    )
    output = subprocess.check_output([sys.executable, "-m", "fastnb", "run", *options, script], text=True)
    assert output.strip() == expected
