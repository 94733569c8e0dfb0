"""`check` and `bench`."""

import bz2
import gzip
import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openmm as mm
import oracle
import pytest
import systems
from convert_forms import martini
from harness import Target, rms
from systems import Sample

import fastnb
from fastnb._cli import accuracy, check, platforms
from fastnb._cli.accuracy import Result
from fastnb._cli.main import main
from fastnb._cli.verdict import SINGLE_ROUNDING, inaccuracy, inequality

Command = Callable[..., tuple[int, str, str]]


@pytest.fixture
def command(monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str], tmp_path: Path) -> Command:
    """Returns the exit status, stdout and stderr. The folder has a system.xml and a state.xml."""
    monkeypatch.chdir(tmp_path)
    save(systems.water())

    def call(*arguments: str) -> tuple[int, str, str]:
        if arguments[0] == "bench":
            pytest.importorskip("tqdm")  # a staged package comes without its dependencies
        monkeypatch.setattr(sys, "argv", ["fastnb", *arguments])
        return main(), *capsys.readouterr()

    return call


@pytest.fixture
def child_command(command: Command, monkeypatch: pytest.MonkeyPatch) -> Command:
    """For stock on over a thousand atoms, whose sort never ends if PoCL compiles it for any group size."""
    monkeypatch.setenv("POCL_WORK_GROUP_SPECIALIZATION", "1")

    def call(*arguments: str) -> tuple[int, str, str]:
        done = subprocess.run(
            [sys.executable, "-m", "fastnb", *arguments], capture_output=True, encoding="utf-8", check=False
        )
        # OpenMM's library warns of PoCL for each Context.
        return done.returncode, re.sub("WARNING: Using an unsupported.*\n", "", done.stdout), done.stderr

    return call


def state_xml(sample: Sample, positions: bool = True, **parameters: float) -> str:
    context = Target("Reference").context(sample.system)
    context.setPositions(sample.positions)
    for name, value in parameters.items():
        context.setParameter(name, value)
    return mm.XmlSerializer.serialize(context.getState(positions=positions, parameters=True))


def save(sample: Sample, **parameters: float) -> None:
    Path("system.xml").write_text(mm.XmlSerializer.serialize(sample.system))
    Path("state.xml").write_text(state_xml(sample, **parameters))


FILES = ("system.xml", "state.xml")
CHECK = ("check", *FILES, "--platform", "Reference")


def errors_in(output: str, platform: str = "Reference") -> list[float]:
    """The B-spline's difference from stock, stock's error and fastnb's."""
    row = [line for line in output.splitlines() if line.startswith(f"  {platform} ")][-1]
    return [float(word) for word in row.split()[1:4]]


