"""Finds out which platforms can run here."""

import ctypes
import os
from dataclasses import dataclass
from functools import cache

import openmm

from .._build import plugin_path
from .errors import UsageError, one_line

SUPPORTED = ("Reference", "CPU", "OpenCL", "CUDA")


@dataclass(frozen=True)
class Target:
    """A platform, and the precision to ask of it if it offers a choice."""

    platform: str
    precision: str

    @property
    def is_gpu(self) -> bool:
        return self.platform in ("OpenCL", "CUDA")

    @property
    def is_double(self) -> bool:
        return self.platform == "Reference" or (self.is_gpu and self.precision == "double")

    @property
    def properties(self) -> dict[str, str]:
        return {"Precision": self.precision} if self.is_gpu else {}

    def context(self, system: openmm.System, integrator: openmm.Integrator) -> openmm.Context:
        return openmm.Context(system, integrator, openmm.Platform.getPlatform(self.platform), self.properties)


REFERENCE = Target("Reference", "double")


def loaded_platforms() -> list[str]:
    """The slowest first."""
    platforms = [openmm.Platform.getPlatform(i) for i in range(openmm.Platform.getNumPlatforms())]
    return [platform.getName() for platform in sorted(platforms, key=lambda platform: platform.getSpeed())]


@cache
def device_names(name: str) -> list[str]:
    """The host's platforms have one device, whose name is empty."""
    platform = openmm.Platform.getPlatform(name)
    if hasattr(platform, "getDevices"):
        return [dict(device).get("DeviceName", "") for device in platform.getDevices()]
    # OpenMM 8.4 names only the device that it chooses for a Context.
    if "DeviceName" not in platform.getPropertyNames():
        return [""]
    system = openmm.System()
    system.addParticle(1)
    context = openmm.Context(system, openmm.VerletIntegrator(1), platform)
    return [platform.getPropertyValue(context, "DeviceName")]


def why_unusable(platform: str) -> str | None:
    """A reason that is no fault of the installation."""
    if platform not in SUPPORTED:
        return "fastnb does not support it"
    try:
        return None if device_names(platform) else "it has no device"
    except openmm.OpenMMException as error:
        return f"it has no device: {one_line(error)}"


def plugin_failure(platform: str) -> str | None:
    """Why fastnb's plugin for a platform that OpenMM has loaded does not load."""
    try:
        ctypes.CDLL(str(plugin_path(platform)))
    except OSError as error:
        return f"fastnb's plugin did not load: {one_line(error)}"
    return None


def require_usable(platform: str) -> None:
    if platform not in loaded_platforms():
        raise UsageError(
            f"there is no platform {platform} here, only {', '.join(loaded_platforms())}; "
            "`python -m fastnb check --verbose` lists those that failed to load"
        )
    if reason := why_unusable(platform):
        raise UsageError(f"cannot use the {platform} platform: {reason}")


def default_platform() -> str:
    """What a Context gets if it names none, among those that fastnb supports."""
    if (name := os.environ.get("OPENMM_DEFAULT_PLATFORM", "")) in loaded_platforms() and not why_unusable(
        name
    ):
        return name
    return next(platform for platform in reversed(loaded_platforms()) if not why_unusable(platform))
