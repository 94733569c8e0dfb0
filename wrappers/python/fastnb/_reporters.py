"""Puts the methods of _writers.py in the place of OpenMM's, and takes them away again."""

import functools
import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

import openmm

from . import _writers
from ._cli.startup._fastnb_hook import AfterImport

# Those whose files tests/openmm/compat/test_reporters.py compares with ours.
_VERSIONS = ("8.4", "8.5", "8.6")

_METHODS: dict[tuple[str, str], Callable[..., Any]] = {
    ("Context", "createCheckpoint"): _writers.create_checkpoint,
    ("Simulation", "saveCheckpoint"): _writers.save_checkpoint,
    ("DCDFile", "writeModel"): _writers.write_dcd_frame,
    ("DCDReporter", "report"): functools.partial(_writers.report_subset, "_dcd"),
    ("XTCReporter", "report"): functools.partial(_writers.report_subset, "_xtc"),
    ("PDBReporter", "report"): _writers.report_pdb,
    ("StateDataReporter", "_initializeConstants"): _writers.count_and_weigh,
}

# The class, the method's name, OpenMM's function and ours.
_replaced: list[tuple[type, str, Any, Any]] = []


def _in_place_of(stock: Any, faster: Callable[..., Any]) -> Any:
    @functools.wraps(stock)
    def method(*arguments: Any, **keywords: Any) -> Any:
        # A user's own patch may still call this after disable().
        return faster(stock, *arguments, **keywords) if _replaced else stock(*arguments, **keywords)

    return method


def _replace() -> None:
    if _replaced:
        return
    app = importlib.import_module("openmm.app")
    for (class_name, name), faster in _METHODS.items():
        owner = getattr(app, class_name, None) or getattr(openmm, class_name)
        stock = getattr(owner, "__dict__", {}).get(name)
        if _writers.is_openmms(stock):
            ours = _in_place_of(stock, faster)
            setattr(owner, name, ours)
            _replaced.append((owner, name, stock, ours))


_WAIT_FOR_APP = AfterImport("openmm.app", _replace)


def _restore() -> None:
    if _WAIT_FOR_APP in sys.meta_path:
        sys.meta_path.remove(_WAIT_FOR_APP)
    while _replaced:
        owner, name, stock, ours = _replaced.pop()
        if vars(owner).get(name) is ours:
            setattr(owner, name, stock)


def _is_allowed() -> bool:
    value = os.environ.get("FASTNB_REPORTERS") or "1"
    if value not in ("0", "1"):
        raise ValueError(f'FASTNB_REPORTERS is "{value}"; it must be 0 or 1')
    return value == "1" and ".".join(openmm.Platform.getOpenMMVersion().split(".")[:2]) in _VERSIONS


def speed_up_reporters(is_wanted: bool) -> None:
    _restore()
    if is_wanted and _is_allowed():
        if "openmm.app" in sys.modules:
            _replace()
        else:
            sys.meta_path.insert(0, _WAIT_FOR_APP)