def test_check_passes(command: Command, mixed: Target, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FASTNB_WHOLE_STEP", "0")  # the box is then too small for enable()
    status, output, _ = command("check", *FILES, "--platform", mixed.platform, "--verbose")
    assert status == 0, output
    assert output.startswith(f"Passed on {mixed.platform}, but fastnb expects no gain")
    difference, stock_error, error = errors_in(output, mixed.platform)
    assert difference < stock_error / 10
    assert 0 < error < 1.05 * stock_error + 0.02
    assert "ok, with always=True" in output
    usual, forced = output.split("So the figures are of enable(always=True)")
    assert "NonbondedForce runs on openmm: fastnb " in usual
    assert "NonbondedForce runs on fastnb" in forced


def test_check_judges_enable_where_that_takes_the_system(child_command: Command, gpu: Target) -> None:
    status, output, _ = child_command("check", "water", "--platform", gpu.platform)
    assert status == 0, output
    assert output.startswith(f"Passed on {gpu.platform}: fastnb runs here")
    assert "Nothing was left to OpenMM" in output
    assert "always" not in output


def test_check_is_short_and_judges_the_platform_that_a_job_gets(
    command: Command, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("OPENMM_DEFAULT_PLATFORM", "Reference")
    status, output, _ = command("check", *FILES)
    assert status == 0
    assert output.startswith("Passed on Reference")
    assert len(output.splitlines()) <= 14
    assert "costly: NonbondedForce (fastnb is no faster on the Reference platform)" in output
    assert "  CPU " not in output


def test_verbose_check_judges_the_other_platforms_too(
    command: Command, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("OPENMM_DEFAULT_PLATFORM", "Reference")
    monkeypatch.setattr(check, "loaded_platforms", lambda: ["Reference", "CPU"])
    monkeypatch.setattr(check, "plugin_failure", {"CPU": "it is broken"}.get)
    assert command("check", *FILES)[0] == 0
    status, output, _ = command("check", *FILES, "--verbose")
    first, second, *_ = output.splitlines()
    assert (status, second) == (1, "FAILED on CPU: it is broken")
    assert first.startswith("Passed on Reference")


@pytest.mark.parametrize("method", systems.METHODS)
def test_check_passes_for_each_method(command: Command, method: str) -> None:
    save(systems.mixture(systems.METHODS[method]))
    status, output, _ = command(*CHECK)
    assert status == 0, output
    assert (errors_in(output)[1] > 0) == (method in ("Ewald", "PME", "LJPME"))


@pytest.mark.parametrize("tolerance", [1e-3, 1e-5])
def test_check_measures_against_a_sum_that_is_converged(command: Command, tolerance: float) -> None:
    sample = systems.water()
    sample.force.setEwaldErrorTolerance(tolerance)
    save(sample)
    status, output, _ = command(*CHECK)
    assert status == 0, output

    context = Target("Reference").context(sample.system)
    context.setPositions(sample.positions)
    stock = oracle.evaluate(context)
    sample.force.setNonbondedMethod(sample.force.Ewald)
    sample.force.setEwaldErrorTolerance(1e-8)
    expected = rms(stock.forces - oracle.evaluate_like(context, sample.system).forces)
    assert errors_in(output)[1] == pytest.approx(expected, rel=0.05, abs=5e-4)


def with_table(sample: Sample) -> Sample:
    """Moves water's Lennard-Jones terms into a table that follows no mixing rule."""
    table = mm.CustomNonbondedForce("a(type1, type2)/r^12 - b(type1, type2)/r^6")
    table.addTabulatedFunction("a", mm.Discrete2DFunction(2, 2, [2.4e-6, 1e-9, 1e-9, 0]))
    table.addTabulatedFunction("b", mm.Discrete2DFunction(2, 2, [2.5e-3, 1e-5, 1e-5, 0]))
    table.addPerParticleParameter("type")
    table.setNonbondedMethod(table.CutoffPeriodic)
    table.setCutoffDistance(systems.CUTOFF)
    for i in range(sample.system.getNumParticles()):
        sample.force.setParticleParameters(i, sample.force.getParticleParameters(i)[0], 1, 0)
        table.addParticle([i % 3 > 0])
        table.addExclusion(*sample.force.getExceptionParameters(i)[:2])
    sample.system.addForce(table)
    return sample


@pytest.mark.parametrize("explicit", [False, True])
def test_check_compares_the_same_meshes(command: Command, host: Target, explicit: bool) -> None:
    """Stock's CPU platform rounds 23 points up, and its Reference platform does not."""
    sample = with_table(systems.water())
    sample.set_box(2.25 * systems.CUBE)
    if explicit:
        sample.force.setPMEParameters(3.285, 23, 23, 23)
    save(sample)
    status, output, _ = command("check", *FILES, "--platform", host.platform)
    assert status == 0, output


def test_check_judges_a_custom_force_alone(command: Command, mixed: Target) -> None:
    sample = with_table(systems.water())
    sample.system.removeForce(0)
    save(sample)
    status, output, _ = command("check", *FILES, "--platform", mixed.platform, "--verbose")
    assert status == 0, output
    assert ("CustomNonbondedForce runs on fastnb" in output) == mixed.is_gpu
    assert ("ok, on OpenMM's own kernel" in output) != mixed.is_gpu


def test_check_of_a_system_that_stock_refuses_on_a_gpu(command: Command, gpu: Target) -> None:
    sample = with_table(systems.water(side=8))  # large enough for enable()
    sample.system.getForce(1).addExclusion(0, 3)
    with pytest.raises(mm.OpenMMException, match="identical"):
        gpu.context(sample.system)
    save(sample)
    status, output, _ = command("check", *FILES, "--platform", gpu.platform, "--verbose")
    assert status == 0, output
    assert "CustomNonbondedForce runs on fastnb" in output


def test_check_in_a_box_where_stock_misses_pairs(command: Command, host: Target) -> None:
    sample = systems.water(shape=1.06 * systems.DODECAHEDRON)
    sample.force.setCutoffDistance(0.56)  # the box is four cutoffs wide, and less than three thick
    sample.positions[:, 2] += np.repeat(np.random.default_rng(0).uniform(-0.03, 0.03, 216), 3)
    context = Target("Reference").context(sample.system)
    context.setPositions(sample.positions)
    assert rms(oracle.evaluate(context).forces - oracle.brute_force(context).forces) > 0.1
    save(sample)
    status, output, _ = command("check", *FILES, "--platform", host.platform)
    assert status == 0, output


def test_check_in_a_box_where_stock_misses_pairs_on_a_gpu(child_command: Command, gpu: Target) -> None:
    sample = systems.water(shape=systems.DODECAHEDRON, side=8)  # as small as a ligand's box in OpenFE
    sample.force.setCutoffDistance(0.85)
    save(sample)
    status, output, _ = child_command("check", *FILES, "--platform", gpu.platform, "--precision", "double")
    assert status == 0, output


def test_check_says_that_the_cpu_platform_keeps_its_kernel(command: Command) -> None:
    status, output, _ = command("check", "water", "--platform", "CPU")
    assert status == 0
    assert "ok, on OpenMM's own kernel" in output


def test_check_finds_a_force_inside_another(command: Command) -> None:
    sample = systems.water()
    expected = errors_in(command(*CHECK)[1])
    holder = mm.CustomCVForce("nonbonded")
    holder.addCollectiveVariable("nonbonded", mm.NonbondedForce(sample.force))
    sample.system.removeForce(0)
    sample.system.addForce(holder)
    save(sample)
    assert errors_in(command(*CHECK)[1])[1:] == expected[1:]


def test_check_takes_the_parameters_of_the_state(command: Command) -> None:
    sample = systems.with_offsets(systems.mixture())
    save(sample)
    at_defaults = errors_in(command(*CHECK)[1])
    sample.system.addForce(mm.MonteCarloBarostat(1, 300))
    Path("state.xml").write_text(state_xml(sample, a=5))
    assert errors_in(command(*CHECK)[1])[1] > at_defaults[1]


def test_check_compares_with_stock_when_fastnb_is_enabled(command: Command) -> None:
    expected = command(*CHECK)
    fastnb.enable(always=True)
    assert command(*CHECK) == expected


def test_check_fails_on_wrong_forces(command: Command, monkeypatch: pytest.MonkeyPatch) -> None:
    def spoil(context: mm.Context) -> Result:
        result = accuracy.result_in(context)
        result.forces[0] += 5 * (fastnb.describe(context)[0].engine == "fastnb")
        return result

    monkeypatch.setattr(check, "result_in", spoil)
    status, output, _ = command(*CHECK)
    assert status == 1
    assert output.startswith("FAILED on Reference: the force")
    assert "FAULT: the force" in output


def test_check_fails_without_the_plugin(command: Command, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(platforms, "plugin_path", lambda platform: Path.cwd() / "missing.so")
    status, output, _ = command(*CHECK)
    assert status == 1
    assert "FAULT: fastnb's plugin did not load" in output


def test_verdicts() -> None:
    random = np.random.default_rng(0)
    truth = Result(-1e6, random.normal(scale=600, size=(100_000, 3)))

    def off(by: float, energy: float = 0) -> Result:
        return Result(truth.energy + energy, truth.forces + random.normal(scale=by, size=truth.forces.shape))

    one_wrong = off(0)
    one_wrong.forces[7, 0] += 10
    assert inequality(off(0.005), truth, SINGLE_ROUNDING) is None
    assert "RMS" in inequality(off(0.1), truth, SINGLE_ROUNDING)
    assert "particle 7 " in inequality(one_wrong, truth, SINGLE_ROUNDING)
    assert "energy" in inequality(off(0, energy=100), truth, SINGLE_ROUNDING)
    assert inaccuracy(off(0.3), off(0.3), truth, SINGLE_ROUNDING) is None
    assert "force error" in inaccuracy(off(0.4), off(0.3), truth, SINGLE_ROUNDING)
    assert "energy error" in inaccuracy(off(0.3, energy=100), off(0.3), truth, SINGLE_ROUNDING)
    for broken in (off(np.nan), off(0, energy=np.nan)):
        assert inequality(broken, truth, SINGLE_ROUNDING)
        assert inaccuracy(broken, off(0.3), truth, SINGLE_ROUNDING)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(command: Command, encoding: str) -> None:
    sample = systems.water()
    restraint = mm.CustomExternalForce("k*x^2;\n\tk=step(x)")
    restraint.addParticle(0)
    sample.system.addForce(restraint)
    save(sample)
    expected = command(*CHECK)
    assert expected[0] == 0
    for path in map(Path, FILES):
        path.write_text(path.read_text(), encoding=encoding, newline="\r\n")
    assert command(*CHECK) == expected


@pytest.mark.parametrize(("suffix", "compress"), [(".gz", gzip.compress), (".bz2", bz2.compress)])
def test_compressed_files(command: Command, suffix: str, compress: Callable[[bytes], bytes]) -> None:
    expected = command(*CHECK)[1].replace("system.xml", f"system.xml{suffix}")
    names = [name + suffix for name in FILES]
    for name in FILES:
        Path(name + suffix).write_bytes(compress(Path(name).read_bytes()))
    assert command("check", *names, "--platform=Reference") == (0, expected, "")

    whole = Path(names[0]).read_bytes()
    for damaged in (whole[:-100], whole[:20] + bytes(100) + whole[120:], Path(FILES[0]).read_bytes()):
        Path(names[0]).write_bytes(damaged)
        status, output, error = command("check", *names, "--platform=Reference")
        assert (status, output, error.count("\n")) == (2, "", 1)
        assert names[0] in error
        assert "None" not in error


def write_bad_files() -> None:
    system, state = (Path(name).read_text() for name in FILES)
    fast, bare, overlapping = systems.water(), systems.water(), systems.water()
    marked = martini().system
    for each in (fast.system, marked):
        fastnb.accelerate(each)
    bare.system.removeForce(0)
    overlapping.positions[3] = overlapping.positions[0]
    for name, text in {
        "empty": "",
        "truncated": system[: system.index("<Exceptions")],
        "incomplete": system.replace("<Particle mass", "<Particle weight"),
        "fast": mm.XmlSerializer.serialize(fast.system),
        "marked": mm.XmlSerializer.serialize(marked),
        "bare": mm.XmlSerializer.serialize(bare.system),
        "small": state_xml(systems.water(side=5, shape=1.2 * systems.CUBE)),
        "no-positions": state_xml(systems.water(), positions=False),
        "overlapping": state_xml(overlapping),
        "nan": state.replace('<Position x="', '<Position x="nan" was="', 1),
    }.items():
        Path(f"{name}.xml").write_text(text)


@pytest.mark.parametrize("name", ["check", "bench"])
def test_bad_input(command: Command, name: str) -> None:
    write_bad_files()
    for arguments, message in {
        "missing.xml state.xml": "cannot read missing.xml",
        "system.xml .": "cannot read .",
        "system.xml": "expected built-in systems",
        "water state.xml": "expected built-in systems",
        "state.xml system.xml": "not a serialized System",
        "empty.xml state.xml": "empty.xml is truncated",
        "truncated.xml state.xml": "truncated.xml is truncated",
        "incomplete.xml state.xml": "not a valid System",
        "fast.xml state.xml": "accelerated already",
        "marked.xml state.xml": "accelerated already",
        "bare.xml state.xml": "no force that fastnb computes",
        "system.xml small.xml": "648 particles, but small.xml has 375",
        "system.xml no-positions.xml": "has no positions",
        "system.xml overlapping.xml": "not finite",
        "system.xml nan.xml": "not finite",
        "--platform Cuda": "no platform Cuda",
    }.items():
        status, output, error = command(name, "--platform", "Reference", *arguments.split())
        assert (status, output, error.count("\n")) == (2, "", 1), arguments
        assert message in error


def test_bench(command: Command, mixed: Target) -> None:
    status, output, error = command(
        "bench", *FILES, f"--platform={mixed.platform}", "--seconds=0.1", "--json=out.json"
    )
    assert (status, error) == (0, "")  # no progress bar off a terminal
    (row,) = json.loads(Path("out.json").read_text())["systems"]
    stock, fast, (force,) = row["stock"], row["fastnb"], row["forces"]
    assert row["ratio"] == pytest.approx(sum(stock["us_per_step"]) / sum(fast["us_per_step"]))
    assert fast["ns_per_day"] == pytest.approx(2e-6 * 86400e6 / np.mean(fast["us_per_step"]))
    assert 0 < fast["force_error"] < 1.5 * stock["force_error"] < 2
    assert force["engine"] == "fastnb"
    assert ("pairs" in force["stage_times"]) == mixed.is_gpu
    assert (row["device"] in force["toolchain"]) == mixed.is_gpu
    assert f"{row['ratio']:.2f}" in output
    usual, forced = row["explanation"]["enable"]["forces"][0], row["explanation"]["always"]
    assert usual["engine"] == ("fastnb" if mixed.is_gpu else "openmm")
    assert usual["reason"] in output
    assert ("with always=True" in output) == (forced is not None) == (not mixed.is_gpu)
    assert (forced["forces"][0] if forced else usual)["engine"] == "fastnb"


def custom_integrator() -> mm.Integrator:
    integrator = mm.CustomIntegrator(0.00025)
    integrator.addComputePerDof("x", "x + dt*v")
    integrator.addConstrainPositions()
    return integrator


@pytest.mark.parametrize("make", [custom_integrator, lambda: mm.VariableVerletIntegrator(1e-5)])
def test_bench_takes_the_users_integrator(command: Command, make: Callable[[], mm.Integrator]) -> None:
    integrator = make()
    name = type(integrator).__name__
    Path("integrator.xml").write_text(mm.XmlSerializer.serialize(integrator))
    options = ("--platform=Reference", "--seconds=0.01", "--replicas=1", "--json=out.json")
    status, output, error = command("bench", *FILES, *options, "--integrator=integrator.xml")
    assert (status, error) == (0, "")
    (row,) = json.loads(Path("out.json").read_text())["systems"]
    assert row["integrator"] == row["explanation"]["enable"]["integrator"]["name"] == name
    assert name in output.splitlines()[0]
    assert row["step_fs"] == 0.25 if name == "CustomIntegrator" else 0 < row["step_fs"] < 1
    steps_per_day = 86400e6 / np.mean(row["fastnb"]["us_per_step"])
    assert row["fastnb"]["ns_per_day"] == pytest.approx(1e-6 * row["step_fs"] * steps_per_day)


def test_bench_refuses_a_bad_integrator(command: Command) -> None:
    Path("still.xml").write_text(mm.XmlSerializer.serialize(mm.VerletIntegrator(0)))
    Path("hollow.xml").write_text(mm.XmlSerializer.serialize(mm.CompoundIntegrator()))
    Path("unknown.xml").write_text('<Integrator type="AbsentIntegrator"/>')
    for name, message in {
        "missing.xml": "cannot read missing.xml",
        "system.xml": "not a serialized Integrator",
        "still.xml": "a step size of 0.0 ps",
        "hollow.xml": "not a valid Integrator",
        "unknown.xml": "not a valid Integrator",
    }.items():
        status, output, error = command("bench", *FILES, "--platform=Reference", f"--integrator={name}")
        assert (status, output, error.count("\n")) == (2, "", 1), name
        assert message in error


def test_bench_times_replicas(command: Command, mixed: Target) -> None:
    options = (*FILES, f"--platform={mixed.platform}", "--seconds=0.01")
    status, output, error = command("bench", *options, "--replicas=3", "--json=out.json")
    assert (status, error) == (0, "")
    (system,) = json.loads(Path("out.json").read_text())["systems"]
    assert [row["count"] for row in system["replicas"]] == [1, 2, 3]
    for row in system["replicas"]:
        total = row["count"] * 2e-6 * 86400e6 / np.mean(row["each"]["us_per_step"])
        assert f"{total:10.2f}{total / system['stock']['ns_per_day']:8.2f}" in output
        assert 0 < row["each"]["force_error"] < 1.5 * system["stock"]["force_error"]
    status, _, error = command("bench", *options, "--replicas=5000")
    assert status == 2
    assert "replicas must be from 1 to" in error


def test_bench_plots_and_takes_compressed_files(command: Command) -> None:
    pytest.importorskip("matplotlib")
    Path("state.xml.gz").write_bytes(gzip.compress(Path("state.xml").read_bytes()))
    options = ("--platform=Reference", "--seconds=0.01", "--plot=out.svg")
    assert command("bench", "system.xml", "state.xml.gz", *options)[::2] == (0, "")
    assert b"ns/day" in Path("out.svg").read_bytes()


def test_bench_refuses_its_outputs_before_it_starts(
    command: Command, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delitem(sys.modules, "fastnb._cli.plot", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    for option, message in {
        "--plot=out.png": "needs matplotlib",
        "--plot=out.txt": ".png, .svg or .pdf",
        "--json=missing/out.json": "cannot write",
    }.items():
        status, _, error = command("bench", "missing.xml", "state.xml", "--platform=Reference", option)
        assert status == 2
        assert message in error


@pytest.mark.large
def test_built_in_systems(child_command: Command, gpu: Target) -> None:
    status, output, _ = child_command(
        "check", "villin", "villin-charmm", "membrane", "--platform", gpu.platform
    )
    assert status == 0, output
