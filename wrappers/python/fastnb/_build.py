"""Finds the libraries that were built for the loaded OpenMM. Its classes differ between minor versions."""

from pathlib import Path

import openmm

_PREFIX = "openmm-"


def folder_for(version: str, package: Path) -> Path:
    minor = ".".join(version.split(".")[:2])
    folder = package / f"{_PREFIX}{minor}"
    if not folder.is_dir():
        built = ", ".join(sorted(path.name.removeprefix(_PREFIX) for path in package.glob(f"{_PREFIX}*")))
        raise ImportError(
            f"this copy of fastnb was built for OpenMM {built}, but the loaded OpenMM is version {version}. "
            "Install an OpenMM that fits, or install fastnb again to build it for this one"
        )
    return folder


FOLDER = folder_for(openmm.Platform.getOpenMMVersion(), Path(__file__).parent)


def plugin_path(platform: str) -> Path:
    return FOLDER / "plugins" / f"libfastnb_{platform.lower()}_plugin.so"
