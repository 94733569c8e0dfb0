"""`run`: a script gives what it gives under plain Python, or stops and says why."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Target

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


def charmm_script(folder: Path, body: str, target: Target | None = None) -> Path:
    target = target or Target("Reference")
    prelude = PRELUDE.format(
        tests=str(Path(__file__).parents[1] / "support"),
        platform=target.platform,
        properties={"Precision": target.precision} if target.is_gpu else {},
    )
    script = folder / "script.py"
    script.write_text(prelude + body)
    return script


def run_like_python(script: Path, *options: str, tolerance: float = 1e-6) -> str:
    """Asserts that the script prints the same numbers, and returns what fastnb said."""
    expected, actual = python(script), python(*RUN, *options, script)
    assert (expected.returncode, actual.returncode) == (0, 0), expected.stderr + actual.stderr
    # OpenMM prints a warning for each Context on PoCL.
    outputs = [re.sub("WARNING: .*", "", done.stdout) for done in (expected, actual)]
    numbers = [[float(word) for word in output.split()] for output in outputs]
    assert numbers[0]
    assert numbers[1] == pytest.approx(numbers[0], rel=tolerance, abs=tolerance)
    return actual.stderr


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


@pytest.mark.parametrize("arguments", [[], ["missing.py"]])
def test_no_script(arguments: list[str]) -> None:
    done = python(*RUN, *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


ABSORBED = "fastnb: accelerated NonbondedForce on {}; absorbed CustomNonbondedForce\n"


def test_absorbs_and_says_so_once(tmp_path: Path, mixed: Target) -> None:
    body = "for _ in range(2):\n    context = start()\n    context.getIntegrator().step(2)\n    show()"
    said = run_like_python(charmm_script(tmp_path, body, mixed), "--always", tolerance=10 * mixed.tolerance)
    assert re.findall("fastnb: .*\n", said) == [ABSORBED.format(mixed.platform)]  # among the compiler's notes


@pytest.mark.parametrize(
    ("options", "change", "start_of_message"),
    [
        ([], "", "fastnb: left NonbondedForce to OpenMM"),
        (["--always", "--no-absorb"], "", "fastnb: accelerated"),
        (["--always"], "table.setEnergyFunction('acoef(type1, type2)*sin(r)')", "fastnb: accelerated"),
    ],
    ids=["no gain", "turned off", "unknown potential"],
)
def test_does_not_absorb(tmp_path: Path, options: list[str], change: str, start_of_message: str) -> None:
    body = f"{change}\ncontext = start()\ntable.updateParametersInContext(context)\nshow()"
    said = run_like_python(charmm_script(tmp_path, body), *options)
    assert said.startswith(start_of_message)
    assert said.endswith("; left CustomNonbondedForce to OpenMM\n")


UNNOTICED = {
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
}


@pytest.mark.parametrize("name", UNNOTICED)
def test_absorbing_goes_unnoticed(tmp_path: Path, name: str) -> None:
    said = run_like_python(charmm_script(tmp_path, UNNOTICED[name]), "--always")
    assert said == ABSORBED.format("Reference")


@pytest.mark.parametrize("change", ["table.setForceGroup(1)", "system.removeForce(0)"])
def test_a_custom_force_alone_in_its_group(tmp_path: Path, change: str) -> None:
    body = f"{change}\ncontext = start()\nshow({{0}}); show({{1}})"
    assert "; absorbed" in run_like_python(charmm_script(tmp_path, body), "--always")


def test_global_parameters_stay(tmp_path: Path) -> None:
    body = """
table.setEnergyFunction("scale*acoef(type1, type2)/r^12")
table.addGlobalParameter("scale", 0)
context = start()
context.setParameter("scale", 0.5)
show()
"""
    assert "accelerated" in run_like_python(charmm_script(tmp_path, body), "--always")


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
    assert "; absorbed" in run_like_python(charmm_script(tmp_path, ALCHEMY), "--always", tolerance=1e-5)


@pytest.mark.parametrize(
    "action",
    [
        "nonbonded.updateParametersInContext(context)",
        "context.getSystem().getForce(1).updateParametersInContext(context)",
        "table.setForceGroup(1)",
        "nonbonded.setReciprocalSpaceForceGroup(1)",
        "nonbonded.setIncludeDirectSpace(False)",
        "system.setVirtualSite(2, mm.TwoParticleAverageSite(0, 1, 0.5, 0.5))",
        "system.removeForce(2); context.reinitialize()",
    ],
)
def test_what_cannot_work_stops_the_script(tmp_path: Path, action: str) -> None:
    body = f"context = start()\ntry:\n    {action}\nexcept Exception:\n    pass\nprint('went on')"
    done = python(*RUN, "--always", charmm_script(tmp_path, body))
    assert (done.returncode, done.stdout) == (1, "")
    assert "--no-absorb" in done.stderr
