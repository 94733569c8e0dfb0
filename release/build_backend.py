"""scikit-build-core, told which OpenMM to build for.

An installer does not tell a build which version of PyPI's OpenMM it is about to install, so the wheel gets a
build for each. Any other OpenMM, such as conda's, is there already, and is the only one to build for.
"""

import importlib.metadata
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

Settings = dict[str, Any] | None

# The oldest CUDA's headers, so that the wheel calls nothing that a CUDA 12 driver lacks. None of this ends up
# in the wheel.
_CUDA_HEADERS = ["nvidia-cuda-runtime-cu12", "nvidia-cuda-nvcc-cu12", "nvidia-cuda-nvrtc-cu12"]
# Elsewhere they are the system's.
_OPENCL_HEADERS = "nvidia-cuda-opencl-cu12; platform_machine == 'x86_64'"


def _own_folder() -> Path | None:
    """An OpenMM that is not PyPI's. PyPI's is installed again for the build, with its CUDA platform."""
    if folder := os.environ.get("OPENMM_DIR"):
        return Path(folder)
    # pip hides the environment from a build by variables that -E ignores.
    code = "import openmm.version as v; print(v.openmm_library_path)"
    answer = subprocess.run([sys.executable, "-E", "-c", code], capture_output=True, text=True)
    if answer.returncode != 0:
        return None
    installed = Path(answer.stdout.splitlines()[-1]).parent
    return None if installed.name == "OpenMM.libs" else installed


def _versions() -> list[str]:
    supported = Path(__file__).with_name("openmm-versions.txt").read_text().split()
    chosen = os.environ.get("FASTNB_OPENMM")
    if chosen and chosen not in supported:
        raise ValueError(f'FASTNB_OPENMM is "{chosen}"; it must be one of {", ".join(supported)}')
    return [chosen] if chosen else supported


def _pypi_folders(downloads: Path) -> Iterator[Path]:
    """One for each version that can be had. The build's environment has room for only one of them."""
    present = importlib.metadata.distribution("openmm")
    for version in _versions():
        if present.version.startswith(f"{version}."):
            yield Path(str(present.locate_file("OpenMM.libs")))
            continue
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-user", "--no-compile"]
        packages = [f"openmm=={version}.*", f"openmm-cuda-12=={version}.*"]
        if subprocess.run([*pip, "--target", str(downloads / version), *packages]).returncode == 0:
            yield downloads / version / "OpenMM.libs"
        else:  # as for a Python that is newer than that OpenMM
            print(f"fastnb: pip can't get OpenMM {version}, so there is no build for it", file=sys.stderr)


def _merge(wheels: list[Path], destination: Path) -> None:
    """They differ only in the folder that is named after their OpenMM, and so in their lists of files."""
    rows: set[bytes] = set()
    with ZipFile(destination, "w", ZIP_DEFLATED) as merged:
        for path in wheels:
            with ZipFile(path) as wheel:
                for entry in wheel.infolist():
                    if entry.filename.endswith(".dist-info/RECORD"):
                        record = entry
                        rows.update(wheel.read(entry).splitlines(keepends=True))
                    elif entry.filename not in merged.namelist():
                        merged.writestr(entry, wheel.read(entry))
        merged.writestr(record, b"".join(sorted(rows)))


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    requirements = [*_CUDA_HEADERS, _OPENCL_HEADERS]
    if not _own_folder():
        versions = _versions()
        requirements += ["pip", f"openmm[cuda12]>={versions[0]},<{versions[-1]}.999"]
    return [*build.get_requires_for_build_wheel(config_settings), *requirements]


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    own = _own_folder()
    with TemporaryDirectory(prefix="fastnb-") as name:
        work = Path(name)
        wheels = []
        for index, openmm in enumerate([own] if own else _pypi_folders(work)):
            # In one folder, what does not depend on OpenMM is compiled once.
            settings = {"build-dir": str(work / "build"), "cmake.define.OPENMM_DIR": str(openmm)}
            output = work / f"wheel-{index}"
            file: str = build.build_wheel(str(output), settings | (config_settings or {}), metadata_directory)
            wheels.append(output / file)
        if not wheels:
            raise RuntimeError(f"pip could not get OpenMM {' or '.join(_versions())} to build for")
        _merge(wheels, Path(wheel_directory, file))
    return file
