"""`run`: a script gives what it gives under plain Python, and so do the processes that it starts."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from harness import REFERENCE, Target

import fastnb

RUN = ("-m", "fastnb", "run")

# Water whose Lennard-Jones terms are in a table, as CHARMM's are, with a restraint.
PRELUDE = """
import sys
sys.path.append({tests!r})
import openmm as mm
import systems

sample = systems.water()
system, nonbonded = sample.system, sample.force
nonbonded.setPMEParameters(3.2, 18, 18, 18)  # so that both engines compute the same sum
table = mm.CustomNonbondedForce("acoef(type1, type2)/r^12 - bcoef(type1, type2)/r^6;")
table.addTabulatedFunction("acoef", mm.Discrete2DFunction(2, 2, [2.4e-6, 1e-9, 1e-9, 0]))
table.addTabulatedFunction("bcoef", mm.Discrete2DFunction(2, 2, [2.5e-3, 1e-5, 1e-5, 0]))
table.addPerParticleParameter("type")
table.setNonbondedMethod(table.CutoffPeriodic)
table.setCutoffDistance(systems.CUTOFF)
restraint = mm.CustomExternalForce("k*x^2")
restraint.addPerParticleParameter("k")
restraint.addParticle(0, [100])
restraint.setForceGroup(3)
for i in range(system.getNumParticles()):
    nonbonded.setParticleParameters(i, nonbonded.getParticleParameters(i)[0], 1, 0)
    table.addParticle([i % 3 > 0])
    table.addExclusion(*nonbonded.getExceptionParameters(i)[:2])
system.addForce(table)
system.addForce(restraint)

def start():
    platform = mm.Platform.getPlatform({platform!r})
    context = mm.Context(system, mm.VerletIntegrator(0.001), platform, {properties})
    context.setPositions(sample.positions)
    return context

def show(groups=-1):
    state = context.getState(energy=True, groups=groups)
    print(state.getPotentialEnergy()._value, state.getKineticEnergy()._value)
"""


def python(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if name != "FASTNB_ENABLE"}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, encoding="utf-8", check=False
    )


def charmm_script(folder: Path, body: str, target: Target = REFERENCE) -> Path:
    prelude = PRELUDE.format(
        tests=str(Path(__file__).parents[1] / "support"),
        platform=target.platform,
        properties=target.properties,
    )
    script = folder / "script.py"
    script.write_text(prelude + body)
    return script


def run_like_python(script: Path, target: Target, *options: str) -> list[str]:
    """Asserts that the script prints the same numbers, and returns what fastnb said."""
    expected, actual = python(script), python(*RUN, *options, script)
    assert (expected.returncode, actual.returncode) == (0, 0), expected.stderr + actual.stderr
    # OpenMM prints a warning for each Context on PoCL.
    outputs = [re.sub("WARNING: .*", "", done.stdout) for done in (expected, actual)]
    numbers = [[float(word) for word in output.split()] for output in outputs]
    assert numbers[0]
    tolerance = 10 * target.tolerance
    assert numbers[1] == pytest.approx(numbers[0], rel=tolerance, abs=tolerance)
    return re.findall("fastnb: (.*)", actual.stderr)  # among the compiler's notes


SURROUNDINGS = """
import atexit, pickle, sys
import neighbour
class Thing: pass
atexit.register(lambda: print(pickle.loads(pickle.dumps(Thing())).__class__))
print(__name__, __file__, __spec__, __package__, sys.argv, sys.path)
"""


@pytest.mark.parametrize(
    "source",
    [
        SURROUNDINGS,
        "\ufeffprint('é')\r\nraise SystemExit(3)\r\n",
        "raise SystemExit('a message')",
        "def fail():\n    raise OSError('its own')\nfail()",
        "raise KeyboardInterrupt",
        "def (",
    ],
    ids=["surroundings", "windows", "message", "exception", "interrupt", "syntax"],
)
def test_a_script_runs_as_under_python(tmp_path: Path, source: str) -> None:
    script = tmp_path / "script.py"
    script.write_bytes(source.encode())
    (tmp_path / "neighbour.py").touch()
    arguments = ("--", "--always", "-h", "two words")
    expected, actual = python(script, *arguments), python(*RUN, script, *arguments)
    assert (actual.returncode, actual.stdout) == (expected.returncode, expected.stdout)
    assert actual.stderr.partition("fastnb: accelerated nothing")[0] == expected.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "needs a script"),
        (["-m"], "needs a module"),
        (["missing.py"], "No such file"),
        (["."], "Is a directory"),
    ],
)
def test_no_script(arguments: list[str], message: str) -> None:
    done = python(*RUN, *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr


def test_the_installed_command(tmp_path: Path) -> None:
    command, script = tmp_path / "fastnb", tmp_path / "script.py"
    command.write_text("from fastnb._cli.main import main\nraise SystemExit(main())")  # as pip writes it
    script.write_text("import os, sys\nprint(os.environ['FASTNB_ENABLE'], sys.flags.optimize)")
    assert python("-O", command, "run", script).stdout == "1 1\n"
    assert re.fullmatch(r"fastnb [\d.]+, OpenMM 8\.\S+\n", python(command, "--version").stdout)


def accelerated(target: Target) -> str:
    custom = "absorbed CustomNonbondedForce" if target.is_gpu else "left CustomNonbondedForce to OpenMM"
    return f"accelerated NonbondedForce on {target.platform}; {custom}"


def test_says_each_outcome_once(tmp_path: Path, mixed: Target) -> None:
    body = """
