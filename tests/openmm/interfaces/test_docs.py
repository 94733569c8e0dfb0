"""The documentation's Python samples and the Python examples run."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Target

import fastnb

ROOT = Path(__file__).parents[3]
HYDRATION = ROOT / "examples" / "hydration_free_energy.py"


def output_of(*arguments: str | Path, platform: str = "Reference") -> str:
    environment = os.environ | {"OPENMM_DEFAULT_PLATFORM": platform}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def script_of(page: str) -> str:
    """A page's samples continue one another."""
    return "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL))


@pytest.mark.parametrize("page", ["python.md", "free-energy.md", "troubleshooting.md"])
def test_page(page: str) -> None:
    assert "runs on fastnb" in output_of("-c", script_of(page))


def test_replicas_page(gpu: Target) -> None:
    assert "runs on fastnb" in output_of("-c", script_of("replicas.md"), platform=gpu.platform)


def test_whole_step_page(gpu: Target) -> None:
    (line,) = re.findall(
        r"```text\n(.*?)```", (ROOT / "docs" / "whole-step.md").read_text("utf-8"), re.DOTALL
    )
    assert line in output_of("-c", script_of("whole-step.md"), platform=gpu.platform)


def test_example() -> None:
    assert "runs on fastnb" in output_of(ROOT / "examples" / "water_box.py", "10")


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
