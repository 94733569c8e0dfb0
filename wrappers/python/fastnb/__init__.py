"""A fast nonbonded engine for OpenMM. Importing it loads the plugin."""

import importlib as _importlib
import os as _os
from types import ModuleType as _ModuleType

from ._accelerate import AccelerationReport, ForceOutcome, accelerate
from ._batch import Batch
from ._describe import Description, Mesh, PairList, describe, time_stages
from ._enable import disable, enable
from ._explain import explain
from ._force import EnergyTerms, FastNonbondedForce
from ._library import VERSION as _VERSION
from ._pressure import PressureReporter, pressure_tensor
from ._replicas import Replicas
from ._state_energies import state_energies

__version__ = _VERSION

if _os.environ.get("_FASTNB_RUN_SUMMARY") == "1":  # in each process of `fastnb run`
    from ._cli.summary import start_summary as _start_summary

    _start_summary()

__all__ = [
    "AccelerationReport",
    "Batch",
    "Description",
    "EnergyTerms",
    "FastNonbondedForce",
    "ForceOutcome",
    "Mesh",
    "PairList",
    "PressureReporter",
    "Replicas",
    "accelerate",
    "describe",
    "disable",
    "enable",
    "explain",
    "pressure_tensor",
    "state_energies",
    "time_stages",
]


def __getattr__(name: str) -> _ModuleType:
    """`app` imports openmm.app, which is slow and which many programs don't need."""
    if name == "app":
        return _importlib.import_module(".app", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