for name in 2 * ["NonbondedForce", "Other"]:
    nonbonded.setName(name)
    context = start()
    context.getIntegrator().step(2)
    show()
"""
    first, second = run_like_python(charmm_script(tmp_path, body, mixed), mixed, "--always")
    assert first == accelerated(mixed)
    assert second == first.replace("NonbondedForce", "Other", 1)


@pytest.mark.parametrize(
    ("options", "start_of_message"),
    [
        (["--no-whole-step"], "left NonbondedForce to OpenMM on {}: fastnb "),
        (["--always", "--no-absorb"], "accelerated N"),
    ],
    ids=["no gain", "turned off"],
)
def test_leaves_the_custom_force(
    tmp_path: Path, mixed: Target, options: list[str], start_of_message: str
) -> None:
    (said,) = run_like_python(charmm_script(tmp_path, "context = start()\nshow()", mixed), mixed, *options)
    assert said.startswith(start_of_message.format(mixed.platform))
    assert said.endswith("; left CustomNonbondedForce to OpenMM")


def test_a_custom_force_alone(tmp_path: Path, mixed: Target) -> None:
    script = charmm_script(tmp_path, "system.removeForce(0)\ncontext = start()\nshow()", mixed)
    (said,) = run_like_python(script, mixed, "--always")
    assert said.startswith(("accelerated" if mixed.is_gpu else "left") + " CustomNonbondedForce ")


def test_reports_no_context_of_its_own(tmp_path: Path) -> None:
    body = """
import fastnb
system.removeForce(2)
fastnb.accelerate(mm.XmlSerializer.clone(system))
fastnb.pressure_tensor(start())
"""
    done = python(*RUN, charmm_script(tmp_path, body))
    assert done.returncode == 0, done.stderr
    (said,) = done.stderr.splitlines()
    assert said.startswith("fastnb: left NonbondedForce to OpenMM on Reference: ")


HABITS = {
    "reading the System": """
before = mm.XmlSerializer.serialize(system)
context = start()
assert mm.XmlSerializer.serialize(system) == mm.XmlSerializer.serialize(context.getSystem()) == before
print(*nonbonded.getPMEParametersInContext(context), table.getNumParticles(), len(context.getMolecules()))
""",
    "changing other forces": """
barostat = mm.MonteCarloBarostat(1, 300, 1)
system.addForce(barostat)
context = start()
barostat.setFrequency(0)
restraint.setParticleParameters(0, 0, [5000])
restraint.updateParametersInContext(context)
restraint.setForceGroup(4)
context.getIntegrator().step(5)
show(); show({0}); show({4})
""",
    "changing particles": """
context = start()
system.setParticleMass(0, 100)
system.removeConstraint(0)
context.setVelocitiesToTemperature(300, 1)
show()
context.reinitialize(preserveState=True)
context.getIntegrator().step(3)
show()
""",
    "reinitializing": """
context = start()
nonbonded.setParticleParameters(0, -0.5, 1, 0)
table.setParticleParameters(3, [1])
show()
context.getSystem().addForce(mm.XmlSerializer.clone(restraint))
context.reinitialize(True)
show()
table.setEnergyFunction("acoef(type1, type2)*1e4*sin(r)")
context.reinitialize(True)
table.setParticleParameters(6, [1])
table.updateParametersInContext(context)
show()
""",
    "one stage after another": """
context = start()
checkpoint = context.createCheckpoint()
context.cycle = context
del context
system.removeForce(2)
nonbonded.setForceGroup(5)
table.setForceGroup(5)
context = start()
context.loadCheckpoint(checkpoint)
del system, nonbonded, table, sample.system
show({5})
""",
    "virtual sites": """
system.setVirtualSite(system.addParticle(0), mm.TwoParticleAverageSite(0, 1, 0.5, 0.5))
nonbonded.addParticle(0.1, 1, 0)
table.addParticle([1])
for i in range(3):
    nonbonded.addException(i, 648, 0, 1, 0)
    table.addExclusion(i, 648)
sample.positions = [*sample.positions, sample.positions[0]]
for _ in range(2):
    context = start()
    context.computeVirtualSites()
    context.getIntegrator().step(2)
    show()
