"""scikit-build-core, told to build for the OpenMM of the environment that runs pip."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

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


def _installed_openmm() -> tuple[str, Path] | None:
    """Its version and folder. pip hides the environment from a build by variables that -E ignores."""
    code = "import openmm.version as v; print(v.short_version); print(v.openmm_library_path)"
    answer = subprocess.run([sys.executable, "-E", "-c", code], capture_output=True, text=True)
    if answer.returncode != 0:
        return None
    version, libraries = answer.stdout.splitlines()[-2:]
    return version, Path(libraries).parent


def _own_folder() -> Path | None:
    """An OpenMM that is not PyPI's. PyPI's is installed again for the build, with its CUDA platform."""
    if folder := os.environ.get("OPENMM_DIR"):
        return Path(folder)
    installed = _installed_openmm()
    return installed[1] if installed and installed[1].name != "OpenMM.libs" else None


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    requirements = [*_CUDA_HEADERS, _OPENCL_HEADERS]
    if not _own_folder():
        newest = Path(__file__).with_name("openmm-versions.txt").read_text().split()[-1]
        installed = _installed_openmm()
        version = installed[0] if installed else newest
        requirements.append(f"openmm[cuda12]=={version}.*")
    return [*build.get_requires_for_build_wheel(config_settings), *requirements]


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    if folder := _own_folder():
        os.environ["OPENMM_DIR"] = str(folder)
    return build.build_wheel(wheel_directory, config_settings, metadata_directory)