""",
    "updating the pair forces": """
context = start()
nonbonded.setParticleParameters(0, -0.5, 1, 0)
nonbonded.updateParametersInContext(context)
show()
table.setParticleParameters(3, [1])
context.getSystem().getForce(1).updateParametersInContext(context)
show()
""",
    "changing the pair forces' groups": """
context = start()
table.setForceGroup(1)
nonbonded.setReciprocalSpaceForceGroup(2)
context.reinitialize(True)
show({0}); show({1}); show({2})
nonbonded.setIncludeDirectSpace(False)
context.reinitialize(True)
show({0}); show()
""",
    "removing a force": """
context = start()
system.removeForce(2)
context.reinitialize(True)
show()
""",
    "setting a virtual site later": """
system.addParticle(0)
nonbonded.addParticle(0.1, 1, 0)
table.addParticle([1])
for i in range(3):
    nonbonded.addException(i, 648, 0, 1, 0)
    table.addExclusion(i, 648)
sample.positions = [*sample.positions, sample.positions[0] + 0.01]
context = start()
system.setVirtualSite(648, mm.TwoParticleAverageSite(0, 1, 0.5, 0.5))
context.reinitialize(True)
context.computeVirtualSites()
show()
""",
    "global parameters": """
table.setEnergyFunction("scale*acoef(type1, type2)/r^12")
table.addGlobalParameter("scale", 0)
context = start()
context.setParameter("scale", 0.5)
show()
""",
}


@pytest.mark.parametrize("name", HABITS)
def test_a_script_gets_stocks_numbers(tmp_path: Path, mixed: Target, name: str) -> None:
    said = run_like_python(charmm_script(tmp_path, HABITS[name], mixed), mixed, "--always")
    assert said == [accelerated(mixed)]


ALCHEMY = """
from openmmtools import alchemy, cache, states
import convert_soft_cores

sample = convert_soft_cores.base()
region = alchemy.AlchemicalRegion(alchemical_atoms=convert_soft_cores.SOLUTE)
system = alchemy.AbsoluteAlchemicalFactory().create_alchemical_system(sample.system, region)
thermodynamic = states.ThermodynamicState(system, 300 * mm.unit.kelvin, 1 * mm.unit.bar)
lambdas = [alchemy.AlchemicalState(**values) for values in (
    {"lambda_sterics": 1, "lambda_electrostatics": 1},
    {"lambda_sterics": 1, "lambda_electrostatics": 0},
    {"lambda_sterics": 0.5, "lambda_electrostatics": 0},
)]
path = [states.CompoundThermodynamicState(thermodynamic, [state]) for state in lambdas]
platform = mm.Platform.getPlatform("Reference")
context, _ = cache.ContextCache(platform).get_context(path[0], mm.VerletIntegrator(0.001))
context.setPositions(sample.positions)
print(*states.ThermodynamicState.reduced_potential_at_states(context, path))
path[2].apply_to_context(context)
context.reinitialize(preserveState=True)
show({1}); show({2})
middle = alchemy.AlchemicalState(lambda_sterics=0.5, lambda_electrostatics=0.5)
parts = alchemy.AbsoluteAlchemicalFactory.get_energy_components(system, middle, sample.positions, platform)
print(*(energy._value for energy in parts.values()))
"""


def test_openmmtools_script(tmp_path: Path) -> None:
    pytest.importorskip("openmmtools")
    said = run_like_python(charmm_script(tmp_path, ALCHEMY), REFERENCE, "--always")
    assert said
    assert all(line.startswith("accelerated ") for line in said)


# Prints the engine of a Context. It leaves the import of OpenMM to whoever calls it.
JOB = """
import sys

def work():
    import openmm as mm
    system, force = mm.System(), mm.NonbondedForce()
    system.addParticle(1)
    force.addParticle(0, 1, 0)
    system.addForce(force)
    context = mm.Context(system, mm.VerletIntegrator(1), mm.Platform.getPlatform("Reference"))
    fastnb = sys.modules.get("fastnb")
    print(fastnb.describe(context)[0].engine if fastnb else "no plugin", *sys.argv[1:], flush=True)

if __name__ == "__main__":
    work()
"""
ON_REFERENCE = "fastnb: accelerated NonbondedForce on Reference\n"
NOTHING = "fastnb: accelerated nothing: this process ran no NonbondedForce\n"


def prepend(monkeypatch: pytest.MonkeyPatch, variable: str, folder: Path) -> None:
    rest = [os.environ[variable]] if variable in os.environ else []
    monkeypatch.setenv(variable, os.pathsep.join([str(folder), *rest]))


@pytest.fixture
def job(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """The working folder has job.py, and there are two commands that do the same."""
    monkeypatch.chdir(tmp_path)
    Path("job.py").write_text(JOB)
    commands = tmp_path / "bin"
    commands.mkdir()
    prepend(monkeypatch, "PATH", commands)
    for name, text in {
        "python-job": f"#!{sys.executable}\n{JOB}",
        "shell-job": f'#!/bin/sh\n"{sys.executable}" job.py "$@"\n',
    }.items():
        (commands / name).write_text(text)
        (commands / name).chmod(0o755)


@pytest.mark.usefixtures("job")
@pytest.mark.parametrize(
    "words", ["job.py", "-m job", "python-job", "shell-job", "bin/python-job", "bin/shell-job"]
)
def test_each_kind_of_job(words: str) -> None:
    Path("python-job").mkdir()  # a folder hides no command
    done = python(*RUN, "--always", *words.split(), "-m", "--no-absorb")
    assert (done.returncode, done.stdout, done.stderr) == (0, "fastnb -m --no-absorb\n", ON_REFERENCE)


@pytest.mark.usefixtures("job")
@pytest.mark.parametrize("words", ["-O -W error::BytesWarning -m fastnb", "-Om fastnb", "-O -mfastnb"])
def test_the_options_of_python_stay(words: str) -> None:
    Path("flags.py").write_text("import sys; print(sys.flags.optimize)")
    assert python(*words.split(), "run", "flags.py").stdout == "1\n"


@pytest.mark.parametrize("words", ["job.py", "-m job"])
def test_a_python_that_ignores_the_environment(
    tmp_path: Path, words: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    Path("job.py").write_text(JOB)
    Path("fastnb").symlink_to(Path(fastnb.__file__).parent)  # in case it is only on PYTHONPATH
    done = python("-E", *RUN, "--always", *words.split())
    assert (done.returncode, done.stdout, done.stderr) == (0, "fastnb\n", ON_REFERENCE)


SPAWNER = """
import multiprocessing, subprocess, sys
import job

if __name__ == "__main__":
    subprocess.run([sys.executable, "job.py"], check=True)
    for method in ("spawn", "forkserver", "fork"):
        worker = multiprocessing.get_context(method).Process(target=job.work)
        worker.start()
        worker.join()
    print("openmm" in sys.modules, "fastnb" in sys.modules)
"""


@pytest.mark.usefixtures("job")
def test_reaches_spawned_processes_and_reports_once() -> None:
    Path("spawner.py").write_text(SPAWNER)
    done = python(*RUN, "--always", "spawner.py")
    assert (done.returncode, done.stdout, done.stderr) == (0, 4 * "fastnb\n" + "False False\n", ON_REFERENCE)


@pytest.mark.usefixtures("job")
@pytest.mark.parametrize(
    "first",
    ["import importlib.util; importlib.util.find_spec('openmm')", "import fastnb", "import openmm.app"],
)
def test_any_order_of_imports(first: str) -> None:
    Path("first.py").write_text(f"{first}\n{JOB}")
    done = python(*RUN, "--always", "first.py")
    assert (done.stdout, done.stderr) == ("fastnb\n", ON_REFERENCE)


@pytest.mark.usefixtures("job")
def test_variables_that_the_script_sets_count() -> None:
    Path("plugins.py").write_text(
        "import os; os.environ['OPENMM_PLUGIN_DIR'] = 'bin/none'\n"
        "import openmm; print(openmm.Platform.getNumPlatforms())"
    )
    done = python(*RUN, "plugins.py")
    assert (done.stdout, done.stderr) == ("1\n", NOTHING)


@pytest.mark.usefixtures("job")
@pytest.mark.parametrize("source", ["import sys; print('mine', file=sys.stderr)", "import lacking"])
def test_the_users_sitecustomize_still_runs(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, source: str
) -> None:
    Path("bin/sitecustomize.py").write_text(source)
    prepend(monkeypatch, "PYTHONPATH", tmp_path / "bin")
    expected, actual = python("job.py"), python(*RUN, "--always", "shell-job")
    assert re.search("mine|lacking", expected.stderr)
    assert actual.stdout == "fastnb\n"
    assert actual.stderr == 2 * expected.stderr + ON_REFERENCE  # the command's own Python, then the job's


@pytest.mark.usefixtures("job")
def test_a_python_without_fastnb_goes_on() -> None:
    venv.create("other", symlinks=True)
    Path("other/openmm.py").write_text("origin = 'its own'")
    Path("bin/other-job").write_text(
        "#!/bin/sh\ncd other\n"
        'PYTHONPATH="${PYTHONPATH%%:*}" bin/python -c "import openmm; print(openmm.origin)"\n'
    )
    Path("bin/other-job").chmod(0o755)
    done = python(*RUN, "other-job")
    assert (done.returncode, done.stdout) == (0, "its own\n")
    assert done.stderr.endswith("other/bin/python to OpenMM: No module named 'fastnb'\n")
